//! Sums over whole stacks, by the nodes and edges of their call graph.

use std::hash::Hash;

use super::{Amount, Bound};
use crate::model::{Metric, Position, Preorder, StackId, Stacks};

/// The stacks of a part, and where each ends in its call graph.
#[derive(Debug)]
pub(crate) struct Stacked<'a> {
    pub stacks: &'a Stacks,
    pub preorder: Preorder,
    /// See [`Header::has_estimated_paths`](crate::model::Header::has_estimated_paths).
    pub are_estimates: bool,
    /// Whether some lack their outer frames.
    pub(super) are_cut: bool,
    /// By stack: the node of its last frame.
    pub(super) nodes: Vec<u32>,
    /// By stack: the edge that leads to that frame, unless it is a root.
    pub(super) edges: Vec<Option<u32>>,
}

impl Stacked<'_> {
    pub(crate) fn node(&self, stack: StackId) -> usize {
        self.nodes[stack] as usize
    }

    pub(crate) fn edge(&self, stack: StackId) -> Option<usize> {
        self.edges[stack].map(|edge| edge as usize)
    }

    /// The caller, the callee and the site of the call that a stack ends in, unless it is a root.
    pub(crate) fn last_call(&self, stack: StackId) -> Option<(usize, usize, Position)> {
        let parent = self.stacks.parent(stack)?;
        Some((self.node(parent), self.node(stack), self.stacks.frame(parent).position))
    }

    /// A sum of the costs of some stacks.
    pub(crate) fn amount(&self, value: u64) -> Amount {
        match self.are_cut && !self.are_estimates {
            true => Amount::bounded(value, Bound::Lower),
            false => Amount::new(value, self.are_estimates && value > 0),
        }
    }

    /// By stack: the cost of all that start with it.
    pub(crate) fn totals(&self, metric: &Metric) -> Vec<u64> {
        self.stacks.sums(|tally| metric.of(&tally.costs))
    }

    /// Yields each key with the total of each outermost stack that has it. So a cost counts once
    /// for a key, however often the key is on the stack.
    pub(crate) fn count_once<K: Copy + Eq + Hash>(
        &self,
        totals: &[u64],
        key: impl Fn(StackId) -> Option<K>,
    ) -> impl Iterator<Item = (K, u64)> {
        self.preorder.outermost(key).map(|(stack, key)| (key, totals[stack]))
    }

    /// The same for keys that are indexes below `bound`, added up.
    pub(crate) fn totals_by(
        &self,
        totals: &[u64],
        bound: usize,
        key: impl Fn(StackId) -> Option<usize>,
    ) -> Vec<u64> {
        let mut sums = vec![0_u64; bound];
        for (key, cost) in self.count_once(totals, key) {
            sums[key] = sums[key].saturating_add(cost);
        }
        sums
    }

    /// By node: the cost of the stacks that start with it.
    pub(super) fn roots(&self, node_count: usize, metric: &Metric) -> Vec<u64> {
        let root = |stack| self.stacks.parent(stack).is_none().then(|| self.node(stack));
        self.totals_by(&self.totals(metric), node_count, root)
    }
}
