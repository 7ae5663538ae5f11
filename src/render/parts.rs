//! Lists of parts, and of the files that they are written to.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use bstr::{BStr, ByteSlice};
use serde::Serialize;

use super::figures::{Figure, separated, share};
use super::functions::{calls_of, cost_cells};
use super::json::{self, FunctionRow, function_row};
use super::table::{BOLD, Column, Look, Page, Table};
use super::text::elided;
use super::title::program;
use crate::analysis::{PartSummary, View};
use crate::model::{Header, IndexMap, IndexSet, Part, Topic};
use crate::names::{base_name, printable};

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
        Column::figures("process").dispensable(5),
        Column::figures("dump"),
        Column::figures("thread"),
        Column::text("name"),
        Column::text("program").dispensable(5),
        Column::text("trigger").dispensable(1),
        Column::text("file").dispensable(3),
        Column::figures(printable(event)),
        Column::figures("self").dispensable(2),
        Column::figures("%"),
        Column::figures("total").dispensable(2),
        Column::figures("%"),
        Column::figures("calls").dispensable(4),
        Column::text(if was_asked_for { "function" } else { "top function" }),
    ]);
    let shows_dumps =
        summaries.iter().any(|it| it.part.header().dump.is_some_and(|dump| dump != it.row as u64));
    for PartSummary { row, part, view, nodes } in summaries {
        const LONGEST: usize = 40;
        let header = part.header();
        let ids =
            [Some(*row as u64), header.process, header.dump.filter(|_| shows_dumps), header.thread];
        let mut cells: Vec<Figure> =
            ids.map(|id| id.map(|id| id.to_string().into()).unwrap_or_default()).into();
        let text = |text: Option<&[u8]>| {
            Figure::from(elided(&printable(text.unwrap_or_default()), LONGEST))
        };
        cells.extend([
            text(part.thread_name().as_ref().map(|name| &name[..])),
            program(header).unwrap_or_default().into(),
            text(header.trigger()),
            text(file(header).map(base_name)),
        ]);
        if let Some(view) = view {
            cells.push(view.unit().show_amount(view.total(&view.measures[0])));
            cells.extend(function_cells(view, nodes, was_asked_for));
        }
        cells.resize(15, Figure::default());
        table.add(cells, Style::new());
    }
    let mut page = Page::new(look);
    let selected =
        summaries.first().into_iter().flat_map(|it| it.part.header().notes(Topic::Selected));
    page.add_text(&Vec::from_iter(selected.map(|text| printable(text))).join("; "), BOLD);
    page.add_table(&table);
    summaries.first().map(|summary| page.finish(summary.part.header())).unwrap_or_default()
}

/// The file that a part was read from, unless that was standard input.
fn file(header: &Header) -> Option<&[u8]> {
    header
        .file
        .as_ref()
        .map(|path| path.as_os_str().as_encoded_bytes())
        .filter(|&path| path != b"-")
}

#[derive(Serialize)]
struct PartList<'a> {
    version: u32,
    parts: Vec<PartRow<'a>>,
}

#[derive(Serialize)]
struct PartRow<'a> {
    part: usize,
    process: Option<u64>,
    dump: Option<u64>,
    thread: Option<u64>,
    thread_name: Option<String>,
    program: Option<Cow<'a, str>>,
    trigger: Option<Cow<'a, str>>,
    file: Option<Cow<'a, str>>,
    events: Vec<Cow<'a, str>>,
    totals: &'a [u64],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    total_is_estimate: bool,
    function: Option<FunctionRow<'a>>,
}

pub fn parts_json(summaries: &[PartSummary], out: &mut dyn Write) -> io::Result<()> {
    let rows = summaries.iter().map(|PartSummary { row, part, view, nodes }| {
        let header = part.header();
        PartRow {
            part: *row,
            process: header.process,
            dump: header.dump,
            thread: header.thread,
            thread_name: part.thread_name().map(|name| name.to_string()),
            program: header.command.as_ref().map(|command| command.to_str_lossy()),
            trigger: header.trigger().map(<[u8]>::to_str_lossy),
            file: file(header).map(<[u8]>::to_str_lossy),
            events: header.events.iter().map(|event| event.name.to_str_lossy()).collect(),
            totals: part.totals(),
            total_is_estimate: header.has_any_estimated_total(),
            function: view
                .as_ref()
                .zip(nodes.first())
                .map(|(view, &node)| function_row(view, node)),
        }
    });
    json::write(&PartList { version: json::VERSION, parts: rows.collect() }, out)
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
