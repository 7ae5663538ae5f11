//! Where a change starts, by the counts and costs of calls.
//!
//! If a function had not changed, each call to it would cost what a call from that line cost
//! before. This *expected* cost, summed over all callers and divided by the old cost, is its *work
//! ratio*: how many times more work it was given. A term is the amount by which its self cost, or
//! the expected cost of one of its calls, exceeds the old figure times the work ratio. If `main`
//! calls `f` 30 times for 10, and each call costs 70 for 60, then `main` has 20 × 60 and `f` 30 × 10.
//!
//! In a cycle, costs overlap and a dispatcher does other work for each caller, so no such sum holds.
//! There a call's term is all that its count adds. `choice` then leaves out those that are effects of others.

use super::choice::{Candidate, choose, is_made_otherwise};
use super::libraries::Libraries;
use super::paired::{Paired, Place, Term, between};

/// Ratios that differ by less than this share count as the same.
const TOLERANCE: f64 = 0.02;

/// Along a way through a cycle, many calls have nearly the same term. These factors rank a call lower
/// if its cost is an estimate, and if each run of its caller makes it as often as before.
const RANK_OF_ESTIMATE: f64 = 0.55;
const RANK_OF_EFFECT: f64 = 0.5;

struct Division<'a> {
    paired: &'a Paired<'a>,
    /// By call.
    expected: Vec<f64>,
    candidates: Vec<Candidate>,
}

/// `whole` is the change of the total.
pub(super) fn terms(paired: &Paired, whole: f64) -> Vec<Term> {
    let libraries = Libraries::new(paired);
    let expected = (0..paired.calls.len()).map(|call| expected_cost(paired, &libraries, call));
    let mut division = Division { paired, expected: expected.collect(), candidates: Vec::new() };
    for function in (0..paired.function_count()).filter(|&it| !libraries.is_paid_for(it)) {
        let topology = &paired.topology;
        match topology.incoming(function).any(|call| topology.is_internal(call)) {
            true => division.divide_in_cycle(function),
            false => division.divide(function),
        }
    }
    libraries.lift(choose(paired, division.candidates, whole), &division.expected)
}

/// The cost of a call if only its count had changed, without bounds.
fn cost_by_count(paired: &Paired, call: usize) -> Option<f64> {
    let site = paired.calls[call].site;
    let [old, new] = site.counts().map(|count| count as f64);
    (paired.diff.counts_calls() && old.min(new) > 0.0).then(|| site.costs()[0] as f64 * new / old)
}

/// It lies between the old and the new cost, so no term claims a change that has not happened.
fn expected_cost(paired: &Paired, libraries: &Libraries, call: usize) -> f64 {
    let [old, new] = paired.scaled_costs(Place::Call(call));
    if old == 0.0 || new == 0.0 || libraries.pays_for_all(call) {
        return new;
    }
    cost_by_count(paired, call).unwrap_or(old).clamp(old.min(new), old.max(new))
}

impl Division<'_> {
    fn old(&self, call: usize) -> f64 {
        self.paired.scaled_costs(Place::Call(call))[0]
    }

    fn ratio(&self, [old, new]: [u64; 2]) -> f64 {
        new as f64 / (old as f64 * self.paired.diff.scale())
    }

    /// How many times more often a function is entered, if that is known.
    fn entry_ratio(&self, function: usize) -> Option<f64> {
        let entries = self.paired.entries(function);
        (self.paired.diff.counts_calls() && entries[0] > 0).then(|| self.ratio(entries))
    }

    fn has_other_work(&self, function: usize) -> bool {
        self.paired.topology.incoming(function).any(|call| is_made_otherwise(self.paired, call))
    }

    /// The self cost of a function and each of its calls, with the old and the expected cost.
    fn parts(&self, function: usize, work_ratio: f64) -> Vec<(Place, [f64; 2])> {
        let own = Place::Own { function, work_ratio };
        let calls = self.paired.topology.outgoing(function);
        let calls = calls.map(|call| (Place::Call(call), [self.old(call), self.expected[call]]));
        [(own, self.paired.scaled_costs(own))].into_iter().chain(calls).collect()
    }

    fn divide(&mut self, function: usize) {
        let incoming = || self.paired.topology.incoming(function);
        let received: f64 = incoming().map(|call| self.old(call)).sum();
        let expected: f64 = incoming().map(|call| self.expected[call]).sum();
        let shift: f64 = incoming().map(|call| (self.expected[call] - self.old(call)).abs()).sum();
        let parts = self.parts(function, 1.0);
        let [old, new] = [0, 1].map(|side| parts.iter().map(|(_, costs)| costs[side]).sum::<f64>());
        let (entry_ratio, has_other_work) =
            (self.entry_ratio(function), self.has_other_work(function));
        // Without a caller, it is given the work that it had.
        let work_ratio = (expected + (old - received).max(0.0)) / old.max(received);
        for (place, [was, is]) in self.parts(function, if old == 0.0 { 1.0 } else { work_ratio }) {
            let change = match old {
                // The calls into a new function explain it, as far as it has any.
                0.0 => is * (1.0 - expected / new).max(0.0),
                // Calls may have become cheaper as they became more, so either ratio can explain it.
                _ => between(is - work_ratio * was, is - entry_ratio.unwrap_or(work_ratio) * was),
            };
            let (term, is_doubtful) = (Term { place, change }, change.abs() < 2.0 * shift);
            let in_shadow = has_other_work.then_some(change);
            self.add(Candidate { term, rank: change.abs(), is_doubtful, in_shadow });
        }
    }

    fn divide_in_cycle(&mut self, function: usize) {
        let Paired { topology, calls, .. } = self.paired;
        let work_ratio = self.entry_ratio(function).unwrap_or(1.0);
        let is_same = |other: f64| (other - work_ratio).abs() <= TOLERANCE * work_ratio;
        let counts = || topology.incoming(function).map(|call| calls[call].site.counts());
        let is_steady = counts().all(|counts| is_same(self.ratio(counts)));
        let has_other_work = self.has_other_work(function);

        for (place, [was, is]) in self.parts(function, work_ratio) {
            let relative = between(is - work_ratio * was, is - was);
            let (mut change, mut rank, mut is_comparable) = (relative, 1.0, is_steady && was > 0.0);
            if let Place::Call(call) = place {
                let site = calls[call].site;
                if topology.is_internal(call) || self.paired.is_dispatch(call) {
                    change = is - was;
                }
                let by_count = cost_by_count(self.paired, call).map_or(0.0, |cost| cost - was);
                // A count that would have added far more than the call has gained does not explain it.
                rank *= (change / by_count).abs().min(1.0);
                if site.is_estimate() {
                    (rank, is_comparable) = (rank * RANK_OF_ESTIMATE, false);
                }
                if relative.abs() < change.abs() / 10.0 {
                    rank *= RANK_OF_EFFECT;
                }
            }
            let in_shadow = if is_comparable { relative } else { 0.0 };
            self.add(Candidate {
                term: Term { place, change },
                rank: rank * change.abs(),
                is_doubtful: has_other_work && change.abs() < 2.0 * (work_ratio - 1.0).abs() * was,
                in_shadow: has_other_work.then_some(in_shadow),
            });
        }
    }

    fn add(&mut self, candidate: Candidate) {
        let candidate = Candidate { term: self.paired.bounded(candidate.term), ..candidate };
        if candidate.term.change.abs() > 0.5 {
            self.candidates.push(candidate);
        }
    }
}
