//! Source lines beside their cost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;

use super::Shown;
use super::figures::{counted, counted_calls, share};
use super::functions::{add_with_footer, cost_columns, measured_cells, own_cells};
use super::line::Link;
use super::site::how_to_get_the_line;
use super::source_text::{Excerpt, SourceFault, SourceText, SourceTexts, add_remarks, code};
use super::table::{BOLD, Column, DIM, Page, Table, heat};
use crate::analysis::{CostlyLine, LineCosts, SourceFile, View};
use crate::model::{ColdSort, FileId, IndexMap};
use crate::names::{base_name, printable};

fn no_lines(view: &View) -> &'static str {
    match view.is_selected() {
        true => "no lines to show in this selection",
        false if view.costs().total() == 0 => "no lines to show: this event has no cost",
        false => "no lines to show: the code was built without -g, or the profiler records none",
    }
}

pub fn source(page: &mut Page, view: &View, files: &Shown<(SourceFile, SourceText)>) {
    let total = view.costs().total();
    for (file, text) in &files.shown {
        let (path, cost) = (printable(view.symbols.file(file.file)), view.unit().show(file.own));
        page.add_gap();
        page.add_text(&format!("{path}: {cost} ({})", share(file.own, total)), BOLD);
        page.add_text(text.fault.map_or("", SourceFault::remark), DIM);
        page.add_table(&annotated(view, file, &text.lines));
    }
    let rest = files.shown.iter().map(|(file, _)| file.own).fold(total, u64::saturating_sub);
    page.add_gap();
    let footer = match files.available - files.shown.len() {
        _ if files.available == 0 => no_lines(view).into(),
        0 => format!("{} of the self cost is in code that is not shown", share(rest, total)),
        more => format!(
            "{} of the self cost is in {} left out, and in other code",
            share(rest, total),
            counted(more, "file")
        ),
    };
    page.add_text(&footer, DIM);
    if files.shown.iter().any(|(file, _)| !file.inlined.is_empty()) {
        page.add_text(&how_to_get_the_line(view), DIM);
    }
}

fn annotated(view: &View, file: &SourceFile, text: &Excerpt) -> Table {
    let costs = file.lines.values().chain(file.inlined.values());
    let mut listing = Listing::new(view, "line", costs, file.inlined.keys().copied());
    let mut inlined: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    file.inlined
        .keys()
        .for_each(|node| inlined.entry(file.last_lines[node]).or_default().push(*node));
    let shown: BTreeSet<u32> =
        text.keys().chain(file.lines.keys()).chain(inlined.keys()).copied().collect();

    let mut previous = None;
    for line in shown {
        if !text.is_empty() && previous.replace(line).is_some_and(|previous| previous + 1 < line) {
            listing.add_remark("⋮", String::new(), DIM);
        }
        if line > 0 {
            listing.add(
                file.lines.get(&line),
                line,
                line.to_string(),
                text.get(&line).map(|it| code(it)).unwrap_or_default(),
            );
        } else if let Some(costs) = file.lines.get(&0) {
            listing.add(Some(costs), 0, String::new(), "(at no known line)".into());
        }
        for node in inlined.get(&line).into_iter().flatten() {
            let whose = if file.has_inlined_packages { "library" } else { "system" };
            let text = format!("({whose} code inlined into {})", listing.labels[node]);
            listing.add(Some(&file.inlined[node]), 0, String::new(), text);
        }
    }
    listing.table
}

/// Rows of code, each with its self cost and with its calls below it.
pub(super) struct Listing<'a> {
    view: &'a View<'a>,
    labels: IndexMap<usize, String>,
    pub table: Table,
}

impl<'a> Listing<'a> {
    /// `place` heads the column of line numbers or addresses. `others` get labels too.
    pub(super) fn new<'b>(
        view: &'a View<'a>,
        place: &str,
        costs: impl Iterator<Item = &'b LineCosts>,
        others: impl Iterator<Item = usize>,
    ) -> Self {
        let nodes: Vec<_> =
            costs.flat_map(|costs| costs.calls.keys().copied()).chain(others).collect();
        let columns = cost_columns(view, "cost")
            .into_iter()
            .chain([Column::figures(place), Column::text("")]);
        Self {
            view,
            labels: nodes.iter().copied().zip(view.labels(nodes.clone())).collect(),
            table: Table::new(columns),
        }
    }

    pub(super) fn add_remark(&mut self, place: &str, text: String, style: Style) {
        self.table.add(
            own_cells(self.view, &[], false).into_iter().chain([place.into(), text.into()]),
            style,
        );
    }

    pub(super) fn add(
        &mut self,
        costs: Option<&LineCosts>,
        line: u32,
        place: String,
        text: String,
    ) {
        let own = costs.map_or(&[][..], |costs| &costs.own);
        let style = own.first().map_or(Style::new(), |&own| heat(own, self.view.costs().total()));
        self.table.add(
            own_cells(self.view, own, costs.is_some_and(|costs| costs.is_own_estimate))
                .into_iter()
                .chain([place.into(), text.into()]),
            style,
        );
        self.table.link(Link::code(line, own.first().copied().unwrap_or(0)));

        let mut calls: Vec<_> = costs.iter().flat_map(|costs| &costs.calls).collect();
        calls.cold_sort_by_key(|(callee, call)| {
            (Reverse(call.costs.first().map(|it| it.value)), &self.labels[*callee])
        });
        for (callee, call) in calls {
            let mut text = format!("  → {}", self.labels[callee]);
            if self.view.graph.counts_calls() && call.count.value > 0 {
                text = format!("{text} ({})", counted_calls(call.count));
            }
            let cells = measured_cells(self.view, call.costs.iter().copied());
            self.table.add(cells.into_iter().chain(["".into(), text.into()]), DIM);
            self.table.link(Link::node(*callee, call.costs.first().map_or(0, |cost| cost.value)));
        }
    }
}

/// The costliest lines, each with its text if that was found.
pub fn lines(page: &mut Page, view: &View, lines: &Shown<CostlyLine>, texts: &SourceTexts) {
    if lines.available == 0 {
        page.add_gap();
        return page.add_text(no_lines(view), DIM);
    }
    let others = [Column::text("line"), Column::text("function").dispensable(1), Column::text("")];
    let mut table = Table::new(cost_columns(view, "self").into_iter().chain(others));
    for (line, label) in
        lines.shown.iter().zip(view.labels(lines.shown.iter().map(|line| line.node)))
    {
        const WIDEST_LABEL: usize = 40;
        let file = view.symbols.file(line.file);
        let (place, text) = match (printable(base_name(file)), line.line) {
            (name, 0) => (name.into(), "(inlined library code)".into()),
            (_, number) if line.file == FileId::UNKNOWN => {
                (format!("line {number}"), String::new())
            }
            (name, line) => (format!("{name}:{line}"), texts[file].quote(line)),
        };
        let label = if view.has_full_names {
            label
        } else {
            super::text::elided(&label, WIDEST_LABEL).into()
        };
        let others = [place, label, text];
        let cells = own_cells(view, &line.own, view.has_estimated_lines(line.node))
            .into_iter()
            .chain(others.map(Into::into));
        table.add(cells, heat(line.own[0], view.costs().total()));
    }
    let shown = lines.shown.iter().map(|line| line.own[0]);
    add_with_footer(page, view, &table, shown, lines.available, "line");
    if lines.shown.iter().any(|line| line.line == 0) {
        page.add_text(&how_to_get_the_line(view), DIM);
    }
    add_remarks(page, texts);
}
