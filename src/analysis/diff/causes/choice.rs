//! Telling the terms that are causes from those that are their effects.
//!
//! Terms are taken from the largest down. Each call casts a *shadow* over the functions that it makes
//! run more or less often. A term in a shadow counts only as far as the others leave a change unexplained.

use super::origin::origin;
use super::paired::{Paired, Place, Term};
use crate::analysis::diff::noise::Noise;
use crate::model::ColdSort;

/// How many standard deviations a sampled term must exceed. Two are too few: among many terms, some
/// exceed that by chance.
const DEVIATIONS: f64 = 3.0;

/// Only the largest terms can become causes, so only those are traced to their origin.
const MOST_TRACED: usize = 20;

/// The share of a term that the cost of its origin must have gained.
const LEAST_AT_ORIGIN: f64 = 0.5;

/// If more than this share of the change is left, a call in a shadow whose exact total has about that
/// size is a cause too.
const MOST_LEFT: f64 = 0.1;
const FILLS: std::ops::Range<f64> = 0.85..1.15;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub term: Term,
    pub rank: f64,
    /// Whether it may only be an effect of a change in how its function is called.
    pub is_doubtful: bool,
    /// If its function is called otherwise than before: what is left of it in a shadow.
    pub in_shadow: Option<f64>,
}

/// `whole` is the change of the total.
pub(super) fn choose(paired: &Paired, mut candidates: Vec<Candidate>, whole: f64) -> Vec<Term> {
    let noise = Noise::new(paired.diff);
    candidates.retain(|Candidate { term, .. }| {
        // A change in a call count is never sampling noise, even if the costs are sampled.
        let is_counted = matches!(term.place, Place::Call(call) if has_other_count(paired, call));
        let [old, new] = paired.scaled_costs(term.place);
        is_counted || term.change.abs() > DEVIATIONS * noise.deviation(old, new)
    });
    for Candidate { term, rank, .. } in &mut candidates {
        // An estimate within a cycle may count some cost several times.
        let is_estimate =
            matches!(term.place, Place::Call(call) if paired.calls[call].site.is_estimate());
        if is_estimate && term.change / whole > 1.0 && whole != 0.0 {
            (*rank, term.change) = (*rank * (whole / term.change).powi(2), whole);
        }
    }
    candidates.cold_sort_by(|a, b| b.rank.total_cmp(&a.rank));
    let is_certain =
        |candidate: &Candidate| !candidate.is_doubtful && candidate.in_shadow.is_none();
    let certain = candidates.iter().filter(|it| is_certain(it)).map(|it| it.term.change);
    let mut rest = whole - certain.sum::<f64>();
    let (mut is_shadowed, mut terms, mut shadowed) =
        (vec![false; paired.function_count()], Vec::new(), Vec::new());
    for candidate @ Candidate { term, is_doubtful, in_shadow, .. } in candidates {
        if let Some(change) = in_shadow.filter(|_| is_shadowed[paired.function(term.place)]) {
            shadowed.push(Term { change, ..term });
        } else if !is_doubtful || reduces(term, rest) {
            rest -= if is_certain(&candidate) { 0.0 } else { term.change };
            let traced = if terms.len() < MOST_TRACED { traced(paired, term) } else { term };
            for place in [term.place, traced.place] {
                cast_shadow(paired, place, &mut is_shadowed);
            }
            terms.push((traced, in_shadow.is_some()));
        }
    }
    let mut terms = without_effects(paired, terms, &mut rest);

    // A shadow covers most of a cycle, and may hide a second cause there.
    let is_much_left = !paired.diff.is_normalized && rest.abs() > MOST_LEFT * whole.abs();
    let mut hidden = shadowed.iter().filter(|term| is_much_left && term.change == 0.0);
    let second = hidden.find_map(|term| {
        exact_total(paired, term.place).filter(|it| FILLS.contains(&(it.change / rest)))
    });
    for term in second.into_iter().chain(shadowed) {
        if reduces(term, rest) {
            rest -= term.change;
            terms.push(term);
        }
    }

    // Calls may differ in cost. What no other place explains may be in the total of the largest.
    if let Some(first) = terms.first_mut()
        && matches!(first.place, Place::Call(call) if paired.topology.is_internal(call))
        && rest * first.change > 0.0
    {
        *first = paired.bounded(Term { change: first.change + rest, ..*first });
    }
    terms
}

/// A term may have been taken before a larger one of lower rank, whose shadow it lies in. Each comes
/// with whether its function is called otherwise than before.
fn without_effects(paired: &Paired, mut terms: Vec<(Term, bool)>, rest: &mut f64) -> Vec<Term> {
    terms.cold_sort_by(|(a, _), (b, _)| b.change.abs().total_cmp(&a.change.abs()));
    let mut is_shadowed = vec![false; paired.function_count()];
    terms.retain(|&(term, may_be_effect)| {
        let is_effect = may_be_effect
            && is_shadowed[paired.function(term.place)]
            && !reduces(term, *rest + term.change);
        match is_effect {
            true => *rest += term.change,
            false => cast_shadow(paired, term.place, &mut is_shadowed),
        }
        !is_effect
    });
    terms.into_iter().map(|(term, _)| term).collect()
}

/// The term at its origin, if that has cost enough to hold it.
fn traced(paired: &Paired, term: Term) -> Term {
    let Place::Call(call) = term.place else { return term };
    let moved =
        origin(paired, call).map(|call| paired.bounded(Term { place: Place::Call(call), ..term }));
    moved.filter(|moved| moved.change / term.change > LEAST_AT_ORIGIN).unwrap_or(term)
}

fn reduces(term: Term, rest: f64) -> bool {
    (rest - term.change).abs() < rest.abs()
}

/// The whole change of a call within a cycle, if it is measured.
fn exact_total(paired: &Paired, place: Place) -> Option<Term> {
    let Place::Call(call) = place else { return None };
    let [old, new] = paired.scaled_costs(place);
    (paired.topology.is_internal(call) && !paired.calls[call].site.is_estimate())
        .then_some(Term { place, change: new - old })
}

fn has_other_count(paired: &Paired, call: usize) -> bool {
    let [old, new] = paired.calls[call].site.counts();
    paired.diff.counts_calls() && old != new
}

pub(super) fn is_made_otherwise(paired: &Paired, call: usize) -> bool {
    has_other_count(paired, call) || paired.calls[call].site.0.iter().any(Option::is_none)
}

fn cast_shadow(paired: &Paired, place: Place, is_shadowed: &mut [bool]) {
    let Place::Call(call) = place else { return };
    let mut pending = vec![paired.calls[call].callee];
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_shadowed[function], true) {
            let changed =
                paired.topology.outgoing(function).filter(|&it| is_made_otherwise(paired, it));
            pending.extend(changed.map(|call| paired.calls[call].callee));
        }
    }
}
