//! Which bursts are phases, and which function each is named after.
//!
//! A function's bursts are phases if it is rare in the rest of their thread, or of the program.
//! What comes again and again is the rhythm of a steady run. A phase is a burst of all the
//! functions on its stacks, so the largest of those gives its span, and the innermost its name.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bursts::{Burst, Bursts, LEAST_SIZE, Run, STANDS_OUT};
use crate::analysis::View;
use crate::model::ColdSort;
use crate::names::{Owner, has_lost_its_name, is_stand_in};

pub(super) const MOST_PHASES: usize = 8;

/// With more bursts than this, a function has usual ones.
const MOST_REPEATS: usize = 24;

/// The most that a rare function has of the samples outside its bursts.
const RARE: f64 = 0.1;

/// The most that the repeats of a phase have of the run.
const REPEATS_SHARE: f64 = 0.3;

/// A burst of a function that is rare elsewhere.
struct Candidate<'a> {
    burst: &'a Burst,
    /// How many its function has in this thread.
    repeats: usize,
    /// Whether the function hardly runs outside such bursts, unlike a helper that many use: in the
    /// program, and in this thread.
    is_exclusive: [bool; 2],
}

/// The phases with the most samples, each with the node that names it, and how many more there are.
/// Others' code must run for the time `shortest`: every program has brief bursts of page faults and
/// the like.
pub(super) fn phases(view: &View, mut bursts: Bursts, shortest: u64) -> (Vec<Burst>, usize) {
    bursts.found.cold_sort_by_key(|burst| (burst.node, burst.thread, burst.span.start));
    let by_function = bursts.found.chunk_by(|a, b| a.node == b.node);
    let mut candidates: Vec<_> = by_function.flat_map(|found| candidates(found, &bursts)).collect();

    let is_users = |burst: &Burst| {
        let function = view.graph.function(burst.node);
        view.owner(burst.node) == Owner::User
            && !has_lost_its_name(view.symbols, function)
            && !is_stand_in(function, view.symbols)
    };
    candidates.retain(|it| is_users(it.burst) || it.burst.length() >= shortest);
    // The user's function wins over a library's that has up to twice its samples.
    let claim = |it: &Candidate| it.burst.hits * if is_users(it.burst) { 2.0 } else { 1.0 };
    candidates.cold_sort_by(|a, b| {
        let order = a.burst.thread.cmp(&b.burst.thread).then(claim(b).total_cmp(&claim(a)));
        order.then_with(|| view.name(a.burst.node).cmp(view.name(b.burst.node)))
    });
    let by_thread = candidates.chunk_by(|a, b| a.burst.thread == b.burst.thread);
    let mut chosen: Vec<&Burst> = by_thread.flat_map(|it| apart(it, &bursts.program)).collect();
    chosen.cold_sort_by(|a, b| b.size.total_cmp(&a.size).then(a.span.start.cmp(&b.span.start)));

    let named = |&phase: &&Burst| {
        let covers = |it: &&Candidate| {
            let is_within = 2 * overlap(&it.burst.span, &phase.span) > it.burst.length();
            it.burst.thread == phase.thread && is_within && it.burst.size >= 0.8 * phase.size
        };
        let rank = |it: &&Candidate| {
            let has_name = !has_lost_its_name(view.symbols, view.graph.function(it.burst.node));
            (is_users(it.burst), has_name, it.is_exclusive, it.burst.depth)
        };
        let innermost = candidates.iter().filter(covers).max_by_key(rank);
        Burst { node: innermost.map_or(phase.node, |it| it.burst.node), ..phase.clone() }
    };
    (chosen.iter().take(MOST_PHASES).map(named).collect(), chosen.len().saturating_sub(MOST_PHASES))
}

/// `found` are the bursts of one function, by thread.
fn candidates<'a>(found: &'a [Burst], all: &Bursts) -> Vec<Candidate<'a>> {
    let least_hits = STANDS_OUT * usual_hits(found);
    let large: Vec<&Burst> =
        found.iter().filter(|it| it.size >= LEAST_SIZE && it.hits >= least_hits).collect();
    let hits_in_program = all.hits[found[0].node];
    let is_rare_in_program = is_rare(&large, hits_in_program, &all.program);
    let is_rare_here = |bursts: &&[&Burst]| {
        is_rare_in_program
            || is_rare(bursts, bursts[0].hits_in_thread, &all.threads[bursts[0].thread])
    };
    let rare: Vec<&[&Burst]> =
        large.chunk_by(|a, b| a.thread == b.thread).filter(is_rare_here).collect();
    let hold_most = |bursts: &[&Burst], all_hits: f64| {
        all_hits <= (1.0 + RARE) * bursts.iter().map(|burst| burst.hits).sum::<f64>()
    };
    let in_program = hold_most(&rare.concat(), hits_in_program);
    let mut candidates = Vec::new();
    for bursts in rare {
        let is_exclusive = [in_program, hold_most(bursts, bursts[0].hits_in_thread)];
        candidates.extend(bursts.iter().map(|burst| Candidate {
            burst,
            repeats: bursts.len(),
            is_exclusive,
        }));
    }
    candidates
}

/// The size that a function's bursts reach again and again, or 0. Those of several threads at one
/// time count once.
fn usual_hits(found: &[Burst]) -> f64 {
    let mut by_time: Vec<&Burst> = found.iter().collect();
    by_time.cold_sort_by_key(|burst| burst.span.start);
    by_time.dedup_by(|next, first| next.span.start <= first.span.start + first.length() / 2);
    by_time.cold_sort_by(|a, b| b.hits.total_cmp(&a.hits));
    by_time.get(MOST_REPEATS).map_or(0.0, |burst| burst.hits)
}

/// Whether a function with so many `hits` in a run is rare outside these bursts, and they are the
/// exception in that run.
fn is_rare(bursts: &[&Burst], hits: f64, run: &Run) -> bool {
    const FEW_REPEATS: usize = 4;
    let sum = |of: fn(&Burst) -> f64| bursts.iter().map(|burst| of(burst)).sum::<f64>();
    let (size, rest) = (sum(|it| it.size), run.size - sum(|it| it.size));
    let largest = bursts.iter().map(|burst| burst.size).fold(0.0, f64::max);
    let share_of_time = covered(bursts) as f64 / (run.span.end - run.span.start) as f64;
    // A few stalls may be most of the cost of a program that mostly waits.
    let are_few = bursts.len() <= FEW_REPEATS && share_of_time <= REPEATS_SHARE;
    let are_minor =
        size <= run.size / 2.0 && size - largest <= REPEATS_SHARE * (run.size - largest);
    share_of_time <= 0.5
        && rest >= LEAST_SIZE
        && hits - sum(|it| it.hits) <= RARE * rest
        && (are_few || are_minor)
}

/// Of the candidates of one thread, those that no earlier one overlaps much.
fn apart<'a>(candidates: &[Candidate<'a>], program: &Run) -> Vec<&'a Burst> {
    let mut chosen: BTreeMap<u64, &Candidate> = BTreeMap::new();
    for candidate @ Candidate { burst, .. } in candidates {
        let earlier = chosen.range(..burst.span.end).rev().map(|(_, it)| &it.burst.span);
        let shared = earlier.map(|span| overlap(span, &burst.span)).take_while(|&it| it > 0);
        if shared.sum::<u64>() <= burst.length() / 4 {
            chosen.entry(burst.span.start).or_insert(candidate);
        }
    }
    // If much of the run is repeats, they are the steps of its main loop.
    let is_repeat = |it: &Candidate| it.repeats >= 3;
    let repeats: Vec<&Burst> =
        chosen.values().filter(|it| is_repeat(it)).map(|it| it.burst).collect();
    let most = if repeats.len() > MOST_REPEATS / 2 { REPEATS_SHARE } else { 0.5 };
    let is_loop = covered(&repeats) as f64 > most * (program.span.end - program.span.start) as f64;
    chosen.into_values().filter(|it| !(is_loop && is_repeat(it))).map(|it| it.burst).collect()
}

/// The time in which any of them ran.
fn covered(bursts: &[&Burst]) -> u64 {
    let mut spans: Vec<_> = bursts.iter().map(|burst| (burst.span.start, burst.span.end)).collect();
    spans.cold_sort();
    let add = |(sum, reached): (u64, u64), (start, end): (u64, u64)| {
        (sum + end.saturating_sub(start.max(reached)), end.max(reached))
    };
    spans.into_iter().fold((0, 0), add).0
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> u64 {
    a.end.min(b.end).saturating_sub(a.start.max(b.start))
}
