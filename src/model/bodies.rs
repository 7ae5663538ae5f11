//! The bodies of a part, by function and in the order in which they came.
//!
//! An `IndexMap` would visit each entry at random whenever it grows, which took a tenth of a merge.

use std::num::NonZero;

use rustc_hash::FxHashMap;

use super::{Body, FunctionId};

/// Functions come nearly in the order of their ids, so neighbours share an entry of the hash table
/// and its cache miss. A plain table by id would be too large for each of many small parts.
const NEIGHBOURS: usize = 8;

/// By function: its place among the entries, plus 1.
#[derive(Clone, Debug, Default)]
struct Places(FxHashMap<u32, [Option<NonZero<u32>>; NEIGHBOURS]>);

impl Places {
    fn get(&self, function: FunctionId) -> Option<usize> {
        let (group, member) = (function.index() / NEIGHBOURS, function.index() % NEIGHBOURS);
        Some(self.0.get(&(group as u32))?[member]?.get() as usize - 1)
    }

    #[inline]
    fn get_or_set(&mut self, function: FunctionId, place: usize) -> usize {
        let (group, member) = (function.index() / NEIGHBOURS, function.index() % NEIGHBOURS);
        let known = &mut self.0.entry(group as u32).or_default()[member];
        known.get_or_insert(NonZero::<u32>::MIN.saturating_add(place as u32)).get() as usize - 1
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bodies {
    entries: Vec<(FunctionId, Body)>,
    places: Places,
}

impl Bodies {
    pub(super) fn entries(&self) -> &[(FunctionId, Body)] {
        &self.entries
    }

    pub(super) fn get(&self, function: FunctionId) -> Option<&Body> {
        self.places.get(function).map(|place| &self.entries[place].1)
    }

    pub(super) fn get_mut(&mut self, function: FunctionId) -> Option<&mut Body> {
        self.places.get(function).map(|place| &mut self.entries[place].1)
    }

    /// Adds an empty one if the function has none.
    #[inline]
    pub(super) fn get_or_add(&mut self, function: FunctionId) -> &mut Body {
        let place = self.places.get_or_set(function, self.entries.len());
        if place == self.entries.len() {
            self.entries.push((function, Body::default()));
        }
        &mut self.entries[place].1
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        self.entries.iter_mut().map(|(_, body)| body)
    }

    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(FunctionId, &mut Body) -> bool) {
        self.entries.retain_mut(|(function, body)| is_kept(*function, body));
        self.places.0.clear();
        for (place, &(function, _)) in self.entries.iter().enumerate() {
            self.places.get_or_set(function, place);
        }
    }
}

impl IntoIterator for Bodies {
    type Item = (FunctionId, Body);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}
