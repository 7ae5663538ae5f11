//! What only the terminal's browser shows: its heading, its small chart, and lists to choose from.

use std::ops::Range;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::functions::cost_cells;
use super::line::Link;
use super::table::{BOLD, Column, DIM, Page, Table};
use super::text::elided;
use super::timeline::{axis_lines, block, phase_marks};
use super::title::{description, extent_of_run, program, selected_share, stripping, totals};
use crate::analysis::{ThreadCost, Timeline, View};
use crate::graph::Amount;
use crate::model::{Caveat, Metric};
use crate::names::printable;

/// The title, and below it the selection as `options`. If those `say_strip`, the title does not.
pub fn heading(page: &mut Page, view: &View, options: &[String], say_strip: bool) {
    const SHORTEST_PROGRAM: usize = 20;
    let (header, width) = (view.part.header(), page.look().width.unwrap_or(usize::MAX));
    let facts =
        totals(view, false).into_iter().chain(selected_share(view)).chain(extent_of_run(view));
    let stripped = stripping(header).filter(|it| !(say_strip && it.0 == Caveat::ChargedToCallers));
    let facts = Vec::from_iter(facts.chain(stripped.map(|(_, text)| text.into()))).join(" · ");
    let room = width.saturating_sub(facts.width() + " · ".width()).max(SHORTEST_PROGRAM);
    let program = program(header).map(|it| format!("{} · ", elided(&it, room)));
    page.add_text(&(program.unwrap_or_default() + &facts), BOLD);

    // The lines can be pasted into a shell.
    let mut line = options.first().map_or("no selection", String::as_str).to_owned();
    for option in options.iter().skip(1) {
        match line.width() + option.width() + r"  \".len() <= width {
            true => line.push(' '),
            false => page.add_text(&format!(r"{} \", std::mem::take(&mut line)), Style::new()),
        }
        line += option;
    }
    page.add_text(&line, Style::new());
}

pub fn remark(page: &mut Page, text: &str) {
    page.add_text(&printable(text.as_bytes()), Style::new());
}

/// Each key with what it does.
pub fn keys(page: &mut Page, keys: &[(&str, &str)]) {
    let mut table = Table::new([Column::text(""), Column::text("")]);
    keys.iter().for_each(|&(key, meaning)| table.add([key, meaning], Style::new()));
    page.add_table(&table);
}

/// Each with its total.
pub(crate) fn events(page: &mut Page, view: &View, metrics: &[Metric]) {
    let mut table = Table::new([Column::figures("total"), Column::text("event")]);
    for (place, metric) in metrics.iter().enumerate() {
        let is_estimate = view.part.header().has_estimated_total(metric);
        let total = Amount::new(metric.of(view.part.totals()), is_estimate);
        let meaning = description(metric.event()).map(|text| format!(" ({text})"));
        let name = format!("{}{}", printable(metric.name()), meaning.unwrap_or_default());
        table.add([metric.event().unit().show_amount(total), name.into()], Style::new());
        table.link(Link::item(place));
    }
    page.add_table(&table);
}

/// All threads together are item 0.
pub(crate) fn threads(page: &mut Page, view: &View, threads: &[ThreadCost]) {
    let figures = ["cost", "%", "id"].map(Column::figures);
    let mut table = Table::new(figures.into_iter().chain([Column::text("thread")]));
    let total = view.total(&view.measures[0]);
    let single = threads.iter().map(|ThreadCost { thread, cost, .. }| {
        let id = thread.id.map(|id| id.to_string()).unwrap_or_default();
        (Amount { value: *cost, ..total }, id, printable(&thread.shown_name()).into())
    });
    let rows = [(total, String::new(), String::from("(all)"))].into_iter().chain(single);
    for (place, (cost, id, name)) in rows.enumerate() {
        let cells = cost_cells(view, Some(cost)).into_iter().chain([id.into(), name.into()]);
        table.add(cells, Style::new());
        table.link(Link::item(place));
    }
    page.add_table(&table);
    page.add_text(if threads.len() < 2 { "there is no other thread to choose" } else { "" }, DIM);
}

/// The cost of all threads over time, in three rows.
pub struct Chart {
    pub blocks: String,
    /// The number of the phase in each column. It is empty if there are no phases.
    pub phases: String,
    pub axis: String,
    /// The columns of the selected times.
    pub selected: Vec<Range<usize>>,
}

impl Chart {
    pub fn new(timeline: &Timeline, selected: &[Range<u64>], room: usize) -> Self {
        let (Timeline { axis, phases, .. }, sums) = (timeline, timeline.sums());
        let highest = sums.iter().copied().max().unwrap_or(0).max(1);
        let width = (room / axis.columns.max(1)).max(1);
        let widened = |cells: Vec<char>| {
            String::from_iter(cells.into_iter().flat_map(|cell| std::iter::repeat_n(cell, width)))
        };
        let [line, labels] = axis_lines(axis, width, room);
        // The last label may reach beyond the line.
        let line = format!("{line:0$}", labels.len());
        let labels = labels.chars().chain(std::iter::repeat(' '));
        let columns = |span| axis.columns_of(span);
        Self {
            blocks: widened(sums.iter().map(|&cost| block(cost, highest)).collect()),
            phases: widened(phase_marks(axis, phases)).trim_end().into(),
            axis: line
                .chars()
                .zip(labels)
                .map(|(line, it)| if it == ' ' { line } else { it })
                .collect(),
            selected: selected
                .iter()
                .map(columns)
                .map(|it| it.start * width..it.end * width)
                .collect(),
        }
    }

    /// The place in the timeline of the phase that a column shows.
    pub fn phase_at(&self, column: usize) -> Option<usize> {
        Some(self.phases.chars().nth(column)?.to_digit(10)? as usize - 1)
    }
}
