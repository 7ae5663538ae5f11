//! Java Flight Recorder's files, from the JDK and from async-profiler.
//!
//! A file is a series of [`Chunk`]s. Only the events in [`KINDS`] are decoded, so nothing of the
//! recorded environment is ever read.

mod bytes;
mod chunk;
mod events;
mod methods;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::state::ReadState;
use crate::formats::sampled::broken_stacks;
use crate::model::{
    Frame, FunctionId, Header, LabelSet, LabelsId, Position, Sample, StackId, Stacks, Thread, Topic,
};
use chunk::{Chunk, MAGIC, Value, damaged};
use events::{COLUMNS, Cost, KINDS, Kind};
use methods::Methods;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "jfr",
    description: "a recording of Java Flight Recorder",
    converter: "any2callgrind",
    syntax: Syntax::Binary(Document { starts: |head| head.starts_with(MAGIC), read }),
};

const DEEPER_STACKS: &str = "java -XX:FlightRecorderOptions:stackdepth=2048";

fn read(mut rest: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let mut recording = Recording::new(rest.len(), state);
    let mut chunks = 0;
    while let Some(chunk) = Chunk::split_off(&mut rest)? {
        recording.add_chunk(&chunk)?;
        chunks += 1;
    }
    if chunks == 0 {
        return Err(Cause::invalid("the recording is cut short: its first chunk has no end"));
    } else if !rest.is_empty() {
        state.warnings.cut_short(None, "its last chunk has no end, and is left out");
    }
    recording.add_records(state)
}

struct Recording {
    /// Until the end, a frame has the index of its method in place of an address.
    stacks: Stacks,
    methods: Methods,
    /// Both by [identity](Value::identity).
    stack_of: FxHashMap<usize, StackId>,
    labels_of: FxHashMap<usize, LabelsId>,
    truncated: FxHashSet<StackId>,
    is_used: [bool; COLUMNS.len()],
}

impl Recording {
    fn new(input_size: usize, state: &ReadState) -> Self {
        Self {
            stacks: Stacks::keeping(state.detail_for_threads()),
            methods: Methods::new(input_size),
            stack_of: FxHashMap::default(),
            labels_of: FxHashMap::default(),
            truncated: FxHashSet::default(),
            is_used: [false; _],
        }
    }

    fn add_chunk(&mut self, chunk: &Chunk) -> Result<(), Cause> {
        let present = FxHashSet::from_iter(chunk.events().map(|event| event.type_id));
        let kind_of = |&id: &u64| {
            let name = &chunk.types.0.get(&id)?.name;
            Some((id, KINDS.iter().find(|kind| **name == *kind.name.as_bytes())?))
        };
        let mut kinds: FxHashMap<u64, &Kind> = present.iter().filter_map(kind_of).collect();
        let names = Vec::from_iter(kinds.values().map(|kind| kind.name));
        kinds.retain(|_, kind| kind.rival.is_none_or(|rival| !names.contains(&rival)));
        for event in chunk.events() {
            if let Some(kind) = kinds.get(&event.type_id) {
                self.add_event(event, kind, chunk)?;
            }
        }
        Ok(())
    }

    fn add_event<'a>(
        &mut self,
        event: Value<'a>,
        kind: &Kind,
        chunk: &Chunk<'a>,
    ) -> Result<(), Cause> {
        let number = |name| chunk.number(event, name).ok_or_else(|| damaged(kind.name));
        let (cost, length) = match kind.cost {
            Cost::One => (1, 0),
            Cost::Field(name) => (number(name)?.cast_signed().try_into().unwrap_or(0), 0),
            Cost::Duration => {
                let length =
                    chunk.nanoseconds(number("duration")?.cast_signed()).try_into().unwrap_or(0);
                (length, length)
            }
        };
        let mut costs = [0; COLUMNS.len()];
        (costs[kind.column], self.is_used[kind.column]) = (cost, true);
        let thread =
            chunk.field(event, "sampledThread").or_else(|| chunk.field(event, "eventThread"));
        let sample = Sample {
            stack: self.stack(chunk.field(event, "stackTrace"), chunk)?,
            labels: self.labels(thread, chunk),
            time: chunk.time(number("startTime")?),
            length,
            count: 1,
            costs: &costs[..=kind.column],
        };
        Ok(self.stacks.add_sample(sample)?)
    }

    fn stack<'a>(&mut self, trace: Option<Value<'a>>, chunk: &Chunk<'a>) -> Result<StackId, Cause> {
        let unknown = Frame::new(FunctionId::UNKNOWN, Position::default());
        let Some(trace) = trace else { return Ok(self.stacks.push(None, unknown)) };
        if let Some(&stack) = self.stack_of.get(&trace.identity()) {
            return Ok(stack);
        }
        let mut frames = Vec::new();
        for frame in chunk.field(trace, "frames").into_iter().flat_map(|it| chunk.members(it)) {
            let address = self.methods.index(chunk.field(frame, "method"), chunk)? as u64;
            // It is -1 where it is unknown.
            let line = chunk.number(frame, "lineNumber").and_then(|it| (it as i32).try_into().ok());
            let position = Position { address, line: line.unwrap_or(0), ..Position::default() };
            frames.push(Frame {
                position,
                is_inlined: *chunk.text(frame, "type") == *b"Inlined",
                ..unknown
            });
        }
        let stack = self.stacks.path(frames.into_iter().rev());
        let stack = stack.unwrap_or_else(|| self.stacks.push(None, unknown));
        self.truncated.extend((chunk.number(trace, "truncated") == Some(1)).then_some(stack));
        self.stack_of.insert(trace.identity(), stack);
        Ok(stack)
    }

    fn labels<'a>(&mut self, thread: Option<Value<'a>>, chunk: &Chunk<'a>) -> LabelsId {
        let identity = thread.map_or(0, Value::identity);
        *self.labels_of.entry(identity).or_insert_with(|| {
            // A virtual thread has no id of the system's, and a thread of the machine no Java name.
            let id = ["osThreadId", "javaThreadId"]
                .into_iter()
                .find_map(|it| chunk.number(thread?, it).filter(|&id| id > 0));
            let name = ["javaName", "osName"]
                .into_iter()
                .find_map(|it| Some(chunk.text(thread?, it)).filter(|it| !it.is_empty()));
            let name = name.map_or("(no name)".into(), |name| name[..].into());
            self.stacks.samples.add_labels(LabelSet::of_thread(Thread { process: None, id, name }))
        })
    }

    fn add_records(self, state: &mut ReadState) -> Result<(), Cause> {
        let Self { mut stacks, methods, truncated, mut is_used, .. } = self;
        if !is_used.contains(&true) {
            state.warnings.note("the recording has no samples; record with -XX:StartFlightRecording=settings=profile");
            is_used[0] = true;
        }
        let used = Vec::from_iter((0..COLUMNS.len()).filter(|&column| is_used[column]));
        stacks.convert_costs(|costs, tally| {
            let costs = used.iter().map(|&column| costs.get(column).copied().unwrap_or(0));
            costs.enumerate().try_for_each(|(column, cost)| tally.add_cost(column, cost))
        })?;
        let mut header = Header::new(used.into_iter().map(events::event));
        let is_whole = Vec::from_iter(stacks.all().map(|stack| !truncated.contains(&stack)));
        if let Some(percent) = broken_stacks::notable_percent(&stacks, &is_whole, &header) {
            let cure = format!("record with {DEEPER_STACKS}");
            stacks = broken_stacks::below_lost_root(stacks, &is_whole, percent, &cure, state)?;
            header.add_note(Topic::DeeperStacks, DEEPER_STACKS.as_bytes());
        }
        let functions = methods.declare(state);
        let named = stacks.with_frames(|stack| match stacks.frame(stack) {
            frame @ Frame { function: FunctionId::UNKNOWN, position, .. } => {
                let function = functions[position.address as usize];
                let file = state.builder.symbols.function(function).file;
                Frame { function, position: Position::at_line(file, position.line), ..frame }
            }
            root => root,
        })?;
        Ok(state.add_threads(&header, &named)?)
    }
}
