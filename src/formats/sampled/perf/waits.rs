//! How long threads were off the CPU.
//!
//! When a thread leaves the CPU, perf records a sample of `context-switches` with its stack, and
//! then a switch out. A switch in follows when it is back. The sample is held until then.

use rustc_hash::FxHashSet;

use crate::model::{IndexMap, StackId, Thread};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::formats) struct ThreadId {
    pub process: Option<u64>,
    pub id: Option<u64>,
}

impl ThreadId {
    pub(super) fn of(&Thread { process, id, .. }: &Thread) -> Self {
        Self { process, id }
    }

    /// The idle task of each processor has the id 0, and waits for nothing.
    pub(super) fn can_wait(self) -> bool {
        self.id.is_some_and(|id| id > 0)
    }
}

/// A sample of a context switch.
#[derive(Clone, Copy)]
pub(super) struct SwitchSample {
    pub stack: StackId,
    pub event: usize,
    pub cost: u64,
}

/// A thread that has left the CPU, or is about to.
#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub thread: ThreadId,
    /// The index of the table of stacks that it belongs in.
    pub table: usize,
    /// That of the sample, or else of the switch out.
    pub time: i64,
    pub sample: Option<SwitchSample>,
    /// The time of the switch out, and whether the thread could have run on.
    pub out: Option<(i64, bool)>,
    /// It is 0 if it is not known.
    pub length: u64,
}

impl Wait {
    pub(super) fn ending_at(self, time: i64) -> Self {
        let length = self.out.and_then(|(out, _)| time.checked_sub(out)?.try_into().ok());
        Self { length: length.unwrap_or(0), ..self }
    }
}

/// Each method returns the wait that it ends, if any.
#[derive(Default)]
pub(super) struct Waits {
    open: IndexMap<ThreadId, Wait>,
    exited: FxHashSet<ThreadId>,
    has_samples: bool,
    has_switches: bool,
    with_stack: u64,
    /// The switches between the first sample of any event and the latest. perf records switches for
    /// a little longer than samples.
    without_stack: u64,
    /// Those after the latest sample, once there was one.
    without_stack_since: Option<u64>,
}

impl Waits {
    /// For a sample of any event.
    pub(super) fn note_sampling(&mut self) {
        self.without_stack += self.without_stack_since.replace(0).unwrap_or(0);
    }

    pub(super) fn add_sample(
        &mut self,
        thread: ThreadId,
        table: usize,
        time: i64,
        sample: SwitchSample,
    ) -> Option<Wait> {
        self.has_samples = true;
        self.open.insert(
            thread,
            Wait { thread, table, time, sample: Some(sample), out: None, length: 0 },
        )
    }

    pub(super) fn switch_out(
        &mut self,
        thread: ThreadId,
        table: usize,
        time: i64,
        is_preempted: bool,
    ) -> Option<Wait> {
        let out = Some((time, is_preempted));
        self.has_switches = true;
        if let Some(wait) = self.open.get_mut(&thread).filter(|wait| wait.out.is_none()) {
            self.with_stack += 1;
            wait.out = out;
            return None;
        }
        self.without_stack_since = self.without_stack_since.map(|count| count + 1);
        self.open.insert(thread, Wait { thread, table, time, sample: None, out, length: 0 })
    }

    pub(super) fn switch_in(&mut self, thread: ThreadId, time: i64) -> Option<Wait> {
        // An id that runs again has been given to a new thread.
        self.exited.remove(&thread);
        Some(self.open.swap_remove(&thread)?.ending_at(time))
    }

    pub(super) fn exit(&mut self, thread: ThreadId) {
        self.exited.insert(thread);
    }

    /// The waits that the recording does not see end, each with whether its thread has exited.
    pub(super) fn take_open(&mut self) -> Vec<(Wait, bool)> {
        self.open.drain(..).map(|(thread, wait)| (wait, self.exited.contains(&thread))).collect()
    }

    pub(super) fn has_samples(&self) -> bool {
        self.has_samples
    }

    /// Whether nearly every wait has its stack.
    pub(super) fn are_measured(&self) -> bool {
        self.without_stack <= self.with_stack / 19
            && self.without_stack_since.unwrap_or(0) < self.with_stack
    }

    /// What the recording lacks for the event `off-cpu`, if it was meant to have that.
    pub(super) fn missing(&self) -> Option<String> {
        if !self.has_switches {
            let text = "context switches are counted, but their length is missing, so there is no \
                event `off-cpu`; record with --switch-events, and give `perf script` \
                --show-switch-events";
            return self.has_samples.then(|| text.into());
        }
        let missing = self.without_stack + self.without_stack_since.unwrap_or(0);
        (!self.are_measured() && missing > 0).then(|| {
            format!(
                "the stacks of {missing} of {} context switches are missing, so there is no event \
                 `off-cpu`; sample every one with -e context-switches/period=1/, whatever -F says, \
                 which needs root or a perf_event_paranoid of 1",
                missing + self.with_stack
            )
        })
    }
}
