//! Whether limits hold, once noise is allowed for.
//!
//! The more comparisons there are, the likelier one fails by chance. So they share the risk of a
//! false alarm equally, which is Bonferroni's correction.

use super::{Allowance, Check, Growth};

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Failed,
    /// It grew by more than its limit, but that may be noise.
    Inconclusive,
    Passed,
    /// Only for a benchmark.
    New,
    Gone,
}

#[derive(Clone, Copy)]
pub struct Judge {
    /// That of the intervals, in percent.
    pub confidence: f64,
    /// That of each comparison.
    risk: f64,
    allows_for_noise: bool,
    fails_inconclusive: bool,
}

impl Judge {
    pub const USUAL_CONFIDENCE: f64 = 95.0;

    /// For the benchmarks of a suite, each with the growth of its total and its checks. A `confidence`
    /// of 0 judges by the means alone.
    pub fn new<'a>(
        confidence: f64,
        fails_inconclusive: bool,
        benchmarks: impl Iterator<Item = (Growth, &'a [Check])>,
    ) -> Self {
        let (mut totals, mut tests) = (0, 0);
        for (total, checks) in benchmarks {
            totals += usize::from(total.is_noisy());
            tests += checks.iter().filter(|check| is_tested(check)).count();
        }
        let comparisons = if tests > 0 { tests } else { totals.max(1) };
        let allows_for_noise = confidence > 0.0;
        let confidence = if allows_for_noise { confidence } else { Self::USUAL_CONFIDENCE };
        let risk = (1.0 - confidence / 100.0) / comparisons as f64;
        Self { confidence, risk, allows_for_noise, fails_inconclusive }
    }

    pub fn verdict(&self, check: &Check) -> Verdict {
        let may_be_noise =
            self.allows_for_noise && is_tested(check) && !check.growth.is_significant(self.risk);
        match (check.is_exceeded, may_be_noise) {
            (false, _) => Verdict::Passed,
            (true, true) => Verdict::Inconclusive,
            (true, false) => Verdict::Failed,
        }
    }

    /// Whether it has found the total to have grown beyond noise.
    pub fn shows_growth_of_total(&self, check: &Check) -> bool {
        check.limit.pattern.is_none() && is_tested(check) && check.growth.is_significant(self.risk)
    }

    pub fn worst(&self, checks: &[Check]) -> Verdict {
        checks.iter().map(|check| self.verdict(check)).min().unwrap_or(Verdict::Passed)
    }

    /// Whether it gives the exit status 1.
    pub fn fails(&self, verdict: Verdict) -> bool {
        verdict == Verdict::Failed || verdict == Verdict::Inconclusive && self.fails_inconclusive
    }

    /// In percent. It lies above 0 exactly if the growth is beyond noise.
    pub fn interval(&self, growth: &Growth) -> Option<[f64; 2]> {
        growth.interval(self.risk)
    }

    /// For each side, if the check is inconclusive.
    pub fn runs_needed(&self, check: &Check) -> Option<u64> {
        (self.verdict(check) == Verdict::Inconclusive).then(|| check.growth.runs_needed(self.risk))
    }
}

fn is_tested(check: &Check) -> bool {
    matches!(check.limit.allowance, Allowance::Growth(_)) && check.growth.is_noisy()
}
