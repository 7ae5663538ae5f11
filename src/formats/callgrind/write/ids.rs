//! The order of names, and the numbers that stand for them.

use bstr::BStr;

use super::text::Text;

/// The place that each key has once they are sorted.
pub(super) fn ranks<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut order: Vec<(K, u32)> = keys.zip(0..).collect();
    order.sort_unstable();
    let mut ranks = vec![0; order.len()];
    for ((_, index), rank) in order.into_iter().zip(0..) {
        ranks[index as usize] = rank;
    }
    ranks
}

/// Numbers names from 1, in the order of their first use.
pub(super) struct Ids {
    /// 0 for those that have none yet.
    ids: Vec<usize>,
    used: Vec<usize>,
}

impl Ids {
    pub(super) fn new(names: usize) -> Self {
        Self { ids: vec![0; names], used: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.used.drain(..).for_each(|index| self.ids[index] = 0);
    }

    pub(super) fn get(&self, index: usize) -> Option<u64> {
        Some(self.ids[index] as u64).filter(|&id| id > 0)
    }

    pub(super) fn write<'a>(
        &mut self,
        text: &mut Text,
        index: usize,
        name: impl FnOnce() -> &'a BStr,
    ) {
        let is_new = self.ids[index] == 0;
        if is_new {
            self.used.push(index);
            self.ids[index] = self.used.len();
        }
        text.add("(").number(self.ids[index] as u64).add(")");
        if is_new {
            text.add(" ").name(name());
        }
        text.add("\n");
    }
}
