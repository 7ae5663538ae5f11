//! speedscope's JSON: a table of frames, and for each thread its samples or a timeline of frames.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use serde::Deserialize;
use serde_json::Number;

use super::fractions::{Fractions, Weight};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::fields::{decimal, hexadecimal};
use crate::formats::input::footprint::Footprint;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{
    Event, Frame, FunctionId, Header, LabelSet, LabelsId, Overflow, Position, Sample, StackId,
    Stacks, Thread,
};
use crate::names::{process_frame, without_class_address};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "speedscope",
    description: "a speedscope profile",
    converter: "any2callgrind",
    syntax: Syntax::Json(
        Document { starts, read },
        Footprint { object: 50, array: 220, value: 10 },
    ),
};

/// The start of a file may show only one of the long arrays, so any one is enough.
fn starts(head: &[u8]) -> bool {
    let arrays = ["shared.frames", "profiles.samples", "profiles.weights", "profiles.events"];
    json::has_any(head, &arrays)
}

#[derive(Deserialize)]
struct File {
    shared: Shared,
    profiles: Vec<ThreadProfile>,
    exporter: Option<BString>,
}

impl File {
    fn is_from(&self, exporter: &str) -> bool {
        self.exporter.as_ref().is_some_and(|it| it.starts_with_str(exporter))
    }
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<SharedFrame>,
}

#[derive(Deserialize)]
struct SharedFrame {
    name: BString,
    file: Option<BString>,
    line: Option<i64>,
}

/// Not an enum by `type`, for which serde would first copy all of the JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ThreadProfile {
    #[serde(rename = "type")]
    kind: Kind,
    name: Option<BString>,
    unit: Unit,
    start_value: Option<Number>,
    end_value: Option<Number>,
    /// Indexes of frames, outermost first.
    samples: Option<Vec<Vec<u32>>>,
    weights: Option<Vec<Number>>,
    events: Option<Vec<Step>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Sampled,
    Evented,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    None,
    Bytes,
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
}

#[derive(Deserialize)]
struct Step {
    #[serde(rename = "type")]
    action: Action,
    at: Number,
    frame: u32,
}

#[derive(Deserialize)]
enum Action {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

impl Unit {
    /// The event, and how many of it make one of this unit.
    fn event(self) -> (&'static str, u32) {
        match self {
            Self::None => ("Samples", 1),
            Self::Bytes => ("Bytes", 1),
            Self::Nanoseconds => ("Nanoseconds", 1),
            Self::Microseconds => ("Nanoseconds", 1_000),
            Self::Milliseconds => ("Nanoseconds", 1_000_000),
            Self::Seconds => ("Nanoseconds", 1_000_000_000),
        }
    }
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let file: File = json::parse(text, FORMAT.description)?;
    if file.profiles.is_empty() {
        return Err(Cause::invalid("the list of `profiles` is empty"));
    }
    let frames = frames(&file, state);
    for (place, thread) in (1..).zip(&file.profiles) {
        let (mut header, mut stacks) = (thread.header(place), state.new_stacks());
        let (process, id, name) = (header.process, header.thread, thread.thread_name().into());
        let labels = stacks.samples.add_labels(LabelSet::of_thread(Thread { process, id, name }));
        let (unit, fractions) = (thread.unit, Fractions::default());
        let mut builder = ThreadStacks { frames: &frames, unit, stacks, fractions, labels, state };
        match thread.kind {
            Kind::Sampled => builder.add_samples(thread)?,
            Kind::Evented => builder.add_timeline(thread)?,
        }
        let ThreadStacks { mut stacks, fractions, .. } = builder;
        let lacks_unit = matches!(unit, Unit::None) && !file.is_from("memray");
        let given = lacks_unit.then(|| state.unstated_event()).flatten();
        header.events[0] =
            fractions.settle(&mut stacks, given.as_deref().unwrap_or(unit.event().0))?;
        if file.is_from("memray") {
            // Its two profiles are two figures of the same allocations.
            let column = usize::from(matches!(unit, Unit::None));
            stacks.convert_costs(|costs, tally| {
                costs.iter().try_for_each(|&it| tally.add_cost(column, it))
            })?;
            header.events = ["Bytes", "Allocations"].map(Event::new).into();
        }
        if matches!(thread.kind, Kind::Evented) || given.is_some() || header.events.len() > 1 {
            header.events.clone().iter().for_each(|event| header.set_uncounted(event));
        }
        state.add_part(header, &stacks)?;
    }
    Ok(())
}

/// py-spy has a frame for each line, so a function is only its name and file. pyinstrument has one
/// for each function, with its first line.
fn frames(file: &File, state: &mut ReadState) -> Vec<Frame> {
    let shared = &file.shared.frames;
    let has_first_lines = file.is_from("pyinstrument");
    let line = |frame: &SharedFrame| frame.line.and_then(|line| line.try_into().ok()).unwrap_or(0);
    let names = Vec::from_iter(shared.iter().map(|frame| without_class_address(&frame.name)));
    let files: Vec<_> = shared
        .iter()
        .map(|frame| json::path_of(frame.file.as_ref().map_or(&[], |url| url)))
        .collect();
    let declared: Vec<_> = (shared.iter().zip(&files).zip(&names))
        .map(|((frame, file), name)| DeclaredFunction {
            name,
            file,
            line: if has_first_lines { line(frame) } else { 0 },
            ..DeclaredFunction::default()
        })
        .collect();
    let functions = state.declare(&declared);
    let frame = |(frame, function): (&SharedFrame, FunctionId)| {
        let file = state.builder.symbols.function(function).file;
        Frame::new(function, Position::at_line(file, line(frame)))
    };
    shared.iter().zip(functions).map(frame).collect()
}

impl ThreadProfile {
    fn name(&self) -> &[u8] {
        self.name.as_ref().map_or(&[][..], |name| name.trim_ascii())
    }

    /// `main` for py-spy's `Thread 8 "main"`, and else the name of the profile.
    fn thread_name(&self) -> &[u8] {
        let quoted = self.name().strip_suffix(b"\"").and_then(|name| name.split_once_str(" \""));
        quoted.filter(|(ids, _)| ids.contains_str("Thread ")).map_or(self.name(), |(_, name)| name)
    }

    /// A thread's id is its place in the file, unless its name is like
    /// `Process 7 Thread (8) "main"`.
    fn header(&self, place: u64) -> Header {
        let name = self.name();
        let number_after = |label: &str| {
            let (_, rest) = name.split_once_str(label)?;
            let id = rest.split_str(" ").next()?.trim_with(|it| matches!(it, '(' | ')'));
            id.strip_prefix(b"0x").map_or_else(|| decimal(id), hexadecimal)
        };
        let mut header = Header::new([Event::new(self.unit.event().0)]);
        header.process = number_after("Process ");
        header.thread = number_after("Thread ").or(Some(place));
        if !name.is_empty() {
            header.descriptions.push([b"Profile: ", name].concat().into());
        }
        header
    }
}

/// The stacks of one thread, while they are gathered.
struct ThreadStacks<'a> {
    frames: &'a [Frame],
    unit: Unit,
    stacks: Stacks,
    fractions: Fractions,
    labels: LabelsId,
    state: &'a mut ReadState,
}

impl ThreadStacks<'_> {
    fn add_samples(&mut self, thread: &ThreadProfile) -> Result<(), Cause> {
        let (Some(samples), Some(weights)) = (&thread.samples, &thread.weights) else {
            return Err(Cause::invalid("a sampled profile needs `samples` and `weights`"));
        };
        if samples.len() != weights.len() {
            let (samples, weights) = (samples.len(), weights.len());
            return Err(Cause::invalid(format_args!(
                "a profile has {samples} `samples` but {weights} `weights`"
            )));
        }
        let (mut path, nowhere) =
            (Vec::new(), Frame::new(FunctionId::UNKNOWN, Position::default()));
        let mut now = thread.start_value.as_ref().map_or(Ok(0), |start| self.scaled(start))?;
        for (sample, weight) in samples.iter().zip(weights) {
            if weight.as_f64().is_some_and(|weight| weight < 0.0) {
                return Err(Cause::invalid(format_args!("the weight {weight} is negative")));
            }
            for &index in sample {
                path.push(self.frame(index)?);
            }
            if self.state.options.drops_process_frames {
                let symbols = &self.state.builder.symbols;
                path.retain(|frame| process_frame(symbols.name_of(frame.function)).is_none());
            }
            let stack = self.stacks.path(path.drain(..));
            let stack = stack.unwrap_or_else(|| self.stacks.push(None, nowhere));
            if matches!(self.unit, Unit::None) && weight.is_f64() {
                let weight = weight.as_f64().and_then(Weight::of_float).ok_or(Overflow)?;
                let sample = Sample { stack, labels: self.labels, count: 1, ..Sample::default() };
                self.fractions.add(&mut self.stacks, sample, weight)?;
                continue;
            }
            let cost = self.scaled(weight)?;
            self.charge(stack, now..now + cost, 1)?;
            now += cost;
        }
        Ok(())
    }

    /// Opening a frame counts as a sample, not a call: dotnet-trace makes its timeline from samples.
    fn add_timeline(&mut self, thread: &ThreadProfile) -> Result<(), Cause> {
        let Some(steps) = &thread.events else {
            return Err(Cause::invalid("an evented profile needs `events`"));
        };
        let (mut open, mut now, mut opened) = (Vec::new(), i128::MIN, 0);
        for Step { action, at, frame } in steps {
            let before = std::mem::replace(&mut now, self.scaled(at)?);
            if now < before {
                return Err(Cause::invalid(format_args!("the event at {at} is out of order")));
            }
            let top = open.last().map(|&(stack, _)| stack);
            if let Some(stack) = top {
                self.charge(stack, before..now, std::mem::take(&mut opened))?;
            }
            let shared = self.frame(*frame)?;
            match action {
                Action::Open => {
                    // pyinstrument's frame for the self time of its caller.
                    let is_self = self.state.builder.symbols.name_of(shared.function) == "[self]";
                    let stack =
                        top.filter(|_| is_self).unwrap_or_else(|| self.stacks.push(top, shared));
                    open.push((stack, shared));
                    opened = 1;
                }
                Action::Close if open.pop().is_some_and(|(_, frame)| frame == shared) => {}
                Action::Close => {
                    return Err(Cause::invalid(format_args!(
                        "the event at {at} closes frame {frame}, which is not the innermost open one"
                    )));
                }
            }
        }
        if let Some(&(stack, _)) = open.last() {
            self.state.warnings.warn(None, "frames that are never closed last until `endValue`");
            let end = thread.end_value.as_ref().map_or(Ok(now), |end| self.scaled(end))?;
            self.charge(stack, now..end.max(now), opened)?;
        }
        Ok(())
    }

    fn frame(&self, index: u32) -> Result<Frame, Cause> {
        let unknown = || Cause::invalid(format_args!("frame {index} is used but not defined"));
        self.frames.get(index as usize).copied().ok_or_else(unknown)
    }

    /// A value in the unit of the event. Whole numbers stay exact, as timestamps beyond 2^53 need.
    fn scaled(&mut self, value: &Number) -> Result<i128, Overflow> {
        let (_, factor) = self.unit.event();
        if let Some(whole) = value.as_i128() {
            return Ok(whole * i128::from(factor));
        }
        let scaled = value.as_f64().map(|value| value * f64::from(factor));
        let scaled = scaled.filter(|it| it.abs() < u64::MAX as f64).ok_or(Overflow)?;
        if matches!(self.unit, Unit::None | Unit::Bytes) && scaled.fract() != 0.0 {
            self.state.warnings.warn(None, "a count with a fraction is rounded");
        }
        Ok(scaled.round() as i128)
    }

    /// Adds the cost of a span of the profile's axis, which is a time if the unit is one.
    fn charge(&mut self, stack: StackId, span: Range<i128>, count: u64) -> Result<(), Overflow> {
        let length = u64::try_from(span.end - span.start).map_err(|_| Overflow)?;
        if length == 0 && count == 0 {
            return Ok(());
        }
        let is_time = !matches!(self.unit, Unit::None | Unit::Bytes);
        let time = i64::try_from(span.start).ok().filter(|_| is_time);
        let (labels, costs) = (self.labels, &[length]);
        self.stacks.add_sample(Sample { stack, labels, time, length, count, costs })
    }
}
