//! Valgrind's `--xtree-memory` and `--xtree-leak`.
//!
//! - Each stack is a chain of blocks with one call each, and a last block with the cost.
//! - A block has the file of its line, not that of its function.
//! - What has no name is `UnknownFn???` in `UnknownFile???`.

use crate::formats::callgrind::held::{HeldPart, HeldStacks};
use crate::formats::input::state::ReadState;
use crate::formats::memory::homes::join_by_name;
use crate::formats::memory::stacks::HeapStacks;
use crate::formats::sampled::broken_stacks::mark_lost_callers;
use crate::model::{
    Call, Caveat, FileId, Frame, FunctionId, NameId, Overflow, Position, Stacks, Symbols,
};

/// The stacks that the blocks so far make up.
#[derive(Default)]
pub(in crate::formats::callgrind) struct Chains {
    stacks: HeapStacks,
    frames: Vec<Frame>,
    /// The function whose block must come next.
    callee: Option<FunctionId>,
    is_broken: bool,
}

impl Chains {
    pub(in crate::formats::callgrind) fn start_block(&mut self, function: FunctionId) {
        match self.callee.take() {
            Some(callee) => self.is_broken |= callee != function,
            None => self.frames.clear(),
        }
    }

    pub(in crate::formats::callgrind) fn add_call(&mut self, caller: FunctionId, call: &Call) {
        self.is_broken |= self.callee.replace(call.callee).is_some();
        self.frames.push(Frame::new(caller, call.site));
    }

    pub(in crate::formats::callgrind) fn add_cost(
        &mut self,
        last: Frame,
        costs: &[u64],
        symbols: &Symbols,
    ) -> Result<(), Overflow> {
        if costs.is_empty() {
            return Ok(());
        }
        self.is_broken |= self.callee.is_some();
        let stack = self.stacks.path(self.frames.drain(..).chain([last]), symbols);
        self.stacks.add(stack, 1, costs)
    }
}

pub(super) fn mend(part: &mut HeldPart, state: &mut ReadState) -> Result<(), Overflow> {
    part.header.add(Caveat::EveryBlock);
    // What was definitely lost is what a check for leaks is about.
    let mut columns = Vec::from_iter(0..part.header.events.len());
    columns[..=part.column("DB").unwrap_or(0)].rotate_right(1);
    part.keep_columns(&columns);

    let Some(chains) = part.chains.take().filter(|chains| !chains.is_broken) else {
        state.warnings.note("the blocks are not one chain for each stack, so only pairs of caller and callee are kept");
        return Ok(());
    };
    let mut stacks = with_unknowns(&chains.stacks.into_stacks(), &mut state.builder.symbols)?;
    stacks.convert_costs(|costs, tally| {
        let cost = |&column: &usize| costs.get(column).copied().unwrap_or(0);
        tally.add_costs(&Vec::from_iter(columns.iter().map(cost)))
    })?;
    let stacks = join_by_name(stacks, &state.builder.symbols)?;
    let stacks = mark_lost_callers(stacks, &mut part.header, "valgrind --num-callers=100", state)?;
    part.stacks = HeldStacks::InsteadOfRecords(stacks);
    Ok(())
}

fn with_unknowns(stacks: &Stacks, symbols: &mut Symbols) -> Result<Stacks, Overflow> {
    stacks.with_frames(|stack| {
        let frame = stacks.frame(stack);
        let (mut function, mut position) = (symbols.function(frame.function), frame.position);
        if symbols.name(function.name) == "UnknownFn???" {
            function.name = NameId::UNKNOWN;
        }
        if symbols.file(function.file) == "UnknownFile???" {
            (function.file, position) = (FileId::UNKNOWN, Position::default());
        }
        Frame::new(symbols.add_function(function), position)
    })
}
