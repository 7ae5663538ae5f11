//! The numbers that stand for names.

use bstr::BStr;

use super::text::Text;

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
        for index in self.used.drain(..) {
            self.ids[index] = 0;
        }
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
