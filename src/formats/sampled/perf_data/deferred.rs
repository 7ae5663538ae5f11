//! Samples whose user frames come in a later record, as with `--call-graph fp,defer`.
//!
//! The kernel ends such a chain with a cookie. When the thread returns to user space, one record gives
//! the frames for all samples with that cookie. Until then the thread's switches wait too, since
//! they have a meaning only in their order with its samples.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::location::Location;
use crate::formats::input::cursor::ByteCursor;
use crate::formats::sampled::perf::{Context, ThreadId};

/// The kernel's `PERF_RECORD_CALLCHAIN_DEFERRED`.
pub(super) const RECORD: u32 = 22;

/// What a thread did.
pub(super) enum Step {
    Sample {
        /// Innermost first.
        frames: Vec<Location>,
        /// Set while its user frames are missing.
        cookie: Option<u64>,
        costs: SmallVec<[(usize, u64); 2]>,
        is_switch: bool,
    },
    SwitchIn,
    SwitchOut {
        is_preempted: bool,
    },
}

/// The steps of each thread from its first sample that waits for frames.
pub(super) struct Deferred<P>(FxHashMap<ThreadId, Vec<(Context<P>, Step)>>);

impl<P> Deferred<P> {
    pub(super) fn new() -> Self {
        Self(FxHashMap::default())
    }

    /// Gives the step back, unless it has to wait.
    pub(super) fn hold(&mut self, context: Context<P>, step: Step) -> Option<Step> {
        let lacks_frames = matches!(step, Step::Sample { cookie: Some(_), .. });
        if !lacks_frames && !self.0.contains_key(&context.thread) {
            return Some(step);
        }
        self.0.entry(context.thread).or_default().push((context, step));
        None
    }

    /// The thread that waits for this cookie. A record need not name it.
    pub(super) fn thread_of(&self, named: Option<ThreadId>, cookie: u64) -> Option<ThreadId> {
        let waits = |(_, step): &&(_, Step)| matches!(step, Step::Sample { cookie: Some(it), .. } if *it == cookie);
        named.or_else(|| Some(self.0.values().flatten().find(waits)?.0.thread))
    }

    /// Adds the user's frames to the samples of a thread that have this cookie.
    pub(super) fn complete(&mut self, thread: ThreadId, cookie: u64, user: &[Location]) {
        for (_, step) in self.0.get_mut(&thread).into_iter().flatten() {
            if let Step::Sample { frames, cookie: awaited, .. } = step
                && !user.is_empty()
                && awaited.take_if(|it| *it == cookie).is_some()
            {
                frames.extend(user);
            }
        }
    }

    pub(super) fn take(&mut self, thread: ThreadId) -> Vec<(Context<P>, Step)> {
        self.0.remove(&thread).unwrap_or_default()
    }

    pub(super) fn threads(&self) -> Vec<ThreadId> {
        self.0.keys().copied().collect()
    }
}

/// The cookie and the addresses of a record.
pub(super) fn parse(mut bytes: ByteCursor) -> Option<(u64, Vec<u64>)> {
    let (cookie, count) = (bytes.number(8)?, bytes.number(8)?);
    Some((cookie, (0..count).map(|_| bytes.number(8)).collect::<Option<_>>()?))
}
