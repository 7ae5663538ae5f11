//! What an input says about how it was sampled. It stands in descriptions, so it outlasts filters.

use bstr::ByteSlice;

use super::{Event, Header, Metric, Topic};

impl Header {
    /// In microseconds. It is not noted, since nearly all of gprof's profiles have it.
    pub(crate) const USUAL_GPROF_PERIOD: u64 = 10_000;

    /// Says that each sample adds `period` to an event.
    pub(crate) fn set_period(&mut self, event: &Event, period: u64) {
        self.add_note(Topic::Period, &[&event.name, format!(" {period}").as_bytes()].concat());
    }

    /// What a sample adds to a metric, if that is stated. Of several inputs, the coarsest counts.
    pub(crate) fn period(&self, metric: &Metric) -> Option<u64> {
        let mut periods = vec![0; self.events.len()];
        for note in self.notes(Topic::Period) {
            let (event, period) = note.rsplit_once_str(" ")?;
            if let Some(column) = self.column(event) {
                periods[column] = number(period)?.max(periods[column]);
            }
        }
        Some(metric.of(&periods)).filter(|&period| period > 0)
    }

    /// Says that an event was measured, or that the input does not tell how many samples it has.
    pub(crate) fn set_uncounted(&mut self, event: &Event) {
        self.add_note(Topic::Uncounted, &event.name);
    }

    pub(crate) fn is_uncounted(&self, metric: &Metric) -> bool {
        self.notes(Topic::Uncounted).any(|event| metric.is_of(self, event))
    }

    /// Says that a block of the heap was sampled after so many bytes, on average.
    pub(crate) fn set_heap_period(&mut self, bytes: u64) {
        self.add_note(Topic::HeapPeriod, format!("{bytes} bytes").as_bytes());
    }

    pub(crate) fn heap_period(&self) -> Option<u64> {
        self.notes(Topic::HeapPeriod).filter_map(|note| number(note.strip_suffix(b" bytes")?)).max()
    }
}

fn number(text: &[u8]) -> Option<u64> {
    text.to_str().ok()?.parse().ok()
}
