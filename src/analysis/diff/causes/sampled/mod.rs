//! Where a change starts, by the stacks of two sampled profiles.
//!
//! Samples do not count calls. But a change at one place scales all stacks that pass it, and no
//! others. So each call site and each line is scored by how well it parts the stacks that changed
//! from those that did not, with the G-test of a table of two by two:
//!
//! ```text
//!                      old     new
//! through the place    300     900
//! all others         5,000   5,100
//! ```
//!
//! A place above the cause also holds stacks that did not change, and one below it lacks some that
//! did, so the cause has the best score. Its stacks are then scaled to match the others, and the
//! search goes on. The test compares shares, so a machine that is slower overall does not mislead it.

mod scores;
mod side;

use super::paired::{Paired, Place, Term, between};
use crate::analysis::diff::noise::Noise;
use crate::graph::Stacked;
use scores::{Best, LEAST_SCORE, Search, change_score};
use side::{Side, depths};

/// Each round is a pass over all stacks.
const MOST_ROUNDS: usize = 10;

/// A run that is this many times slower or faster in all its parts is not put down to the machine.
const MOST_DRIFT: f64 = 1.5;

/// A place with this share of the other stacks stands for them.
const MOST_OF_REST: f64 = 0.9;

#[derive(Default)]
pub(super) struct Findings {
    pub terms: Vec<Term>,
    /// The places that fit the samples as well as that of each term.
    pub rivals: Vec<Vec<Place>>,
    /// The ratio by which the stacks that pass none of the places have changed, if it is beyond chance.
    pub drift: Option<f64>,
}

pub(super) fn search(paired: &Paired, stacks: [&Stacked; 2]) -> Findings {
    let (diff, noise) = (paired.diff, Noise::new(paired.diff));
    let lines = paired.all_lines().iter().enumerate();
    let lines = lines.map(|(index, &(function, _))| Place::Line { function, index });
    let calls = (0..paired.calls.len()).map(Place::Call);
    let places: Vec<Place> = calls.chain(lines).collect();
    let measured = [0, 1].map(|side| Side::new(paired, side, stacks[side], &places));
    let search =
        Search { places: &places, sample: noise.sample(), depths: depths(&measured, places.len()) };

    let (mut sides, mut found) = (measured.clone(), Vec::<Best>::new());
    for _ in 0..MOST_ROUNDS {
        let Some(((place, rivals), [costs, others])) = search.best_share(&sides) else { break };
        let ratio = if others.contains(&0.0) { 1.0 } else { others[1] / others[0] };
        level(&mut sides, place, costs, ratio);
        if found.iter().all(|(earlier, _)| *earlier != place) {
            found.push((place, rivals));
        }
    }
    let mut untouched = measured.clone();
    for side in &mut untouched {
        found.iter().for_each(|&(place, _)| side.scale(place, 0.0));
    }
    let rest @ [old, new] = untouched.each_ref().map(Side::total);
    let has_drifted =
        old.min(new) > 0.0 && search.is_beyond_chance(change_score(rest), LEAST_SCORE, rest);
    let mut drift = Some(new / old).filter(|_| has_drifted && !diff.is_normalized);
    // Repeated runs show how much the machine varies.
    let is_beyond_runs = !diff.total_growth().has_single_runs
        && diff.noise().is_some_and(|noise| diff.growth_of_total().unsigned_abs() > noise.into());
    let may_be_machine = drift.is_some_and(|drift| (1.0 / MOST_DRIFT..MOST_DRIFT).contains(&drift));
    if found.is_empty() {
        found.extend(search.best_change(&measured, may_be_machine && !is_beyond_runs));
        drift = drift.filter(|_| found.is_empty());
    } else if drift.is_some() && (is_beyond_runs || !may_be_machine && noise.sample() == 0.0) {
        // The rest may be one more place.
        let most = search.best_change(&untouched, false).filter(|&(place, _)| {
            untouched
                .iter()
                .all(|side| side.totals(places.len())[place] >= MOST_OF_REST * side.total())
        });
        drift = drift.filter(|_| most.is_none());
        found.extend(most);
    }

    let (mut sides, mut findings) = (measured, Findings { drift, ..Findings::default() });
    for (place, rivals) in found {
        let (costs, ratio) =
            (sides.each_ref().map(|side| side.totals(places.len())[place]), drift.unwrap_or(1.0));
        level(&mut sides, place, costs, ratio);
        let change = between(costs[1] - ratio * costs[0], costs[1] - costs[0]);
        findings.terms.push(Term { place: places[place], change });
        findings.rivals.push(rivals.into_iter().map(|rival| places[rival]).collect());
    }
    findings
}

/// The search takes all samples to be alike. In a heap, one of tiny blocks stands for many more.
pub(super) fn is_beyond_own_noise(paired: &Paired, place: Place) -> bool {
    let function = match place {
        Place::Call(call) => paired.calls[call].callee,
        _ => paired.function(place),
    };
    change_score(paired.scaled_costs(place)) > LEAST_SCORE * paired.diff.sample_below(function)
}

/// Scales the side that has more at a place down, until new and old have this ratio there.
fn level(sides: &mut [Side; 2], place: usize, [old, new]: [f64; 2], ratio: f64) {
    if new > ratio * old {
        sides[1].scale(place, ratio * old / new);
    } else if old > 0.0 {
        sides[0].scale(place, new / (ratio * old));
    }
}
