//! Whole stacks from the pieces of a run with fibers.
//!
//! A fiber's work belongs below the `start` or `resume` that let it run, its *runner*, as in PHP's
//! own backtraces. Xdebug gives that work to the runner as self cost too, and gives `suspend` the
//! time in which others ran. Take this run:
//!
//! ```text
//! {main}:  start ─────────┐ bail 500  resume ───────┐
//! cross:     row 300  suspend ··········· dock 200  return
//! ```
//!
//! Xdebug has `start` 300, `suspend` 500 and `resume` 200. The stacks are `{main} start cross row 300`,
//! `{main} bail 500` and `{main} resume cross dock 200`.
//!
//! A whole piece ran under one runner. The self cost of an interrupted one may have arisen under
//! several, and the file does not say how much under each. It fills the *room* that the whole pieces
//! leave in its fiber's runners. What room is left is the cost of switching.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fibers::{Kind, Pieces};
use super::paths::Paths;
use super::{MOST_PATHS, MOST_PIECES, NoStacksReason, Switch};
use crate::model::{Frame, IndexSet, StackId, Stacks};

/// The time that the stacks of a run with fibers may have wrong.
#[derive(Clone, Copy, Default)]
pub(super) struct Doubts {
    /// Of `finally` blocks that ran because a waiting fiber was destroyed. The function that destroyed
    /// it has that time as its own too, and nothing says which one that is.
    pub doubled: u64,
    /// Of self costs that might as well lie under a runner with another stack.
    pub shared: u64,
}

pub(super) fn stacks(
    pieces: &Pieces,
    frames: &IndexSet<Frame>,
) -> Result<(Stacks, Doubts), NoStacksReason> {
    let fibers = fibers(pieces);
    let runners = runners(pieces, &fibers);
    let (stacks, below, of_runner, rooms, filled) = Default::default();
    let mut joiner = Joiner { pieces, frames, stacks, below, of_runner, rooms, filled };
    joiner.place_all_but_interrupted(&runners)?;
    joiner.place_interrupted(&runners, &fibers)?;
    let doubts =
        Doubts { doubled: doubled_time(pieces, &runners, &fibers), shared: joiner.shared_time() };
    Ok((joiner.stacks, doubts))
}

/// A `suspend` that returns without a runner was ended by the destruction of its fiber. After
/// `{main}`, no function is running that could get the time.
fn doubled_time(pieces: &Pieces, runners: &[Option<usize>], fibers: &[usize]) -> u64 {
    let unrun = || (0..pieces.main.unwrap_or(0)).filter(|&index| runners[index].is_none());
    let switch = |index: usize| match pieces.all[index].kind {
        Kind::Interrupted(_, switch) => switch,
        Kind::Whole(_) => None,
    };
    let ended = unrun().filter(|&index| switch(index) == Some(Switch::Suspend));
    let destroyed = FxHashSet::from_iter(ended.map(|index| fibers[index]));
    let work = unrun().filter(|&it| switch(it).is_none() && destroyed.contains(&fibers[it]));
    work.map(|index| pieces.costs(index)[0]).fold(0, u64::saturating_add)
}

/// By piece: the outermost one above it, which stands for its fiber.
fn fibers(pieces: &Pieces) -> Vec<usize> {
    let mut fibers = vec![0; pieces.all.len()];
    for (index, piece) in pieces.all.iter().enumerate().rev() {
        fibers[index] = piece.caller.map_or(index, |(caller, _)| fibers[caller as usize]);
    }
    fibers
}

/// By piece: the runner under which it returned.
///
/// This goes back in time. The block of a runner is the end of a turn. A turn of `resume` begins
/// with the block of a `suspend`. One of `start` has no such mark, and reaches back to a piece of a
/// fiber that lies outside it.
fn runners(pieces: &Pieces, fibers: &[usize]) -> Vec<Option<usize>> {
    let mut runners = vec![None; fibers.len()];
    // The turns within each other, and where each fiber's own runner is among them.
    let mut turns: IndexSet<usize> = IndexSet::default();
    let mut open: Vec<(usize, Switch)> = Vec::new();
    for (index, piece) in pieces.all.iter().enumerate().rev() {
        let innermost = if pieces.main == Some(fibers[index]) { 0 } else { open.len() };
        let mut depth = turns.get_index_of(&fibers[index]).unwrap_or(innermost).min(innermost);
        let least = piece.time.saturating_sub(piece.rounding.into());
        let is_too_short = |&(runner, switch): &(usize, Switch)| {
            switch == Switch::Start && pieces.all[runner].time < least
        };
        while open[..depth].last().is_some_and(is_too_short) {
            depth -= 1;
        }
        runners[index] = open[..depth].last().map(|&(runner, _)| runner);
        let Kind::Interrupted(_, switch) = piece.kind else { continue };
        if switch == Some(Switch::Suspend) && matches!(open[..depth], [.., (_, Switch::Resume)]) {
            depth -= 1;
        }
        open.truncate(depth);
        turns.truncate(depth);
        if let Some(switch @ (Switch::Start | Switch::Resume)) = switch {
            open.push((index, switch));
            turns.insert(fibers[index]);
        }
    }
    runners
}

/// The time that has filled rooms.
#[derive(Default)]
struct Filled {
    by_frame: FxHashMap<u32, u64>,
    /// By the stack of the runner.
    by_runner: FxHashMap<StackId, u64>,
}

struct Joiner<'a> {
    pieces: &'a Pieces,
    frames: &'a IndexSet<Frame>,
    stacks: Stacks,
    /// For an interrupted piece, and the stack of a runner: the stack of the piece's caller.
    below: FxHashMap<(usize, Option<StackId>), Option<StackId>>,
    of_runner: FxHashMap<usize, StackId>,
    /// By runner: its self costs, less those that have been placed below it.
    rooms: FxHashMap<usize, Vec<u64>>,
    /// By fiber.
    filled: FxHashMap<usize, Filled>,
}

impl Joiner<'_> {
    /// A runner returns after the pieces below it, so the latest come first.
    fn place_all_but_interrupted(
        &mut self,
        runners: &[Option<usize>],
    ) -> Result<(), NoStacksReason> {
        for (index, piece) in self.pieces.all.iter().enumerate().rev() {
            let (runner, costs) = (runners[index], self.pieces.costs(index));
            match piece.kind {
                Kind::Whole(ref bytes) => {
                    let mut tape = self.pieces.trees.part(bytes.start as usize..bytes.end as usize);
                    let below = self.below(index, runner)?;
                    Paths::pop(&mut tape, 0, 1 + costs.len())?.add_to(
                        &mut self.stacks,
                        below,
                        self.frames,
                    )?;
                }
                Kind::Interrupted(frame, Some(Switch::Start | Switch::Resume)) => {
                    let stack = self.charge(index, frame, runner, 1, &[])?;
                    self.of_runner.insert(index, stack);
                    self.rooms.insert(index, costs.into());
                }
                Kind::Interrupted(..) => continue,
            }
            self.take_room(runner, costs);
        }
        Ok(())
    }

    /// Fills the runners of each piece's fiber, the latest first. Then come the turns of `start` in
    /// which nothing returned, whose fiber is not known.
    fn place_interrupted(
        &mut self,
        runners: &[Option<usize>],
        fibers: &[usize],
    ) -> Result<(), NoStacksReason> {
        let mut turns_of: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        let (mut empty_turns, mut has_pieces) = (Vec::new(), vec![false; runners.len()]);
        for (index, piece) in self.pieces.all.iter().enumerate() {
            let fiber = fibers[index];
            if let Some(runner) = runners[index] {
                has_pieces[runner] = true;
                let turns = turns_of.entry(fiber).or_default();
                turns.extend((turns.last() != Some(&runner)).then_some(runner));
            }
            let Kind::Interrupted(frame, switch) = piece.kind else { continue };
            let latest = || runners[index].or_else(|| turns_of.get(&fiber)?.last().copied());
            let home = latest();
            match switch {
                Some(Switch::Start) if !has_pieces[index] => empty_turns.push(index),
                Some(Switch::Start | Switch::Resume) => {}
                Some(Switch::Suspend) => {
                    turns_of.entry(fiber).or_default();
                    self.charge(index, frame, home, 1, &[])?;
                }
                None => {
                    let mut costs = self.pieces.costs(index).to_vec();
                    if let Some(turns) = turns_of.get_mut(&fiber) {
                        self.fill(turns, fiber, index, frame, &mut costs[0])?;
                        self.fill(&mut empty_turns, fiber, index, frame, &mut costs[0])?;
                    }
                    self.charge(index, frame, home, 1, &costs)?;
                    self.take_room(home, &costs);
                }
            }
        }
        for (runner, room) in &self.rooms {
            self.stacks.tally_mut(self.of_runner[runner]).add_costs(room)?;
        }
        Ok(())
    }

    /// Places as much of a piece's `time` under `turns` as they have room for, and drops the full ones.
    fn fill(
        &mut self,
        turns: &mut Vec<usize>,
        fiber: usize,
        piece: usize,
        frame: u32,
        time: &mut u64,
    ) -> Result<(), NoStacksReason> {
        while let Some(&runner) = turns.last().filter(|_| *time > 0) {
            let room = self.rooms[&runner][0];
            let share = room.min(*time);
            if share > 0 {
                self.charge(piece, frame, Some(runner), 0, &[share])?;
                self.take_room(Some(runner), &[share]);
                let Filled { by_frame, by_runner } = self.filled.entry(fiber).or_default();
                for sum in [
                    by_frame.entry(frame).or_default(),
                    by_runner.entry(self.of_runner[&runner]).or_default(),
                ] {
                    *sum = sum.saturating_add(share);
                }
                *time -= share;
            }
            turns.pop_if(|_| *time > 0);
        }
        Ok(())
    }

    /// There was a choice only where several functions have filled several kinds of turn.
    fn shared_time(&self) -> u64 {
        fn beside_largest<K>(times: &FxHashMap<K, u64>) -> u64 {
            let sum = times.values().copied().fold(0, u64::saturating_add);
            sum - times.values().max().unwrap_or(&0)
        }
        let of_fibers = self.filled.values();
        of_fibers
            .map(|it| beside_largest(&it.by_frame).min(beside_largest(&it.by_runner)))
            .fold(0, u64::saturating_add)
    }

    fn take_room(&mut self, runner: Option<usize>, costs: &[u64]) {
        let room = runner.and_then(|runner| self.rooms.get_mut(&runner));
        for (room, &cost) in room.into_iter().flatten().zip(costs) {
            *room = room.saturating_sub(cost);
        }
    }

    fn charge(
        &mut self,
        piece: usize,
        frame: u32,
        runner: Option<usize>,
        calls: u64,
        costs: &[u64],
    ) -> Result<StackId, NoStacksReason> {
        let below = self.below(piece, runner)?;
        let stack = self.stacks.push(below, self.frames[frame as usize]);
        let tally = self.stacks.tally_mut(stack);
        tally.add_calls(calls)?;
        tally.add_costs(costs)?;
        Ok(stack)
    }

    /// The stack from which a piece was called, as it stood under a runner.
    fn below(
        &mut self,
        piece: usize,
        runner: Option<usize>,
    ) -> Result<Option<StackId>, NoStacksReason> {
        let base = runner.map(|runner| self.of_runner[&runner]);
        let (mut stack, mut calls, mut callee) = (base, Vec::new(), piece);
        while let Some((caller, site)) = self.pieces.all[callee].caller {
            calls.push((callee, site));
            callee = caller as usize;
            if let Some(&known) = self.below.get(&(callee, base)) {
                stack = known;
                break;
            }
        }
        for (callee, site) in calls.into_iter().rev() {
            stack = Some(self.stacks.push(stack, self.frames[site as usize]));
            if callee != piece {
                self.below.insert((callee, base), stack);
            }
        }
        // Each path has a stack for its call and one for its self cost.
        match self.stacks.len() > 2 * MOST_PATHS || self.below.len() > 2 * MOST_PIECES {
            true => Err(NoStacksReason::TooManyPaths),
            false => Ok(stack),
        }
    }
}
