//! What the files of one run of Callgrind say about each other.

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::model::{Builder, Dumps, Evidence, Header, OpenPart};

/// A process and its command.
pub(in crate::formats) type RunKey = (u64, Option<BString>);

/// Which file of its run a part is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::formats) struct Place {
    dump: Option<u64>,
    thread: Option<u64>,
}

impl Place {
    pub(in crate::formats) fn of(header: &Header) -> Self {
        Self { dump: header.dump, thread: header.thread }
    }
}

pub(in crate::formats) struct RunPart {
    pub part: OpenPart,
    /// One thread caused this dump, by a request or by a call, and only it has a file for it.
    pub is_requested: bool,
    /// The levels of its run's other files do not vouch for it.
    pub has_false_levels: bool,
}

/// Callgrind spreads a run over several files. A recursion level in any of them shows that all were
/// recorded with levels.
#[derive(Default)]
pub(in crate::formats) struct Runs(FxHashMap<RunKey, RunParts>);

#[derive(Default)]
struct RunParts {
    parts: FxHashMap<Place, RunPart>,
    shows_level: bool,
    /// A dump occurred twice, so these are several runs that had the same process id.
    is_ambiguous: bool,
}

impl Runs {
    pub(in crate::formats) fn add(
        &mut self,
        run: RunKey,
        place: Place,
        part: RunPart,
        shows_level: bool,
    ) {
        let dumps = self.0.entry(run).or_default();
        dumps.shows_level |= shows_level && !part.has_false_levels;
        dumps.is_ambiguous |= dumps.parts.insert(place, part).is_some();
    }

    /// Merges `later` into this. `places` is what the builder returned when it absorbed the builder
    /// of `later`.
    pub(in crate::formats) fn absorb(&mut self, later: Self, places: &[OpenPart]) {
        for (run, RunParts { parts, shows_level, is_ambiguous }) in later.0 {
            let dumps = self.0.entry(run).or_default();
            dumps.shows_level |= shows_level;
            dumps.is_ambiguous |= is_ambiguous;
            for (place, later) in parts {
                let moved = RunPart { part: later.part.moved(places), ..later };
                dumps.is_ambiguous |= dumps.parts.insert(place, moved).is_some();
            }
        }
    }

    /// The first thread stands for its run, so it also gets the dumps that others asked for.
    pub(in crate::formats) fn share_dumps(&self, builder: &mut Builder) {
        for (&(process, _), RunParts { parts, .. }) in &self.0 {
            let of_first = parts.iter().filter(|(place, _)| place.thread == Some(1));
            let Some((_, latest)) = of_first.max_by_key(|(place, _)| place.dump) else { continue };
            let requested =
                parts.iter().filter(|(place, it)| it.is_requested && place.thread != Some(1));
            for number in requested.filter_map(|(place, _)| place.dump) {
                builder.add_dump(&latest.part, process, Dumps::one(number, false));
            }
        }
    }

    pub(in crate::formats) fn share_levels(&self, builder: &mut Builder) {
        for dumps in self.0.values().filter(|dumps| dumps.shows_level && !dumps.is_ambiguous) {
            for RunPart { part, .. } in dumps.parts.values().filter(|it| !it.has_false_levels) {
                builder.set_evidence(part, Evidence::Levels);
            }
        }
    }
}
