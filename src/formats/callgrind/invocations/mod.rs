//! Whole stacks from Xdebug's blocks.
//!
//! Xdebug writes a block when an invocation returns, so a block with k calls is the parent of the
//! last k blocks that have no parent yet. Until then their caller is unknown, so each is kept as a
//! tree of its own.
//!
//! [`Invocations`] keeps those trees in [`PendingTrees`], encoded on [`PackedStack`]s. [`Paths`]
//! adds up their equal paths and turns them into stacks.

mod packed;
mod paths;

use crate::formats::input::state::ReadState;
use crate::model::{Call, Frame, FunctionId, IndexSet, OpenPart, Overflow, Position, Symbols};
use packed::PackedStack;
use paths::{Paths, push_node};

/// The memory for invocations that wait for their caller.
const BUDGET_MIB: usize = 96;
/// The distinct call paths in one run.
const MOST_PATHS: usize = 500_000;
/// The bytes that a tree may have beyond twice its merged size. See [`PendingTrees::end_block`].
const MERGE_SLACK_BYTES: usize = 512;

/// Why a run gives no stacks.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum NoStacksReason {
    #[error("the blocks are not one for each invocation, callees first, as Xdebug writes them")]
    OtherOrder,
    #[error("the invocations that wait for their caller's block need more than {BUDGET_MIB} MiB")]
    OverBudget,
    #[error("the run has more than {MOST_PATHS} distinct call paths")]
    TooManyPaths,
}

/// Builds stacks from the blocks of one run, or holds the reason why it had to stop.
pub(super) struct Invocations(Result<PendingTrees, NoStacksReason>);

impl Invocations {
    pub(super) fn new(events: usize) -> Self {
        Self(Ok(PendingTrees { figures: vec![0; 1 + events], ..PendingTrees::default() }))
    }

    /// Ends the current block, and starts one of `function`.
    #[inline(never)]
    pub(super) fn start_block(&mut self, function: FunctionId, symbols: &Symbols) {
        self.attempt(|trees| {
            trees.end_block(symbols)?;
            trees.function = function;
            Ok(())
        });
    }

    #[inline(never)]
    pub(super) fn add_cost(&mut self, position: Position, costs: &[u64]) {
        self.attempt(|trees| trees.add_cost(position, costs));
    }

    /// Takes no cost: Xdebug clamps memory line by line, so only self costs add up.
    #[inline(never)]
    pub(super) fn add_call(&mut self, call: &Call, site: Position, symbols: &Symbols) {
        self.attempt(|trees| trees.add_call(call, site, symbols));
    }

    /// The run has a record that Xdebug never writes.
    #[cold]
    pub(super) fn reject(&mut self) {
        self.attempt(|_| Err(NoStacksReason::OtherOrder));
    }

    /// Gives the stacks to their part, or says why there are none.
    pub(super) fn attach(self, part: &OpenPart, state: &mut ReadState) -> Result<(), Overflow> {
        match self.0.and_then(|trees| trees.finish(&state.builder.symbols)) {
            Ok((paths, frames)) => {
                state.builder.attach_stacks(part, &paths.into_stacks(&frames)?).map(drop)
            }
            Err(reason) => {
                state.warnings.note(format_args!(
                    "{reason}, so only pairs of caller and callee are kept: totals in a recursion, and paths, may be estimates"
                ));
                Ok(())
            }
        }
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
    frames: IndexSet<Frame>,
    /// The trees, as [`paths`] lays them out.
    tape: PackedStack,
    /// For each tree: its function's name, its size in bytes, and the largest size of a merged tree
    /// within it.
    roots: PackedStack,
    // The current block.
    function: FunctionId,
    /// The frame of its self cost.
    own_frame: Option<usize>,
    /// Its count of calls, which is 1, and its self costs.
    figures: Vec<u64>,
    /// For each of its calls: the callee's name, and the frame of the site.
    calls: PackedStack,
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
        site: Position,
        symbols: &Symbols,
    ) -> Result<(), NoStacksReason> {
        if call.count != 1 || self.own_frame.is_none() {
            return Err(NoStacksReason::OtherOrder);
        }
        let site = self.frame(site);
        self.calls.push_all([name(call.callee, symbols), site]);
        self.check_budget()
    }

    /// Makes the current block the root of the trees that it called.
    ///
    /// Equal paths in a tree are merged once it has doubled. So it stays near the size of its
    /// distinct paths, and a deep recursion is not merged again at every level.
    fn end_block(&mut self, symbols: &Symbols) -> Result<(), NoStacksReason> {
        let Some(frame) = self.own_frame.take() else { return Ok(()) };
        let (mut start, mut subtrees, mut merged) = (self.tape.bytes(), 0, 0);
        while let Some([callee, site]) = self.calls.pop_all() {
            let root = self.roots.pop_all().filter(|&[name, _, _]| name == callee);
            let [_, bytes, merged_within] = root.ok_or(NoStacksReason::OtherOrder)?;
            self.tape.push_all([site]);
            (start, subtrees, merged) = (start - bytes, subtrees + 1, merged.max(merged_within));
        }
        push_node(&mut self.tape, &self.figures, subtrees, frame);
        if self.tape.bytes() - start > 2 * merged + MERGE_SLACK_BYTES {
            Paths::pop(&mut self.tape, start, self.figures.len())?.push(&mut self.tape);
            merged = self.tape.bytes() - start;
        }
        self.roots.push_all([name(self.function, symbols), self.tape.bytes() - start, merged]);
        self.check_budget()
    }

    /// Each tree that still has no caller is a root: `{main}`, code that ran after it, or calls
    /// whose caller never returned because the run was killed.
    fn finish(mut self, symbols: &Symbols) -> Result<(Paths, IndexSet<Frame>), NoStacksReason> {
        self.end_block(symbols)?;
        Ok((Paths::pop(&mut self.tape, 0, self.figures.len())?, self.frames))
    }

    fn frame(&mut self, position: Position) -> usize {
        self.frames.insert_full(Frame::new(self.function, position)).0
    }

    fn check_budget(&self) -> Result<(), NoStacksReason> {
        let bytes = self.tape.bytes() + self.roots.bytes() + self.calls.bytes();
        if bytes > BUDGET_MIB << 20 { Err(NoStacksReason::OverBudget) } else { Ok(()) }
    }
}

/// Calls are matched with blocks by name alone, since early Xdebug 2 leaves out the callee's file.
fn name(function: FunctionId, symbols: &Symbols) -> usize {
    symbols.function(function).name.index()
}
