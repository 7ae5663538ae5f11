//! Stacks that end before they reach the start of their thread, or skip frames on the way.

use crate::formats::input::state::ReadState;
use crate::formats::sampled::broken_stacks::{below_lost_root, notable_percent};
use crate::formats::sampled::stack_starts::{has_one_entry, is_start, whole_stacks};
use crate::model::{Caveat, Frame, Header, Overflow, Stacks};

/// The default of `kernel.perf_event_max_stack`.
const MOST_KERNEL_FRAMES: usize = 127;

/// Puts the broken stacks below a root that says so.
pub(super) fn mark(
    stacks: Stacks,
    header: &mut Header,
    state: &mut ReadState,
) -> Result<Stacks, Overflow> {
    mark_skipped_frames(&stacks, header, state);
    let symbols = &state.builder.symbols;
    let mut inner = stacks.all().filter(|&stack| stacks.parent(stack).is_some()).peekable();
    if inner.peek().is_none() || has_one_entry(&stacks, symbols) {
        return Ok(stacks);
    }
    let has_calls = inner.any(|stack| !stacks.frame(stack).is_inlined);
    let is_whole = whole_stacks(&stacks, symbols);
    let Some(percent) = notable_percent(&stacks, &is_whole, header) else { return Ok(stacks) };
    if !has_calls {
        // Inlined frames give totals even to a recording without stacks.
        header.add(Caveat::CallersLost);
        state.warnings.note(
            "no sample has a caller, so totals are lower bounds; record with --call-graph dwarf",
        );
        return Ok(stacks);
    }
    let cure = match is_cut_by_kernel(&stacks, &is_whole) {
        true => {
            "raise the sysctl kernel.perf_event_max_stack, and record with --call-graph fp,DEPTH"
        }
        false => {
            "record with --call-graph dwarf, or dwarf,65528 for deep stacks; for -g, and for a 32-bit \
             program, build it and its libraries with -fno-omit-frame-pointer"
        }
    };
    below_lost_root(stacks, &is_whole, percent, cure, state)
}

fn mark_skipped_frames(stacks: &Stacks, header: &mut Header, state: &mut ReadState) {
    if !stacks.frames().any(|frame| frame.through_removed) {
        return;
    }
    let mut is_whole = vec![true; stacks.len()];
    for stack in stacks.all() {
        let Frame { function, through_removed, .. } = stacks.frame(stack);
        is_whole[stack] = !through_removed && stacks.parent(stack).is_none_or(|it| is_whole[it])
            || is_start(function, &state.builder.symbols);
    }
    if let Some(percent) = notable_percent(stacks, &is_whole, header) {
        header.add(Caveat::FramesSkipped);
        state.warnings.note(format_args!(
            "in stacks with {percent:.1}% of the cost, a function without a frame pointer hides a caller, \
             so totals are lower bounds; record with --call-graph dwarf"
        ));
    }
}

/// Whether most broken stacks have just as many frames as the kernel records.
fn is_cut_by_kernel(stacks: &Stacks, is_whole: &[bool]) -> bool {
    let mut depths = vec![0; stacks.len()];
    for stack in stacks.all() {
        let above = stacks.parent(stack).map_or(0, |parent| depths[parent]);
        depths[stack] = above + usize::from(!stacks.frame(stack).is_inlined);
    }
    let broken = stacks.all().filter(|&it| !is_whole[it] && !stacks.tally(it).is_empty());
    let (cut, others): (Vec<_>, Vec<_>) = broken.partition(|&it| depths[it] == MOST_KERNEL_FRAMES);
    cut.len() > others.len()
}
