//! The answer to `--why`.

use anstyle::Style;

use super::figures::{counted, counted_calls, marked, share_of, times};
use super::functions::calls_of;
use super::site::at_site;
use super::table::{BOLD, Column, DIM, Page, Table};
use crate::analysis::{Explanation, Multiplier, View};

/// Shows the callers that cover most cost, at most `most` of them, nearest first.
pub fn why(page: &mut Page, view: &View, node: usize, explanation: &Explanation, most: usize) {
    let mut callers: Vec<_> = explanation.callers.iter().enumerate().collect();
    callers.sort_by_key(|(_, caller)| std::cmp::Reverse(caller.covers.value as u64));
    callers.truncate(most);
    callers.sort_by_key(|&(place, _)| place);
    let labels =
        view.labels([node].into_iter().chain(callers.iter().map(|(_, caller)| caller.node)));

    let (inclusive, counts_calls) = (view.costs().inclusive(node), view.graph.counts_calls());
    let cost = format!(
        "{} ({})",
        view.unit().show_amount(inclusive),
        share_of(inclusive, view.costs().total())
    );
    let calls = if counts_calls {
        match view.lacks_calls(node) {
            true => format!(" in at least {}", counted(view.graph.calls(node), "call")),
            false => format!(" in {}", counted_calls(view.calls(node))),
        }
    } else {
        String::new()
    };
    page.add_gap();
    page.add_text(&format!("{} costs {cost}{calls}.", labels[0]), BOLD);
    page.add_text(
        &answer(view, explanation.multiplier, !explanation.callers.is_empty()),
        Style::new(),
    );
    let counts = explanation.multiplier.iter().flat_map(|step| [step.entries, step.calls]);
    for amount in counts.chain([inclusive, view.calls(node)]) {
        page.shows(amount);
    }

    let figures = ["distance", "covers", "calls"].map(Column::figures);
    let mut table = Table::new(figures.into_iter().chain([Column::text("caller")]));
    for ((_, caller), label) in callers.iter().zip(&labels[1..]) {
        let percent = 100.0 * caller.covers.value / inclusive.value.max(1) as f64;
        let covers = marked(format!("{percent:.1}%"), caller.covers.is_estimate);
        let distance = caller.distance.to_string();
        table.add(
            [distance.into(), covers, calls_of(view, caller.node, counts_calls), label.into()],
            Style::new(),
        );
    }
    page.add_gap();
    page.add_table(&table);
    if let left_out @ 1.. = explanation.callers.len() - callers.len() {
        page.add_text(&format!("{} left out", counted(left_out, "caller")), DIM);
    }
}

/// Where the calls multiply, in one sentence.
pub(super) fn answer(view: &View, multiplier: Option<Multiplier>, has_callers: bool) -> String {
    match multiplier {
        Some(multiplier) => multiplication(view, multiplier),
        None if !has_callers => "The profile has no caller of it.".into(),
        None if view.graph.counts_calls() => "No call site above it multiplies the count.".into(),
        None => "The profile does not count calls, so only the shares are known.".into(),
    }
}

fn multiplication(view: &View, step: Multiplier) -> String {
    let labels = view.labels([step.caller, step.callee].into_iter().chain(step.through));
    let (caller, callee) = (&labels[0], &labels[1]);
    let through = labels.get(2).map(|label| format!(" through {label}")).unwrap_or_default();
    let (entries, calls) = (times(step.entries), counted_calls(step.calls));
    let how = match step.is_recursion {
        true => format!("{callee} is entered {entries}, and recursion adds {calls} from there"),
        false => format!("entered {entries}, it makes {calls} to {callee}{through}"),
    };
    format!("The count multiplies in {caller}{}: {how}.", at_site(view, step.site, str::to_owned))
}
