//! Dividing the change between two sampled profiles, by their stacks.
//!
//! Samples do not count calls. So the change of each stack counts for its last function, unless
//! there is a sign that a call above is made more often.

use rustc_hash::FxHashMap;

use crate::analysis::diff::noise::Noise;
use crate::analysis::{Diff, View};
use crate::graph::Stacked;
use crate::model::{IndexMap, StackId};
use crate::names::Owner;

/// How many callers above a cost are searched for the one that it changed under.
const HIGHEST_CALLER: usize = 6;

/// A function, and its callee if the blame is on a call. Both are places among the diff's changes.
pub(super) type Blame = (usize, Option<usize>);

/// Old and new.
type Costs = [f64; 2];

/// Why a call is blamed for all that changed below it. The stronger sign comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    AllPartsAlike,
    NewOrGone,
}

/// The self cost of a function under a chain of callers.
struct Chain {
    function: usize,
    costs: Costs,
    longer: Vec<usize>,
}

struct Division<'a> {
    diff: &'a Diff<'a>,
    noise: Noise,
    is_users: Vec<bool>,
    /// By the shorter chain, or the first blame for the shortest, and the function that it adds.
    chains: IndexMap<(Result<usize, Blame>, usize), Chain>,
    terms: IndexMap<Blame, f64>,
}

/// `subject_of` is by side and node.
pub(super) fn divide(
    diff: &Diff,
    stacks: [&Stacked; 2],
    subject_of: &[Vec<usize>; 2],
) -> IndexMap<Blame, f64> {
    let is_users = diff
        .changes
        .iter()
        .map(|it| diff.latest(it))
        .map(|(view, node)| view.owner(node) == Owner::User);
    let (chains, terms) = Default::default();
    let mut division =
        Division { diff, noise: Noise::new(diff), is_users: is_users.collect(), chains, terms };
    let signs = division.signs(subject_of);
    for (side, view) in [diff.old, diff.new].into_iter().enumerate() {
        division.add_stacks(side, view, stacks[side], &subject_of[side], &signs);
    }
    for chain in 0..division.chains.len() {
        if let (Err(blame), _) = division.chains.keys()[chain] {
            division.assign(chain, blame);
        }
    }
    division.terms
}

impl Division<'_> {
    fn weight(&self, side: usize) -> f64 {
        if side == 0 { self.diff.scale() } else { 1.0 }
    }

    fn has_changed(&self, [old, new]: Costs) -> bool {
        (new - old).abs() > 3.0 * self.noise.deviation(old, new)
    }

    /// By caller and callee.
    fn signs(&self, subject_of: &[Vec<usize>; 2]) -> FxHashMap<(usize, usize), Sign> {
        let mut calls: IndexMap<(usize, usize), Costs> = IndexMap::default();
        let mut parts: Vec<Vec<Costs>> = Vec::new();
        for (side, view) in [self.diff.old, self.diff.new].into_iter().enumerate() {
            for (index, edge) in view.graph.edges().iter().enumerate() {
                let ends = (subject_of[side][edge.caller], subject_of[side][edge.callee]);
                let cost = view.costs().edge(index).map_or(0, |it| it.value);
                calls.entry(ends).or_default()[side] = cost as f64 * self.weight(side);
            }
        }
        for change in &self.diff.changes {
            let [old, new] = [change.old, change.new].map(|it| it.map_or(0.0, |it| it.own as f64));
            parts.push(vec![[old * self.weight(0), new]]);
        }
        calls.iter().for_each(|(&(caller, _), &costs)| parts[caller].push(costs));
        let is_recursive = |subject: usize| {
            let (view, node) = self.diff.latest(&self.diff.changes[subject]);
            view.graph.topology().incoming(node).any(|edge| view.graph.topology().is_internal(edge))
        };
        // In a recursion, the parts lie within each other.
        let are_alike: Vec<bool> =
            (0..parts.len()).map(|it| self.are_alike(&parts[it]) && !is_recursive(it)).collect();
        let sign = |(&(caller, callee), &costs): (&(usize, usize), &Costs)| {
            let sign = if costs.contains(&0.0) { Sign::NewOrGone } else { Sign::AllPartsAlike };
            let holds = self.is_users[caller]
                && self.has_changed(costs)
                && (sign == Sign::NewOrGone || are_alike[callee]);
            holds.then_some(((caller, callee), sign))
        };
        calls.iter().filter_map(sign).collect()
    }

    /// Whether several parts matter, and all of those grew, or shrank, by about the same factor.
    fn are_alike(&self, parts: &[Costs]) -> bool {
        let whole: f64 = parts.iter().flatten().sum();
        let parts: Vec<_> = parts.iter().filter(|[old, new]| old + new > whole / 20.0).collect();
        let growths = parts.iter().map(|[old, new]| new / old - 1.0);
        let (least, most) =
            growths.fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), it| (a.min(it), b.max(it)));
        parts.len() > 1
            && parts.iter().all(|&&it| self.has_changed(it))
            && most - least < least.abs().min(most.abs()) / 2.0
    }

    fn add_stacks(
        &mut self,
        side: usize,
        view: &View,
        stacked: &Stacked,
        subject_of: &[usize],
        signs: &FxHashMap<(usize, usize), Sign>,
    ) {
        let (stacks, subject) = (stacked.stacks, |stack| subject_of[stacked.node(stack)]);
        // By stack: the highest call with the strongest sign, and where it leaves the user's code.
        let mut blamed: Vec<Option<(Sign, Blame)>> = vec![None; stacks.len()];
        let mut exits: Vec<Option<StackId>> = vec![None; stacks.len()];
        for stack in stacks.all() {
            if let Some(parent) = stacks.parent(stack) {
                let (caller, callee) = (subject(parent), subject(stack));
                let sign = signs
                    .get(&(caller, callee))
                    .filter(|&&it| Some(it) > blamed[parent].map(|it| it.0));
                blamed[stack] = sign.map(|&sign| (sign, (caller, Some(callee)))).or(blamed[parent]);
                exits[stack] = if self.is_users[caller] { Some(stack) } else { exits[parent] }
                    .filter(|_| !self.is_users[callee]);
            }
            let cost = view.metric().of(&stacks.tally(stack).costs) as f64 * self.weight(side);
            if let Some((_, blame)) = blamed[stack] {
                *self.terms.entry(blame).or_default() += if side == 0 { -cost } else { cost };
            } else if cost > 0.0 {
                let last = exits[stack].and_then(|exit| stacks.parent(exit)).unwrap_or(stack);
                let mut shorter = Err((subject(last), exits[stack].map(subject)));
                for function in stacks.ancestry(last).take(1 + HIGHEST_CALLER).map(subject) {
                    shorter = Ok(self.lengthen(shorter, function, side, cost));
                }
            }
        }
    }

    fn lengthen(
        &mut self,
        shorter: Result<usize, Blame>,
        function: usize,
        side: usize,
        cost: f64,
    ) -> usize {
        let (count, entry) = (self.chains.len(), self.chains.entry((shorter, function)));
        let chain = entry.index();
        entry.or_insert(Chain { function, costs: [0.0; 2], longer: Vec::new() }).costs[side] +=
            cost;
        if let (Ok(shorter), true) = (shorter, chain == count) {
            self.chains[shorter].longer.push(chain);
        }
        chain
    }

    /// A cost that changed under some callers, and clearly not under others, is theirs.
    fn assign(&mut self, chain: usize, blame: Blame) {
        let Chain { function, costs: [old, new], ref longer } = self.chains[chain];
        let (changed, others): (Vec<usize>, Vec<usize>) =
            longer.iter().partition(|&&it| self.has_changed(self.chains[it].costs));
        let sum = |chains: &[usize]| {
            [0, 1].map(|side| chains.iter().map(|&it| self.chains[it].costs[side]).sum::<f64>())
        };
        let ([was, is], [others_was, others_is]) = (sum(&changed), sum(&others));
        let in_step = others_was * (is - was) / was.max(self.noise.sample());
        let is_selective = self.has_changed([others_was, others_was + in_step])
            && (others_is - others_was).abs() < in_step.abs() / 4.0;
        let mut rest = new - old;
        for caller in changed.iter().copied().filter(|_| is_selective || changed.len() == 1) {
            let Chain { function: calling, costs: [old, new], .. } = self.chains[caller];
            let is_blamed = is_selective && self.is_users[calling];
            self.assign(caller, if is_blamed { (calling, Some(function)) } else { blame });
            rest -= new - old;
        }
        *self.terms.entry(blame).or_default() += rest;
    }
}
