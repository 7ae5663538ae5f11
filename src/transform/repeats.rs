//! Adding up repeated runs of one benchmark.

use rustc_hash::FxHashMap;

use super::fold::{FoldOptions, Folder};
use super::sum;
use crate::model::{Builder, CanonicalOrder, ObjectId, Overflow, Profile, SampleDetail, Symbols};
use crate::names::{Fold, base_name};

/// A sum that takes one run at a time, so that only that one must be in memory.
pub(crate) struct RunSum {
    builder: Builder,
    options: FoldOptions,
}

impl RunSum {
    /// The runs were read with `options`.
    pub(crate) fn new(options: FoldOptions) -> Self {
        Self { builder: options.builder(), options }
    }

    pub(crate) fn add(&mut self, Profile { symbols, parts }: &Profile) -> Result<(), Overflow> {
        // Each `go test` builds in a new folder, and that must not make its functions other ones.
        let known = by_name(&self.builder.symbols);
        let moved = by_name(symbols)
            .into_iter()
            .filter_map(|(name, object)| Some((object?, (*known.get(name)?)?)));
        let moved = moved.collect();
        let order = CanonicalOrder::of_ids(symbols);
        let mut folder = Folder::new(symbols, order, Fold::default(), &mut self.builder);
        folder.moved_objects = moved;
        folder.add_parts(parts, &self.options)
    }

    pub(crate) fn finish(self) -> Result<Profile, Overflow> {
        self.builder.finish()
    }
}

/// By base name: its object, unless there are several.
fn by_name(symbols: &Symbols) -> FxHashMap<&[u8], Option<ObjectId>> {
    let mut objects = FxHashMap::default();
    for object in symbols.objects() {
        let entry = objects.entry(base_name(symbols.object(object)));
        entry.and_modify(|only| *only = None).or_insert(Some(object));
    }
    objects
}

/// A profile of one part, with all costs and counts times `factor`. It is doubled and added to, as in
/// long multiplication.
pub(crate) fn multiplied(profile: &Profile, factor: u64) -> Result<Profile, Overflow> {
    let mut product = profile.clone();
    for bit in (0..factor.ilog2()).rev() {
        let Profile { symbols, parts } = product;
        let once_more = profile.parts.iter().filter(|_| factor >> bit & 1 == 1);
        product = sum(symbols, parts.iter().chain(&parts).chain(once_more), SampleDetail::NONE)?;
    }
    Ok(product)
}
