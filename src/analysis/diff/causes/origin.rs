//! Tracing more or fewer calls back to the line that makes them.
//!
//! A dispatcher passes on what it is given, and a recursion makes every line of its functions run
//! more often. Such a line makes as many calls for each entry as before. The origin lies above it, at
//! the first line that does not.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::paired::Paired;

/// How many calls are searched, the nearest first.
const MOST_SEARCHED: usize = 64;

/// Ratios of counts that differ by less than this share are the same.
const TOLERANCE: f64 = 1e-3;

/// The call that has changed the count of this one, if counts lead to one.
pub(super) fn origin(paired: &Paired, call: usize) -> Option<usize> {
    // Each call comes with the number of added calls that are traced, if it passes on others too.
    let (mut pending, mut seen) = (VecDeque::from([(call, None)]), FxHashSet::from_iter([call]));
    while let Some((next, part)) = pending.pop_front().filter(|_| seen.len() <= MOST_SEARCHED) {
        if !is_effect(paired, next) {
            return Some(next).filter(|&origin| origin != call);
        }
        let caller = paired.calls[next].caller;
        let [was, is] = paired.entries(caller).map(|entries| entries as f64);
        // A dispatcher gives this callee only some of its new entries.
        let part = part.or(paired.is_dispatch(next).then(|| growth_in_calls(paired, next)));
        let share = |entry: usize| growth_in_calls(paired, entry) / part.unwrap_or(is - was);
        let entries = || paired.topology.incoming(caller);
        let equal = entries().filter(|&entry| (share(entry) - 1.0).abs() < TOLERANCE);
        let mut above = Vec::from_iter(equal.map(|entry| (entry, None)));
        if above.is_empty() {
            let may_hold = |&entry: &usize| match part {
                Some(_) => share(entry) > 1.0 && is_effect(paired, entry),
                None => share(entry) > 0.5,
            };
            above.extend(entries().filter(may_hold).map(|entry| (entry, part)));
        }
        pending.extend(above.into_iter().filter(|&(entry, _)| seen.insert(entry)));
    }
    None
}

fn growth_in_calls(paired: &Paired, call: usize) -> f64 {
    let [old, new] = paired.calls[call].site.counts();
    new as f64 - old as f64
}

/// Whether the line of a call makes as many calls as before each time that its function is entered.
fn is_effect(paired: &Paired, call: usize) -> bool {
    let [was, is] = paired.entries(paired.calls[call].caller).map(|entries| entries as f64);
    let calls = |side: usize| {
        paired
            .calls_of_line(call)
            .map(|it| paired.calls[it].site.counts()[side] as f64)
            .sum::<f64>()
    };
    paired.diff.counts_calls()
        && was != is
        && (calls(1) * was - calls(0) * is).abs() <= TOLERANCE * calls(0) * is
}
