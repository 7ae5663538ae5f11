//! What the figures of a part show about its writer, whether or not that is a known one.

use crate::model::{Event, Unit};

/// Watches whether each call has its cost for a count, as samplers write it.
#[derive(Clone, Copy, Default)]
pub(super) struct CountWatch {
    has_other_count: bool,
    has_count_above_one: bool,
}

impl CountWatch {
    #[inline]
    pub(super) fn add_call(&mut self, count: u64, costs: &[u64]) {
        self.has_other_count |= costs.first().copied().unwrap_or(0) != count;
        self.has_count_above_one |= count > 1;
    }

    /// A few calls that cost 1 each could be chance.
    pub(super) fn are_counts_samples(self) -> bool {
        self.has_count_above_one && !self.has_other_count
    }
}

/// An event whose self costs add up to more than the part says that the whole run cost.
pub(super) struct Excess<'a> {
    pub event: &'a Event,
    pub sum: u64,
    pub summary: u64,
}

/// The events whose `sums` exceed their `summary` by over 5%. A summary of 0 says nothing, and one
/// of memory is often its peak.
pub(super) fn excesses<'a>(
    events: &'a [Event],
    sums: &[u64],
    summary: &[u64],
) -> impl Iterator<Item = Excess<'a>> {
    let all = events.iter().zip(sums).zip(summary);
    all.map(|((event, &sum), &summary)| Excess { event, sum, summary }).filter(|it| {
        let is_memory = matches!(it.event.unit(), Unit::Memory(_))
            || it.event.name.to_ascii_lowercase().starts_with(b"mem");
        it.summary > 0 && !is_memory && it.sum.saturating_sub(it.summary) > it.summary / 20
    })
}
