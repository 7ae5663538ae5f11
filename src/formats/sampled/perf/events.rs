//! From the events that perf recorded to the columns of the profile.

use bstr::{BString, ByteSlice};

use super::lost_callers;
use super::syntax::without_modifiers;
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{
    Event, Frame, Function, Header, IndexSet, Positions, StackId, Stacks, TooManyEvents,
};

/// Until all events are known, the time off the CPU is the first cost of a stack.
pub(super) const OFF_CPU: usize = 0;

pub(super) fn recorded_column(event: usize) -> usize {
    OFF_CPU + 1 + event
}

/// `cpu-clock` for `cpu-clock:u` and `cpu-clock/freq=99/`.
fn without_settings(event: &[u8]) -> &[u8] {
    without_modifiers(event).split_str("/").next().unwrap_or(event)
}

/// Whether an event counts nanoseconds.
pub(in crate::formats) fn is_clock(event: &[u8]) -> bool {
    matches!(without_settings(event), b"cpu-clock" | b"task-clock")
}

/// Whether an event is sampled as a thread leaves the CPU.
pub(in crate::formats) fn is_switch(event: &[u8]) -> bool {
    matches!(without_settings(event), b"context-switches" | b"cs" | b"sched:sched_switch")
}

/// Each stack has a figure for every event, so with many of both, memory would grow with the square
/// of the input's size.
pub(super) fn check_size(events: usize, stacks: usize) -> Result<(), Cause> {
    const FEW_EVENTS: usize = 32;
    const MOST_FIGURES: usize = 4_000_000;
    if events > FEW_EVENTS && events.saturating_mul(stacks) > MOST_FIGURES {
        return Err(Cause::invalid(format!(
            "{events} events on {stacks} distinct stacks pass the limit of 4 million figures; \
             take the events apart with `perf script --per-event-dump`"
        )));
    }
    Ok(())
}

/// The events as a recording names them.
pub(in crate::formats) struct RecordedEvents {
    pub names: Vec<BString>,
    /// Whether the cost of a sample is its period, which for a clock is in nanoseconds.
    pub has_periods: bool,
    /// Whether they are in the order in which they were asked for, and not in that of their
    /// samples.
    pub is_in_order: bool,
}

/// The columns that the recorded events become.
pub(super) struct Events {
    events: Vec<Event>,
    /// By [`recorded_column`]: its columns. An event that a hybrid processor counts for each kind
    /// of core has two: one for the sum, and its own under the name that perf gives it.
    columns: Vec<Vec<usize>>,
}

impl Events {
    pub(super) fn new(
        &RecordedEvents { ref names, has_periods, is_in_order }: &RecordedEvents,
        tables: &[Stacks],
        has_waits: bool,
        state: &mut ReadState,
    ) -> Result<Self, Cause> {
        let mut is_sampled = vec![false; names.len()];
        for stacks in tables {
            for stack in stacks.all() {
                let costs = stacks.tally(stack).costs.iter().skip(recorded_column(0));
                is_sampled.iter_mut().zip(costs).for_each(|(is, &cost)| *is |= cost > 0);
            }
        }
        // Events without samples, such as perf's own `dummy`, are dropped, unless none would be
        // left.
        if !is_sampled.contains(&true) {
            is_sampled.fill(true);
        }
        let sampled = || names.iter().zip(&is_sampled).filter_map(|(name, &is)| is.then_some(name));

        let sum_of = |name: &BString| Event::without_core(name).unwrap_or_else(|| name.clone());
        let mut sums: IndexSet<BString> = sampled().map(sum_of).collect();
        if !is_in_order {
            // Chance must not make the number of switches the default event.
            sums.sort_by_key(|name| is_switch(name));
        }
        let hybrid: IndexSet<BString> =
            sampled().filter(|&name| sum_of(name) != *name).cloned().collect();
        let all: Vec<&BString> = sums.iter().chain(&hybrid).collect();
        // An event keeps its modifiers, and a clock its rate, only if they tell it from another.
        let is_timed = |event: &[u8]| has_periods && is_clock(event);
        let bare = || {
            let all = all.iter().map(|event| without_modifiers(event));
            all.map(|event| Event::without_rate(event).filter(|_| is_timed(event)).unwrap_or(event))
        };
        let shown = all.iter().zip(bare()).map(|(event, name)| {
            if bare().filter(|&other| other == name).count() > 1 { event.as_bytes() } else { name }
        });
        let mut events = Event::distinct(shown)?;
        for event in events.iter_mut().filter(|event| is_timed(&event.name)) {
            *event = Event::with_unit(&event.name, "ns");
        }
        let columns = |name| {
            let own = hybrid.get_index_of(name).map(|index| sums.len() + index);
            sums.get_index_of(&sum_of(name)).into_iter().chain(own).collect()
        };
        let clock = events.iter().position(|event| is_timed(&event.name));
        let columns = std::iter::once(Vec::new()).chain(names.iter().map(columns)).collect();
        let mut all = Self { events, columns };
        if has_waits {
            all.add_waiting(clock, state)?;
        }
        Ok(all)
    }

    /// Adds `off-cpu`, and `wall` as its sum with the column `clock`.
    fn add_waiting(
        &mut self,
        clock: Option<usize>,
        state: &mut ReadState,
    ) -> Result<(), TooManyEvents> {
        self.columns[OFF_CPU].push(self.events.len());
        self.events.push(Event::with_unit("off-cpu", "ns"));
        if let Some(clock) = clock {
            for (recorded, columns) in self.columns.iter_mut().enumerate() {
                if recorded == OFF_CPU || columns.contains(&clock) {
                    columns.push(self.events.len());
                }
            }
            self.events.push(Event::with_unit("wall", "ns"));
        } else {
            state.warnings.note("the time on the CPU is missing, so there is `off-cpu` but no event `wall`; record with -e cpu-clock too");
        }
        if self.events.len() > Event::MOST { Err(TooManyEvents) } else { Ok(()) }
    }

    /// Adds the stacks of one program, whose costs are by [`recorded_column`].
    pub(super) fn add_records(
        &self,
        program: Option<&[u8]>,
        mut stacks: Stacks,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        stacks.convert_costs(|costs, tally| {
            self.columns.iter().zip(costs).try_for_each(|(columns, &cost)| {
                columns.iter().try_for_each(|&column| tally.add_cost(column, cost))
            })
        })?;
        let mut header = Header::new(self.events.clone());
        stacks = lost_callers::mark(stacks, &mut header, state)?;
        if state.options.separate_callers > 0 {
            stacks = stacks.with_frames(|stack| with_callers(&stacks, stack, state))?;
        }
        if let Some(program) = program {
            header.set_program(program);
        }
        if stacks.frames().any(|frame| frame.position.address != 0) {
            header.positions = Positions::BOTH;
        }
        Ok(state.add_threads(&header, &stacks)?)
    }
}

/// The last frame of a stack, with its callers appended to its name.
fn with_callers(stacks: &Stacks, stack: StackId, state: &mut ReadState) -> Frame {
    let symbols = &mut state.builder.symbols;
    let chain = stacks.ancestry(stack).take(1 + state.options.separate_callers);
    let name = bstr::join("'", chain.map(|stack| symbols.name_of(stacks.function(stack))));
    let function =
        Function { name: symbols.add_name(&name), ..symbols.function(stacks.function(stack)) };
    Frame { function: symbols.add_function(function), ..stacks.frame(stack) }
}
