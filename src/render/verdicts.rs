//! The verdicts on limits, as sentences.

use super::figures::{counted, marked, separated};
use super::site::Quote;
use crate::analysis::{Allowance, Check, Growth, Judge, Verdict};
use crate::names::printable;

impl Verdict {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
            Self::Passed => "passed",
            Self::New => "new",
            Self::Gone => "gone",
        }
    }

    /// To start a sentence.
    pub(super) fn heading(self) -> String {
        let (first, rest) = self.word().split_at(1);
        first.to_uppercase() + rest
    }
}

/// `+9.1% to +20.3%`.
pub(super) fn interval(growth: &Growth, judge: &Judge) -> Option<String> {
    judge.interval(growth).map(|[low, high]| format!("{low:+.1}% to {high:+.1}%"))
}

/// One sentence on whether a limit is kept. Set `shows_event` if several events are checked.
pub fn verdict(check: &Check, judge: &Judge, shows_event: bool) -> String {
    quoted_verdict(check, judge, shows_event, str::to_owned)
}

pub(super) fn quoted_verdict(
    check: &Check,
    judge: &Judge,
    shows_event: bool,
    quote: Quote,
) -> String {
    let mut subject = "the total".to_owned();
    subject.extend(
        check.limit.pattern.as_ref().map(|pattern| format!(" of {}", quote(&pattern.to_string()))),
    );
    subject.extend(shows_event.then(|| format!(" in {}", quote(&printable(check.metric.name())))));
    let relation = if check.is_exceeded { "more than" } else { "within" };
    let (percent, doubt) = (check.growth.percent, doubt(check, judge));
    match check.limit.allowance {
        Allowance::Growth(_) if percent.is_infinite() => {
            format!("{subject} grew from nothing{doubt}")
        }
        Allowance::Growth(most) => {
            let verb = if percent < 0.0 { "fell" } else { "grew" };
            let is_estimate = check.old.is_estimate || check.new.is_estimate;
            let growth = marked(format!("{:.2}%", percent.abs()), is_estimate);
            let interval = interval(&check.growth, judge).map(|ends| format!(" ({ends})"));
            let interval = interval.unwrap_or_default();
            format!("{subject} {verb} by {growth}{interval}, which is {relation} {most}%{doubt}")
        }
        Allowance::Cost(most) => {
            let cost = marked(separated(check.new.value), check.new);
            format!("{subject} is {cost}, which is {relation} {}", separated(most))
        }
    }
}

fn doubt(check: &Check, judge: &Judge) -> String {
    let runs = judge.runs_needed(check).map(|runs| counted(runs, "run"));
    runs.map(|runs| format!(", but may be noise; about {runs} of each side would settle it"))
        .unwrap_or_default()
}
