//! The tables of functions and of groups.

use super::figures::{Figure, Signs, counted, marked, separated, share, share_of};
use super::line::Link;
use super::table::{Column, DIM, Page, Table, heat};
use crate::analysis::{Group, GroupKey, Measure, View};
use crate::graph::Amount;
use crate::model::Unit;
use crate::names::printable;

/// The rows that a table shows, of how many there are.
pub struct Shown<T> {
    pub shown: Vec<T>,
    pub available: usize,
}

/// The heading of a column, with the event's name if there are several.
pub(super) fn heading(view: &View, measure: &Measure, what: &str) -> String {
    match view.measures.len() {
        1 => what.into(),
        _ => format!("{} {what}", printable(measure.metric.name())),
    }
}

/// How often a node was called, or nothing where that is not known.
pub(super) fn calls_of(view: &View, node: usize, counts_calls: bool) -> Figure {
    let calls = view.calls(node);
    match counts_calls && calls.value > 0 && view.lacks_calls(node) {
        true => marked(separated(calls.value), Signs::AT_LEAST),
        false => count_cell(calls, counts_calls),
    }
}

pub(super) fn count_cell(calls: Amount, counts_calls: bool) -> Figure {
    match counts_calls && calls.value > 0 {
        true => marked(separated(calls.value), calls.is_estimate),
        false => Figure::default(),
    }
}

/// A cost and its share, or two empty cells for a call within a cycle.
pub(super) fn cost_cells(view: &View, cost: Option<Amount>) -> [Figure; 2] {
    let cells = |cost| [view.unit().show_amount(cost), share_of(cost, view.costs().total())];
    cost.map(cells).unwrap_or_default()
}

/// A column for the cost in each event, and one for its share.
pub(super) fn cost_columns(view: &View, what: &str) -> Vec<Column> {
    let columns = |measure| [Column::figures(heading(view, measure, what)), Column::figures("%")];
    view.measures.iter().flat_map(columns).collect()
}

/// The cells of those columns, which stay empty where `costs` has none.
pub(super) fn measured_cells(view: &View, costs: impl IntoIterator<Item = Amount>) -> Vec<Figure> {
    let cells = |(it, cost): (&Measure, _)| {
        [it.metric.event().unit().show_amount(cost), share_of(cost, it.costs.total())]
    };
    let mut cells: Vec<_> = view.measures.iter().zip(costs).flat_map(cells).collect();
    cells.resize(2 * view.measures.len(), Figure::default());
    cells
}

pub(super) fn own_cells(view: &View, own: &[u64], is_shared: bool) -> Vec<Figure> {
    measured_cells(view, own.iter().map(|&value| view.self_cost(value, is_shared && value > 0)))
}

pub fn functions(page: &mut Page, view: &View, nodes: &Shown<usize>) {
    let (mut columns, has_totals) = (Vec::new(), !view.graph.edges().is_empty());
    for measure in &view.measures {
        columns.push(Column::figures(heading(view, measure, "self")));
        columns.push(Column::figures("%"));
        if has_totals {
            columns.push(Column::figures(heading(view, measure, "total")).dispensable(2));
            columns.push(Column::figures("%"));
        }
    }
    columns.extend([
        Column::figures("calls").dispensable(1),
        Column::figures("per call").dispensable(3),
    ]);
    let mut table = Table::new(columns.into_iter().chain([Column::text("function")]));

    let units: Vec<Unit> = view.measures.iter().map(|it| it.metric.event().unit()).collect();
    let (total, counts_calls) = (view.costs().total(), view.graph.counts_calls());
    for (&node, label) in nodes.shown.iter().zip(view.labels(nodes.shown.iter().copied())) {
        let mut cells = Vec::new();
        for (Measure { costs, .. }, unit) in view.measures.iter().zip(&units) {
            let own = Amount { value: costs.own(node), ..view.own(node) };
            cells.extend([unit.show_amount(own), share_of(own, costs.total())]);
            if has_totals {
                let inclusive = costs.inclusive(node);
                cells.extend([unit.show_amount(inclusive), share_of(inclusive, costs.total())]);
            }
        }
        let (mut inclusive, calls) = (view.costs().inclusive(node), view.graph.calls(node));
        inclusive.doubt_if(view.is_selected() && view.calls(node).is_estimate);
        let per_call = (counts_calls && calls > 0 && !view.lacks_calls(node))
            .then(|| marked(units[0].show_average(inclusive.value, calls), inclusive));
        cells.extend([
            calls_of(view, node, counts_calls),
            per_call.unwrap_or_default(),
            label.into(),
        ]);
        table.add(cells, heat(view.costs().own(node), total));
        table.link(Link::node(node, inclusive.value));
    }
    let shown = nodes.shown.iter().map(|&node| view.costs().own(node));
    add_with_footer(page, view, &table, shown, nodes.available, "function");
}

pub fn groups(page: &mut Page, view: &View, groups: &Shown<Group>, by: &GroupKey) {
    let others =
        [Column::figures("functions").dispensable(1), Column::text(printable(by.heading()))];
    let mut table = Table::new(cost_columns(view, "self").into_iter().chain(others));
    for group in &groups.shown {
        let others = [separated(group.members.len() as u64).into(), printable(&group.name).into()];
        let is_shared = group.members.iter().any(|&node| view.has_estimated_self(node));
        let cells = own_cells(view, &group.own, is_shared).into_iter().chain(others);
        table.add(cells, heat(group.own[0], view.costs().total()));
    }
    let shown = groups.shown.iter().map(|group| group.own[0]);
    add_with_footer(page, view, &table, shown, groups.available, by.noun());
}

pub(super) fn add_with_footer(
    page: &mut Page,
    view: &View,
    table: &Table,
    shown: impl ExactSizeIterator<Item = u64>,
    available: usize,
    noun: &str,
) {
    let (total, left_out) = (view.costs().total(), available - shown.len());
    let rest = shown.fold(total, u64::saturating_sub);
    page.add_gap();
    page.add_table(table);
    page.add_gap();
    let footer = match left_out {
        0 if rest > 0 => format!(
            "{}; other code has {} of the self cost",
            counted(available, noun),
            share(rest, total)
        ),
        0 => format!("{}, none left out", counted(available, noun)),
        _ => format!(
            "{} left out, with {} of the self cost",
            counted(left_out, noun),
            share(rest, total)
        ),
    };
    page.add_text(&footer, DIM);
}
