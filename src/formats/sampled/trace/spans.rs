//! The spans of a trace. Those of one thread nest, and so form its stack at each moment.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::events::{ThreadKey, Threads, TraceEvent};
use super::subjects::{self, Subject};
use crate::formats::Cause;
use crate::formats::input::problem::Warnings;
use crate::formats::input::state::ReadState;
use crate::formats::sampled::v8;
use crate::model::{ColdSort, IndexMap, IndexSet, LabelSet, Overflow, Sample, Stacks};

/// Writers round the start and the length of a span apart, to microseconds at worst.
const ROUNDING: u64 = 2000;

/// Times are in nanoseconds.
struct Span {
    start: i64,
    end: i64,
    /// Of two spans with the same times, the lower is the outer.
    rank: isize,
    subject: usize,
}

#[derive(Default)]
pub(super) struct Spans<'a> {
    threads: IndexMap<ThreadKey<'a>, Vec<Span>>,
    subjects: IndexSet<Subject>,
}

impl<'a> Spans<'a> {
    pub(super) fn new(events: &[TraceEvent<'a>], warnings: &mut Warnings) -> Result<Self, Cause> {
        let mut by_thread = IndexMap::<_, Vec<_>>::default();
        let mut last = i64::MIN;
        for event in events.iter().filter(|event| matches!(event.phase, Some('X' | 'B' | 'E'))) {
            let time = event.time().ok_or_else(|| Cause::invalid("a span has no time `ts`"))?;
            let length = event.duration().filter(|&it| event.phase == Some('X') && it >= 0);
            let end = length.map(|length| time.checked_add(length).ok_or(Overflow)).transpose()?;
            last = last.max(end.unwrap_or(time));
            by_thread.entry(event.thread()).or_default().push((time, end, event));
        }
        let mut all = Self::default();
        for (thread, mut events) in by_thread {
            // A writer that adds each span at its end has the outer one later.
            let ends = events.iter().filter_map(|&(_, end, _)| end);
            let is_by_end = ends.clone().next().is_some() && ends.is_sorted();
            events.cold_sort_by_key(|&(time, ..)| time);
            let (mut spans, mut open) = (Vec::<Span>::new(), Vec::<usize>::new());
            for (rank, (start, end, event)) in (0..).zip(events) {
                if event.phase == Some('E') {
                    match open.pop() {
                        Some(index) => spans[index].end = start,
                        None => {
                            warnings.note("some spans began before the trace, and are left out")
                        }
                    }
                } else if let Some(subject) = Subject::of(event) {
                    open.extend((event.phase == Some('B')).then_some(spans.len()));
                    let rank = if is_by_end && end.is_some() { -rank } else { rank };
                    spans.push(Span {
                        start,
                        end: end.unwrap_or(last),
                        rank,
                        subject: all.subjects.insert_full(subject).0,
                    });
                }
            }
            if !open.is_empty() {
                warnings.note("spans that never end last until the end of the trace");
            }
            spans.retain(|span| span.end > span.start);
            spans.sort_by_key(|span| (span.start, Reverse(span.end), span.rank));
            all.threads.extend((!spans.is_empty()).then_some((thread, spans)));
        }
        Ok(all)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }

    /// The time of each innermost span goes into `column`.
    pub(super) fn add_samples(
        self,
        column: usize,
        threads: &mut Threads<'a>,
        stacks: &mut Stacks,
        state: &mut ReadState,
    ) -> Result<(), Overflow> {
        // Beside V8's samples, spans are the work of the browser or of Node.
        let frames =
            subjects::frames(&self.subjects, if column > 0 { v8::ENGINE } else { b"" }, state);
        for (thread, spans) in self.threads {
            let (thread, mut labels_of) = (threads.get(thread), FxHashMap::default());
            let mut open =
                OpenSpans { spans: Vec::new(), now: i64::MIN, costs: vec![0; column + 1] };
            for Span { start, end, subject, .. } in spans {
                open.advance(start, stacks)?;
                let outer = open.spans.last();
                if outer
                    .is_some_and(|(outer_end, _)| end > outer_end.saturating_add_unsigned(ROUNDING))
                {
                    let text =
                        "a span ends after the one around it, which is taken to last as long";
                    state.warnings.warn(None, text);
                }
                let labels = *labels_of.entry(subject).or_insert_with(|| {
                    let (thread, labels) = (Some(thread.clone()), self.subjects[subject].labels());
                    stacks.samples.add_labels(LabelSet { thread, labels })
                });
                let stack = stacks.push(outer.map(|(_, sample)| sample.stack), frames[subject]);
                open.spans.push((end, Sample { stack, labels, count: 1, ..Sample::default() }));
            }
            open.advance(i64::MAX, stacks)?;
        }
        Ok(())
    }
}

/// The stack of one thread, as time goes on.
struct OpenSpans {
    /// The end of each and its next sample, outermost first.
    spans: Vec<(i64, Sample<'static>)>,
    now: i64,
    /// The last is that of spans.
    costs: Vec<u64>,
}

impl OpenSpans {
    /// Charges the time up to `until` to the innermost span of each moment, and closes those that end.
    fn advance(&mut self, until: i64, stacks: &mut Stacks) -> Result<(), Overflow> {
        while let Some((end, sample)) = self.spans.last_mut() {
            let next = until.min(*end);
            if next > self.now {
                let length = next.abs_diff(self.now);
                self.costs.pop();
                self.costs.push(length);
                stacks.add_sample(Sample {
                    time: Some(self.now),
                    length,
                    costs: &self.costs,
                    ..*sample
                })?;
                (self.now, sample.count) = (next, 0);
            }
            if self.spans.pop_if(|(end, _)| *end <= until).is_none() {
                break;
            }
        }
        self.now = until;
        Ok(())
    }
}
