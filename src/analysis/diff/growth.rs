//! How far a cost has grown, and how much of that may be chance.
//!
//! | Runs of the two sides | Variance of a run | Test |
//! | --- | --- | --- |
//! | Several of each | Measured on each side | Welch's t-test |
//! | Several, and one | Measured on one side, and taken for both | Student's t-test |
//! | One of each | That of sampling, if any | A z-test with a correction for continuity |

use distrs::StudentsT;

/// How likely the runs that [`Growth::runs_needed`] asks for are to show a true growth.
const POWER: f64 = 0.8;

/// One side of a comparison.
pub(super) struct Observed<'a> {
    pub mean: f64,
    /// The figure of each run in any unit, if there are several.
    pub runs: &'a [f64],
    /// The cost of a sample, or 0.
    pub period: f64,
    /// Only used for a single run.
    pub sampling_variance: f64,
}

impl Observed<'_> {
    pub(super) fn times(self, factor: f64) -> Self {
        let sampling_variance = self.sampling_variance * factor * factor;
        Self { mean: self.mean * factor, period: self.period * factor, sampling_variance, ..self }
    }

    fn variance_of_runs(&self) -> Option<f64> {
        let [first, _, ..] = *self.runs else { return None };
        // Offsets from one run are exactly 0 where all are equal.
        let (count, offsets) = (self.runs.len() as f64, self.runs.iter().map(|run| run - first));
        let offset = offsets.clone().sum::<f64>() / count;
        let variance = offsets.map(|it| (it - offset).powi(2)).sum::<f64>() / (count - 1.0);
        Some(if variance > 0.0 { variance * (self.mean / (first + offset)).powi(2) } else { 0.0 })
    }
}

#[derive(Clone, Copy)]
pub struct Growth {
    /// Of the old cost, and infinite from nothing.
    pub percent: f64,
    old: f64,
    change: f64,
    /// Of one run of each side.
    variances: [f64; 2],
    runs: [f64; 2],
    /// The degrees of freedom.
    freedom: f64,
    /// The correction for continuity.
    step: f64,
}

impl Growth {
    /// `change` is exact, which the difference of the means may not be.
    pub(super) fn new(change: i128, [old, new]: [Observed; 2]) -> Self {
        let runs = [&old, &new].map(|side| side.runs.len().max(1) as f64);
        let period = old.period.max(new.period);
        // A few runs may all have the same number of samples, and the next one more.
        let least = (period / 2.0).powi(2);
        let measured = [&old, &new].map(|side| side.variance_of_runs().map(|it| it.max(least)));
        let (variances, freedom, step) = match measured {
            [Some(old), Some(new)] => ([old, new], welch_freedom([old, new], runs), 0.0),
            [Some(both), None] | [None, Some(both)] => ([both; 2], runs[0] + runs[1] - 2.0, 0.0),
            [None, None] => ([old.sampling_variance, new.sampling_variance], f64::INFINITY, period),
        };
        let percent = super::percent(change, old.mean);
        Self { percent, old: old.mean, change: change as f64, variances, runs, freedom, step }
    }

    pub fn is_noisy(&self) -> bool {
        self.error() > 0.0
    }

    /// The standard error of the change.
    fn error(&self) -> f64 {
        (self.variances[0] / self.runs[0] + self.variances[1] / self.runs[1]).sqrt()
    }

    /// What the change exceeds by chance with the probability `risk`.
    fn margin(&self, risk: f64) -> f64 {
        match self.is_noisy() {
            true => quantile(1.0 - risk, self.freedom) * self.error() + self.step,
            false => 0.0,
        }
    }

    /// Whether the cost grew at all, with this risk of a false alarm.
    pub(super) fn is_significant(&self, risk: f64) -> bool {
        self.change > self.margin(risk)
    }

    /// In percent. Each end errs with the probability `risk`.
    pub(super) fn interval(&self, risk: f64) -> Option<[f64; 2]> {
        let ends = [-1.0, 1.0].map(|sign| self.change + sign * self.margin(risk));
        (self.is_noisy() && self.old > 0.0)
            .then(|| ends.map(|end| (100.0 * end / self.old).max(-100.0)))
    }

    /// By how much two sides of the same code differ at most, in 19 of 20 cases.
    pub fn noise(&self) -> Option<u64> {
        let errors = if self.freedom.is_finite() { quantile(0.975, self.freedom) } else { 2.0 };
        Some((errors * self.error()) as u64).filter(|&noise| noise > 0)
    }

    /// How many runs of each side would show this growth, if it is true.
    pub(super) fn runs_needed(&self, risk: f64) -> u64 {
        let suffices = |runs: u64| {
            let runs = [runs as f64; 2];
            let then = Self { runs, freedom: welch_freedom(self.variances, runs), ..*self };
            let errors = quantile(1.0 - risk, then.freedom) + quantile(POWER, then.freedom);
            self.change > errors * then.error()
        };
        let (mut too_few, mut enough) = (self.runs[0].min(self.runs[1]) as u64, u32::MAX.into());
        while too_few + 1 < enough {
            let middle = too_few.midpoint(enough);
            if suffices(middle) { enough = middle } else { too_few = middle }
        }
        enough
    }
}

/// The equation of Welch and Satterthwaite.
fn welch_freedom(variances: [f64; 2], runs: [f64; 2]) -> f64 {
    let [old, new] = [0, 1].map(|side| variances[side] / runs[side]);
    let freedom = (old + new).powi(2) / (old * old / (runs[0] - 1.0) + new * new / (runs[1] - 1.0));
    // The crate's quantiles are for whole numbers, and rounding down errs on the safe side.
    (freedom + 1e-9).floor().max(1.0)
}

fn quantile(probability: f64, freedom: f64) -> f64 {
    StudentsT::ppf(probability, freedom)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_runs(old: &[f64], new: &[f64]) -> Growth {
        let [old, new] = [old, new].map(|runs| {
            let mean = runs.iter().sum::<f64>() / runs.len() as f64;
            Observed { mean, runs, period: 0.0, sampling_variance: 0.0 }
        });
        Growth::new((new.mean - old.mean) as i128, [old, new])
    }

    #[test]
    fn intervals_agree_with_the_table_of_students_t() {
        // Both variances are 250, so the error is 10 with 8 degrees of freedom.
        let old = [980.0, 990.0, 1000.0, 1010.0, 1020.0];
        let growth = of_runs(&old, &old.map(|run| run + 30.0));
        for (risk, from_table) in [(0.05, 1.860), (0.01, 2.896), (0.001, 4.501)] {
            let [low, high] = growth.interval(risk).unwrap();
            assert!((low - (3.0 - from_table)).abs() < 1e-3, "{low}");
            assert!((high - (3.0 + from_table)).abs() < 1e-3, "{high}");
            assert_eq!(growth.is_significant(risk), from_table < 3.0);
        }
        // One new run: the error is √(250 + 50), with 4 degrees of freedom.
        let [low, _] = of_runs(&old, &[1030.0]).interval(0.05).unwrap();
        assert!((low - (3.0 - 2.132 * 300_f64.sqrt() / 10.0)).abs() < 1e-3, "{low}");
    }

    #[test]
    fn a_growth_of_one_deviation_needs_the_runs_that_tables_of_power_give() {
        let growth = of_runs(&[990.0, 1000.0, 1010.0], &[1000.0, 1010.0, 1020.0]);
        assert_eq!([0.05, 0.025].map(|risk| growth.runs_needed(risk)), [14, 17]);
    }

    #[test]
    fn equal_runs_have_no_noise() {
        let growth = of_runs(&[0.1; 3], &[1.1; 7]);
        assert!(!growth.is_noisy() && growth.interval(0.05).is_none());
    }
}
