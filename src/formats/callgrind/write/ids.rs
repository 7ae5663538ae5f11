//! The order of names, and the numbers that stand for them.

use bstr::BStr;
use rayon::slice::ParallelSliceMut;

use super::text::Text;
use crate::model::Symbols;

/// The place of each file, and of each function, in the order of their names.
pub(super) struct Ranks {
    pub files: Vec<u32>,
    pub functions: Vec<u32>,
}

impl Ranks {
    pub(super) fn new(symbols: &Symbols) -> Self {
        let objects = ranks(symbols.objects().map(|id| symbols.object(id)));
        let files = ranks(symbols.files().map(|id| symbols.file(id)));
        let functions = ranks(symbols.functions().map(|id| {
            let function = symbols.function(id);
            let place = (objects[function.object.index()], files[function.file.index()]);
            (place, symbols.name(function.name))
        }));
        Self { files, functions }
    }
}

/// The place that each key has once they are sorted.
pub(super) fn ranks<K: Ord + Send>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut order: Vec<(K, u32)> = keys.zip(0..).collect();
    // A small profile is written before the threads would have started.
    if order.len() > 5000 {
        order.par_sort_unstable()
    } else {
        order.sort_unstable()
    }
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
