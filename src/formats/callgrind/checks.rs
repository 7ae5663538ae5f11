//! What the figures of a part show about its writer, whether or not that is a known one.

use crate::formats::input::problem::{Warnings, quoted};
use crate::model::{Event, Header, Topic, Unit};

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

/// Marks the events in which a part contradicts itself.
pub(super) struct Checks<'a> {
    pub events: &'a [Event],
    /// Of the self costs.
    pub sums: &'a [u64],
    pub header: &'a mut Header,
    pub warnings: &'a mut Warnings,
}

impl Checks<'_> {
    /// `claim` is what the part says that the whole run cost.
    pub(super) fn mark_excesses(&mut self, claim: &[u64]) {
        for ((event, &sum), &summary) in self.events.iter().zip(self.sums).zip(claim) {
            if exceeds(event, sum, summary) {
                self.header.add_note(Topic::EstimatedEvent, &event.name);
                self.warnings.note(format_args!(
                    "the self costs in {} add up to {sum}, but the file says that the whole run cost {summary}; some cost counts twice, or ran in parallel",
                    quoted(&event.name)
                ));
            }
        }
    }

    /// `CALLGRIND_ZERO_STATS` clears the self costs of all threads, but the running calls of only one.
    /// The instructions tell, since the summary of system calls is a little high in any run.
    pub(super) fn mark_zeroed_calls(&mut self, summary: &[u64]) {
        if let ([first, ..], [sum, ..], [summary, ..]) = (self.events, self.sums, summary)
            && exceeds(first, *summary, *sum)
        {
            for event in self.events {
                self.header.add_note(Topic::EstimatedCalls, &event.name);
            }
            self.warnings.note(
                "calls include cost that was cleared, as by CALLGRIND_ZERO_STATS in another thread; record with --separate-threads=yes",
            );
        }
    }

    pub(super) fn mark_unspent_calls(&mut self, unspent: &[u64]) {
        for ((event, &sum), &unspent) in self.events.iter().zip(self.sums).zip(unspent) {
            if exceeds(event, sum.saturating_add(unspent), sum) {
                self.header.add_note(Topic::EstimatedCalls, &event.name);
                self.warnings.note(format_args!(
                    "the calls in {} cost {unspent} more than their callees have spent; the writer may have left out some functions, as yappi does without builtins=True",
                    quoted(&event.name)
                ));
            }
        }
    }
}

/// Whether `cost` lies over 5% above `limit`. A limit of 0 says nothing. Nor does one of memory,
/// which is often a peak, or has had what was freed taken off.
fn exceeds(event: &Event, cost: u64, limit: u64) -> bool {
    let is_memory = matches!(event.unit(), Unit::Memory(_))
        || event.name.to_ascii_lowercase().starts_with(b"mem");
    limit > 0 && !is_memory && cost.saturating_sub(limit) > limit / 20
}
