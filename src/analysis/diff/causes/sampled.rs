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

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::activity::last_call;
use super::paired::{Paired, Place, Term, between};
use crate::analysis::View;
use crate::analysis::diff::noise::Noise;
use crate::graph::Stacked;
use crate::model::StackId;
use crate::names::Owner;

/// Each round is a pass over all stacks.
const MOST_ROUNDS: usize = 10;

/// The score of three standard deviations. Among many places, the best has more by chance.
const LEAST_SCORE: f64 = 9.0;

/// Scores that differ by less than two standard deviations do not tell their places apart.
const TELLING_LEAD: f64 = 4.0;

/// Where costs are exact, scores that differ by less than this share are the same.
const ROUNDING: f64 = 1e-9;

/// A run that is this many times slower or faster in all its parts is not put down to the machine.
const MOST_DRIFT: f64 = 1.5;

#[derive(Default)]
pub(super) struct Findings {
    pub terms: Vec<Term>,
    /// The places that fit the samples as well as that of each term.
    pub rivals: Vec<Vec<Place>>,
    /// The ratio by which the stacks that pass none of the places have changed, if it is beyond chance.
    pub drift: Option<f64>,
}

/// A place, and its rivals.
type Best = (usize, Vec<usize>);

/// The stacks of one profile.
#[derive(Clone)]
struct Side<'a> {
    stacked: &'a Stacked<'a>,
    /// By stack: its self cost, as scaled so far.
    costs: Vec<f64>,
    /// Each place with the outermost stacks that end in it, if it is a call.
    calls: Rc<[(usize, StackId)]>,
    lines: Rc<[(usize, StackId)]>,
}

pub(super) fn search(paired: &Paired, stacks: [&Stacked; 2]) -> Findings {
    let (diff, noise) = (paired.diff, Noise::new(paired.diff));
    let lines = |function| {
        paired.lines(function).into_iter().map(move |line| Place::Line { function, line })
    };
    let calls = (0..paired.calls.len()).map(Place::Call);
    let places: Vec<Place> = calls.chain((0..paired.activities.len()).flat_map(lines)).collect();
    let measured = [0, 1].map(|side| Side::new(paired, side, stacks[side], &places));
    let search =
        Search { places: &places, sample: noise.sample(), depths: depths(&measured, places.len()) };

    let (mut sides, mut found) = (measured.clone(), Vec::<Best>::new());
    for _ in 0..MOST_ROUNDS {
        let Some(((place, rivals), [costs, others])) = search.best_share(&sides) else { break };
        level(
            &mut sides,
            place,
            costs,
            if others.contains(&0.0) { 1.0 } else { others[1] / others[0] },
        );
        if found.iter().all(|(earlier, _)| *earlier != place) {
            found.push((place, rivals));
        }
    }
    let mut untouched = measured.clone();
    found
        .iter()
        .for_each(|&(place, _)| untouched.iter_mut().for_each(|side| side.scale(place, 0.0)));
    let rest @ [old, new] = untouched.each_ref().map(Side::total);
    let has_drifted =
        old.min(new) > 0.0 && search.is_beyond_chance(change_score(rest), LEAST_SCORE, rest);
    let mut drift = Some(new / old).filter(|_| has_drifted && !diff.is_normalized);
    if found.is_empty() {
        let is_machine = drift.is_some_and(|drift| (1.0 / MOST_DRIFT..MOST_DRIFT).contains(&drift));
        found.extend(search.best_change(&measured, is_machine));
        drift = drift.filter(|_| found.is_empty());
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

/// Scales the side that has more at a place down, until new and old have this ratio there.
fn level(sides: &mut [Side; 2], place: usize, [old, new]: [f64; 2], ratio: f64) {
    if new > ratio * old {
        sides[1].scale(place, ratio * old / new);
    } else if old > 0.0 {
        sides[0].scale(place, new / (ratio * old));
    }
}

/// By place: a number that grows along each stack.
fn depths(sides: &[Side; 2], places: usize) -> Vec<usize> {
    let mut depths = vec![usize::MAX; places];
    for Side { stacked: Stacked { stacks, .. }, calls, lines, .. } in sides {
        let mut of_stack = vec![0; stacks.len()];
        for stack in stacks.all() {
            of_stack[stack] = stacks.parent(stack).map_or(0, |parent| of_stack[parent] + 1);
        }
        for (below, ends) in [calls, lines].into_iter().enumerate() {
            for &(place, stack) in ends.iter() {
                depths[place] = depths[place].min(of_stack[stack] + below);
            }
        }
    }
    depths
}

impl<'a> Side<'a> {
    /// A place in a library counts only where none of the user's code is above it.
    fn new(paired: &Paired, side: usize, stacked: &'a Stacked<'a>, places: &[Place]) -> Self {
        let (view, stacks): (&View, _) = ([paired.diff.old, paired.diff.new][side], stacked.stacks);
        let mut numbers = FxHashMap::default();
        for (number, &place) in places.iter().enumerate() {
            let (callee, pair) = match place {
                Place::Call(call) => (Some(paired.calls[call].callee), paired.calls[call].site),
                Place::Line { line, .. } => (None, line),
                Place::Own { .. } => continue,
            };
            numbers
                .extend(pair.0[side].map(|it| ((paired.function(place), callee, it.at), number)));
        }
        let is_users = |stack| {
            let at = stacks.frame(stack).position;
            view.owner(stacked.node(stack)) == Owner::User
                || view.ownership().of_file(at.file) == Some(Owner::User)
        };
        let mut is_below_user = vec![false; stacks.len()];
        for stack in stacks.all() {
            is_below_user[stack] =
                stacks.parent(stack).is_some_and(|it| is_below_user[it] || is_users(it));
        }
        let may_be_blamed = |stack: StackId| !is_below_user[stack] || is_users(stack);
        let function = |node: usize| paired.function_of[side][node];
        let call = |stack| {
            let (caller, callee, at) = last_call(stacked, stack)?;
            stacks.parent(stack).filter(|&parent| may_be_blamed(parent))?;
            numbers.get(&(function(caller), Some(function(callee)), at)).copied()
        };
        let line = |stack| {
            let key = (function(stacked.node(stack)), None, stacks.frame(stack).position);
            Some((*numbers.get(&key).filter(|_| may_be_blamed(stack))?, stack))
        };
        let weight = if side == 0 { paired.diff.scale() } else { 1.0 };
        Self {
            stacked,
            costs: stacks
                .all()
                .map(|it| weight * view.metric().of(&stacks.tally(it).costs) as f64)
                .collect(),
            calls: stacked.preorder.outermost(call).map(|(stack, place)| (place, stack)).collect(),
            lines: stacks.all().filter_map(line).collect(),
        }
    }

    fn total(&self) -> f64 {
        self.costs.iter().sum()
    }

    /// By place.
    fn totals(&self, places: usize) -> Vec<f64> {
        let (stacks, mut below, mut totals) =
            (self.stacked.stacks, self.costs.clone(), vec![0.0; places]);
        for stack in stacks.all().rev() {
            if let Some(parent) = stacks.parent(stack) {
                below[parent] += below[stack];
            }
        }
        self.calls.iter().for_each(|&(place, stack)| totals[place] += below[stack]);
        self.lines.iter().for_each(|&(place, stack)| totals[place] += self.costs[stack]);
        totals
    }

    fn scale(&mut self, place: usize, factor: f64) {
        let (stacks, mut passes) = (self.stacked.stacks, vec![false; self.costs.len()]);
        self.calls
            .iter()
            .filter(|(at, _)| *at == place)
            .for_each(|&(_, stack)| passes[stack] = true);
        for stack in stacks.all() {
            passes[stack] |= stacks.parent(stack).is_some_and(|parent| passes[parent]);
            self.costs[stack] *= if passes[stack] { factor } else { 1.0 };
        }
        self.lines
            .iter()
            .filter(|(at, _)| *at == place)
            .for_each(|&(_, stack)| self.costs[stack] *= factor);
    }
}

struct Search<'a> {
    places: &'a [Place],
    /// The cost of one sample, or 0 if costs are exact.
    sample: f64,
    depths: Vec<usize>,
}

impl Search<'_> {
    fn costs(&self, sides: &[Side; 2]) -> Vec<[f64; 2]> {
        let [old, new] = sides.each_ref().map(|side| side.totals(self.places.len()));
        old.into_iter().zip(new).map(<[f64; 2]>::from).collect()
    }

    fn is_beyond_chance(&self, score: f64, least: f64, [old, new]: [f64; 2]) -> bool {
        score > least * self.sample + ROUNDING * (old + new)
    }

    fn least_score(&self, costs: &[[f64; 2]]) -> f64 {
        // A place with few samples cannot reach it, and so adds no chance.
        let large = costs.iter().filter(|[old, new]| old + new > LEAST_SCORE * self.sample);
        LEAST_SCORE + 2.0 * (large.count().max(1) as f64).ln()
    }

    /// The place whose share has changed most clearly, with its costs and those of all others.
    fn best_share(&self, sides: &[Side; 2]) -> Option<(Best, [[f64; 2]; 2])> {
        let (costs, whole) = (self.costs(sides), sides.each_ref().map(Side::total));
        let others = |costs: [f64; 2]| [0, 1].map(|side| (whole[side] - costs[side]).max(0.0));
        let least = self.least_score(&costs);
        let score = |costs @ [old, new]: [f64; 2]| {
            let score = change_score(costs) + change_score(others(costs)) - change_score(whole);
            // Where one share grows, all others shrink.
            let has_same_direction = (new * whole[0] > old * whole[1]) == (new > old);
            let factor = |[old, new]: [f64; 2]| (new / old).ln().abs();
            let is_only_rest = old > whole[0] / 2.0 && factor(costs) < factor(others(costs));
            let has_changed =
                !is_only_rest && self.is_beyond_chance(change_score(costs), LEAST_SCORE, costs);
            (has_same_direction && has_changed && self.is_beyond_chance(score, least, whole))
                .then_some(score)
        };
        let (place, rivals) = self.best(&costs, costs.iter().map(|&costs| score(costs)))?;
        Some(((place, rivals), [costs[place], others(costs[place])]))
    }

    /// For a change that has left all shares as they were. If it may be the machine's, only a line
    /// that has most of the run is blamed.
    fn best_change(&self, sides: &[Side; 2], is_machine: bool) -> Option<Best> {
        let (costs, whole) = (self.costs(sides), sides[1].total());
        let least = self.least_score(&costs);
        let score = |(&costs, place): (&[f64; 2], &Place)| {
            let is_most = matches!(place, Place::Line { .. }) && costs[1] > whole / 2.0;
            let score = Some(change_score(costs)).filter(|_| is_most || !is_machine);
            score.filter(|&score| self.is_beyond_chance(score, least, costs))
        };
        self.best(&costs, costs.iter().zip(self.places).map(score))
    }

    /// Of places with the same stacks, it takes the outermost if they are new or gone, since that
    /// call brought the others. Otherwise it takes the innermost, where the cost is.
    fn best(&self, costs: &[[f64; 2]], scores: impl Iterator<Item = Option<f64>>) -> Option<Best> {
        let mut scored: Vec<_> =
            scores.enumerate().filter_map(|(place, score)| Some((place, score?))).collect();
        let top = scored.iter().map(|&(_, score)| score).reduce(f64::max)?;
        scored.retain(|&(_, score)| score >= top * (1.0 - ROUNDING) - TELLING_LEAD * self.sample);
        let is_new = |place: usize| costs[place].contains(&0.0);
        let preference = |&(place, _): &(usize, f64)| {
            (is_new(place), if is_new(place) { !self.depths[place] } else { self.depths[place] })
        };
        let tied = scored.iter().copied().filter(|&(_, score)| score >= top * (1.0 - ROUNDING));
        let (place, _) = tied.max_by_key(preference)?;
        scored.retain(|&(rival, _)| rival != place && !is_new(place));
        scored.sort_by_key(|&(rival, _)| self.depths[rival].abs_diff(self.depths[place]));
        Some((place, scored.into_iter().map(|(rival, _)| rival).collect()))
    }
}

/// The G statistic of two costs that are expected to be equal, times the cost of a sample.
fn change_score([old, new]: [f64; 2]) -> f64 {
    let of = |cost: f64| if cost > 0.0 { cost * (2.0 * cost / (old + new)).ln() } else { 0.0 };
    2.0 * (of(old) + of(new))
}
