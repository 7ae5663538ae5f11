//! The causes of a change, as sentences.

use super::figures::listed;
use super::site::{Quote, at_site, quoted_way_to_the_line};
use crate::analysis::{Cause, Causes, ChangeKind, Diff, Site, View};
use crate::graph::Amount;
use crate::model::Caveat;
use crate::names::IDLE;

pub(super) fn cause(diff: &Diff, cause: &Cause, quote: Quote) -> String {
    let callee = cause.callee.map(|callee| label(callee, quote)).unwrap_or_default();
    let number = |count| diff.new.show_mean_count(count);
    let count = |count| match number(count) {
        one if one == "1" => "once".into(),
        number => format!("{number} times"),
    };
    let cost = |value| diff.new.show_mean(Amount::new(value, cause.is_estimate));
    // Where other causes have a part in its change, the old cost would not fit the figure.
    let before = |[old, new]: [u64; 2]| match (i128::from(new) - cause.change) as u64 {
        expected if expected == old => cost(old).to_string(),
        expected => format!("the expected {}", cost(expected)),
    };
    let is_whole = |[old, new]: [u64; 2]| i128::from(new) - i128::from(old) == cause.change;
    let is_of_heap = diff.new.part.header().has(Caveat::EveryBlock);
    let predicate = match cause.kind {
        ChangeKind::OwnCost(costs) => {
            let others = if cause.has_other_lines { "and at other lines " } else { "" };
            format!("{others}spends {} itself, not {}", cost(costs[1]), before(costs))
        }
        ChangeKind::Calls([0, new]) => format!("now calls {callee} {}", count(new)),
        ChangeKind::Calls([_, 0]) => format!("no longer calls {callee}"),
        ChangeKind::Calls([old, new]) => {
            format!("calls {callee} {}, not {}", count(new), number(old))
        }
        // A block that is no longer held at the peak may still be allocated.
        ChangeKind::CostOfCalls([_, 0]) if !diff.counts_calls() && !is_of_heap => {
            format!("no longer calls {callee}")
        }
        ChangeKind::CostOfCalls(costs @ [0, new]) if is_whole(costs) => {
            format!("now spends {} in {callee}", cost(new))
        }
        ChangeKind::CostOfCalls(costs) => {
            format!("spends {} in {callee}, not {}", cost(costs[1]), before(costs))
        }
    };
    let entries = cause
        .entries
        .map(|[old, new]| format!(", and is entered {}, not {}", count(new), number(old)));
    let (subject, entries) =
        (subject(diff, cause.function, cause.site, quote), entries.unwrap_or_default());
    format!("{subject} {predicate}{entries}: {}", change(diff, cause.change, cause.is_estimate))
}

fn label((view, node): (&View, usize), quote: Quote) -> String {
    quote(&view.labels([node]).concat())
}

/// `audit at app.cpp:18`.
fn subject(
    diff: &Diff,
    function: (&View, usize),
    (view, site): (&View, Site),
    quote: Quote,
) -> String {
    let remark = match site {
        Site { is_inlined: true, .. } => ", in inlined library code,",
        Site { first_line: 1.., .. } if !std::ptr::eq(view, diff.new) => " (old)",
        _ => "",
    };
    format!("{}{}{remark}", label(function, quote), at_site(view, site, quote))
}

/// `+500 (99.8% of the change)`.
fn change(diff: &Diff, change: i128, is_estimate: bool) -> String {
    let mark = if is_estimate || diff.has_shares() { "~" } else { "" };
    let figure = diff.new.show_mean_change(change);
    let of = |whole: f64| 100.0 * change as f64 / whole;
    match diff.growth_of_total() {
        _ if diff.is_normalized => {
            format!("{mark}{:+.1}% of the total", of(diff.new.costs().total().max(1) as f64))
        }
        // If other changes nearly cancel this one, a share of the small net change would mean
        // nothing.
        whole if change.abs() > 10 * whole.abs() || change.signum() != whole.signum() => {
            format!("{mark}{figure}")
        }
        whole => format!("{mark}{figure} ({:.1}% of the change)", of(whole as f64)),
    }
}

/// What the reader should know beside the causes.
pub(super) fn remarks(diff: &Diff, causes: &Causes, quote: Quote) -> Vec<String> {
    let (whole, named) = (diff.growth_of_total(), &causes.named);
    let has_repeats = diff.new.repeats.divisor() > 1;
    let noise = causes.noise.map(|noise| {
        let kind = if has_repeats { "the noise of the runs" } else { "sampling noise" };
        let noise = diff.new.show_mean(Amount::measured(noise));
        format!("The change of the total is within {kind} (±{noise}).")
    });
    let rest = match causes.unexplained {
        _ if diff.is_normalized || whole == 0 || noise.is_some() => None,
        _ if causes.are_too_small => {
            Some(format!("No cause reaches {}% of the run.", Causes::LEAST_PERCENT))
        }
        _ if named.is_empty() => Some("No single place stands out as the cause.".into()),
        0 => Some("Nothing is left unexplained.".into()),
        rest => Some(format!(
            "Unexplained: {}",
            change(diff, rest, named.iter().any(|it| it.is_estimate))
        )),
    };
    let drift = causes.drift.map(|ratio| {
        let (subject, percent) =
            (if named.is_empty() { "The run" } else { "The rest" }, 100.0 * (ratio - 1.0));
        let reason = if has_repeats && noise.is_none() {
            ""
        } else {
            ", as with another load on the machine or another input"
        };
        format!("{subject} changed by {percent:+.0}% throughout{reason}.")
    });
    let rivals = named.first().filter(|cause| !cause.rivals.is_empty()).map(|Cause { rivals, .. }| {
        let places = rivals.iter().map(|&(function, site)| subject(diff, function, site, quote));
        let places = listed(places.collect(), rivals.len());
        format!("Samples do not count calls, so they cannot tell the first cause from a change in {places}.")
    });
    let inlined = named.iter().find(|cause| cause.site.1.is_inlined);
    let inlined = inlined.map(|cause| quoted_way_to_the_line(cause.site.0, quote));
    let shares = "These causes rest on costs and counts that are estimates.";
    let shares = (diff.has_shares() && !named.is_empty()).then(|| shares.into());
    let is_idle = |(view, node): (&View, usize)| view.name(node) == IDLE.as_bytes();
    let idle = named.iter().any(|cause| is_idle(cause.function)).then(|| {
        format!(
            "{IDLE} is time in which nothing ran. To compare only the work, add --ignore '{IDLE}'."
        )
    });
    [noise, rest, drift, rivals, inlined, shares, idle].into_iter().flatten().collect()
}
