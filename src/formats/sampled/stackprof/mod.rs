//! stackprof's JSON: figures for each frame, and with `raw: true` the stack of each sample.

mod lines;
mod pairs;
mod raw;

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};
use serde::Deserialize;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::footprint::Footprint;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{Event, Frame, FunctionId, Header, Position};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "stackprof",
    description: "a profile of stackprof",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }, Footprint { object: 500, array: 0, value: 32 }),
};

/// With sorted keys, the start of a file shows only frames.
fn starts(head: &[u8]) -> bool {
    let frames = json::value_at(head, "frames");
    json::has_any(head, &["gc_samples", "missed_samples"])
        || frames.is_some_and(|it| it.starts_with(b"{") && it.contains_str("\"total_samples\""))
}

#[derive(Deserialize)]
struct Recording {
    mode: Option<String>,
    samples: u64,
    missed_samples: Option<i64>,
    frames: BTreeMap<u64, FrameFigures>,
    /// For each run of equal samples: a depth, so many frames from the root on, and a count.
    raw: Option<Vec<u64>>,
    /// The same with a line for each frame. Versions before 0.2.26 lack it.
    raw_lines: Option<Vec<u64>>,
    /// For each sample, in microseconds, as is the next.
    raw_sample_timestamps: Option<Vec<i64>>,
    /// The time since the sample before.
    raw_timestamp_deltas: Option<Vec<i64>>,
}

#[derive(Deserialize)]
struct FrameFigures {
    name: Option<BString>,
    file: Option<BString>,
    line: Option<u32>,
    samples: u64,
    total_samples: u64,
    /// By callee. This and the next count a sample again for each level of a recursion.
    #[serde(default)]
    edges: BTreeMap<u64, u64>,
    /// The samples on each line, and those of them in which it was the innermost.
    #[serde(default)]
    lines: BTreeMap<u32, (u64, u64)>,
}

/// A frame of the file: a method or a block.
struct Method<'a> {
    function: FunctionId,
    /// Its file, at no line.
    nowhere: Position,
    figures: &'a FrameFigures,
}

impl Method<'_> {
    fn at(&self, line: u32) -> Frame {
        Frame::new(self.function, Position { line, ..self.nowhere })
    }
}

/// By the ids of the file.
struct Methods<'a>(BTreeMap<u64, Method<'a>>);

impl<'a> Methods<'a> {
    fn new(frames: &'a BTreeMap<u64, FrameFigures>, state: &mut ReadState) -> Self {
        let declared = frames.values().map(|frame| DeclaredFunction {
            name: frame.name.as_ref().map_or(&[], |name| name),
            file: frame.file.as_ref().map_or(&[], |file| file),
            line: frame.line.unwrap_or(0),
            ..DeclaredFunction::default()
        });
        let functions = state.declare(&Vec::from_iter(declared));
        let method = |((&id, figures), function)| {
            let nowhere = Position::at_line(state.builder.symbols.function(function).file, 0);
            (id, Method { function, nowhere, figures })
        };
        Self(frames.iter().zip(functions).map(method).collect())
    }

    fn get(&self, id: u64) -> Result<&Method<'a>, Cause> {
        let unknown = || Cause::invalid(format_args!("frame {id} is used but not defined"));
        self.0.get(&id).ok_or_else(unknown)
    }
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let recording: Recording = json::parse(text, FORMAT.description)?;
    let methods = Methods::new(&recording.frames, state);
    let mut header = Header::new([Event::new("Samples")]);
    header.descriptions.extend(recording.mode.iter().map(|mode| format!("Mode: {mode}").into()));

    // In the other modes, this counts what an interval has skipped on purpose.
    let missed = recording.missed_samples.unwrap_or(0).max(0).unsigned_abs();
    if matches!(recording.mode.as_deref(), Some("cpu" | "wall")) && missed > recording.samples / 20
    {
        state.warnings.note(format_args!(
            "stackprof took {} samples and missed {missed}, mostly in long calls of C code, which look too cheap",
            recording.samples
        ));
    }
    match &recording.raw {
        Some(raw) => raw::read(&recording, raw, &methods, header, state),
        None => pairs::read(&recording, &methods, header, state),
    }
}
