//! Lists of parts, and of the files that they are written to.

use anstyle::Style;
use bstr::BStr;

use super::figures::{Figure, separated, share};
use super::functions::{calls_of, cost_cells};
use super::table::{Column, Look, Page, Table};
use super::title::program;
use crate::analysis::{PartSummary, View};
use crate::model::{IndexMap, IndexSet, Part};
use crate::names::printable;

/// The total of each event, over several parts.
pub fn totals_of<'a>(parts: &[&'a Part]) -> IndexMap<&'a BStr, u128> {
    let mut totals: IndexMap<&BStr, u128> = IndexMap::default();
    for part in parts {
        for (event, &total) in part.header().event_names().zip(part.totals()) {
            *totals.entry(event).or_default() += u128::from(total);
        }
    }
    totals
}

/// A row for each piece: its name, its totals, and what it holds.
pub fn pieces<'a>(
    heading: &str,
    pieces: impl Iterator<Item = (String, &'a [u8], &'a [&'a Part])>,
) -> String {
    const MOST_EVENTS: usize = 4;
    let pieces: Vec<_> =
        pieces.map(|(name, subject, parts)| (name, subject, totals_of(parts))).collect();
    let events: IndexSet<_> =
        pieces.iter().flat_map(|(_, _, totals)| totals.keys().copied()).collect();
    let events = || events.iter().take(MOST_EVENTS);
    let figures = events().map(|event| Column::figures(printable(event)));
    let mut table = Table::new(
        [Column::text(heading)].into_iter().chain(figures).chain([Column::text("holds")]),
    );
    for (name, subject, totals) in &pieces {
        let totals = events()
            .map(|event| totals.get(event).map(|&total| separated(total)).unwrap_or_default());
        table.add(
            [name.clone()].into_iter().chain(totals).chain([printable(subject).into()]),
            Style::new(),
        );
    }
    let mut page = Page::new(Look::default());
    page.add_table(&table);
    page.into_text()
}

/// Each part with its total, and with its top function or the one that `was_asked_for`.
pub fn parts(summaries: &[PartSummary], event: &[u8], was_asked_for: bool, look: Look) -> String {
    let mut table = Table::new([
        Column::figures("part"),
        Column::figures("process").dispensable(3),
        Column::figures("thread"),
        Column::text("program").dispensable(2),
        Column::figures(printable(event)),
        Column::figures("self").dispensable(1),
        Column::figures("%"),
        Column::figures("total").dispensable(1),
        Column::figures("%"),
        Column::figures("calls").dispensable(4),
        Column::text(if was_asked_for { "function" } else { "top function" }),
    ]);
    for (PartSummary { part, view, nodes }, place) in summaries.iter().zip(1..) {
        let header = part.header();
        let ids = [header.dump.or(Some(place)), header.process, header.thread];
        let mut cells: Vec<Figure> =
            ids.map(|id| id.map(|id| id.to_string().into()).unwrap_or_default()).into();
        cells.push(program(header).unwrap_or_default().into());
        if let Some(view) = view {
            cells.push(view.unit().show(view.costs().total()).into());
            cells.extend(function_cells(view, nodes, was_asked_for));
        }
        cells.resize(11, Figure::default());
        table.add(cells, Style::new());
    }
    let mut page = Page::new(look);
    page.add_table(&table);
    summaries.first().map(|summary| page.finish(summary.part.header())).unwrap_or_default()
}

fn function_cells(view: &View, nodes: &[usize], was_asked_for: bool) -> Vec<Figure> {
    let Some(&node) = nodes.first() else {
        return if was_asked_for {
            vec!["0".into(), share(0, 1).into(), "0".into(), share(0, 1).into()]
        } else {
            Vec::new()
        };
    };
    let mut cells = Vec::from(cost_cells(view, Some(view.own(node))));
    if was_asked_for {
        cells.extend(cost_cells(view, Some(view.costs().inclusive(node))));
        cells.push(calls_of(view, node, view.graph.counts_calls()));
    }
    cells.resize(5, Figure::default());
    cells.extend(view.labels(nodes.iter().copied()).into_iter().next().map(Figure::from));
    cells
}
