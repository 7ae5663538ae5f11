//! `.cpuprofile`: a tree of nodes, and the node and time of each sample.

use bstr::ByteSlice;
use serde::Deserialize;

use super::frame::Node;
use super::linked::{LinkedNode, listed};
use super::nested::{self, listed_nodes};
use super::recording::{self, Recording, Timed};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::fields::decimal;
use crate::formats::input::footprint::Footprint;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header, Thread};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "cpuprofile",
    description: "a CPU profile of V8",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }, Footprint { object: 900, array: 0, value: 56 }),
};

/// The start of a file may show only one of the long arrays, so any one is enough.
fn starts(head: &[u8]) -> bool {
    let samples = json::value_at(head, "samples").and_then(|value| value.strip_prefix(b"["));
    json::has_any(
        head,
        &["nodes.callFrame", "timeDeltas", "head.functionName", "head.hitCount", "head.callUID"],
    ) || samples.and_then(|array| array.trim_ascii_start().first()).is_some_and(u8::is_ascii_digit)
}

/// Times are in microseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::formats::sampled) struct CpuProfile {
    pub nodes: Vec<LinkedNode>,
    /// The tree of V8 before 2017. Its start and end are in seconds.
    #[serde(deserialize_with = "listed_nodes")]
    head: Vec<Node>,
    pub start_time: f64,
    pub end_time: Option<f64>,
    pub samples: Vec<u64>,
    /// The time before each sample.
    pub time_deltas: Vec<f64>,
    /// With `head`: the time of each sample.
    timestamps: Vec<f64>,
    /// In a trace: the line of each sample, in place of ticks.
    #[serde(skip)]
    pub lines: Vec<i64>,
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let profile: CpuProfile = nested::parse(text, FORMAT.description)?;
    let recording = profile.recording(thread(state))?;
    let events = if recording.is_timed() { &recording::EVENTS[..] } else { &["Samples"] };
    let (mut header, mut stacks) = (Header::new(events.iter().map(Event::new)), state.new_stacks());
    recording::add_samples(vec![recording], &mut stacks, &mut header, state)?;
    Ok(state.add_part(header, &stacks)?)
}

/// A file is one thread, and only its name says which. Node writes
/// `CPU.DATE.TIME.PROCESS.THREAD.NUMBER.cpuprofile`, where the main thread is 0.
fn thread(state: &ReadState) -> Thread {
    let name = state.builder.input.as_ref().and_then(|path| path.file_name());
    let name = name.map_or(&[][..], |name| name.as_encoded_bytes());
    let name = name.strip_suffix(b".gz").unwrap_or(name);
    let stem = name.strip_suffix(b".cpuprofile").unwrap_or(name);
    let numbers = stem.strip_prefix(b"CPU.").map(|rest| rest.split_str(".").map(decimal));
    match numbers.and_then(Iterator::collect::<Option<Vec<_>>>).as_deref() {
        Some(&[_, _, process, id, _]) => {
            let name = if id == 0 { "main".into() } else { format!("worker {id}").into() };
            Thread { process: Some(process), id: Some(id), name }
        }
        // A file alone gives the same profile under any name.
        _ if !state.options.has_several_files => {
            Thread { name: "JavaScript".into(), ..Thread::default() }
        }
        _ => Thread { name: stem.into(), ..Thread::default() },
    }
}

impl CpuProfile {
    pub(in crate::formats::sampled) fn recording(
        mut self,
        thread: Thread,
    ) -> Result<Recording, Cause> {
        let nodes = if self.head.is_empty() {
            listed(self.nodes)?
        } else {
            self.start_time *= 1e6;
            self.end_time = self.end_time.map(|seconds| seconds * 1e6);
            let before = [self.start_time].into_iter().chain(self.timestamps.iter().copied());
            self.time_deltas =
                self.timestamps.iter().zip(before).map(|(time, before)| time - before).collect();
            // Without times, its samples say no more than its counts.
            self.samples.retain(|_| !self.timestamps.is_empty());
            self.head
        };
        let (samples, deltas) = (self.samples.len(), self.time_deltas.len());
        if nodes.is_empty() {
            return Err(Cause::invalid("the profile has no `nodes`"));
        } else if samples != deltas {
            return Err(Cause::invalid(format_args!(
                "the profile has {samples} `samples` but {deltas} `timeDeltas`"
            )));
        }
        let mut time = 0.0;
        let timed =
            self.samples.iter().zip(&self.time_deltas).enumerate().map(|(index, (&id, delta))| {
                time += delta;
                Timed { id, time, line: self.lines.get(index).copied() }
            });
        let length = self.end_time.map(|end| end - self.start_time);
        Recording::new(thread, nodes, self.start_time, timed, length)
    }
}
