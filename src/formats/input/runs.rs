//! What the files of one run of Callgrind say about each other.

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::model::{Builder, Evidence, OpenPart};

/// A process and its command.
pub(in crate::formats) type RunKey = (u64, Option<BString>);

/// Callgrind spreads a run over several files. A recursion level in any of them shows that all were
/// recorded with levels.
#[derive(Default)]
pub(in crate::formats) struct Runs(FxHashMap<RunKey, RunParts>);

#[derive(Default)]
struct RunParts {
    parts: FxHashMap<[Option<u64>; 2], OpenPart>,
    shows_level: bool,
    /// A dump occurred twice, so these are several runs that had the same process id.
    is_ambiguous: bool,
}

impl Runs {
    /// `place` is the number of the dump and its thread.
    pub(in crate::formats) fn add(
        &mut self,
        run: RunKey,
        place: [Option<u64>; 2],
        part: OpenPart,
        shows_level: bool,
    ) {
        let dumps = self.0.entry(run).or_default();
        dumps.shows_level |= shows_level;
        dumps.is_ambiguous |= dumps.parts.insert(place, part).is_some();
    }

    /// Merges `later` into this. `places` is what the builder returned when it absorbed the builder
    /// of `later`.
    pub(in crate::formats) fn absorb(&mut self, later: Self, places: &[OpenPart]) {
        for (run, RunParts { parts, shows_level, is_ambiguous }) in later.0 {
            let dumps = self.0.entry(run).or_default();
            dumps.shows_level |= shows_level;
            dumps.is_ambiguous |= is_ambiguous;
            for (place, part) in parts {
                dumps.is_ambiguous |= dumps.parts.insert(place, part.moved(places)).is_some();
            }
        }
    }

    pub(in crate::formats) fn share_levels(&self, builder: &mut Builder) {
        for dumps in self.0.values().filter(|dumps| dumps.shows_level && !dumps.is_ambiguous) {
            for part in dumps.parts.values() {
                builder.set_evidence(part, Evidence::Levels);
            }
        }
    }
}
