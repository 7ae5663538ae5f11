//! Source lines beside their cost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;
use bstr::ByteSlice;

use super::Selection;
use super::figures::{counted, marked, share};
use super::functions::cost_cells;
use super::table::{BOLD, Column, DIM, Page, Table, heat};
use crate::analysis::{LineCosts, SourceFile, View};
use crate::graph::Amount;
use crate::model::{IndexMap, Marks};
use crate::names::printable;

const CONTEXT: u32 = 2;

/// `text_of` gives the content of a source file, if it can be found.
pub fn source(
    page: &mut Page,
    view: &View,
    files: &Selection<SourceFile>,
    text_of: impl Fn(&[u8]) -> Option<Vec<u8>>,
) {
    let total = view.costs().total();
    for file in &files.shown {
        let path = view.symbols.file(file.file);
        let text = text_of(path);
        let lines: Vec<&[u8]> = text.iter().flat_map(|text| text.lines()).collect();
        page.add_gap();
        page.add_text(
            &format!(
                "{}: {} ({})",
                printable(path),
                view.unit().show(file.own),
                share(file.own, total)
            ),
            BOLD,
        );
        if text.is_none() {
            page.add_text(
                "the file was not found, so only line numbers are shown; try --source-dir",
                DIM,
            );
        } else if file.lines.last_key_value().is_some_and(|(&last, _)| last as usize > lines.len())
        {
            page.add_text(
                "the file is shorter than the profile says, so it is not the one that was compiled",
                DIM,
            );
        }
        page.add_table(&Listing::new(view, file).table(file, &lines));
    }
    let rest = files.shown.iter().map(|file| file.own).fold(total, u64::saturating_sub);
    page.add_gap();
    let footer = match files.available - files.shown.len() {
        _ if files.available == 0 => {
            "no lines to show: the code was built without -g, or the profiler records none".into()
        }
        0 => format!("{} of the self cost is in code that is not shown", share(rest, total)),
        more => format!(
            "{} of the self cost is in {} left out, and in other code",
            share(rest, total),
            counted(more, "file")
        ),
    };
    page.add_text(&footer, DIM);
}

struct Listing<'a> {
    view: &'a View<'a>,
    labels: IndexMap<usize, String>,
    counts_calls: bool,
    table: Table,
}

impl<'a> Listing<'a> {
    fn new(view: &'a View<'a>, file: &SourceFile) -> Self {
        let callees =
            file.lines.values().chain(file.inlined.values()).flat_map(|costs| costs.calls.keys());
        let nodes = || callees.clone().chain(file.inlined.keys()).copied();
        let columns = [
            Column::figures("cost"),
            Column::figures("%"),
            Column::figures("line"),
            Column::text(""),
        ];
        Self {
            view,
            labels: nodes().zip(view.labels(nodes())).collect(),
            counts_calls: view.graph.counts_calls(),
            table: Table::new(columns),
        }
    }

    fn table(mut self, file: &SourceFile, text: &[&[u8]]) -> Table {
        let mut inlined: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        file.inlined
            .keys()
            .for_each(|node| inlined.entry(file.last_lines[node]).or_default().push(*node));
        let around =
            |&line: &u32| line.saturating_sub(CONTEXT).max(1)..=line.saturating_add(CONTEXT);
        let context = file
            .lines
            .keys()
            .filter(|&&line| line > 0)
            .flat_map(around)
            .filter(|&line| line as usize <= text.len());
        let shown: BTreeSet<u32> =
            context.chain(file.lines.keys().chain(inlined.keys()).copied()).collect();

        let mut previous = None;
        for line in shown {
            if !text.is_empty()
                && previous.replace(line).is_some_and(|previous| previous + 1 < line)
            {
                self.table.add(["", "", "⋮", ""].map(String::from), DIM);
            }
            if line > 0 {
                let code = text
                    .get(line as usize - 1)
                    .map(|code| code.replace("\t", "    "))
                    .unwrap_or_default();
                self.add(file.lines.get(&line), line.to_string(), printable(&code).into());
            } else if let Some(costs) = file.lines.get(&0) {
                self.add(Some(costs), String::new(), "(at no known line)".into());
            }
            for node in inlined.get(&line).into_iter().flatten() {
                let text = format!("(system code inlined into {})", self.labels[node]);
                self.add(Some(&file.inlined[node]), String::new(), text);
            }
        }
        self.table
    }

    fn add(&mut self, costs: Option<&LineCosts>, number: String, text: String) {
        let own = costs.map(|costs| costs.own);
        let style = own.map_or(Style::new(), |own| heat(own, self.view.costs().total()));
        self.table.add(
            cost_cells(self.view, own.map(Amount::measured)).into_iter().chain([number, text]),
            style,
        );

        let mut calls: Vec<_> = costs.iter().flat_map(|costs| costs.calls.values()).collect();
        calls.sort_by_key(|call| {
            (Reverse(call.cost.map(|cost| cost.value)), &self.labels[&call.callee])
        });
        for call in calls {
            let mut text = format!("  → {}", self.labels[&call.callee]);
            if self.counts_calls && call.count > 0 {
                let count = marked(
                    counted(call.count, "call"),
                    call.marks.contains(Marks::ESTIMATED_COUNT),
                );
                text = format!("{text} ({count})");
            }
            self.table.add(
                cost_cells(self.view, call.cost).into_iter().chain([String::new(), text]),
                DIM,
            );
        }
    }
}
