//! Adding up samples by program and thread. They wait here until all events are known.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::frames::Frames;
use super::syntax::{Sample, without_modifiers};
use crate::formats::{Cause, Reader};
use crate::model::{
    Event, Frame, Function, Grouping, Header, IndexMap, IndexSet, Overflow, Stacks, TooManyEvents,
};

/// Whose samples are kept together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Owner {
    /// An index into `Recording::commands`.
    command: usize,
    /// Its process, if the command is only the name of a thread until the main thread shows up.
    awaited_process: Option<u64>,
    /// Its process and thread, if threads stay apart.
    thread: Option<(Option<u64>, Option<u64>)>,
}

#[derive(Default)]
pub(super) struct Recording {
    events: IndexSet<BString>,
    commands: IndexSet<BString>,
    /// Threads may rename themselves, so a process goes by the command of its main thread.
    main_commands: FxHashMap<u64, usize>,
    stacks: IndexMap<Owner, Stacks>,
    /// Whether samples weigh their period, which for a clock is in nanoseconds.
    has_periods: bool,
    /// The owner, event and weight of the sample whose frames are being read.
    current: Option<(Owner, usize, u64)>,
}

impl Recording {
    /// Whether the line is a sample, and not one of the records that `--show-task-events` adds.
    pub(super) fn start_sample(&mut self, sample: &Sample, reader: &Reader) -> Result<bool, Cause> {
        if sample.event.starts_with(b"PERF_RECORD_") || sample.rest.starts_with(b"PERF_RECORD_") {
            return Ok(false);
        }
        let event = index_of(
            &mut self.events,
            if sample.event.is_empty() { b"Samples" } else { sample.event },
        );
        if event >= Event::MOST {
            return Err(TooManyEvents.into());
        }
        let command = index_of(&mut self.commands, sample.command);
        if let Some(process) = sample.process.filter(|_| sample.process == sample.thread) {
            self.main_commands.insert(process, command);
        }
        let main_command =
            sample.process.and_then(|process| self.main_commands.get(&process).copied());
        let owner = Owner {
            command: main_command.unwrap_or(command),
            awaited_process: sample.process.filter(|_| main_command.is_none()),
            thread: (reader.options.grouping == Grouping::Parts)
                .then_some((sample.process, sample.thread)),
        };
        self.has_periods |= sample.period.is_some();
        self.current = Some((owner, event, sample.period.unwrap_or(1)));
        Ok(true)
    }

    pub(super) fn end_sample(&mut self, stack: &[Frame]) -> Result<(), Overflow> {
        let Some((owner, event, weight)) = self.current.take() else { return Ok(()) };
        let stacks = self.stacks.entry(owner).or_default();
        let Some(stack) = stacks.path(stack.iter().copied()) else { return Ok(()) };
        stacks.tally_mut(stack).add_samples(1)?;
        stacks.tally_mut(stack).add_cost(event, weight)
    }

    pub(super) fn book(self, frames: &Frames, reader: &mut Reader) -> Result<(), Cause> {
        // An event keeps its modifiers only if they tell it from another.
        let bare = || self.events.iter().map(|event| without_modifiers(event));
        let names = self.events.iter().zip(bare()).map(|(event, name)| {
            if bare().filter(|&other| other == name).count() > 1 { event } else { name }
        });
        let mut events = Event::distinct(names)?;
        for event in events.iter_mut().filter(|_| self.has_periods) {
            if matches!(without_modifiers(&event.name), b"cpu-clock" | b"task-clock") {
                *event = Event::with_unit(&event.name, "ns");
            }
        }
        for (owner, stacks) in self.stacks {
            let main_command =
                owner.awaited_process.and_then(|process| self.main_commands.get(&process));
            let mut header = Header::new(events.clone());
            header.set_program(&self.commands[*main_command.unwrap_or(&owner.command)]);
            (header.process, header.thread) = owner.thread.unwrap_or_default();
            let part = reader.builder.open_part(header);
            let stacks = stacks.with_frames(|stack| completed(&stacks, stack, frames, reader))?;
            reader.builder.add_stacks(&part, &stacks)?;
        }
        Ok(())
    }
}

fn index_of(names: &mut IndexSet<BString>, name: &[u8]) -> usize {
    names.get_index_of(name.as_bstr()).unwrap_or_else(|| names.insert_full(name.into()).0)
}

/// The last frame of a stack, with its function's file and the callers that its name is to carry.
fn completed(stacks: &Stacks, stack: usize, frames: &Frames, reader: &mut Reader) -> Frame {
    let (symbols, callers) = (&mut reader.builder.symbols, reader.options.separate_callers);
    let mut function: Function = frames.completed(stacks.function(stack), symbols);
    if callers > 0 {
        let chain = stacks.ancestry(stack).take(1 + callers);
        let name = bstr::join("'", chain.map(|stack| symbols.name_of(stacks.function(stack))));
        function.name = symbols.add_name(&name);
    }
    Frame { function: symbols.add_function(function), ..stacks.frame(stack) }
}
