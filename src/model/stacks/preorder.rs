//! Walking the stacks depth first, and counting a cost once however often a stack repeats itself.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{StackId, Stacks};

/// The stacks in an order where each is followed by all that start with it.
#[derive(Debug)]
pub(crate) struct Preorder {
    order: Vec<StackId>,
    /// By stack: how many start with it, itself included.
    sizes: Vec<u64>,
}

impl Preorder {
    pub(crate) fn new(stacks: &Stacks) -> Self {
        Self::of(stacks, stacks.all())
    }

    /// With the children of each stack in the order of their keys.
    pub(crate) fn sorted<K: Ord>(stacks: &Stacks, key: impl Fn(StackId) -> K) -> Self {
        let mut sorted: Vec<StackId> = stacks.all().collect();
        sorted.sort_by_cached_key(|&stack| (stacks.parent(stack), key(stack)));
        Self::of(stacks, sorted)
    }

    fn of(stacks: &Stacks, parents_first: impl IntoIterator<Item = StackId>) -> Self {
        let sizes = stacks.sums(|_| 1);
        let mut order = vec![StackId::default(); stacks.len()];
        let (mut next_root, mut next_child) = (0, vec![0; stacks.len()]);
        for stack in parents_first {
            let next = stacks.parent(stack).map_or(&mut next_root, |it| &mut next_child[it]);
            let place = std::mem::replace(next, *next + sizes[stack] as usize);
            (order[place], next_child[stack]) = (stack, place + 1);
        }
        Self { order, sizes }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = StackId> {
        self.order.iter().copied()
    }

    /// The stacks that have a key which none of their ancestors has, each with that key.
    /// Their sums add up to the cost that arose while the key was on the stack.
    pub(crate) fn outermost<K: Copy + Eq + Hash>(
        &self,
        key: impl Fn(StackId) -> Option<K>,
    ) -> impl Iterator<Item = (StackId, K)> {
        let mut ends: FxHashMap<K, u64> = FxHashMap::default();
        self.iter().zip(0..).filter_map(move |(stack, place)| {
            let key = key(stack)?;
            let end = ends.entry(key).or_default();
            (*end <= place).then(|| {
                *end = place + self.sizes[stack];
                (stack, key)
            })
        })
    }
}
