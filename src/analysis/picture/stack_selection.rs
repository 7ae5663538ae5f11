//! The stacks that a picture is about, which give all its figures exactly.

use rustc_hash::FxHashSet;

use crate::analysis::{DrawOptions, Link, View};
use crate::graph::{Amount, Stacked};
use crate::model::{IndexMap, Marks, StackId};

/// The stacks that pass through one of the leaves, each from its outermost root down.
pub(super) struct StackSelection<'a> {
    view: &'a View<'a>,
    stacked: &'a Stacked<'a>,
    /// By stack: whether its last frame is in the selection.
    is_inside: Vec<bool>,
    /// By stack: whether all stacks that start with it are selected, so that its count of calls
    /// applies.
    is_whole: Vec<bool>,
    own: Vec<u64>,
    totals: Vec<u64>,
}

impl<'a> StackSelection<'a> {
    pub(super) fn new(view: &'a View<'a>, options: &DrawOptions) -> Option<Self> {
        let stacked = view.graph.stacked()?;
        let stacks = stacked.stacks;
        let from = |nodes: &[usize], among: &[bool]| {
            let nodes = FxHashSet::from_iter(nodes.iter().copied());
            let mut is_below = vec![false; stacks.len()];
            for stack in stacks.all().filter(|&stack| among[stack]) {
                is_below[stack] = nodes.is_empty()
                    || nodes.contains(&stacked.node(stack))
                    || stacks.parent(stack).is_some_and(|parent| is_below[parent]);
            }
            is_below
        };
        let is_below_root = from(&options.roots, &vec![true; stacks.len()]);
        let is_whole = from(&options.leaves, &is_below_root);

        let own_of =
            |stack| if is_whole[stack] { view.metric().of(&stacks.tally(stack).costs) } else { 0 };
        let own: Vec<u64> = stacks.all().map(own_of).collect();
        let wholes = stacks.sums_of(is_whole.iter().map(|&it| it.into()).collect());
        let is_inside =
            stacks.all().map(|stack| is_below_root[stack] && wholes[stack] > 0).collect();
        Some(Self { view, stacked, is_inside, is_whole, totals: stacks.sums_of(own.clone()), own })
    }

    fn node(&self, stack: StackId) -> Option<usize> {
        self.is_inside[stack].then(|| self.stacked.node(stack))
    }

    fn parent(&self, stack: StackId) -> Option<StackId> {
        self.stacked.stacks.parent(stack).filter(|&parent| self.is_inside[parent])
    }

    fn stacks(&self) -> impl Iterator<Item = StackId> {
        self.stacked.stacks.all().filter(|&stack| self.is_inside[stack])
    }

    pub(super) fn total(&self) -> u64 {
        self.own.iter().fold(0, |sum, &own| sum.saturating_add(own))
    }

    /// The pairs of caller and callee in the selection.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut is_held = vec![false; self.view.graph.edges().len()];
        let called = self.stacks().filter(|&stack| self.parent(stack).is_some());
        for edge in called.filter_map(|stack| self.stacked.edge(stack)) {
            is_held[edge] = true;
        }
        let held = self.view.graph.edges().iter().zip(is_held).filter(|&(_, is_held)| is_held);
        held.map(|(edge, _)| (edge.caller, edge.callee))
    }

    /// The self cost and the total of each of `count` shapes, given the shape of each node.
    pub(super) fn costs(&self, shape_of: &[usize], count: usize) -> Vec<(u64, Amount)> {
        let mut own = vec![0_u64; count];
        for stack in self.stacks() {
            let sum = &mut own[shape_of[self.stacked.node(stack)]];
            *sum = sum.saturating_add(self.own[stack]);
        }
        let shape = |stack| Some(shape_of[self.node(stack)?]);
        let totals = self.stacked.totals_by(&self.totals, count, shape);
        own.into_iter().zip(totals.into_iter().map(|total| self.stacked.amount(total))).collect()
    }

    /// The calls between shapes. Frames without a shape are skipped.
    pub(super) fn links(&self, shape_of: impl Fn(usize) -> Option<usize>) -> Vec<Link> {
        let (stacks, counts_calls) = (self.stacked.stacks, self.view.graph.counts_calls());
        let shape = |stack| shape_of(self.stacked.node(stack));
        let mut links: IndexMap<(usize, usize), LinkTally> = IndexMap::default();
        // By stack: the last shape on it, and the link that leads to its last frame.
        let (mut last_shape, mut link_of) = (vec![None; stacks.len()], vec![None; stacks.len()]);
        for stack in self.stacks() {
            let above = self.parent(stack).and_then(|parent| last_shape[parent]);
            last_shape[stack] = shape(stack).or(above);
            let Some(ends) = above.zip(shape(stack)) else { continue };
            let (is_direct, entry) =
                (self.parent(stack).and_then(shape).is_some(), links.entry(ends));
            link_of[stack] = Some((entry.index(), is_direct));
            let tally = entry.or_default();
            tally.calls = tally.calls.saturating_add(stacks.tally(stack).calls);
            tally.lacks_calls |= !self.is_whole[stack];
            tally.is_ever_direct |= is_direct;
            tally.through_removed |= stacks.frame(stack).through_removed;
        }
        let costs = |counts: fn(bool) -> bool| {
            let link = |stack: StackId| {
                link_of[stack].filter(|&(_, is_direct)| counts(is_direct)).map(|(link, _)| link)
            };
            self.stacked.totals_by(&self.totals, links.len(), link)
        };
        let costs = costs(|_| true).into_iter().zip(costs(|is_direct| is_direct));

        let link = |((&(caller, callee), tally), (cost, direct)): ((_, &LinkTally), (u64, u64))| {
            let is_indirect = !tally.is_ever_direct || direct < cost - direct;
            (caller != callee || tally.is_ever_direct).then_some(Link {
                caller,
                callee,
                cost: Some(self.stacked.amount(cost)),
                count: if counts_calls && !tally.lacks_calls { tally.calls } else { 0 },
                marks: Marks::THROUGH_REMOVED.when(is_indirect || tally.through_removed),
            })
        };
        links.iter().zip(costs).filter_map(link).collect()
    }
}

#[derive(Default)]
struct LinkTally {
    calls: u64,
    /// Only some of those calls led to a leaf, and nothing says how many.
    lacks_calls: bool,
    is_ever_direct: bool,
    through_removed: bool,
}
