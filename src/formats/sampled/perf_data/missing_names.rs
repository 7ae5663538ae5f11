//! Tells which objects gave no names or lines, and what to do about it.

use std::cmp::Reverse;

use super::lookup::NoNamesReason;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::debug_info::DebugProblem;
use crate::model::{ColdSort, IndexSet};
use crate::names::{is_system_object, printable};

/// How many objects the messages about one kind of problem name.
const MOST_NAMED: usize = 3;

pub(super) fn note_debug_problems(mut problems: Vec<(&[u8], DebugProblem)>, state: &mut ReadState) {
    // Nearly all of the system's libraries refer to debug files that are not installed.
    problems.retain(|(path, _)| !is_system_object(path));
    for (path, problem) in problems.iter().take(MOST_NAMED) {
        state.warnings.note(problem.describe(path));
    }
    if let more @ 1.. = problems.len().saturating_sub(MOST_NAMED) {
        state.warnings.note(format_args!("{more} more objects lack debug information"));
    }
}

/// Warns of objects without names. Each comes with its number of nameless samples, out of `all`.
pub(super) fn warn_of_missing_names(
    mut reasons: Vec<(u64, &[u8], NoNamesReason)>,
    all: u64,
    state: &mut ReadState,
) {
    // Nearly every system library is stripped, which matters only if it has over 1% of the samples.
    reasons.retain(|&(samples, path, reason)| match reason {
        NoNamesReason::Stripped | NoNamesReason::WithoutMap => samples > all / 100,
        _ => path.starts_with(b"/") || samples > all / 100,
    });
    reasons.cold_sort_by_key(|&(samples, ..)| Reverse(samples));
    let more = reasons.len().saturating_sub(MOST_NAMED);
    let (mut states, mut remedies) = (Vec::new(), IndexSet::default());
    for (_, path, reason) in reasons.into_iter().take(MOST_NAMED) {
        let copy = "put the file that was recorded under --symfs DIR";
        let (state, remedy) = match reason {
            NoNamesReason::Missing => ("is missing", copy),
            NoNamesReason::Rebuilt => ("was rebuilt since the recording", copy),
            NoNamesReason::Changed => {
                remedies.insert(copy);
                (
                    "seems to have changed since the recording",
                    "record with --buildid-mmap to be sure",
                )
            }
            NoNamesReason::Stripped => {
                ("is stripped", "install its debug file, or put that under --symfs DIR")
            }
            NoNamesReason::WithoutMap => {
                ("is missing", "have the runtime write it, as `node --perf-basic-prof` does")
            }
        };
        states.push(format!("{} {state}", printable(path)));
        remedies.insert(remedy);
    }
    states.extend((more > 0).then(|| format!("{more} more files have such flaws")));
    if !states.is_empty() {
        let (states, remedies) = (states.join(", "), Vec::from_iter(remedies).join("; "));
        state.warnings.warn(None, format_args!("some samples have no names: {states}; {remedies}"));
    }
}
