//! Xdebug, whose blocks are single invocations. Their order gives whole stacks.

mod fibers;
mod invocations;
mod packed;
mod paths;
mod runners;

use rustc_hash::FxHashMap;

use crate::formats::callgrind::held::{HeldPart, HeldStacks};
use crate::formats::callgrind::recorded_calls::RecordedCalls;
use crate::formats::input::problem::Warnings;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, FunctionId, Header, Overflow, Stacks, Symbols, Topic};
pub(in crate::formats::callgrind) use invocations::Invocations;
use runners::Doubts;

/// The memory for invocations that wait for their caller.
const BUDGET_MIB: usize = 96;
/// The same where no stacks are wanted, until a fiber shows that they are needed.
const TRIAL_BUDGET_MIB: usize = 1;
/// The distinct call paths in one run.
const MOST_PATHS: usize = 500_000;
/// The invocations that a switch of fibers interrupts, with their direct callees.
const MOST_PIECES: usize = 4_000_000;

/// Why a run gives no stacks.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum NoStacksReason {
    #[error("the blocks are not one for each invocation, callees first, as Xdebug writes them")]
    OtherOrder,
    #[error("some calls took less time than the invocations that they lead to")]
    OtherTimes,
    #[error("the invocations that wait for their caller's block need more than {BUDGET_MIB} MiB")]
    OverBudget,
    #[error("stacks were not asked for, and the first fiber came too late to make them anyway")]
    NotAskedFor,
    #[error("the run has more than {MOST_PATHS} distinct call paths")]
    TooManyPaths,
    #[error("more than {MOST_PIECES} invocations lie around switches of fibers")]
    TooManyPieces,
    #[error(transparent)]
    Overflow(#[from] Overflow),
}

/// A built-in that lets another fiber run, and has that fiber's cost as its own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Switch {
    Start,
    Resume,
    Suspend,
}

impl Switch {
    fn of(function: FunctionId, symbols: &Symbols) -> Option<Self> {
        match symbols.name_of(function).strip_prefix(b"php::Fiber")? {
            b"->start" => Some(Self::Start),
            b"->resume" | b"->throw" => Some(Self::Resume),
            b"::suspend" => Some(Self::Suspend),
            _ => None,
        }
    }
}

pub(super) fn mend(part: &mut HeldPart, state: &mut ReadState) -> Result<(), Overflow> {
    let symbols = &state.builder.symbols;
    let is_switch = |function| Switch::of(function, symbols).is_some();
    let has_fibers = part.functions().any(is_switch);
    let invocations = part.invocations.take().filter(|_| has_fibers || !state.options.drop_stacks);
    let stacks = invocations.map(|invocations| {
        let (stacks, doubts) = invocations.into_stacks(symbols)?;
        place_callees(part, symbols)?;
        let fit = has_fibers || fit_calls(&stacks, part)?;
        fit.then_some((stacks, doubts)).ok_or(NoStacksReason::OtherTimes)
    });
    match stacks {
        Some(Ok((stacks, doubts))) if has_fibers => {
            mark_doubts(&mut part.header, &stacks, doubts, &mut state.warnings);
            part.stacks = HeldStacks::InsteadOfRecords(stacks);
        }
        Some(Ok((stacks, _))) => part.stacks = HeldStacks::BesideRecords(stacks),
        Some(Err(NoStacksReason::Overflow(overflow))) => return Err(overflow),
        Some(Err(reason)) => state.warnings.note(format_args!(
            "{reason}, so only pairs of caller and callee are kept: totals in a recursion, and paths, may be estimates"
        )),
        None => {}
    }
    if has_fibers && matches!(part.stacks, HeldStacks::None) {
        // The self costs can be mended, but the calls above a `suspend` keep its wait.
        let switches = part.selves.iter_mut().filter(|((function, _), _)| is_switch(*function));
        switches.for_each(|(_, costs)| costs.fill(0));
        for event in part.header.events.clone() {
            part.header.add_note(Topic::EstimatedCalls, &event.name);
        }
        state.warnings.note("without stacks, the calls in a fiber include the time that it waited");
    }
    Ok(())
}

/// Gives each call the file of its callee's blocks, as the stacks have it.
fn place_callees(part: &mut HeldPart, symbols: &Symbols) -> Result<(), Overflow> {
    let name = |function| symbols.function(function).name;
    // `None` for a name that functions in several files have.
    let mut by_name = FxHashMap::default();
    for &(function, _) in part.selves.keys() {
        by_name.entry(name(function)).or_insert(Some(function)).take_if(|it| *it != function);
    }
    let placed = |callee| by_name.get(&name(callee)).copied().flatten().unwrap_or(callee);
    part.change_calls(|place| place.callee = placed(place.callee))
}

/// The reader of the converted file will ask the same.
fn fit_calls(stacks: &Stacks, part: &HeldPart) -> Result<bool, Overflow> {
    let mut calls = RecordedCalls::default();
    for (place, figures) in &part.calls {
        calls.enter(place.caller);
        calls.add(place.callee, figures.count, &figures.costs)?;
    }
    Ok(calls.cover(stacks, part.header.events.len()))
}

/// Marks what concerns over 1% of the time.
fn mark_doubts(header: &mut Header, stacks: &Stacks, doubts: Doubts, warnings: &mut Warnings) {
    let least = stacks.first_total() / 100;
    if doubts.shared > least {
        header.add(Caveat::SharedTurns);
    }
    if doubts.doubled > least {
        let time = header.events[0].name.clone();
        header.add_note(Topic::EstimatedEvent, &time);
        warnings.note("Xdebug counts the `finally` of a destroyed fiber twice");
    }
}
