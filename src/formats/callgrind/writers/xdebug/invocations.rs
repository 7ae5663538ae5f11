//! Whole stacks from Xdebug's blocks.
//!
//! Xdebug writes a block when an invocation returns, so a block with k calls is the parent of the
//! last k blocks that have no parent yet. Until then their caller is unknown, so each is kept as a
//! tree of its own.
//!
//! [`Invocations`] keeps those trees in [`PendingTrees`], encoded on [`PackedStack`]s. [`Paths`]
//! adds up their equal paths and turns them into stacks. From the first switch of fibers on,
//! [`Pieces`] takes the invocations for which this order does not hold.

use super::fibers::{BlockTime, CallLine, Kind, Pieces};
use super::packed::PackedStack;
use super::paths::{Paths, push_node};
use super::runners::{self, Doubts};
use super::{BUDGET_MIB, NoStacksReason, Switch, TRIAL_BUDGET_MIB};
use crate::model::{Call, Frame, FunctionId, IndexSet, Position, Stacks, Symbols};

/// The bytes that a tree may have beyond twice its merged size. See [`PendingTrees::end_block`].
const MERGE_SLACK_BYTES: usize = 512;

/// Builds stacks from the blocks of one run, or holds the reason why it had to stop.
pub(in crate::formats::callgrind) struct Invocations(Result<PendingTrees, NoStacksReason>);

impl Invocations {
    pub(in crate::formats::callgrind) fn new(events: usize, is_trial: bool) -> Self {
        Self(Ok(PendingTrees { figures: vec![0; 1 + events], is_trial, ..PendingTrees::default() }))
    }

    /// Ends the current block, and starts one of `function`.
    #[inline(never)]
    pub(in crate::formats::callgrind) fn start_block(
        &mut self,
        function: FunctionId,
        symbols: &Symbols,
    ) {
        self.attempt(|trees| {
            trees.end_block(symbols)?;
            (trees.function, trees.switch) = (function, Switch::of(function, symbols));
            if trees.switch.is_some() && trees.pieces.is_none() {
                trees.pieces = Some(Pieces::new(trees.figures.len() - 1));
            }
            Ok(())
        });
    }

    #[inline(never)]
    pub(in crate::formats::callgrind) fn add_cost(&mut self, position: Position, costs: &[u64]) {
        self.attempt(|trees| trees.add_cost(position, costs));
    }

    /// Its time only tells which block it is: Xdebug clamps memory line by line, so only self costs
    /// add up.
    #[inline(never)]
    pub(in crate::formats::callgrind) fn add_call(
        &mut self,
        call: &Call,
        costs: &[u64],
        symbols: &Symbols,
    ) {
        self.attempt(|trees| trees.add_call(call, costs.first().copied().unwrap_or(0), symbols));
    }

    /// The run has a record that Xdebug never writes.
    #[cold]
    pub(in crate::formats::callgrind) fn reject(&mut self) {
        self.attempt(|_| Err(NoStacksReason::OtherOrder));
    }

    pub(super) fn into_stacks(self, symbols: &Symbols) -> Result<(Stacks, Doubts), NoStacksReason> {
        self.0?.finish(symbols)
    }

    #[inline]
    fn attempt(&mut self, step: impl FnOnce(&mut PendingTrees) -> Result<(), NoStacksReason>) {
        if let Ok(trees) = &mut self.0
            && let Err(reason) = step(trees)
        {
            self.0 = Err(reason);
        }
    }
}

/// The invocations that have no caller yet, each with all that ran below it.
#[derive(Default)]
struct PendingTrees {
    /// Stacks are needed only if a fiber turns up.
    is_trial: bool,
    frames: IndexSet<Frame>,
    /// The trees, as [`paths`] lays them out.
    tape: PackedStack,
    /// For each tree: its function's name, its size in bytes, and the largest size of a merged tree
    /// within it.
    roots: PackedStack,
    root_count: usize,
    pieces: Option<Pieces>,
    /// Kept for the trees that began once there were pieces.
    root_times: Vec<BlockTime>,
    // The current block.
    function: FunctionId,
    switch: Option<Switch>,
    /// The frame of its self cost.
    own_frame: Option<usize>,
    /// Its count of calls, which is 1, and its self costs.
    figures: Vec<u64>,
    /// For each of its calls: the callee's name, and the frame of the site.
    calls: PackedStack,
    call_count: usize,
    /// Kept only once there are pieces.
    call_times: PackedStack,
}

impl PendingTrees {
    fn add_cost(&mut self, position: Position, costs: &[u64]) -> Result<(), NoStacksReason> {
        if self.own_frame.is_some() {
            return Err(NoStacksReason::OtherOrder);
        }
        self.own_frame = Some(self.frame(position));
        self.figures.fill(0);
        self.figures[0] = 1;
        self.figures[1..=costs.len()].copy_from_slice(costs);
        Ok(())
    }

    fn add_call(
        &mut self,
        call: &Call,
        time: u64,
        symbols: &Symbols,
    ) -> Result<(), NoStacksReason> {
        if call.count != 1 || self.own_frame.is_none() {
            return Err(NoStacksReason::OtherOrder);
        }
        let site = self.frame(call.site);
        self.calls.push_all([name(call.callee, symbols), site]);
        self.call_count += 1;
        if self.pieces.is_some() {
            self.call_times.push(time);
        }
        self.check_budget()
    }

    /// Makes the current block the root of the trees that it called.
    ///
    /// Equal paths in a tree are merged once it has doubled. So it stays near the size of its
    /// distinct paths, and a deep recursion is not merged again at every level.
    fn end_block(&mut self, symbols: &Symbols) -> Result<(), NoStacksReason> {
        let Some(frame) = self.own_frame.take() else { return Ok(()) };
        let subtrees = std::mem::take(&mut self.call_count);
        if self.pieces.is_some() && (self.switch.is_some() || subtrees > self.root_count) {
            return self.end_interrupted(frame, symbols);
        }
        if self.pieces.is_some() {
            let calls = std::iter::from_fn(|| self.call_times.pop());
            let time = calls.fold(BlockTime::of_self(self.figures[1]), BlockTime::with_call);
            self.root_times.truncate(self.root_count - subtrees);
            self.root_times.push(time);
        }
        let (mut start, mut merged) = (self.tape.bytes(), 0);
        while let Some([callee, site]) = self.calls.pop_all() {
            let root = self.roots.pop_all().filter(|&[name, _, _]| name == callee);
            let [_, bytes, merged_within] = root.ok_or(NoStacksReason::OtherOrder)?;
            self.tape.push_all([site]);
            (start, merged) = (start - bytes, merged.max(merged_within));
        }
        push_node(&mut self.tape, &self.figures, subtrees, frame);
        if self.tape.bytes() - start > 2 * merged + MERGE_SLACK_BYTES {
            Paths::pop(&mut self.tape, start, self.figures.len())?.push(&mut self.tape);
            merged = self.tape.bytes() - start;
        }
        self.roots.push_all([name(self.function, symbols), self.tape.bytes() - start, merged]);
        self.root_count = self.root_count - subtrees + 1;
        self.check_budget()
    }

    /// Ends a block that a switch of fibers has interrupted, or that is one.
    #[cold]
    fn end_interrupted(&mut self, frame: usize, symbols: &Symbols) -> Result<(), NoStacksReason> {
        self.make_pieces()?;
        let kind = Kind::Interrupted(frame as u32, self.switch);
        let calls = std::iter::from_fn(|| {
            let (time, [name, site]) = (self.call_times.pop()?, self.calls.pop_all()?);
            Some(CallLine { name, site, time })
        });
        let pieces = self.pieces.as_mut().expect("there was a switch");
        if symbols.name_of(self.function) == "{main}" {
            pieces.main = Some(pieces.all.len());
        }
        pieces.add_interrupted(name(self.function, symbols), kind, &self.figures[1..], calls)?;
        self.check_budget()
    }

    /// Hands all trees over to the pieces.
    fn make_pieces(&mut self) -> Result<(), NoStacksReason> {
        let (tape, pieces) = (std::mem::take(&mut self.tape), self.pieces.as_mut());
        let pieces = pieces.expect("there was a switch");
        let roots: Vec<[usize; 3]> = std::iter::from_fn(|| self.roots.pop_all()).collect();
        let (mut start, mut times) = (0, self.root_times.drain(..));
        for &[name, bytes, _] in roots.iter().rev() {
            pieces.add_whole(name, &tape, start..start + bytes, times.next())?;
            start += bytes;
        }
        self.root_count = 0;
        Ok(())
    }

    /// Each tree that still has no caller is a root: `{main}`, code that ran after it, or calls
    /// whose caller never returned because the run was killed.
    fn finish(mut self, symbols: &Symbols) -> Result<(Stacks, Doubts), NoStacksReason> {
        self.end_block(symbols)?;
        if self.pieces.is_some() {
            self.make_pieces()?;
        }
        if let Some(pieces) = &self.pieces {
            return runners::stacks(pieces, &self.frames);
        }
        let mut stacks = Stacks::default();
        Paths::pop(&mut self.tape, 0, self.figures.len())?.add_to(
            &mut stacks,
            None,
            &self.frames,
        )?;
        Ok((stacks, Doubts::default()))
    }

    fn frame(&mut self, position: Position) -> usize {
        self.frames.insert_full(Frame::new(self.function, position)).0
    }

    fn check_budget(&self) -> Result<(), NoStacksReason> {
        let of_pieces = self
            .pieces
            .as_ref()
            .map_or(0, |pieces| pieces.trees.bytes() + size_of_val(&self.root_times[..]));
        let bytes = self.tape.bytes() + self.roots.bytes() + self.calls.bytes() + of_pieces;
        match self.is_trial && self.pieces.is_none() {
            true if bytes > TRIAL_BUDGET_MIB << 20 => Err(NoStacksReason::NotAskedFor),
            _ if bytes > BUDGET_MIB << 20 => Err(NoStacksReason::OverBudget),
            _ => Ok(()),
        }
    }
}

/// Calls are matched with blocks by name alone, since early Xdebug 2 leaves out the callee's file.
fn name(function: FunctionId, symbols: &Symbols) -> usize {
    symbols.function(function).name.index()
}
