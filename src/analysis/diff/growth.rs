//! How far a cost has grown, and how much of that may be chance.
//!
//! A busy machine multiplies costs, so the tests are on their logarithms. That also gives an interval
//! for the ratio, and keeps one slow run from hiding the others.
//!
//! | Runs of the two sides | Variance of a run | Test |
//! | --- | --- | --- |
//! | Several of each | Measured on each side | Welch's t-test |
//! | Several, and one | Measured on one side, and taken for both | Student's t-test |
//! | One of each | That of sampling, if any | A z-test |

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
}

/// The logarithms of the runs of one side.
struct Logarithms {
    mean: f64,
    /// Of one run.
    variance: f64,
}

impl Observed<'_> {
    pub(super) fn times(self, factor: f64) -> Self {
        Self { mean: self.mean * factor, period: self.period * factor, ..self }
    }

    /// `offset` is added to each cost, so that 0 has a logarithm.
    fn logarithms(&self, offset: f64) -> Logarithms {
        let (count, shifted) = (self.runs.len() as f64, self.mean + offset);
        let [first, _, ..] = *self.runs else {
            return Logarithms { mean: shifted.ln(), variance: self.period / shifted };
        };
        let scale = self.mean * count / self.runs.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let logarithm = |run: f64| (run * scale + offset).ln();
        // Distances from one run are exactly 0 where all are equal.
        let distances = self.runs.iter().map(|&run| logarithm(run) - logarithm(first));
        let centre = distances.clone().sum::<f64>() / count;
        let variance = distances.map(|it| (it - centre).powi(2)).sum::<f64>() / (count - 1.0);
        // A few runs may all have the same number of samples, and the next one more.
        let least = (self.period / 2.0 / shifted).powi(2);
        Logarithms { mean: logarithm(first) + centre, variance: variance.max(least) }
    }
}

#[derive(Clone, Copy)]
pub struct Growth {
    /// Of the mean cost, and infinite from nothing.
    pub percent: f64,
    /// By how much the costs of the same code differ at most, in 19 of 20 cases.
    pub noise: Option<u64>,
    /// Whether the sides have no more than one run each.
    pub has_single_runs: bool,
    /// Of the mean logarithm.
    change: f64,
    /// Of the logarithm of one run, by side.
    variances: [f64; 2],
    runs: [f64; 2],
    /// The degrees of freedom.
    freedom: f64,
}

impl Growth {
    /// `change` is exact, which the difference of the means may not be.
    pub(super) fn new(change: i128, sides: [Observed; 2]) -> Self {
        let offset = sides[0].period.max(sides[1].period).max(1.0) / 2.0;
        let runs = sides.each_ref().map(|side| side.runs.len().max(1) as f64);
        let [old, new] = sides.each_ref().map(|side| side.logarithms(offset));
        let each = [old.variance, new.variance];
        let (variances, freedom) = match runs.map(|runs| runs > 1.0) {
            [true, true] => (each, welch_freedom(each, runs)),
            [true, false] => ([old.variance; 2], runs[0] - 1.0),
            [false, true] => ([new.variance; 2], runs[1] - 1.0),
            [false, false] => (each, f64::INFINITY),
        };
        let growth = Self {
            percent: super::percent(change, sides[0].mean),
            noise: None,
            has_single_runs: freedom.is_infinite(),
            change: new.mean - old.mean,
            variances,
            runs,
            freedom,
        };
        let noise = match growth.has_single_runs {
            true => 2.0 * sides.iter().map(|side| side.mean * side.period).sum::<f64>().sqrt(),
            false => growth.margin(0.025) * sides[0].mean.midpoint(sides[1].mean),
        };
        Self { noise: Some(noise as u64).filter(|&noise| noise > 0), ..growth }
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
        if self.is_noisy() { quantile(1.0 - risk, self.freedom) * self.error() } else { 0.0 }
    }

    /// Whether the cost grew at all, with this risk of a false alarm.
    pub(super) fn is_significant(&self, risk: f64) -> bool {
        self.change > self.margin(risk)
    }

    /// In percent. Each end errs with the probability `risk`.
    pub(super) fn interval(&self, risk: f64) -> Option<[f64; 2]> {
        let end = |sign: f64| 100.0 * (self.change + sign * self.margin(risk)).exp_m1();
        (self.is_noisy() && self.percent.is_finite()).then(|| [-1.0, 1.0].map(end))
    }

    /// How many runs of each side would show the growth of the mean, if it is true.
    pub(super) fn runs_needed(&self, risk: f64) -> u64 {
        let change =
            if self.percent.is_finite() { (self.percent / 100.0).ln_1p() } else { self.change };
        let suffices = |runs: u64| {
            let runs = [runs as f64; 2];
            let then = Self { runs, freedom: welch_freedom(self.variances, runs), ..*self };
            change > then.margin(risk) + then.margin(1.0 - POWER)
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
    ((old + new).powi(2) / (old * old / (runs[0] - 1.0) + new * new / (runs[1] - 1.0))).max(1.0)
}

/// Of Student's t, for a probability above a half. The crate's are for whole degrees of freedom, and
/// between two of those the logarithm is nearly linear in their inverse.
fn quantile(probability: f64, freedom: f64) -> f64 {
    let (below, above) = (freedom.floor(), freedom.ceil());
    let [high, low] = [below, above].map(|freedom| StudentsT::ppf(probability, freedom));
    if high <= low {
        return high;
    }
    high * (low / high).powf((1.0 / below - 1.0 / freedom) / (1.0 / below - 1.0 / above))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_logarithms(old: &[f64], new: &[f64]) -> Growth {
        let runs = [old, new].map(|all| Vec::from_iter(all.iter().map(|it| 1e12 * it.exp())));
        let [old, new] = runs.each_ref().map(|runs| Observed {
            mean: runs.iter().sum::<f64>() / runs.len() as f64,
            runs,
            period: 0.0,
        });
        Growth::new((new.mean - old.mean) as i128, [old, new])
    }

    fn assert_near(percent: f64, logarithm: f64) {
        assert!(((percent / 100.0).ln_1p() - logarithm).abs() < 1e-5, "{percent}");
    }

    #[test]
    fn intervals_agree_with_the_table_of_students_t() {
        // Both variances are 0.00025, so the error is 0.01, with 8 degrees of freedom.
        let old = [-0.02, -0.01, 0.0, 0.01, 0.02];
        let growth = of_logarithms(&old, &old.map(|run| run + 0.03));
        for (risk, from_table) in [(0.05, 1.860), (0.01, 2.896), (0.001, 4.501)] {
            let [low, high] = growth.interval(risk).unwrap();
            assert_near(low, 0.03 - from_table * 0.01);
            assert_near(high, 0.03 + from_table * 0.01);
            assert_eq!(growth.is_significant(risk), from_table < 3.0);
        }
        // One new run: the error is √(0.00025 + 0.00005), with 4 degrees of freedom.
        let [low, _] = of_logarithms(&old, &[0.03]).interval(0.05).unwrap();
        assert_near(low, 0.03 - 2.132 * 0.0003_f64.sqrt());
    }

    #[test]
    fn quantiles_between_whole_degrees_of_freedom_agree_with_scipy() {
        for (probability, freedom, expected) in [
            (0.95, 1.17, 4.9635),
            (0.95, 2.5, 2.5582),
            (0.9999, 3.5, 16.2953),
            (0.997, 6.8, 3.9316),
        ] {
            let ratio = quantile(probability, freedom) / expected;
            assert!((0.999..1.0 + 0.08 / freedom.powi(2)).contains(&ratio), "{freedom}: {ratio}");
        }
    }

    #[test]
    fn a_growth_of_one_deviation_needs_the_runs_that_tables_of_power_give() {
        let growth = of_logarithms(&[-0.01, 0.0, 0.01], &[0.0, 0.01, 0.02]);
        assert_eq!([0.05, 0.025].map(|risk| growth.runs_needed(risk)), [14, 17]);
    }

    #[test]
    fn equal_runs_have_no_noise() {
        let growth = of_logarithms(&[0.1; 3], &[1.1; 7]);
        assert!(!growth.is_noisy() && growth.interval(0.05).is_none());
    }
}
