//! Selecting whole stacks, which leaves nothing to estimate.

use rustc_hash::FxHashSet;

use super::Keep;
use crate::model::{Overflow, Part, StackId, Stacks, Symbols, Tally};
use crate::names::FunctionFamilies;
use crate::transform::build::build_part;

/// Each of `steps` says by family whether a function matches.
pub(super) fn select(
    part: &Part,
    steps: &[(Keep, Vec<bool>)],
    families: &FunctionFamilies,
    symbols: &mut Symbols,
) -> Result<Part, Overflow> {
    let stacks = part.stacks().expect("the caller has seen them");
    let mut is_selected = vec![true; stacks.len()];
    for (keep, matches) in steps {
        let frames = stacks.frames().map(|frame| matches[families.family(frame.function)]);
        let (is_match, mut holds_match) = (Vec::from_iter(frames), vec![false; stacks.len()]);
        for stack in stacks.all() {
            holds_match[stack] = is_match[stacks.frame_id(stack)]
                || stacks.parent(stack).is_some_and(|parent| holds_match[parent]);
            is_selected[stack] &= holds_match[stack] == (*keep == Keep::Matching);
        }
    }
    let selected = only(stacks, &is_selected)?;
    build_part(symbols, |builder| {
        let open = builder.open_part(part.header().clone());
        builder.adopt_stacks(&open, selected)
    })
}

/// The selected stacks. The calls that lead to them stay too, with their whole counts.
fn only(stacks: &Stacks, is_selected: &[bool]) -> Result<Stacks, Overflow> {
    let mut is_needed: Vec<bool> =
        stacks.all().map(|stack| is_selected[stack] && !stacks.tally(stack).is_empty()).collect();
    for stack in stacks.all().rev() {
        if let Some(parent) = stacks.parent(stack) {
            is_needed[parent] |= is_needed[stack];
        }
    }
    // A function has a stack for each of its positions, and any of them may hold the count.
    let call = |stack: StackId| (stacks.parent(stack), stacks.function(stack));
    let has_calls = |&stack: &StackId| !is_selected[stack] && stacks.tally(stack).calls > 0;
    if stacks.all().any(|stack| has_calls(&stack)) {
        let leading: FxHashSet<_> =
            stacks.all().filter(|&stack| is_needed[stack]).map(call).collect();
        for stack in stacks.all().filter(has_calls) {
            is_needed[stack] |= leading.contains(&call(stack));
        }
    }

    let (mut selected, mut copies) = (Stacks::like(stacks), vec![StackId::default(); stacks.len()]);
    let mut frames = vec![None; stacks.frames().len()];
    for stack in stacks.all().filter(|&stack| is_needed[stack]) {
        let frame = *frames[stacks.frame_id(stack)]
            .get_or_insert_with(|| selected.add_frame(stacks.frame(stack)));
        let tally = match stacks.tally(stack) {
            tally if is_selected[stack] => tally.clone(),
            &Tally { calls, .. } => Tally { calls, ..Tally::default() },
        };
        copies[stack] =
            selected.append(stacks.parent(stack).map(|parent| copies[parent]), frame, tally);
    }
    selected.take_samples(stacks, |stack| {
        (is_selected[stack] && is_needed[stack]).then(|| copies[stack])
    })?;
    Ok(selected)
}
