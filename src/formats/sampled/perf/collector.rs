//! What the readers of `perf script` and `perf.data` share: gathering samples and waits by program,
//! until all events and names are known.

use std::hash::Hash;

use bstr::{BString, ByteSlice};
use indexmap::map::Entry;
use rustc_hash::FxHashMap;

use super::events::{Events, OFF_CPU, RecordedEvents, check_size, recorded_column};
use super::waits::{SwitchSample, ThreadId, Wait, Waits};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{
    Frame, Grouping, IndexMap, IndexSet, Label, LabelSet, Overflow, Sample, SampleDetail, StackId,
    Stacks, Symbols, Thread, add_costs,
};

/// Who ran, and when. `P` tells programs apart.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Context<P> {
    pub program: P,
    pub thread: ThreadId,
    pub time: Option<i64>,
}

pub(in crate::formats) struct Collector<P> {
    programs: IndexSet<P>,
    /// By program, or one for all where they are added up.
    tables: Vec<Stacks>,
    adds_programs: bool,
    detail: SampleDetail,
    stack_count: usize,
    event_count: usize,
    thread_names: FxHashMap<ThreadId, BString>,
    waits: Waits,
    waits_without_stack: Vec<Wait>,
    latest_time: i64,
    costs: Vec<u64>,
}

impl<P: Copy + Eq + Hash> Collector<P> {
    pub(in crate::formats) fn new(state: &ReadState) -> Self {
        Self {
            programs: IndexSet::default(),
            tables: Vec::new(),
            adds_programs: state.sampled_grouping() == Grouping::Sum,
            detail: state.detail_for_threads(),
            stack_count: 0,
            event_count: 0,
            thread_names: FxHashMap::default(),
            waits: Waits::default(),
            waits_without_stack: Vec::new(),
            latest_time: i64::MIN,
            costs: Vec::new(),
        }
    }

    pub(in crate::formats) fn thread_name(&self, thread: ThreadId) -> Option<&BString> {
        self.thread_names.get(&thread)
    }

    pub(in crate::formats) fn name_thread(&mut self, thread: ThreadId, name: &[u8]) {
        if self.detail.threads && self.thread_name(thread).is_none_or(|known| known != name) {
            self.thread_names.insert(thread, name.into());
        }
    }

    /// `frames` are outermost first, and `costs` pairs of recorded event and cost.
    pub(in crate::formats) fn add_sample(
        &mut self,
        context: Context<P>,
        frames: impl IntoIterator<Item = Frame>,
        costs: &[(usize, u64)],
        is_switch: bool,
    ) -> Result<(), Cause> {
        let (Context { thread, time, .. }, table) = (context, self.enter(context));
        self.waits.note_sampling();
        let stacks = &mut self.tables[table];
        let known = stacks.len();
        let stack = stacks.path(frames).expect("a sample has a frame");
        self.stack_count += stacks.len() - known;
        self.event_count =
            costs.iter().fold(self.event_count, |count, (event, _)| count.max(event + 1));
        check_size(self.event_count, self.stack_count)?;
        if let (&[(event, cost)], Some(time), true) = (costs, time, is_switch && thread.can_wait())
        {
            let ended =
                self.waits.add_sample(thread, table, time, SwitchSample { stack, event, cost });
            return Ok(self.add_wait(ended)?);
        }
        let labels = self.labels(thread);
        let labels = self.tables[table].samples.add_labels(labels);
        let count = costs.len() as u64;
        let costs = costs.iter().map(|&(event, cost)| (recorded_column(event), cost));
        Ok(self.add(table, Sample { stack, labels, time, count, ..Sample::default() }, costs)?)
    }

    pub(in crate::formats) fn switch_out(
        &mut self,
        context: Context<P>,
        is_preempted: bool,
    ) -> Result<(), Overflow> {
        let Some(time) = context.time.filter(|_| context.thread.can_wait()) else { return Ok(()) };
        let table = self.enter(context);
        let ended = self.waits.switch_out(context.thread, table, time, is_preempted);
        self.add_wait(ended)
    }

    pub(in crate::formats) fn switch_in(
        &mut self,
        thread: ThreadId,
        time: Option<i64>,
    ) -> Result<(), Overflow> {
        let Some(time) = time else { return Ok(()) };
        self.latest_time = self.latest_time.max(time);
        let ended = self.waits.switch_in(thread, time);
        self.add_wait(ended)
    }

    pub(in crate::formats) fn exit(&mut self, thread: ThreadId) {
        self.waits.exit(thread);
    }

    /// Ends the waits that are still open with the recording. `unknown` is the frame for those that
    /// have no stack.
    pub(in crate::formats) fn end(
        &mut self,
        unknown: Frame,
        symbols: &Symbols,
    ) -> Result<(), Overflow> {
        for (wait, has_exited) in self.waits.take_open() {
            // The output of `perf script` shows an exit only in the stack of the last switch.
            let stacks = &self.tables[wait.table];
            let is_exit =
                |stack: StackId| symbols.name_of(stacks.function(stack)) == "do_task_dead";
            let has_exited = has_exited
                || wait.sample.is_some_and(|sample| stacks.ancestry(sample.stack).any(is_exit));
            self.add_wait(Some(if has_exited { wait } else { wait.ending_at(self.latest_time) }))?;
        }
        let without_stack = std::mem::take(&mut self.waits_without_stack);
        if self.waits.are_measured() {
            for wait in without_stack {
                let stack = self.tables[wait.table].push(None, unknown);
                self.add_wait(Some(Wait {
                    sample: Some(SwitchSample { stack, event: 0, cost: 0 }),
                    ..wait
                }))?;
            }
        }
        Ok(())
    }

    pub(in crate::formats) fn tables(&self) -> &[Stacks] {
        &self.tables
    }

    /// `complete` gives the frames of a table their final names.
    pub(in crate::formats) fn add_records<'a>(
        self,
        events: &RecordedEvents,
        name_of: impl Fn(P) -> Option<&'a BString>,
        complete: impl Fn(&Stacks, &mut ReadState) -> Result<Stacks, Overflow>,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        if let Some(text) = self.waits.missing() {
            state.warnings.note(text);
        }
        let events = Events::new(events, &self.tables, self.waits.are_measured(), state)?;
        let mut names: Vec<_> = self.programs.into_iter().map(name_of).collect();
        if self.adds_programs {
            names.dedup();
            names = vec![names.pop().filter(|_| names.is_empty()).flatten()];
        }
        // Several keys may turn out to be one program.
        let mut programs: IndexMap<_, Stacks> = IndexMap::default();
        for (name, mut stacks) in names.into_iter().zip(self.tables) {
            stacks.samples.name_threads(|thread| self.thread_names.get(&ThreadId::of(thread)));
            match (programs.entry(name), complete(&stacks, state)?) {
                (_, stacks) if stacks.is_empty() => {}
                (Entry::Vacant(entry), stacks) => _ = entry.insert(stacks),
                (Entry::Occupied(entry), stacks) => entry.into_mut().add_all(&stacks)?,
            }
        }
        programs.into_iter().try_for_each(|(name, stacks)| {
            events.add_records(
                name.map(|it| it.as_bytes()).filter(|it| !it.is_empty()),
                stacks,
                state,
            )
        })
    }

    /// The index of the table for a program.
    fn enter(&mut self, Context { program, time, .. }: Context<P>) -> usize {
        self.latest_time = self.latest_time.max(time.unwrap_or(i64::MIN));
        let index = self.programs.insert_full(program).0;
        let index = if self.adds_programs { 0 } else { index };
        if index == self.tables.len() {
            self.tables.push(Stacks::keeping(self.detail));
        }
        index
    }

    /// Without an id, a thread is known only by its present name.
    fn labels(&self, thread @ ThreadId { process, id }: ThreadId) -> LabelSet {
        let name = id.is_none().then(|| self.thread_name(thread).cloned()).flatten();
        let thread = Thread { process, id, name: name.unwrap_or_default() };
        LabelSet { thread: Some(thread).filter(|it| *it != Thread::default()), labels: Vec::new() }
    }

    fn add_wait(&mut self, wait: Option<Wait>) -> Result<(), Overflow> {
        let Some(wait @ Wait { table, time, length, .. }) = wait else { return Ok(()) };
        let Some(SwitchSample { stack, event, cost }) = wait.sample else {
            self.waits_without_stack
                .extend((self.waits.has_samples() && length > 0).then_some(wait));
            return Ok(());
        };
        let mut labels = self.labels(wait.thread);
        labels.labels.extend(wait.out.map(|(_, is_preempted)| Label::of_wait(is_preempted)));
        let labels = self.tables[table].samples.add_labels(labels);
        let sample = Sample { stack, labels, time: Some(time), length, count: 1, costs: &[] };
        self.add(table, sample, [(OFF_CPU, length), (recorded_column(event), cost)])
    }

    fn add(
        &mut self,
        table: usize,
        sample: Sample,
        costs: impl IntoIterator<Item = (usize, u64)>,
    ) -> Result<(), Overflow> {
        self.costs.clear();
        for (column, cost) in costs {
            self.costs.resize(self.costs.len().max(column + 1), 0);
            add_costs(&mut self.costs[column..], &[cost])?;
        }
        self.tables[table].add_sample(Sample { costs: &self.costs, ..sample })
    }
}
