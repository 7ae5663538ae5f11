//! Finding the way through functions that only pass calls on, by a count further up.
//!
//! An interpreter runs a callback through several functions that all its callbacks share. If a
//! function above them makes exactly as many calls as are to be explained, the way leads there.

use rustc_hash::FxHashSet;

use super::choice::{Demand, Entry, by_caller, cost, count, equal_counts};
use super::contexts::Contexts;

/// With fewer calls, some count among all those above is equal by chance.
pub(super) const TELLING_COUNT: f64 = 100.0;

/// How many functions are searched, the nearest first.
const MOST_SEARCHED: usize = 32;

/// The caller through which the nearest such count is reached, if that is one caller.
pub(super) fn caller_below_equal_count(
    contexts: &Contexts,
    demand: &Demand,
    entries: &[Entry],
    mut entries_of: impl FnMut(usize) -> Vec<Entry>,
) -> Option<usize> {
    let may_hold =
        |entries: &[Entry]| count(entries) > demand.count - 0.5 && cost(entries) >= demand.cost;
    // Each way is its first caller, and the calls at its upper end.
    let mut ways: Vec<(usize, Vec<Entry>)> = by_caller(contexts, entries).into_iter().collect();
    let (mut seen, mut searched) = (FxHashSet::default(), 0);
    while demand.count >= TELLING_COUNT && !ways.is_empty() {
        ways.retain(|(_, entries)| may_hold(entries));
        let found = ways.iter().filter(|(_, entries)| !equal_counts(demand, entries).is_empty());
        match Vec::from_iter(FxHashSet::from_iter(found.map(|&(first, _)| first)))[..] {
            [] => searched += ways.len(),
            [first] => return Some(first),
            _ => return None,
        }
        if searched > MOST_SEARCHED {
            break;
        }
        for (first, entries) in std::mem::take(&mut ways) {
            let callers = entries.iter().map(|entry| entry.call.caller);
            let above =
                Vec::from_iter(callers.filter(|&it| seen.insert(it)).flat_map(&mut entries_of));
            ways.extend(by_caller(contexts, &above).into_values().map(|entries| (first, entries)));
        }
    }
    None
}
