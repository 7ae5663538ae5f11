//! Byte strings stored once and known by number.

use std::hash::BuildHasher;

use bstr::{BStr, ByteSlice};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// All strings lie end to end in one allocation: a large profile has a million of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Interner {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each index with its hash, so that growing the table does not hash the strings again.
    table: HashTable<(u32, u32)>,
}

impl Interner {
    pub(super) fn intern(&mut self, text: &[u8]) -> u32 {
        let hash = FxBuildHasher.hash_one(text) as u32;
        let is_it = |&(other, index): &(u32, u32)| other == hash && self.get(index) == text;
        let found = self.table.find(widened(hash), is_it);
        if let Some(&(_, index)) = found {
            return index;
        }
        let index = u32::try_from(self.ends.len()).expect("memory runs out before 2^32 names");
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        self.table.insert_unique(widened(hash), (hash, index), |&(hash, _)| widened(hash));
        index
    }

    pub(super) fn get(&self, index: u32) -> &BStr {
        let index = index as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.bytes[start..self.ends[index]].as_bstr()
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }
}

/// The table uses both the lowest and the highest bits.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
