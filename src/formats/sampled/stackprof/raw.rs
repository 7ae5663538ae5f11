//! The samples of a recording with `raw: true`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lines::SelfLines;
use super::{Methods, Recording};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{
    Caveat, Frame, FunctionId, Header, LabelSet, LabelsId, Overflow, Position, Sample, StackId,
    Stacks, Thread,
};

/// Equal samples that followed each other.
struct Run {
    /// Its frames in `raw`, and its lines in `raw_lines`.
    frames: Range<usize>,
    count: u64,
}

pub(super) fn read(
    recording: &Recording,
    raw: &[u64],
    methods: &Methods,
    mut header: Header,
    state: &mut ReadState,
) -> Result<(), Cause> {
    let runs = runs(raw)?;
    let count = runs.iter().try_fold(0, |sum, run| run.count.checked_add(sum)).ok_or(Overflow)?;
    let (mut stacks, times) = (state.new_stacks(), times(recording, count).into_iter());
    // A sample is of whichever thread held Ruby's lock.
    let thread = Thread { name: "Ruby".into(), ..Thread::default() };
    let labels = stacks.samples.add_labels(LabelSet::of_thread(thread));
    let mut sink = Sink { stacks, labels, times };
    match &recording.raw_lines {
        Some(lines) if lines.len() != raw.len() => {
            return Err(Cause::invalid("`raw` and `raw_lines` differ in length"));
        }
        Some(lines) => add_with_lines(&runs, raw, lines, methods, &mut sink)?,
        None if add_without_lines(&runs, raw, methods, &mut sink)? => {
            header.add(Caveat::SharedLines)
        }
        None => {}
    }
    // `raw` leaves out the samples that found no frame.
    if let rest @ 1.. = recording.samples.saturating_sub(count) {
        let nowhere = sink.stacks.push(None, Frame::new(FunctionId::UNKNOWN, Position::default()));
        sink.add(nowhere, rest)?;
    }
    Ok(state.add_part(header, &sink.stacks)?)
}

fn runs(raw: &[u64]) -> Result<Vec<Run>, Cause> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while let Some(&depth) = raw.get(start) {
        let end = usize::try_from(depth).ok().and_then(|depth| depth.checked_add(start + 1));
        let Some((end, &count)) = end.and_then(|end| Some((end, raw.get(end)?))) else {
            return Err(Cause::invalid("`raw` ends within a stack"));
        };
        runs.push(Run { frames: start + 1..end, count });
        start = end + 1;
    }
    Ok(runs)
}

/// In nanoseconds, if each of the `count` samples has one.
fn times(recording: &Recording, count: u64) -> Vec<i64> {
    let from_deltas = || {
        let sums =
            recording.raw_timestamp_deltas.as_ref()?.iter().scan(0, |now: &mut i64, delta| {
                *now = now.saturating_add(*delta);
                Some(*now)
            });
        Some(sums.collect())
    };
    let times = recording.raw_sample_timestamps.clone().or_else(from_deltas).unwrap_or_default();
    let times = times.into_iter().map_while(|time| time.checked_mul(1000)).collect::<Vec<_>>();
    if times.len() as u64 == count { times } else { Vec::new() }
}

struct Sink {
    stacks: Stacks,
    labels: LabelsId,
    times: std::vec::IntoIter<i64>,
}

impl Sink {
    fn add(&mut self, stack: StackId, mut count: u64) -> Result<(), Overflow> {
        while count > 0 {
            let time = self.times.next();
            let taken = if time.is_some() { 1 } else { count };
            let (labels, costs) = (self.labels, &[taken]);
            self.stacks.add_sample(Sample {
                stack,
                time,
                count: taken,
                labels,
                length: 0,
                costs,
            })?;
            count -= taken;
        }
        Ok(())
    }
}

fn add_with_lines(
    runs: &[Run],
    raw: &[u64],
    lines: &[u64],
    methods: &Methods,
    sink: &mut Sink,
) -> Result<(), Cause> {
    for run in runs {
        let mut stack = None;
        for at in run.frames.clone() {
            let frame = methods.get(raw[at])?.at(lines[at].try_into().unwrap_or(0));
            stack = Some(sink.stacks.push(stack, frame));
        }
        sink.add(stack.ok_or_else(no_frames)?, run.count)?;
    }
    Ok(())
}

/// Tells whether it had to guess which of a method's samples were on which line.
fn add_without_lines(
    runs: &[Run],
    raw: &[u64],
    methods: &Methods,
    sink: &mut Sink,
) -> Result<bool, Cause> {
    let (mut call_lines, mut self_lines) = (FxHashMap::default(), FxHashMap::default());
    for run in runs {
        let (ids, mut stack) = (&raw[run.frames.clone()], None);
        for &[caller, callee] in ids.array_windows() {
            let method = methods.get(caller)?;
            let lines = call_lines.entry(caller).or_insert_with(|| method.figures.call_lines());
            let line = lines.get(&callee).copied().unwrap_or(0);
            stack = Some(sink.stacks.push(stack, method.at(line)));
        }
        let &leaf = ids.last().ok_or_else(no_frames)?;
        let method = methods.get(leaf)?;
        let lines = self_lines.entry(leaf).or_insert_with(|| SelfLines::new(method.figures));
        for (line, count) in lines.take(run.count) {
            let stack = sink.stacks.push(stack, method.at(line));
            sink.add(stack, count)?;
        }
    }
    Ok(self_lines.values().any(SelfLines::is_guess))
}

fn no_frames() -> Cause {
    Cause::invalid("`raw` has a stack without frames")
}
