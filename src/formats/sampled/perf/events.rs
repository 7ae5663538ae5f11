//! What the readers of `perf script` and `perf.data` share: naming events, and adding stacks to the
//! profile.

use bstr::{BString, ByteSlice};

use super::syntax::without_modifiers;
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Frame, Function, Header, IndexSet, Positions, StackId, Stacks, Tally};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::formats) struct Thread {
    pub process: Option<u64>,
    pub thread: Option<u64>,
}

/// Each stack has a figure for every event, so with many of both, memory would grow with the square
/// of the input's size.
pub(in crate::formats) fn check_size(events: usize, stacks: usize) -> Result<(), Cause> {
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

/// The columns that the recorded events become.
pub(in crate::formats) struct Events {
    events: Vec<Event>,
    /// By recorded event: its columns. An event that a hybrid processor counts for each kind of
    /// core has two: one for the sum, and its own under the name that perf gives it.
    columns: Vec<Vec<usize>>,
}

impl Events {
    /// `has_periods` says whether the cost of a sample is its period, which for a clock is in
    /// nanoseconds.
    pub(in crate::formats) fn new<'a>(
        names: &[BString],
        parts: impl Iterator<Item = &'a Stacks>,
        has_periods: bool,
    ) -> Result<Self, Cause> {
        let mut is_sampled = vec![false; names.len()];
        for stacks in parts {
            let costs = stacks.all().flat_map(|stack| stacks.tally(stack).costs.iter().enumerate());
            for (event, &cost) in costs {
                is_sampled[event] |= cost > 0;
            }
        }
        // Events without samples, such as perf's own `dummy`, are dropped, unless none would be
        // left.
        if !is_sampled.contains(&true) {
            is_sampled.fill(true);
        }
        let sampled = || names.iter().zip(&is_sampled).filter_map(|(name, &is)| is.then_some(name));

        let sum_of = |name: &BString| Event::without_core(name).unwrap_or_else(|| name.clone());
        let sums: IndexSet<BString> = sampled().map(sum_of).collect();
        let hybrid: IndexSet<BString> =
            sampled().filter(|&name| sum_of(name) != *name).cloned().collect();
        let all: Vec<&BString> = sums.iter().chain(&hybrid).collect();
        // An event keeps its modifiers only if they tell it from another.
        let bare = || all.iter().map(|event| without_modifiers(event));
        let shown = all.iter().zip(bare()).map(|(event, name)| {
            if bare().filter(|&other| other == name).count() > 1 { event.as_bytes() } else { name }
        });
        let mut events = Event::distinct(shown)?;
        for event in events.iter_mut().filter(|_| has_periods) {
            if matches!(without_modifiers(&event.name), b"cpu-clock" | b"task-clock") {
                *event = Event::with_unit(&event.name, "ns");
            }
        }
        let columns = |name| {
            let own = hybrid.get_index_of(name).map(|index| sums.len() + index);
            sums.get_index_of(&sum_of(name)).into_iter().chain(own).collect()
        };
        Ok(Self { events, columns: names.iter().map(columns).collect() })
    }

    /// Adds the stacks of one program or thread, whose costs are by recorded event.
    pub(in crate::formats) fn add_records(
        &self,
        program: Option<&[u8]>,
        thread: Option<Thread>,
        mut stacks: Stacks,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        for stack in stacks.all() {
            let tally = stacks.tally_mut(stack);
            let Tally { costs, .. } =
                std::mem::replace(tally, Tally { samples: tally.samples, ..Tally::default() });
            for (columns, cost) in self.columns.iter().zip(costs) {
                columns.iter().try_for_each(|&column| tally.add_cost(column, cost))?;
            }
        }
        if state.options.separate_callers > 0 {
            stacks = stacks.with_frames(|stack| with_callers(&stacks, stack, state))?;
        }
        let mut header = Header::new(self.events.clone());
        if let Some(program) = program {
            header.set_program(program);
        }
        Thread { process: header.process, thread: header.thread } = thread.unwrap_or_default();
        if stacks.frames().any(|frame| frame.position.address != 0) {
            header.positions = Positions::BOTH;
        }
        let part = state.builder.open_part(header);
        Ok(state.builder.add_stacks(&part, &stacks)?)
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
