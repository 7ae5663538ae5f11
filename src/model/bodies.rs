//! The bodies of a part, by function and in the order in which they came.
//!
//! An `IndexMap` would visit each entry at random whenever it grows, which took a tenth of a merge.

use rustc_hash::FxHashMap;

use super::{Body, FunctionId};

#[derive(Clone, Debug, Default)]
pub(super) struct Bodies {
    entries: Vec<(FunctionId, Body)>,
    places: FxHashMap<FunctionId, u32>,
}

impl Bodies {
    pub(super) fn entries(&self) -> &[(FunctionId, Body)] {
        &self.entries
    }

    pub(super) fn get(&self, function: FunctionId) -> Option<&Body> {
        self.places.get(&function).map(|&place| &self.entries[place as usize].1)
    }

    pub(super) fn get_mut(&mut self, function: FunctionId) -> Option<&mut Body> {
        self.places.get(&function).map(|&place| &mut self.entries[place as usize].1)
    }

    /// Adds an empty one if the function has none.
    #[inline]
    pub(super) fn get_or_add(&mut self, function: FunctionId) -> &mut Body {
        let &mut place = self.places.entry(function).or_insert_with(|| {
            self.entries.push((function, Body::default()));
            self.entries.len() as u32 - 1
        });
        &mut self.entries[place as usize].1
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        self.entries.iter_mut().map(|(_, body)| body)
    }

    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(FunctionId, &mut Body) -> bool) {
        self.entries.retain_mut(|(function, body)| is_kept(*function, body));
        self.places.clear();
        self.places.extend(self.entries.iter().map(|&(function, _)| function).zip(0..));
    }
}

impl IntoIterator for Bodies {
    type Item = (FunctionId, Body);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}
