//! The ways up whole stacks. A cost counts once, for the innermost leaf on its stack.

use rustc_hash::FxHashSet;

use super::Way;
use crate::analysis::View;
use crate::graph::{Amount, Stacked};
use crate::model::{IndexMap, StackId};

/// The figures of the leaf, for all that came through one stack.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    total: u64,
    own: u64,
    calls: u64,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.total = self.total.saturating_add(other.total);
        self.own = self.own.saturating_add(other.own);
        self.calls = self.calls.saturating_add(other.calls);
    }
}

/// The stacks at which a way has arrived.
pub(super) type Ends = IndexMap<StackId, Sums>;

pub(super) fn leaves(view: &View, stacked: &Stacked, leaves: &[usize]) -> Vec<Way<Ends>> {
    let (stacks, is_leaf) = (stacked.stacks, FxHashSet::from_iter(leaves.iter().copied()));
    let mut ends = IndexMap::from_iter(leaves.iter().map(|&leaf| (leaf, Ends::default())));
    let mut innermost = vec![None; stacks.len()];
    for stack in stacks.all() {
        innermost[stack] = match is_leaf.contains(&stacked.node(stack)) {
            true => Some(stack),
            false => stacks.parent(stack).and_then(|parent| innermost[parent]),
        };
        let (Some(leaf), tally) = (innermost[stack], stacks.tally(stack)) else { continue };
        let total = view.metric().of(&tally.costs);
        let sums = match leaf == stack {
            true => Sums { total, own: total, calls: tally.calls },
            false => Sums { total, ..Sums::default() },
        };
        ends[&stacked.node(leaf)].entry(leaf).or_default().add(sums);
    }
    ways(stacked, ends).map(|way| Way { calls: Amount::default(), ..way }).collect()
}

pub(super) fn callers(stacked: &Stacked, ends: Ends) -> Vec<Way<Ends>> {
    let mut by_caller: IndexMap<usize, Ends> = IndexMap::default();
    for (stack, sums) in ends {
        if let Some(parent) = stacked.stacks.parent(stack) {
            by_caller.entry(stacked.node(parent)).or_default().entry(parent).or_default().add(sums);
        }
    }
    ways(stacked, by_caller).collect()
}

fn ways(stacked: &Stacked, ends: IndexMap<usize, Ends>) -> impl Iterator<Item = Way<Ends>> {
    ends.into_iter().map(|(node, rest)| {
        let mut all = Sums::default();
        rest.values().for_each(|&sums| all.add(sums));
        let (cost, calls) = (stacked.amount(all.total), Amount::measured(all.calls));
        Way { node, cost, own: Some(all.own), calls, repeat: None, rest }
    })
}
