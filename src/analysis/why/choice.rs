//! Which callers of a function lead to some of the calls that it makes.
//!
//! Stacks say it. Pairs of caller and callee do not, but they set bounds. Say that `run` makes 1,000
//! calls to `tick`, which cost 50,000:
//!
//! ```text
//! each ─1,000 calls, 60,000→ run
//! load ─    2 calls, 90,000→ run
//! init ─    1 call,     500→ run
//! ```
//!
//! `init` can have caused a hundredth of them at most, by its cost. `load` can have caused all, unless
//! `run` makes one call each time. `each` makes exactly as many calls as `tick` gets, which is
//! taken as proof where the bounds leave it open.

use super::call::ContextCall;
use super::contexts::Contexts;
use crate::model::{ColdSort, IndexMap, Position};

/// A caller with less than this share of some calls is only one of several ways.
pub(super) const MAIN_WAY: f64 = 0.9;

/// Fewer calls than this may equal another count by chance.
const TELLING_COUNT: f64 = 10.0;

/// An entry costs a little more than the calls that it leads to, so at most this share is theirs.
const MOST_PASSED_ON: f64 = 1.0 - 1e-6;

/// The calls that are to be explained, all made by one function.
#[derive(Clone, Default)]
pub(super) struct Demand {
    /// The contexts that make them, each with its share.
    pub members: Vec<(usize, f64)>,
    pub count: f64,
    pub cost: f64,
    /// The calls that their busiest line makes to any function, for each entry.
    pub calls_per_entry: f64,
    /// Whether that line calls other functions too.
    pub is_callback: bool,
}

/// A call into a member of the demand, as far as no earlier hop has used it up.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub index: usize,
    pub call: ContextCall,
    /// Its estimated share of the demand.
    pub share: f64,
}

pub(super) struct Choice {
    /// All come from one function.
    pub entries: Vec<Entry>,
    pub share: f64,
    pub is_guess: bool,
    /// The functions that may lead there, the likeliest first.
    pub candidates: Vec<usize>,
}

/// The calls from one function, with the least and the largest share of the demand that they can have caused.
#[derive(Default)]
struct Group {
    entries: Vec<Entry>,
    least: f64,
    most: f64,
}

pub(super) fn count(entries: &[Entry]) -> f64 {
    entries.iter().map(|entry| entry.call.count.value as f64).sum()
}

pub(super) fn cost(entries: &[Entry]) -> f64 {
    entries.iter().map(|entry| entry.call.cost).sum()
}

fn share(entries: &[Entry]) -> f64 {
    entries.iter().map(|entry| entry.share).sum()
}

/// `entries` are by member of the demand, and none is empty. Where they leave it open, `look_ahead` may
/// know the caller.
pub(super) fn choose(
    contexts: &Contexts,
    demand: &Demand,
    entries: &[Vec<Entry>],
    look_ahead: impl FnOnce() -> Option<usize>,
) -> Choice {
    let mut groups: IndexMap<usize, Group> = IndexMap::default();
    for (&(_, weight), entries) in demand.members.iter().zip(entries) {
        let bounds = upper_bounds(demand, weight, entries);
        let mut by_function: IndexMap<usize, f64> = IndexMap::default();
        let function = |entry: &Entry| contexts.node(entry.call.caller);
        for (entry, most) in entries.iter().zip(&bounds) {
            *by_function.entry(function(entry)).or_default() += most;
        }
        let whole: f64 = by_function.values().map(|most| most.min(1.0)).sum();
        for (entry, most) in entries.iter().zip(&bounds) {
            let share = weight * most / by_function[&function(entry)].max(1.0) / whole;
            groups.entry(function(entry)).or_default().entries.push(Entry { share, ..*entry });
        }
        for (function, most) in by_function {
            groups[&function].most += weight * most.min(1.0);
            groups[&function].least += weight * (1.0 - (whole - most.min(1.0))).max(0.0);
        }
    }
    let rank = |group: &Group| [share(&group.entries), count(&group.entries)].map(f64::to_bits);
    groups.sort_by_cached_key(|_, group| std::cmp::Reverse(rank(group)));

    let (&leader, best) = groups.first().expect("there are entries");
    let estimate = share(&best.entries);
    let (is_clear, is_likely) = (best.least >= MAIN_WAY, best.least >= estimate / 2.0);
    let likely = groups.iter().filter(|(_, group)| share(&group.entries) > estimate / 10.0);
    let candidates: Vec<usize> = likely.map(|(&node, _)| node).collect();
    let choice = |entries: &[Entry], share, is_guess| Choice {
        entries: entries.to_vec(),
        share,
        is_guess,
        candidates: candidates.clone(),
    };

    let has_one_caller_each = entries.iter().all(|entries| entries.len() == 1);
    let equal = equal_count(demand, &groups).filter(|_| !has_one_caller_each);
    // An equal count may be that of one of several lines of the best caller.
    let is_open = |entries: &[Entry]| !is_clear || contexts.node(entries[0].call.caller) == leader;
    if let Some((entries, true)) = &equal
        && is_open(entries)
    {
        return choice(entries, 1.0, false);
    } else if !is_clear
        && equal.is_none()
        && let Some(caller) = look_ahead()
    {
        return choice(&groups[&caller].entries, 1.0, false);
    } else if demand.is_callback && !has_one_caller_each && best.least > 0.0 && best.most > 0.999 {
        // A caller mostly passes one callback. The others cannot hold this one, and the best holds all.
        return choice(&best.entries, 1.0, false);
    }
    match equal {
        Some((entries, _)) if !is_likely => choice(&entries, 1.0, true),
        // All runs of a recursion start with the same calls from outside, so none is left behind.
        _ if leader == contexts.node(best.entries[0].call.callee) => {
            choice(&best.entries, 1.0, false)
        }
        _ => choice(&best.entries, estimate, !is_likely),
    }
}

/// For each entry of one member: the largest share of its demand that the entry can have caused.
/// They add up to 1 at least.
fn upper_bounds(demand: &Demand, weight: f64, entries: &[Entry]) -> Vec<f64> {
    let (calls, runs) = (weight * demand.count, count(entries));
    let whole_cost = (weight * demand.cost).min(cost(entries));
    let is_every_run = (calls - runs).abs() < 0.5;
    let is_one_each = is_every_run || (demand.calls_per_entry - 1.0).abs() < 1e-9;
    let per_entry =
        if is_every_run { 1.0 } else { demand.calls_per_entry.max(calls / runs).max(1.0) };
    let average = |entry: &Entry| entry.call.cost / entry.call.count.value as f64;
    let usual = entries.iter().max_by_key(|entry| entry.call.count.value).map_or(0.0, average);
    let bound = |entry: &Entry| {
        // A run that costs far more than the usual one may hold far more calls.
        let length = if is_one_each || usual == 0.0 { 1.0 } else { average(entry) / usual };
        let by_count = entry.call.count.value as f64 * per_entry * length.max(1.0) / calls;
        // A loop over a callback may make all its calls in one run.
        let by_count = if demand.is_callback && per_entry > 1.0 { 1.0 } else { by_count };
        let by_cost = if whole_cost == 0.0 || is_every_run {
            1.0
        } else {
            MOST_PASSED_ON * entry.call.cost / whole_cost
        };
        by_count.min(by_cost).clamp(f64::MIN_POSITIVE, 1.0)
    };
    let bounds: Vec<f64> = entries.iter().map(bound).collect();
    let sum = bounds.iter().sum::<f64>().min(1.0);
    bounds.into_iter().map(|bound| bound / sum).collect()
}

/// The calls from one function or line that are exactly as many as the demand, and of those the
/// cheapest that can hold its cost. Tells too whether that is beyond chance.
fn equal_count(demand: &Demand, groups: &IndexMap<usize, Group>) -> Option<(Vec<Entry>, bool)> {
    let mut matches =
        Vec::from_iter(groups.values().flat_map(|it| equal_counts(demand, &it.entries)));
    matches.cold_sort_by_key(|entries| cost(entries).to_bits());
    let tightest = cost(matches.first()?);
    let is_alone = matches.get(1).is_none_or(|next| cost(next) > 1.01 * tightest);
    let is_alone = is_alone && !has_equal_pair(demand, groups, 1.01 * tightest);
    let is_telling = demand.count >= TELLING_COUNT || tightest < 2.0 * demand.cost;
    Some((matches.swap_remove(0), is_alone && is_telling))
}

/// Whether two lines together fit the demand, at no more than this cost.
fn has_equal_pair(demand: &Demand, groups: &IndexMap<usize, Group>, most_cost: f64) -> bool {
    // By count: the cost of the latest line.
    let mut costs: IndexMap<u64, f64> = IndexMap::default();
    groups.values().flat_map(|group| by_line(&group.entries).into_values()).any(|line| {
        let other = costs.get(&((demand.count - count(&line)).round() as u64)).copied();
        costs.insert(count(&line) as u64, cost(&line));
        other.is_some_and(|other| (demand.cost..=most_cost).contains(&(other + cost(&line))))
    })
}

/// These calls of one function if they fit the demand, or else those of each line that does.
pub(super) fn equal_counts(demand: &Demand, entries: &[Entry]) -> Vec<Vec<Entry>> {
    let fits = |entries: &[Entry]| {
        (count(entries) - demand.count).abs() < 0.5 && cost(entries) >= demand.cost
    };
    match fits(entries) {
        true => vec![entries.to_vec()],
        false => by_line(entries).into_values().filter(|entries| fits(entries)).collect(),
    }
}

pub(super) fn by_caller(contexts: &Contexts, entries: &[Entry]) -> IndexMap<usize, Vec<Entry>> {
    entries.iter().fold(IndexMap::default(), |mut callers, entry| {
        callers.entry(contexts.node(entry.call.caller)).or_insert_with(Vec::new).push(*entry);
        callers
    })
}

fn by_line(entries: &[Entry]) -> IndexMap<Position, Vec<Entry>> {
    let mut lines: IndexMap<_, Vec<_>> = IndexMap::default();
    for entry in entries {
        lines.entry(entry.call.site).or_default().push(*entry);
    }
    lines
}

/// The line with the largest share.
pub(super) fn busiest_line(entries: &[Entry]) -> Vec<Entry> {
    let rank = |line: &Vec<Entry>| (share(line).to_bits(), std::cmp::Reverse(line[0].call.site));
    by_line(entries).into_values().max_by_key(rank).unwrap_or_default()
}

/// The contexts that make these calls, each with its share of them.
pub(super) fn callers_of(entries: &[Entry]) -> Vec<(usize, f64)> {
    let (mut members, whole) = (IndexMap::<usize, f64>::default(), share(entries));
    for entry in entries {
        *members.entry(entry.call.caller).or_default() += entry.share / whole;
    }
    members.into_iter().collect()
}
