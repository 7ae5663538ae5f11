//! A function with its callers and callees.

use std::cmp::Reverse;

use anstyle::Style;

use super::figures::Figure;
use super::functions::{calls_of, cost_cells, count_cell};
use super::line::Link;
use super::table::{BOLD, Column, DIM, Page, Table};
use crate::analysis::View;
use crate::graph::Direction;
use crate::model::{ColdSort, Marks};
use crate::names::printable;

/// `add_remarks` writes between the function's name and its calls.
pub fn neighbours(page: &mut Page, view: &View, node: usize, add_remarks: impl FnOnce(&mut Page)) {
    let (graph, costs, counts_calls) = (&view.graph, view.costs(), view.graph.counts_calls());
    let sides = [Direction::Incoming, Direction::Outgoing].map(|direction| {
        let mut side: Vec<_> = graph.topology().onward(node, direction).collect();
        side.cold_sort_by_key(|&(edge, far)| {
            let figures = (costs.edge(edge).map(|it| it.value), graph.edges()[edge].count);
            (Reverse(figures), view.name(far))
        });
        side
    });
    let others = sides.iter().flatten().map(|&(_, far)| far);
    let mut labels = view.labels([node].into_iter().chain(others)).into_iter();

    page.add_gap();
    let total = costs.inclusive(node);
    page.add_linked(&labels.next().unwrap_or_default(), BOLD, Link::node(node, total.value));
    let function = graph.function(node);
    let places = [view.symbols.file_of(function), view.symbols.object_of(function)];
    let places: Vec<_> =
        places.into_iter().filter(|&place| place != "???").map(|place| printable(place)).collect();
    page.add_text(&places.join(" in "), DIM);
    add_remarks(page);

    let figures = ["cost", "%", "calls"].map(Column::figures);
    let mut table = Table::new(figures.into_iter().chain([Column::text("")]));
    let row = |cost, calls: Figure, text: String| {
        cost_cells(view, cost).into_iter().chain([calls, text.into()])
    };
    table.add(row(Some(total), calls_of(view, node, counts_calls), "total".into()), Style::new());
    table.add(row(Some(view.own(node)), Figure::default(), "self".into()), Style::new());
    for (side, name) in sides.iter().zip(["callers", "callees"]) {
        let heading = if side.is_empty() { format!("no {name}") } else { format!("{name}:") };
        table.add(row(None, Figure::default(), heading), BOLD);
        for (&(edge, far), label) in side.iter().zip(labels.by_ref()) {
            let (cost, calls) =
                (costs.edge(edge), count_cell(view.calls_along(edge), counts_calls));
            table.add(row(cost, calls, format!("  {label}{}", remark(view, edge))), Style::new());
            table.link(Link::node(far, cost.unwrap_or_default().value));
        }
    }
    page.add_table(&table);
}

fn remark(view: &View, edge: usize) -> &'static str {
    let call = &view.graph.edges()[edge];
    match view.costs().edge(edge) {
        _ if call.caller == call.callee => " (recursion)",
        None if view.graph.has_levels() => " (recursion)",
        None => " (within the cycle)",
        _ if !call.marks.contains(Marks::THROUGH_REMOVED) => "",
        _ if view.part.header().is_stripped() => " (through removed code)",
        _ => " (through frames that were not recorded)",
    }
}
