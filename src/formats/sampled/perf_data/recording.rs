//! Processes the records, and adds up samples as stacks of locations.
//!
//! A [`Recording`] tracks processes in [`Tasks`] and their files in [`Objects`]. With those, each
//! address of a sample becomes a [`Location`].

use std::time::SystemTime;

use bstr::{BString, ByteSlice};
use linux_perf_data::AttributeDescription;
use linux_perf_data::linux_perf_event_reader::{
    ContextSwitchRecord, CpuMode, EventRecord, Mmap2FileId, RawEventRecord, RecordType,
    SampleRecord, SamplingPolicy, TaskWasPreempted,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::completion::Completion;
use super::deferred::{self, Deferred, Step};
use super::features::Features;
use super::identity::{Identity, KERNEL_NAME};
use super::location::Location;
use super::objects::{ObjectKind, Objects};
use super::problems::SampleProblems;
use super::sample::Counter;
use super::tasks::{IDLE_TASK, Mapping, Tasks};
use super::unwind::{Snapshot, Unwinder};
use super::{damaged, sample};
use crate::formats::Cause;
use crate::formats::input::cursor::ByteCursor;
use crate::formats::input::state::ReadState;
use crate::formats::sampled::perf::{
    Collector, Context, RecordedEvents, ThreadId, is_clock, is_switch,
};
use crate::model::{IndexSet, Stacks};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Program {
    /// An index into `Recording::executables`.
    Known(usize),
    /// A run that has not yet mapped its executable, or never will.
    OfRun(usize),
}

pub(super) struct Recording {
    pub objects: Objects,
    tasks: Tasks,
    unwinder: Option<Unwinder>,
    /// By attribute of the stream: its event, and the period of a sample that states none.
    attributes: Vec<(usize, u64)>,
    event_of_id: FxHashMap<u64, usize>,
    latest_values: FxHashMap<(Option<u64>, Option<i32>), u64>,
    /// By event.
    is_switch: Vec<bool>,
    executables: IndexSet<BString>,
    /// Until these have happened, it is a launcher that runs.
    execs_before_program: u8,
    /// Its frames hold locations.
    collector: Collector<Program>,
    deferred: Deferred<Program>,
    problems: SampleProblems,
    frames: Vec<Location>,
    counters: Vec<Counter>,
}

impl Recording {
    pub(super) fn new(
        features: Features,
        events: Vec<usize>,
        attributes: &[AttributeDescription],
        written: Option<SystemTime>,
        state: &ReadState,
    ) -> Self {
        let with_period = |(event, attribute): (usize, &AttributeDescription)| {
            let period = match attribute.attr.sampling_policy {
                SamplingPolicy::Period(period) => period.get(),
                // The kernel turns the frequency of a clock into this fixed period.
                SamplingPolicy::Frequency(hertz @ 1..) if is_clock(&features.event_name(event)) => {
                    1_000_000_000 / hertz
                }
                _ => 1,
            };
            (event, period)
        };
        let ids = features.attributes.iter().enumerate();
        let ids =
            ids.flat_map(|(event, attribute)| attribute.ids.iter().map(move |&id| (id, event)));
        let architecture = features.architecture.as_ref().map(|it| it.as_bytes());
        Self {
            unwinder: Unwinder::new(architecture.unwrap_or(std::env::consts::ARCH.as_bytes())),
            attributes: events.into_iter().zip(attributes).map(with_period).collect(),
            event_of_id: ids.collect(),
            is_switch: (0..features.attributes.len())
                .map(|event| is_switch(&features.event_name(event)))
                .collect(),
            objects: Objects::new(features, written, state),
            tasks: Tasks::default(),
            latest_values: FxHashMap::default(),
            executables: IndexSet::default(),
            execs_before_program: if state.options.starts_with_launcher { 2 } else { 0 },
            collector: Collector::new(state),
            deferred: Deferred::new(),
            problems: SampleProblems::default(),
            frames: Vec::new(),
            counters: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, attribute: usize, record: RawEventRecord) -> Result<(), Cause> {
        /// A flag on a fork record that perf synthesised for a process that was already running.
        const IS_SYNTHESISED: u16 = 1 << 13;
        const EXECUTABLE: u32 = 4;
        let (features, (event, period)) = (&self.objects.features, self.attributes[attribute]);
        let is_big_endian = features.is_big_endian;
        if record.record_type == RecordType::SAMPLE {
            let read_format = features.attributes[event].read_format(is_big_endian);
            match sample::parse(&record, read_format, &mut self.counters) {
                Some(sample) => self.add_sample(&sample, event, period)?,
                None => self.problems.unreadable += 1,
            }
            return Ok(());
        } else if record.record_type.0 == deferred::RECORD {
            return self.add_deferred_frames(&record, is_big_endian);
        } else if record.record_type == RecordType::LOST_SAMPLES {
            let count = ByteCursor { rest: &record.data.as_slice(), is_big_endian }.number(8);
            self.problems.lost[1] = self.problems.lost[1].saturating_add(count.unwrap_or(0));
        } else if has_overlong_build_id(&record) {
            return Err(damaged("a mapping's build id is longer than 20 bytes"));
        }
        match record.parse().map_err(damaged)? {
            EventRecord::Lost(lost) => {
                self.problems.lost[0] = self.problems.lost[0].saturating_add(lost.count)
            }
            EventRecord::Fork(fork) if record.misc & IS_SYNTHESISED == 0 => {
                if fork.pid == fork.tid {
                    self.tasks.fork(fork.ppid, fork.pid);
                }
                let inherited =
                    self.collector.thread_name(thread_id(fork.ppid, fork.ptid)).cloned();
                self.collector
                    .name_thread(thread_id(fork.pid, fork.tid), &inherited.unwrap_or_default());
            }
            EventRecord::Exit(exit) => {
                self.release(thread_id(exit.pid, exit.tid))?;
                self.collector.exit(thread_id(exit.pid, exit.tid));
            }
            EventRecord::Comm(comm) => {
                if comm.is_execve {
                    self.tasks.exec(comm.pid);
                    self.execs_before_program = self.execs_before_program.saturating_sub(1);
                }
                if comm.pid == comm.tid || comm.is_execve {
                    self.tasks.rename(comm.pid, &comm.name.as_slice());
                }
                self.collector.name_thread(thread_id(comm.pid, comm.tid), &comm.name.as_slice());
            }
            EventRecord::ContextSwitch(switch) => {
                let record = record.common_data().map_err(damaged)?;
                let context = self.context(record.pid, record.tid, record.timestamp);
                let step = match switch {
                    ContextSwitchRecord::In { .. } => Step::SwitchIn,
                    ContextSwitchRecord::Out { preempted, .. } => {
                        Step::SwitchOut { is_preempted: preempted == TaskWasPreempted::Yes }
                    }
                };
                self.add_step(context, step)?;
            }
            EventRecord::Mmap(mmap) if mmap.is_executable => {
                let span = [mmap.address, mmap.length, mmap.page_offset];
                self.map(mmap.pid, mmap.cpu_mode, span, &mmap.path.as_slice(), Identity::Unknown);
            }
            EventRecord::Mmap2(mmap)
                if mmap.protection & EXECUTABLE != 0 || mmap.cpu_mode == CpuMode::Kernel =>
            {
                let identity = match mmap.file_id {
                    Mmap2FileId::BuildId(id) => Identity::BuildId(id),
                    Mmap2FileId::InodeAndVersion(file) => Identity::Inode {
                        device: (file.major, file.minor),
                        number: file.inode,
                        generation: file.inode_generation,
                    },
                };
                let span = [mmap.address, mmap.length, mmap.page_offset];
                self.map(mmap.pid, mmap.cpu_mode, span, &mmap.path.as_slice(), identity);
            }
            _ => {}
        }
        Ok(())
    }

    fn map(
        &mut self,
        process: i32,
        mode: CpuMode,
        [start, length, offset]: [u64; 3],
        path: &[u8],
        identity: Identity,
    ) {
        if mode == CpuMode::Kernel || path.starts_with_str(KERNEL_NAME) {
            self.objects.map_kernel(path, identity, start..start.saturating_add(length), offset);
        } else if mode == CpuMode::User {
            let (object, kind) =
                self.objects.mapped(path, identity, offset.saturating_add(length), process);
            let offset = if kind == ObjectKind::Generated { start } else { offset };
            let file = Some(self.objects.path(object))
                .filter(|path| kind == ObjectKind::File && path.starts_with(b"/"));
            self.tasks.map(
                process,
                start,
                Mapping { end: start.saturating_add(length), offset, object },
                file,
            );
        }
    }

    fn add_sample(
        &mut self,
        sample: &SampleRecord,
        event: usize,
        period: u64,
    ) -> Result<(), Cause> {
        let costs = self.costs(sample, event, period);
        if costs.is_empty() {
            return Ok(());
        }
        let cookie = self.find_frames(sample);
        let context = self.context(sample.pid, sample.tid, sample.timestamp);
        let (frames, is_switch) = (std::mem::take(&mut self.frames), self.is_switch[event]);
        self.add_step(context, Step::Sample { frames, cookie, costs, is_switch })
    }

    fn add_step(&mut self, context: Context<Program>, step: Step) -> Result<(), Cause> {
        if self.execs_before_program > 0 {
            return Ok(());
        }
        self.deferred.hold(context, step).map_or(Ok(()), |step| self.collect(context, step))
    }

    fn collect(&mut self, context: Context<Program>, step: Step) -> Result<(), Cause> {
        match step {
            Step::SwitchIn => self.collector.switch_in(context.thread, context.time)?,
            Step::SwitchOut { is_preempted } => self.collector.switch_out(context, is_preempted)?,
            Step::Sample { frames, cookie, costs, is_switch } => {
                // User frames that never came must not leave the look of a kernel thread.
                let lost = cookie.map(|_| &Location::UNKNOWN);
                let stack = frames.iter().chain(lost).rev().map(|location| location.as_frame());
                self.collector.add_sample(context, stack, &costs, is_switch)?;
                self.frames = frames;
            }
        }
        Ok(())
    }

    fn add_deferred_frames(
        &mut self,
        record: &RawEventRecord,
        is_big_endian: bool,
    ) -> Result<(), Cause> {
        let chain = deferred::parse(ByteCursor { rest: &record.data.as_slice(), is_big_endian });
        let (cookie, addresses) = chain.ok_or_else(|| damaged("a deferred call chain is cut"))?;
        let ids = record.common_data().map_err(damaged)?;
        let named = ids.pid.zip(ids.tid).map(|(process, thread)| thread_id(process, thread));
        let Some(thread) = self.deferred.thread_of(named, cookie) else { return Ok(()) };
        let process = &*self.tasks.process(thread.process.map_or(-1, |id| id as i32));
        let locate = |(depth, address)| Location::new(CpuMode::User, process, address, depth > 0);
        let frames = Vec::from_iter(addresses.into_iter().enumerate().map(locate));
        self.deferred.complete(thread, cookie, &frames);
        self.release(thread)
    }

    fn release(&mut self, thread: ThreadId) -> Result<(), Cause> {
        self.deferred
            .take(thread)
            .into_iter()
            .try_for_each(|(context, step)| self.collect(context, step))
    }

    fn context(
        &mut self,
        process: Option<i32>,
        thread: Option<i32>,
        time: Option<u64>,
    ) -> Context<Program> {
        // A thread at the end of its exit has given up its id. It goes by the name that perf gives it.
        if thread == Some(-1) {
            self.collector.name_thread(thread_id(process.unwrap_or(-1), -1), b":-1");
        }
        let (process, thread) = (process.unwrap_or(-1), thread.unwrap_or(-1));
        let run = self.tasks.process(process).run;
        let program = self.tasks.executable(run).map_or(Program::OfRun(run), |path| {
            let known = self.executables.get_index_of(path);
            Program::Known(known.unwrap_or_else(|| self.executables.insert_full(path.clone()).0))
        });
        Context {
            program,
            thread: thread_id(process, thread),
            time: time.and_then(|time| time.try_into().ok()),
        }
    }

    /// A sample that carries counters stands for what each has counted since the sample before.
    fn costs(
        &mut self,
        sample: &SampleRecord,
        event: usize,
        period: u64,
    ) -> SmallVec<[(usize, u64); 2]> {
        if self.counters.is_empty() {
            return [(event, sample.period.unwrap_or(period))].into_iter().collect();
        }
        let features = &self.objects.features;
        let thread =
            sample.tid.filter(|_| features.attributes[event].is_inherited(features.is_big_endian));
        let cost = |&Counter { value, id }: &Counter| {
            let before = self.latest_values.insert((id, thread), value).unwrap_or(0);
            let event = id.map_or(Some(event), |id| self.event_of_id.get(&id).copied())?;
            Some((event, value.checked_sub(before).filter(|&cost| cost > 0)?))
        };
        self.counters.iter().filter_map(cost).collect()
    }

    /// Fills `frames`, innermost first. It returns the cookie of the user's frames, if those come later.
    fn find_frames(&mut self, sample: &SampleRecord) -> Option<u64> {
        /// Markers in a call chain, before the addresses of each mode. They are negative numbers.
        const KERNEL_FOLLOWS: i64 = -128;
        const USER_FOLLOWS: i64 = -512;
        const COOKIE_FOLLOWS: i64 = -640;
        let process = &*self.tasks.process(sample.pid.unwrap_or(-1));
        let (mut mode, mut is_return) = (sample.cpu_mode, false);
        self.frames.clear();
        let mut chain = sample
            .callchain
            .iter()
            .flat_map(|chain| (0..chain.len()).filter_map(|at| chain.get(at)));
        while let Some(address) = chain.next() {
            (mode, is_return) = match address as i64 {
                COOKIE_FOLLOWS => return Some(chain.next().unwrap_or(0)),
                KERNEL_FOLLOWS => (CpuMode::Kernel, false),
                USER_FOLLOWS => (CpuMode::User, false),
                -4095..0 => (CpuMode::Unknown, false),
                _ => {
                    self.frames.push(Location::new(mode, process, address, is_return));
                    (mode, true)
                }
            };
        }
        let has_user_chain = mode == CpuMode::User && is_return;
        if let Some((registers, (stack, length))) = sample.user_regs.as_ref().zip(sample.user_stack)
            && !has_user_chain
            && !stack.is_empty()
        {
            let stack = stack.as_slice();
            let stack = &stack[..stack.len().min(length as usize)];
            let snapshot = Snapshot { stack, process, objects: &self.objects };
            let unwinder = self.unwinder.as_mut();
            let is_too_deep = unwinder
                .and_then(|unwinder| unwinder.unwind(registers, snapshot, &mut self.frames));
            let outermost = self.frames.last().and_then(|it| self.objects.file(it.object).ok());
            self.problems.without_unwinder |= self.unwinder.is_none()
                || outermost.is_some_and(|(_, file)| !file.code.is_64_bit());
            self.problems.unwound += 1;
            self.problems.too_deep += u64::from(is_too_deep == Some(true));
        }
        if self.frames.is_empty() {
            let at = |address| Location::new(sample.cpu_mode, process, address, false);
            self.frames.push(sample.ip.map_or(Location::UNKNOWN, at));
        }
        None
    }

    pub(super) fn add_records(mut self, state: &mut ReadState) -> Result<(), Cause> {
        self.deferred.threads().into_iter().try_for_each(|thread| self.release(thread))?;
        self.problems.report(state);
        self.collector.end(Location::UNKNOWN.as_frame(), &state.builder.symbols)?;
        self.collector.name_thread(thread_id(0, 0), IDLE_TASK.as_bytes());
        let completion = Completion::new(self.collector.tables(), &self.objects, state);
        let complete = |stacks: &Stacks, _: &mut ReadState| completion.apply(stacks);
        let name_of = |program| match program {
            Program::Known(index) => Some(&self.executables[index]),
            Program::OfRun(run) => self.tasks.program(run),
        };
        let features = &self.objects.features;
        let names =
            (0..features.attributes.len()).map(|event| features.event_name(event)).collect();
        let events = RecordedEvents { names, has_periods: true, is_in_order: true };
        self.collector.add_records(&events, name_of, complete, state)
    }
}

/// perf has -1 for an id that it does not know.
fn thread_id(process: i32, thread: i32) -> ThreadId {
    ThreadId { process: process.try_into().ok(), id: thread.try_into().ok() }
}

/// `linux-perf-data` panics on such a record.
fn has_overlong_build_id(record: &RawEventRecord) -> bool {
    const HAS_BUILD_ID: u16 = 1 << 14;
    /// The process, the thread, and the mapping's start, length and offset come first.
    const PLACE_OF_LENGTH: usize = 32;
    record.record_type == RecordType::MMAP2
        && record.misc & HAS_BUILD_ID != 0
        && record.data.as_slice().get(PLACE_OF_LENGTH).is_some_and(|&length| length > 20)
}
