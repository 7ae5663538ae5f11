//! Adds up samples by program and thread. They are kept here until all events are known.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::frames::Frames;
use super::heading::Sample;
use super::{Events, Thread, check_size};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Frame, Grouping, IndexMap, IndexSet, Stacks, TooManyEvents};

/// The key by which samples are grouped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SampleGroup {
    /// An index into `Recording::commands`.
    command: usize,
    /// Its process, if the main thread has not been seen yet, so that `command` is only a thread's
    /// name.
    awaited_process: Option<u64>,
    /// Its process and thread, if threads stay apart.
    thread: Option<Thread>,
}

#[derive(Default)]
pub(super) struct Recording {
    events: IndexSet<BString>,
    commands: IndexSet<BString>,
    /// Threads may rename themselves, so a process goes by the command of its main thread.
    main_commands: FxHashMap<u64, usize>,
    stacks: IndexMap<SampleGroup, Stacks>,
    stack_count: usize,
    /// Whether the cost of a sample is its period, which for a clock is in nanoseconds.
    has_periods: bool,
    /// The owner, event and weight of the sample whose frames are being read.
    current: Option<(SampleGroup, usize, u64)>,
}

impl Recording {
    /// Whether the line is a sample, and not one of the records that `--show-task-events` adds.
    pub(super) fn start_sample(
        &mut self,
        sample: &Sample,
        state: &ReadState,
    ) -> Result<bool, Cause> {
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
        let group = SampleGroup {
            command: main_command.unwrap_or(command),
            awaited_process: sample.process.filter(|_| main_command.is_none()),
            thread: (state.options.grouping == Grouping::Parts)
                .then_some(Thread { process: sample.process, thread: sample.thread }),
        };
        self.has_periods |= sample.period.is_some();
        self.current = Some((group, event, sample.period.unwrap_or(1)));
        Ok(true)
    }

    pub(super) fn end_sample(&mut self, stack: &[Frame]) -> Result<(), Cause> {
        let Some((group, event, weight)) = self.current.take() else { return Ok(()) };
        let stacks = self.stacks.entry(group).or_default();
        let known = stacks.len();
        let Some(stack) = stacks.path(stack.iter().copied()) else { return Ok(()) };
        self.stack_count += stacks.len() - known;
        check_size(self.events.len(), self.stack_count)?;
        stacks.tally_mut(stack).add_samples(1)?;
        Ok(stacks.tally_mut(stack).add_cost(event, weight)?)
    }

    pub(super) fn add_records(self, frames: &Frames, state: &mut ReadState) -> Result<(), Cause> {
        let names = Vec::from_iter(self.events);
        let events = Events::new(&names, self.stacks.values(), self.has_periods)?;
        for (group, stacks) in self.stacks {
            let main_command =
                group.awaited_process.and_then(|process| self.main_commands.get(&process));
            let program = &self.commands[*main_command.unwrap_or(&group.command)];
            let symbols = &mut state.builder.symbols;
            let stacks = stacks.with_frames(|stack| {
                let function = frames.completed(stacks.function(stack), symbols);
                Frame { function: symbols.add_function(function), ..stacks.frame(stack) }
            })?;
            events.add_records(Some(program), group.thread, stacks, state)?;
        }
        Ok(())
    }
}

fn index_of(names: &mut IndexSet<BString>, name: &[u8]) -> usize {
    names.get_index_of(name.as_bstr()).unwrap_or_else(|| names.insert_full(name.into()).0)
}
