//! The spans of a trace. Those of one thread nest, and so form its stack at each moment.

use std::cmp::Reverse;

use bstr::{BString, ByteSlice};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::events::{ThreadKey, Threads, TraceEvent};
use crate::formats::Cause;
use crate::formats::input::fields::file_and_line;
use crate::formats::input::problem::Warnings;
use crate::formats::input::state::ReadState;
use crate::formats::sampled::v8;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{
    Frame, IndexMap, IndexSet, Label, LabelSet, LabelsId, Overflow, Position, Sample, StackId,
    Stacks,
};

/// Writers round the start and the length of a span apart, to microseconds at worst.
const ROUNDING: u64 = 2000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    /// py-spy's, with the line that is running.
    filename: BString,
    line: u32,
    /// Clang's: the function or the header that it works on.
    detail: BString,
    /// Clang adds up its spans in more spans, which have this.
    #[serde(rename = "avg ms")]
    average: Option<IgnoredAny>,
}

/// What a span stands for.
#[derive(PartialEq, Eq, Hash)]
struct Subject {
    name: BString,
    file: BString,
    line: u32,
    is_first_line: bool,
    detail: BString,
}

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
            events.sort_by_key(|&(time, ..)| time);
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
        let frames = self.frames(if column > 0 { v8::ENGINE } else { b"" }, state);
        let mut costs = vec![0; column + 1];
        for (thread, spans) in self.threads {
            let thread = threads.get(thread);
            let mut labels_of = IndexMap::<&BString, LabelsId>::default();
            let (mut open, mut now) = (Vec::<(i64, Sample)>::new(), i64::MIN);
            // The last round only closes what is open.
            for span in spans.iter().map(Some).chain([None]) {
                let until = span.map_or(i64::MAX, |span| span.start);
                while let Some((end, sample)) = open.last_mut() {
                    let length = until.min(*end).max(now).abs_diff(now);
                    if length > 0 {
                        costs[column] = length;
                        stacks.add_sample(Sample {
                            time: Some(now),
                            length,
                            costs: &costs,
                            ..*sample
                        })?;
                        (now, sample.count) = (until.min(*end), 0);
                    }
                    if open.pop_if(|(end, _)| *end <= until).is_none() {
                        break;
                    }
                }
                let Some(span) = span else { break };
                let outer: Option<(i64, StackId)> =
                    open.last().map(|(end, sample)| (*end, sample.stack));
                if outer.is_some_and(|(end, _)| span.end > end.saturating_add_unsigned(ROUNDING)) {
                    state.warnings.warn(
                        None,
                        "a span ends after the one around it, which is taken to last as long",
                    );
                }
                let detail = &self.subjects[span.subject].detail;
                let labels = *labels_of.entry(detail).or_insert_with(|| {
                    let labels = (!detail.is_empty()).then(|| Label {
                        key: "detail".into(),
                        value: detail.clone(),
                        unit: None,
                    });
                    stacks.samples.add_labels(LabelSet {
                        thread: Some(thread.clone()),
                        labels: Vec::from_iter(labels),
                    })
                });
                let stack = stacks.push(outer.map(|(_, stack)| stack), frames[span.subject]);
                open.push((span.end, Sample { stack, labels, count: 1, ..Sample::default() }));
                now = span.start;
            }
        }
        Ok(())
    }

    /// By subject.
    fn frames(&self, object: &[u8], state: &mut ReadState) -> Vec<Frame> {
        let declared =
            self.subjects.iter().map(|Subject { name, file, line, is_first_line, .. }| {
                DeclaredFunction {
                    object,
                    name,
                    file,
                    line: if *is_first_line { *line } else { 0 },
                    ..DeclaredFunction::default()
                }
            });
        let functions = state.declare(&Vec::from_iter(declared));
        let frame = |(subject, function): (&Subject, _)| {
            Frame::new(
                function,
                Position::at_line(state.builder.symbols.function(function).file, subject.line),
            )
        };
        self.subjects.iter().zip(functions).map(frame).collect()
    }
}

impl Subject {
    /// `None` for a sum of other spans.
    fn of(event: &TraceEvent) -> Option<Self> {
        // Other writers use the same keys for other things.
        let Arguments { filename, line, detail, average } = event.arguments().unwrap_or_default();
        let name = event.name.as_bytes();
        if average.is_some() && name.starts_with(b"Total ") && event.phase == Some('X') {
            return None;
        }
        // viztracer writes `name (file:line)`, and a bare name for a built-in.
        let filename =
            if event.category.eq_ignore_ascii_case("fee") { "<built-in>".into() } else { filename };
        let located = name.strip_suffix(b")").and_then(|name| name.split_once_str(" ("));
        Some(match located.and_then(|(name, place)| Some((name, file_and_line(place)?))) {
            Some((name, (file, line))) => {
                Self { name: name.into(), file: file.into(), line, is_first_line: true, detail }
            }
            None => Self { name: name.into(), file: filename, line, is_first_line: false, detail },
        })
    }
}
