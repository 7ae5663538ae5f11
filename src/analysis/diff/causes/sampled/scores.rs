//! Scoring each place by how clearly the stacks that pass it have changed.

use super::side::Side;
use crate::analysis::diff::causes::paired::Place;
use crate::model::ColdSort;

/// The score of three standard deviations. Among many places, the best has more by chance.
pub(super) const LEAST_SCORE: f64 = 9.0;

/// Scores that differ by less than two standard deviations do not tell their places apart.
const TELLING_LEAD: f64 = 4.0;

/// Where costs are exact, scores that differ by less than this share are the same.
const ROUNDING: f64 = 1e-9;

/// A place, and its rivals.
pub(super) type Best = (usize, Vec<usize>);

pub(super) struct Search<'a> {
    pub places: &'a [Place],
    /// The cost of one sample, or 0 if costs are exact.
    pub sample: f64,
    pub depths: Vec<usize>,
}

impl Search<'_> {
    fn costs(&self, sides: &[Side; 2]) -> Vec<[f64; 2]> {
        let [old, new] = sides.each_ref().map(|side| side.totals(self.places.len()));
        old.into_iter().zip(new).map(<[f64; 2]>::from).collect()
    }

    pub(super) fn is_beyond_chance(&self, score: f64, least: f64, [old, new]: [f64; 2]) -> bool {
        score > least * self.sample + ROUNDING * (old + new)
    }

    fn least_score(&self, costs: &[[f64; 2]]) -> f64 {
        // A place with few samples cannot reach it, and so adds no chance.
        let large = costs.iter().filter(|[old, new]| old + new > LEAST_SCORE * self.sample);
        LEAST_SCORE + 2.0 * (large.count().max(1) as f64).ln()
    }

    /// The place whose share has changed most clearly, with its costs and those of all others.
    pub(super) fn best_share(&self, sides: &[Side; 2]) -> Option<(Best, [[f64; 2]; 2])> {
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
    pub(super) fn best_change(&self, sides: &[Side; 2], is_machine: bool) -> Option<Best> {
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
        scored.cold_sort_by_key(|&(rival, _)| self.depths[rival].abs_diff(self.depths[place]));
        Some((place, scored.into_iter().map(|(rival, _)| rival).collect()))
    }
}

/// The G statistic of two costs that are expected to be equal, times the cost of a sample.
pub(super) fn change_score([old, new]: [f64; 2]) -> f64 {
    let of = |cost: f64| if cost > 0.0 { cost * (2.0 * cost / (old + new)).ln() } else { 0.0 };
    2.0 * (of(old) + of(new))
}
