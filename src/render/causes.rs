//! The causes of a change, and the verdicts on limits, as sentences.

use super::figures::{marked, separated, times};
use super::site::{Quote, at_site};
use crate::analysis::{Bound, Cause, Causes, ChangeKind, Check, Diff, View};
use crate::graph::Amount;
use crate::names::{IDLE, printable};

pub(super) fn cause(diff: &Diff, cause: &Cause, quote: Quote) -> String {
    let label = |(view, node): (&View, usize)| quote(&view.labels([node]).concat());
    let (unit, callee) = (diff.new.unit(), cause.callee.map(label).unwrap_or_default());
    let count = |count| times(Amount::measured(count));
    let predicate = match cause.kind {
        ChangeKind::OwnCost([old, new]) => {
            format!("spends {} itself, not {}", unit.show(new), unit.show(old))
        }
        ChangeKind::Calls([0, new]) => format!("now calls {callee} {}", count(new)),
        ChangeKind::Calls([_, 0]) | ChangeKind::CostOfCalls([_, 0]) => {
            format!("no longer calls {callee}")
        }
        ChangeKind::Calls([old, new]) => {
            format!("calls {callee} {}, not {}", count(new), separated(old))
        }
        ChangeKind::CostOfCalls([0, new]) => format!("now spends {} in {callee}", unit.show(new)),
        ChangeKind::CostOfCalls([old, new]) => {
            format!("spends {} in {callee}, not {}", unit.show(new), unit.show(old))
        }
    };
    let entries = cause
        .entries
        .map(|[old, new]| format!(", and is entered {}, not {}", count(new), separated(old)));
    let (site_view, site) = cause.site;
    let was_there = site.first_line > 0 && !std::ptr::eq(site_view, diff.new);
    let place = at_site(site_view, site, quote) + if was_there { " (old)" } else { "" };
    let (function, entries) = (label(cause.function), entries.unwrap_or_default());
    format!("{function}{place} {predicate}{entries}: {}", change(diff, cause.change))
}

/// `+500 (99.8% of the change)`.
fn change(diff: &Diff, change: i128) -> String {
    let mark = if diff.has_shares() { "~" } else { "" };
    let figure = diff.new.unit().show_change(change);
    let of = |whole: f64| 100.0 * change as f64 / whole;
    match diff.growth_of_total() {
        _ if diff.is_normalized => {
            format!("{:+.1}% of the total", of(diff.new.costs().total().max(1) as f64))
        }
        // If other changes nearly cancel this one, a share of the small net change would mean
        // nothing.
        whole if change.abs() > 10 * whole.abs() => figure,
        whole => format!("{mark}{figure} ({:.1}% of the change)", of(whole as f64)),
    }
}

/// What the reader should know beside the causes.
pub(super) fn remarks(diff: &Diff, causes: &Causes) -> Vec<String> {
    let whole = diff.growth_of_total();
    let noise = diff.noise().filter(|&noise| whole.unsigned_abs() <= noise.into());
    let noise = noise.map(|noise| {
        format!(
            "The change of the total is within sampling noise (±{}).",
            diff.new.unit().show(noise)
        )
    });
    let rest = match causes.unexplained {
        _ if diff.is_normalized || whole == 0 || noise.is_some() => None,
        _ if causes.named.is_empty() => Some("No single place stands out as the cause.".into()),
        0 => Some("Nothing is left unexplained.".into()),
        rest => Some(format!("Unexplained: {}", change(diff, rest))),
    };
    let shares = "These causes rest on costs and counts that the selection has estimated.";
    let shares = (diff.has_shares() && !causes.named.is_empty()).then(|| shares.into());
    let is_idle = |(view, node): (&View, usize)| view.name(node) == IDLE.as_bytes();
    let idle = causes.named.iter().any(|cause| is_idle(cause.function)).then(|| {
        format!(
            "{IDLE} is time in which nothing ran. To compare only the work, add --ignore '{IDLE}'."
        )
    });
    noise.into_iter().chain(rest).chain(shares).chain(idle).collect()
}

/// One sentence on whether a limit is kept. Set `shows_event` if several events are checked.
pub fn verdict(check: &Check, shows_event: bool) -> String {
    quoted_verdict(check, shows_event, str::to_owned)
}

pub(super) fn quoted_verdict(check: &Check, shows_event: bool, quote: Quote) -> String {
    let mut subject = "the total".to_owned();
    subject.extend(
        check.limit.pattern.as_ref().map(|pattern| format!(" of {}", quote(&pattern.to_string()))),
    );
    subject.extend(shows_event.then(|| format!(" in {}", quote(&printable(check.metric.name())))));
    let relation = if check.has_passed() { "within" } else { "more than" };
    match check.limit.bound {
        Bound::Growth(_) if check.growth.is_infinite() => format!("{subject} grew from nothing"),
        Bound::Growth(most) => {
            let verb = if check.growth < 0.0 { "fell" } else { "grew" };
            let growth = marked(
                format!("{:.2}%", check.growth.abs()),
                check.old.is_estimate || check.new.is_estimate,
            );
            format!("{subject} {verb} by {growth}, which is {relation} {most}%")
        }
        Bound::Cost(most) => {
            let cost = marked(separated(check.new.value), check.new.is_estimate);
            format!("{subject} is {cost}, which is {relation} {}", separated(most))
        }
    }
}
