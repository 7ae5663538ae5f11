//! Telling the peak of one run from a sum of several.
//!
//! A part notes the size of its run's peak. The pieces of a split all have the same note, and add up
//! to no more than it says. Any other sum is of several runs.

use bstr::ByteSlice;

use super::{Caveat, Event, Header, Metric, Part, Topic};

const PEAK: &str = "peak";

impl Event {
    /// The bytes that were held when the heap was largest.
    pub(crate) fn peak() -> Self {
        Self::with_unit(PEAK, "bytes")
    }
}

impl Header {
    pub(crate) fn set_peak(&mut self, bytes: u64) {
        self.set_notes(Topic::Peak, [format!("{bytes} bytes")].into_iter());
    }

    /// The peak of its run, or the largest of a sum.
    pub(crate) fn peak(&self) -> Option<u64> {
        let bytes = |note: &[u8]| note.strip_suffix(b" bytes")?.to_str().ok()?.parse().ok();
        self.notes(Topic::Peak).filter_map(|note| bytes(note)).max()
    }

    /// Whether a metric is a sum of the peaks of several runs.
    pub(crate) fn adds_peaks_in(&self, metric: &Metric) -> bool {
        self.has(Caveat::SumOfPeaks) && metric.columns().any(|it| self.events[it].name == PEAK)
    }
}

impl Part {
    /// For a part that others were added to.
    pub(super) fn mark_sum_of_peaks(&mut self) {
        let Some((largest, column)) = self.header.peak().zip(self.header.column(PEAK.as_bytes()))
        else {
            return;
        };
        let sum = self.whole(&Metric::of_column(&self.header, column));
        if self.header.notes(Topic::Peak).count() > 1 || sum > largest {
            self.header.set_peak(largest);
            self.header.add(Caveat::SumOfPeaks);
            self.header.heap_sizes = None;
        }
    }
}
