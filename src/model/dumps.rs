//! Which dumps of a run of Callgrind a part holds, where those are not all.
//!
//! The dumps of one run may pass through filters one by one, and be added up later. So a part does
//! not say that it is incomplete, but what it has: `process 7 has 1-3 5, last 5`.

use std::collections::BTreeMap;
use std::fmt;

use super::notes::Topic;
use super::{ColdSort, Header};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dumps {
    /// The first and the last number of each range, in order and apart.
    ranges: Vec<(u64, u64)>,
    /// The number of the dump that ended the run, if it is among them.
    pub last: Option<u64>,
}

impl Dumps {
    pub(crate) fn one(number: u64, is_last: bool) -> Self {
        Self { ranges: vec![(number, number)], last: is_last.then_some(number) }
    }

    fn absorb(&mut self, other: Self) {
        self.last = self.last.max(other.last);
        self.ranges.extend(other.ranges);
    }

    fn join_ranges(&mut self) {
        self.ranges.cold_sort();
        self.ranges.dedup_by(|next, range| {
            let touches = next.0 <= range.1.saturating_add(1);
            range.1 = if touches { range.1.max(next.1) } else { range.1 };
            touches
        });
    }

    fn is_whole_run(&self) -> bool {
        self.last.is_some_and(|last| self.ranges == [(1, last)])
    }

    fn note(&self, process: u64) -> String {
        let last = self.last.map(|last| format!(", last {last}")).unwrap_or_default();
        format!("process {process} has {self}{last}")
    }

    fn parse(note: &[u8]) -> Option<(u64, Self)> {
        let (process, rest) =
            str::from_utf8(note).ok()?.strip_prefix("process ")?.split_once(" has ")?;
        let (ranges, last) = rest.split_once(", last ").unzip();
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some((first.parse().ok()?, last.parse().ok()?))
        };
        let ranges = ranges.unwrap_or(rest).split(' ').map(range).collect::<Option<_>>()?;
        Some((process.parse().ok()?, Self { ranges, last: last.map(str::parse).transpose().ok()? }))
    }
}

/// `1-3 5`.
impl fmt::Display for Dumps {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let range = |&(first, last): &(u64, u64)| match first == last {
            true => first.to_string(),
            false => format!("{first}-{last}"),
        };
        formatter.write_str(&Vec::from_iter(self.ranges.iter().map(range)).join(" "))
    }
}

impl Header {
    /// By process.
    pub(super) fn dumps(&self) -> impl Iterator<Item = (u64, Dumps)> {
        self.notes(Topic::Dumps).filter_map(|note| Dumps::parse(note))
    }

    /// Removes their notes. A sum that kept one for each of its parts would take quadratic time.
    pub(super) fn take_dumps(&mut self) -> Vec<(u64, Dumps)> {
        let dumps = self.dumps().collect();
        self.set_notes(Topic::Dumps, std::iter::empty::<String>());
        dumps
    }

    /// The dumps of each run that it holds only in part, in an order that ignores the process ids.
    pub(crate) fn partial_runs(&self) -> Vec<Dumps> {
        let mut runs: Vec<_> = self.dumps().map(|(_, dumps)| dumps).collect();
        runs.cold_sort();
        runs
    }

    /// Adds dumps by their process. It leaves one note for each run that is not whole.
    pub(super) fn add_dumps(&mut self, more: Vec<(u64, Dumps)>) {
        let mut runs: BTreeMap<u64, Dumps> = BTreeMap::new();
        for (process, dumps) in self.dumps().chain(more) {
            runs.entry(process).or_default().absorb(dumps);
        }
        runs.values_mut().for_each(Dumps::join_ranges);
        runs.retain(|_, dumps| !dumps.is_whole_run());
        self.set_notes(Topic::Dumps, runs.iter().map(|(&process, dumps)| dumps.note(process)));
    }
}
