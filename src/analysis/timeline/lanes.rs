//! Which threads share a row of the chart.

use std::cmp::Reverse;

use super::shapes::Lane;
use crate::analysis::NO_VALUE;
use crate::model::{ColdSort, IndexMap, Thread};
use crate::names::printable;

const MOST_LANES: usize = 10;

pub(super) fn name(thread: &Thread) -> String {
    Some(printable(&thread.shown_name()).into_owned())
        .filter(|name| !name.is_empty())
        .unwrap_or(NO_VALUE.into())
}

/// Whether another of the threads has its name.
pub(super) fn has_namesake<'a>(thread: &Thread, mut all: impl Iterator<Item = &'a Thread>) -> bool {
    all.any(|other| other != thread && other.shown_name() == thread.shown_name())
}

/// Lanes without costs, and the lane of each thread. `threads` come with their total cost.
pub(super) fn lanes(threads: &IndexMap<Thread, u64>) -> (Vec<Lane>, Vec<usize>) {
    let mut members: IndexMap<(String, usize), Vec<usize>> = IndexMap::default();
    for (index, thread) in threads.keys().enumerate() {
        let key = match thread.id {
            _ if threads.len() > MOST_LANES => (without_numbers(&name(thread)), 0),
            Some(id) if has_namesake(thread, threads.keys()) && !thread.name.is_empty() => {
                (format!("{} ({id})", name(thread)), index)
            }
            _ => (name(thread), index),
        };
        members.entry(key).or_default().push(index);
    }
    let cost = |members: &[usize]| members.iter().map(|&it| u128::from(threads[it])).sum::<u128>();
    let mut groups: Vec<_> =
        members.into_iter().map(|((name, _), members)| (name, members)).collect();
    groups.cold_sort_by_key(|(name, members)| (Reverse(cost(members)), name.clone()));
    if groups.len() > MOST_LANES {
        let others = groups.drain(MOST_LANES - 1..).flat_map(|(_, members)| members).collect();
        groups.push(("others".into(), others));
    }
    let (mut lanes, mut lane_of) = (Vec::new(), vec![0; threads.len()]);
    for (shared, members) in groups {
        members.iter().for_each(|&thread| lane_of[thread] = lanes.len());
        let name = match members[..] {
            [only] if threads.len() > MOST_LANES => name(&threads.keys()[only]),
            [_] => shared,
            _ => format!("{shared} ×{}", members.len()),
        };
        lanes.push(Lane { name, threads: members.len(), costs: Vec::new() });
    }
    (lanes, lane_of)
}

/// `pool-*` for `pool-12`, which `--thread` takes as a pattern.
fn without_numbers(name: &str) -> String {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let pieces = pieces.map(|piece| if piece[0].is_ascii_digit() { b"*" } else { piece });
    String::from_utf8_lossy(&bstr::concat(pieces)).into_owned()
}
