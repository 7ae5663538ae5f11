//! Finding the callers of invocations once fibers take turns.
//!
//! The blocks of all fibers are mixed, in the order in which they return. So the callees of a block
//! need not be the latest blocks without a caller. But the line of each call has the callee's time,
//! and that tells which earlier block it is.
//!
//! An invocation is *whole* if no switch came while it ran, and else *interrupted*. Whole ones join
//! their callers as they do without fibers. Those that still wait at a switch, and the interrupted
//! ones, become [`Piece`]s.

use std::collections::BTreeSet;
use std::ops::Range;

use super::packed::PackedStack;
use super::paths::sum_of_tree;
use super::{MOST_PIECES, NoStacksReason, Switch};

/// Rounding takes only a block of many lines further than this from the line of its call. Such long
/// times are far apart, so the nearest is the right one.
const USUAL_ROUNDING: u64 = 2;

/// The pieces of a run, in the order in which they returned.
#[derive(Default)]
pub(super) struct Pieces {
    pub all: Vec<Piece>,
    /// The index of `{main}`.
    pub main: Option<usize>,
    /// For each piece, `events` of them: its self costs, or those of its whole tree.
    costs: Vec<u64>,
    events: usize,
    /// The trees of the whole ones.
    pub trees: PackedStack,
    /// The name, time and index of those that have no caller yet.
    waiting: BTreeSet<(u32, u64, u32)>,
}

pub(super) struct Piece {
    pub kind: Kind,
    /// Its caller's index, and the frame of the call.
    pub caller: Option<(u32, u32)>,
    /// From its start to its end, as Xdebug has it.
    pub time: u64,
    /// Xdebug rounds each line, so the line of its call can differ from `time` by so much.
    pub rounding: u32,
    /// The index of the first piece below it, or its own.
    first: u32,
}

pub(super) enum Kind {
    /// With its place in [`Pieces::trees`].
    Whole(Range<u32>),
    /// With the frame of its self cost.
    Interrupted(u32, Option<Switch>),
}

/// The time of a block: the sum of so many lines, each of which is rounded.
#[derive(Clone, Copy)]
pub(super) struct BlockTime {
    pub sum: u64,
    pub lines: u64,
}

impl BlockTime {
    pub(super) fn of_self(time: u64) -> Self {
        Self { sum: time, lines: 1 }
    }

    pub(super) fn with_call(self, time: u64) -> Self {
        Self { sum: self.sum.saturating_add(time), lines: self.lines + 1 }
    }
}

/// A line of a block.
pub(super) struct CallLine {
    pub name: usize,
    pub site: usize,
    pub time: u64,
}

impl Pieces {
    pub(super) fn new(events: usize) -> Self {
        Self { events, ..Self::default() }
    }

    pub(super) fn costs(&self, piece: usize) -> &[u64] {
        &self.costs[piece * self.events..][..self.events]
    }

    /// Adds an invocation with all below it, which `tape` has in `bytes`. Without the `time` of its
    /// block, that of all its self costs stands in.
    pub(super) fn add_whole(
        &mut self,
        name: usize,
        tape: &PackedStack,
        bytes: Range<usize>,
        time: Option<BlockTime>,
    ) -> Result<(), NoStacksReason> {
        let sums = sum_of_tree(tape.part(bytes.clone()), 1 + self.events);
        let start = self.trees.bytes();
        self.trees.append(tape, bytes);
        let kind = Kind::Whole(start as u32..self.trees.bytes() as u32);
        let time = time.unwrap_or(BlockTime { sum: sums[1], lines: sums[0] });
        self.add(name, kind, &sums[1..], time, self.all.len() as u32)
    }

    /// Adds an invocation whose callees are all pieces. `calls` start with the latest.
    pub(super) fn add_interrupted(
        &mut self,
        name: usize,
        kind: Kind,
        costs: &[u64],
        calls: impl Iterator<Item = CallLine>,
    ) -> Result<(), NoStacksReason> {
        let index = self.all.len() as u32;
        let (mut first, mut time) = (index, BlockTime::of_self(costs[0]));
        for call in calls {
            let callee = self.take(&call, first).ok_or(NoStacksReason::OtherOrder)?;
            let callee = &mut self.all[callee as usize];
            callee.caller = Some((index, call.site as u32));
            (first, time) = (callee.first.min(first), time.with_call(call.time));
        }
        self.add(name, kind, costs, time, first)
    }

    fn add(
        &mut self,
        name: usize,
        kind: Kind,
        costs: &[u64],
        BlockTime { sum: time, lines }: BlockTime,
        first: u32,
    ) -> Result<(), NoStacksReason> {
        if self.all.len() == MOST_PIECES {
            return Err(NoStacksReason::TooManyPieces);
        }
        let rounding = if lines > 1 { (lines / 2 + 1).try_into().unwrap_or(u32::MAX) } else { 0 };
        self.waiting.insert((name as u32, time, self.all.len() as u32));
        self.costs.extend(costs);
        self.all.push(Piece { kind, caller: None, time, rounding, first });
        Ok(())
    }

    /// Takes the piece that a call stands for: the latest that fits and that ended before the piece
    /// `next`, with which the caller's next call began.
    ///
    /// Failing that, it is the one whose time is nearest. Two pieces can be mistaken for each other,
    /// but only if they have the same name and about the same time.
    fn take(&mut self, call: &CallLine, next: u32) -> Option<u32> {
        let found = self.latest_fit(call, next).or_else(|| self.nearest(call))?;
        self.waiting.remove(&found);
        Some(found.2)
    }

    fn nearest(&self, call: &CallLine) -> Option<(u32, u64, u32)> {
        let key = (call.name as u32, call.time, 0);
        let neighbours = [self.waiting.range(..key).next_back(), self.waiting.range(key..).next()];
        let namesakes = neighbours.into_iter().flatten().filter(|found| found.0 == key.0);
        namesakes.min_by_key(|found| found.1.abs_diff(call.time)).copied()
    }

    fn latest_fit(&self, call: &CallLine, before: u32) -> Option<(u32, u64, u32)> {
        let name = call.name as u32;
        let latest = |time: u64| {
            let found = self.waiting.range((name, time, 0)..(name, time, before)).next_back()?;
            let rounding = self.all[found.2 as usize].rounding;
            (time.abs_diff(call.time) <= rounding.into()).then_some(*found)
        };
        let times =
            call.time.saturating_sub(USUAL_ROUNDING)..=call.time.saturating_add(USUAL_ROUNDING);
        times.filter_map(latest).max_by_key(|found| found.2)
    }
}
