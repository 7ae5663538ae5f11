//! Tells the program, the thread and the event of each line that starts a sample or a record.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::collector::{Collector, Context};
use super::events::{RecordedEvents, is_switch};
use super::frames::Frames;
use super::heading::Sample;
use super::waits::ThreadId;
use crate::formats::Cause;
use crate::formats::input::fields::words;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Frame, FunctionId, IndexSet, Overflow, Position, Stacks, TooManyEvents};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Program {
    /// An index into `Recording::commands`.
    Command(usize),
    /// A process whose main thread has not been seen yet.
    Process(u64),
}

pub(super) struct Recording {
    collector: Collector<Program>,
    events: IndexSet<BString>,
    /// By event.
    is_switch: Vec<bool>,
    commands: IndexSet<BString>,
    /// Threads may rename themselves, so a process goes by the command of its main thread.
    main_commands: FxHashMap<u64, usize>,
    /// By process: the command of its first sample, in case its main thread has none.
    first_commands: FxHashMap<u64, usize>,
    /// Whether the cost of a sample is its period, which for a clock is in nanoseconds.
    has_periods: bool,
    /// The sample whose frames are being read, with its event and its weight.
    current: Option<(Context<Program>, usize, u64)>,
}

impl Recording {
    pub(super) fn new(state: &ReadState) -> Self {
        Self {
            collector: Collector::new(state),
            events: IndexSet::default(),
            is_switch: Vec::new(),
            commands: IndexSet::default(),
            main_commands: FxHashMap::default(),
            first_commands: FxHashMap::default(),
            has_periods: false,
            current: None,
        }
    }

    /// Whether the line is a sample, and not one of the records that options such as
    /// `--show-switch-events` add.
    pub(super) fn start_sample(&mut self, sample: &Sample) -> Result<bool, Cause> {
        let record = [sample.event, sample.rest]
            .into_iter()
            .find_map(|text| text.strip_prefix(b"PERF_RECORD_"));
        if let Some(record) = record {
            self.add_record(sample, record)?;
            return Ok(false);
        }
        let name = if sample.event.is_empty() { b"Samples" } else { sample.event };
        let event = index_of(&mut self.events, name);
        if event >= Event::MOST {
            return Err(TooManyEvents.into());
        } else if event == self.is_switch.len() {
            self.is_switch.push(is_switch(name));
        }
        self.has_periods |= sample.period.is_some();
        self.current = Some((self.context(sample), event, sample.period.unwrap_or(1)));
        Ok(true)
    }

    pub(super) fn end_sample(&mut self, stack: &[Frame]) -> Result<(), Cause> {
        let Some((context, event, weight)) = self.current.take() else { return Ok(()) };
        self.collector.add_sample(
            context,
            stack.iter().copied(),
            &[(event, weight)],
            self.is_switch[event],
        )
    }

    /// `record` is like `SWITCH OUT preempt`, `SWITCH_CPU_WIDE IN prev pid/tid: 0/0` or
    /// `EXIT(7:8)`.
    fn add_record(&mut self, line: &Sample, record: &[u8]) -> Result<(), Overflow> {
        let thread = ThreadId { process: line.process, id: line.thread };
        if record.starts_with(b"EXIT") {
            self.collector.exit(thread);
        }
        let mut words = words(record).skip(1);
        match words.next().filter(|_| record.starts_with(b"SWITCH")) {
            Some(b"OUT") => {
                let context = self.context(line);
                self.collector.switch_out(context, matches!(words.next(), Some(b"preempt")))
            }
            Some(b"IN") => self.collector.switch_in(thread, line.time),
            _ => Ok(()),
        }
    }

    fn context(&mut self, sample: &Sample) -> Context<Program> {
        let thread = ThreadId { process: sample.process, id: sample.thread };
        self.collector.name_thread(thread, sample.command);
        let command = index_of(&mut self.commands, sample.command);
        let program = match sample.process {
            None => Program::Command(command),
            Some(process) if sample.thread == Some(process) => {
                self.main_commands.insert(process, command);
                Program::Command(command)
            }
            Some(process) if let Some(&main) = self.main_commands.get(&process) => {
                Program::Command(main)
            }
            Some(process) => {
                self.first_commands.entry(process).or_insert(command);
                Program::Process(process)
            }
        };
        Context { program, thread, time: sample.time }
    }

    pub(super) fn add_records(
        mut self,
        frames: &Frames,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        let unknown = Frame::new(FunctionId::UNKNOWN, Position::default());
        self.collector.end(unknown, &state.builder.symbols)?;
        let name_of = |program| {
            self.commands.get_index(match program {
                Program::Command(command) => command,
                Program::Process(id) => {
                    *self.main_commands.get(&id).or(self.first_commands.get(&id))?
                }
            })
        };
        let complete = |stacks: &Stacks, state: &mut ReadState| {
            let symbols = &mut state.builder.symbols;
            stacks.with_frames(|stack| {
                let function = frames.completed(stacks.function(stack), symbols);
                Frame { function: symbols.add_function(function), ..stacks.frame(stack) }
            })
        };
        let names = Vec::from_iter(self.events);
        let events = RecordedEvents { names, has_periods: self.has_periods, is_in_order: false };
        self.collector.add_records(&events, name_of, complete, state)
    }
}

fn index_of(names: &mut IndexSet<BString>, name: &[u8]) -> usize {
    names.get_index_of(name.as_bstr()).unwrap_or_else(|| names.insert_full(name.into()).0)
}
