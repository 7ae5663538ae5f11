//! What becomes of stacks that are known to lack frames, whichever profiler recorded them.

use super::stack_starts::{has_one_entry, whole_stacks};
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Frame, Header, Overflow, Position, Stacks, Topic};
use crate::names::CALLERS_LOST;

/// Broken stacks with no more than this share of each event draw no mark.
const TOLERATED_PERCENT: f64 = 1.0;

/// The largest share of any event that the broken stacks have, if that calls for a mark.
pub(super) fn notable_percent(stacks: &Stacks, is_whole: &[bool], header: &Header) -> Option<f64> {
    let percent = |event: usize| {
        let cost = |stack| stacks.tally(stack).costs.get(event).map_or(0.0, |&cost| cost as f64);
        let broken: f64 = stacks.all().filter(|&stack| !is_whole[stack]).map(cost).sum();
        100.0 * broken / stacks.all().map(cost).sum::<f64>().max(1.0)
    };
    Some((0..header.events.len()).map(percent).fold(0.0, f64::max))
        .filter(|&it| it > TOLERATED_PERCENT)
}

/// Puts the stacks that have lost their outer callers below a root that says so, and tells the user.
pub(super) fn below_lost_root(
    stacks: Stacks,
    is_whole: &[bool],
    percent: f64,
    cure: &str,
    state: &mut ReadState,
) -> Result<Stacks, Overflow> {
    state.warnings.note(format_args!(
        "stacks with {percent:.1}% of the cost have lost their outer callers, so totals are lower bounds; {cure}"
    ));
    let root = state.function(b"", b"", CALLERS_LOST.as_bytes());
    let root = Frame::new(state.builder.symbols.add_function(root), Position::default());
    stacks.with_root(root, |stack| !is_whole[stack])
}

/// For a profiler of native code that cuts its stacks. `recorder` is the command that keeps more.
pub(in crate::formats) fn mark_lost_callers(
    stacks: Stacks,
    header: &mut Header,
    recorder: &str,
    state: &mut ReadState,
) -> Result<Stacks, Overflow> {
    let symbols = &state.builder.symbols;
    if stacks.all().all(|stack| stacks.parent(stack).is_none()) || has_one_entry(&stacks, symbols) {
        return Ok(stacks);
    }
    let is_whole = whole_stacks(&stacks, symbols);
    let Some(percent) = notable_percent(&stacks, &is_whole, header) else { return Ok(stacks) };
    header.add(Caveat::CallersLost);
    header.add_note(Topic::DeeperStacks, recorder.as_bytes());
    below_lost_root(stacks, &is_whole, percent, &format!("record with {recorder}"), state)
}
