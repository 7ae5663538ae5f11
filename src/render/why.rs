//! The answer to `--why`.

use anstyle::Style;

use super::figures::{counted, counted_calls, listed, marked, separated, share_of, times};
use super::functions::calls_of;
use super::site::{at_site, how_to_get_the_line};
use super::table::{BOLD, Column, DIM, Page, Table};
use crate::analysis::{Answer, Cycle, Explanation, Fork, Multiplier, Step, View};
use crate::model::ColdSort;

/// A smaller share would be shown as 0.0%.
const LEAST_COVERED: f64 = 0.0005;

/// Figures above this share of another count as the same.
const NEARLY_ALL: f64 = 0.9;

const MOST_NAMED: usize = 5;

/// `others` match the same pattern. Of the callers, at most `most` are shown: those that cover most.
pub fn why(
    page: &mut Page,
    view: &View,
    (node, others): (usize, &[usize]),
    explanation: &Explanation,
    most: usize,
) {
    let matches: Vec<_> =
        [node].into_iter().chain(others.iter().copied().take(MOST_NAMED)).collect();
    let labels = view.labels(matches.iter().copied());
    page.add_gap();
    page.add_text(&format!("{} costs {}.", labels[0], cost_and_calls(view, node)), BOLD);
    answer(page, view, node, &explanation.answer);
    add_callers(page, view, node, explanation, most);
    if !others.is_empty() {
        let other = |(&node, label)| format!("{label} with {}", cost_and_calls(view, node));
        let named = matches.iter().zip(&labels).skip(1).map(other).collect();
        page.add_gap();
        page.add_text(&format!("The pattern also matches {}.", listed(named, others.len())), DIM);
    }
}

/// Only the sentences of [`why`].
pub fn answer(page: &mut Page, view: &View, node: usize, answer: &Answer) {
    for (text, _) in sentences(view, node, answer) {
        page.add_text(&text, Style::new());
    }
    let counts = answer.multipliers().flat_map(|step| [step.entries, step.calls]);
    for amount in counts.chain([view.costs().inclusive(node), view.calls(node)]) {
        page.shows(amount);
    }
}

/// `50 (5.0%) in 2 calls`.
fn cost_and_calls(view: &View, node: usize) -> String {
    let inclusive = view.costs().inclusive(node);
    let calls = match view.graph.counts_calls() {
        true if view.lacks_calls(node) => {
            format!(" in at least {}", counted(view.graph.calls(node), "call"))
        }
        true => format!(" in {}", counted_calls(view.calls(node))),
        false => String::new(),
    };
    let share = share_of(inclusive, view.costs().total());
    format!("{} ({share}){calls}", view.unit().show_amount(inclusive))
}

fn add_callers(page: &mut Page, view: &View, node: usize, explanation: &Explanation, most: usize) {
    let whole = view.costs().inclusive(node).value.max(1) as f64;
    let mut callers: Vec<_> = explanation.callers.iter().enumerate().collect();
    callers.retain(|(_, caller)| caller.covers.value / whole >= LEAST_COVERED);
    callers.cold_sort_by_key(|(_, caller)| std::cmp::Reverse(caller.covers.value as u64));
    callers.truncate(most);
    callers.cold_sort_by_key(|&(place, _)| place);
    let labels =
        view.labels([node].into_iter().chain(callers.iter().map(|(_, caller)| caller.node)));

    let figures = ["distance", "covers", "calls"].map(Column::figures);
    let mut table = Table::new(figures.into_iter().chain([Column::text("caller")]));
    for ((_, caller), label) in callers.iter().zip(&labels[1..]) {
        let percent = 100.0 * caller.covers.value / whole;
        let covers = marked(format!("{percent:.1}%"), caller.covers.is_estimate);
        let calls = calls_of(view, caller.node, view.graph.counts_calls());
        table.add([caller.distance.to_string().into(), covers, calls, label.into()], Style::new());
    }
    page.add_gap();
    if !callers.is_empty() {
        page.add_table(&table);
    }
    if let left_out @ 1.. = explanation.callers.len() - callers.len() {
        page.add_gap();
        page.add_text(&format!("{} left out", counted(left_out, "caller")), DIM);
    }
}

/// Where the calls of a node multiply. Each sentence comes with the multiplier that it names.
pub(super) fn sentences<'a>(
    view: &View,
    node: usize,
    answer: &'a Answer,
) -> Vec<(String, Option<&'a Multiplier>)> {
    let (calls, product) = (view.graph.calls(node), answer.product());
    let is_partial = !answer.steps.is_empty() && product < NEARLY_ALL * calls as f64;
    let shows_factors = answer.steps.len() > 1 || is_partial;
    let step = |(place, step): (usize, &'a Step)| {
        let subject = if place == 0 { "The count" } else { "It" };
        let by =
            if shows_factors { format!(" by {}", factor(step.factor())) } else { String::new() };
        let place = match step {
            Step::Line(multiplier) => multiplication(view, multiplier),
            Step::Cycle(cycle) => within(view, cycle),
        };
        (format!("{subject} multiplies{by} in {place}."), step.multiplier())
    };
    let partial = (is_partial && answer.fork.is_none()).then(|| {
        let (product, calls) = (separated(product.round() as u64), separated(calls));
        format!("That way accounts for about {product} of the {calls} calls.")
    });
    let fork = answer.fork.as_ref().map(|fork| format!("{}.", doubt(view, fork)));
    let has_doubt = fork.is_some() || answer.multipliers().count() < answer.steps.len();
    let advice = (has_doubt && view.part.is_from_callgrind())
        .then(|| "To tell callers apart, record with Callgrind's --separate-callers=N.".into());
    let is_inlined = answer.multipliers().any(|step| step.site.is_inlined);
    let inlined = is_inlined.then(|| how_to_get_the_line(view));
    let nothing = (answer.steps.is_empty() && fork.is_none()).then(|| no_answer(view, node));
    let remarks = [nothing, partial, fork, advice, inlined].into_iter().flatten();
    let steps = answer.steps.iter().enumerate().map(step);
    steps.chain(remarks.map(|remark| (remark, None))).collect()
}

fn no_answer(view: &View, node: usize) -> String {
    let topology = view.graph.topology();
    match topology.incoming(node).any(|edge| topology.ends(edge).0 != node) {
        false => "The profile has no caller of it.",
        true if view.graph.counts_calls() => "No call site above it multiplies the count.",
        true => "The profile does not count calls, so only the shares are known.",
    }
    .into()
}

/// Three digits at least.
fn factor(factor: f64) -> String {
    let decimals = if factor < 10.0 { 100.0 } else { 10.0 };
    match factor {
        ..100.0 => ((factor * decimals).round() / decimals).to_string(),
        _ => separated(factor.round() as u64),
    }
}

fn multiplication(view: &View, step: &Multiplier) -> String {
    let others = [step.through, step.recursive].map(|node| node.unwrap_or(step.callee));
    let labels = view.labels([step.caller, step.callee].into_iter().chain(others));
    let (entries, calls) = (times(step.entries), counted_calls(step.calls));
    let through = step.through.map(|_| format!(" through {}", labels[2])).unwrap_or_default();
    let mut how = match step.recursive {
        Some(_) => format!("{} is entered {entries}, and recursion adds {calls}", labels[3]),
        None => format!("entered {entries}, it makes {calls} to {}{through}", labels[1]),
    };
    match step.calls_at_site {
        Some(value) => {
            let calls = marked(separated(value), step.calls.is_estimate);
            how += &format!(", {calls} of them from there");
        }
        None if step.recursive.is_some() => how += " from there",
        None => {}
    }
    let leading = step.factor * step.entries.value as f64;
    if step.recursive.is_none() && leading < NEARLY_ALL * step.calls.value as f64 {
        how += &format!("; about {} of those lead here", separated(leading.round() as u64));
    }
    format!("{}{}: {how}", labels[0], at_site(view, step.site, str::to_owned))
}

fn within(view: &View, Cycle { fork, entry, entries, .. }: &Cycle) -> String {
    let (entry, entries) = (view.labels([*entry]).concat(), times(*entries));
    let doubt = doubt(view, fork);
    format!("a cycle of calls, entered {entries} through {entry}, at no known line. {doubt}")
}

fn doubt(view: &View, Fork { node, callers }: &Fork) -> String {
    let named = [node].into_iter().chain(callers.iter().take(MOST_NAMED));
    let mut labels = view.labels(named.copied());
    match listed(labels.split_off(1), callers.len()) {
        none if none.is_empty() => {
            format!("The profile does not say what calls {}, or how often", labels[0])
        }
        callers => format!(
            "The profile cannot tell which callers of {} lead here, among {callers}",
            labels[0]
        ),
    }
}
