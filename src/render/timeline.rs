//! A timeline as a chart of text with its phases, and as JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use bstr::ByteSlice;
use serde::Serialize;
use serde_json::Number;
use unicode_width::UnicodeWidthStr;

use super::figures::{counted, marked, share, share_of};
use super::json;
use super::line::Link;
use super::table::{Column, DIM, Look, Page, Table};
use super::text::elided;
use crate::analysis::{Axis, Lane, Phase, Timeline, View};
use crate::graph::Amount;
use crate::model::Unit;
use crate::names::IDLE;
use crate::transform::{TimeRange, seconds};

pub(super) const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const LONGEST_NAME: usize = 22;
const COST_WIDTH: usize = 8;
const PHASES: &str = "phase";
const COLUMNS_PER_TICK: usize = 10;

/// How many columns a chart can have beside lanes with these names.
pub fn columns_for(names: &[String], look: Look) -> usize {
    look.width.unwrap_or(100).saturating_sub(margin(names.iter())).clamp(COLUMNS_PER_TICK, 240)
}

fn margin<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.map(|name| name.width().min(LONGEST_NAME)).fold(PHASES.len(), usize::max) + COST_WIDTH + 3
}

pub fn timeline(page: &mut Page, view: &View, timeline: &Timeline) {
    page.add_gap();
    if timeline.lanes.is_empty() {
        return page.add_text("there is no cost to draw", DIM);
    }
    add_chart(page, view, timeline);
    page.add_gap();
    add_phases(page, view, timeline);
    let idle = view.graph.nodes().find(|&node| view.name(node) == IDLE.as_bytes());
    if let Some(idle) =
        idle.map(|node| view.costs().own(node)).filter(|&it| it > view.costs().total() / 20)
    {
        let share = share(idle, view.costs().total());
        page.add_text(
            &format!("{share} of this is {IDLE}; to draw only the work, add --ignore '{IDLE}'"),
            DIM,
        );
    }
}

fn add_chart(page: &mut Page, view: &View, Timeline { axis, lanes, phases, .. }: &Timeline) {
    let names: Vec<_> = lanes.iter().map(|lane| lane.name.clone()).collect();
    let (margin, room) = (margin(names.iter()), columns_for(&names, page.look()));
    // A few columns are drawn wider.
    let width = (room / axis.columns).clamp(1, 4);
    let row = |name: &str, cost: &str, cells: &mut dyn Iterator<Item = char>| {
        let name = elided(name, LONGEST_NAME);
        let padding = (margin - 2).saturating_sub(name.width());
        let cells: String = cells.flat_map(|cell| std::iter::repeat_n(cell, width)).collect();
        format!("{name}{cost:>padding$}  {cells}").trim_end().to_owned()
    };
    let highest = lanes.iter().flat_map(|lane| &lane.costs).copied().max().unwrap_or(0).max(1);
    let block = |&cost: &u64| block(cost, highest);
    let is_estimate = view.total(&view.measures[0]).is_estimate;
    page.shows(Amount::new(0, is_estimate));
    for lane in lanes {
        let cost = marked(view.unit().show_briefly(total(lane) as f64), is_estimate).text;
        page.add_line(&row(&lane.name, &cost, &mut lane.costs.iter().map(block)), Style::new());
    }
    if !phases.is_empty() {
        page.add_line(&row(PHASES, "", &mut phase_marks(axis, phases).into_iter()), DIM);
    }
    for line in axis_lines(axis, width, room) {
        page.add_line(format!("{:margin$}{line}", "").trim_end(), DIM);
    }
    let column = match axis.rows_of_dumps {
        Some(_) => format!(
            "each tick has its row in --list-parts; a block is {}",
            counted(axis.step, "dump")
        ),
        None => format!("a block is {}", Unit::Time(1).show(axis.step)),
    };
    page.add_text(
        &format!("{column}, and a full one has a cost of {}", view.unit().show(highest)),
        DIM,
    );
}

pub(super) fn block(cost: u64, highest: u64) -> char {
    BLOCKS[((8.0 * cost as f64 / highest as f64).round() as usize).max((cost > 0).into())]
}

/// By column: the number of the costliest phase there, or a space.
pub(super) fn phase_marks(axis: &Axis, phases: &[Phase]) -> Vec<char> {
    let mut marks = vec![' '; axis.columns];
    for (phase, mark) in phases.iter().zip('1'..='9').collect::<Vec<_>>().into_iter().rev() {
        marks[axis.columns_of(&phase.span)].fill(mark);
    }
    marks
}

fn total(lane: &Lane) -> u64 {
    lane.costs.iter().copied().fold(0, u64::saturating_add)
}

/// The line with its ticks, and their labels.
pub(super) fn axis_lines(axis: &Axis, width: usize, room: usize) -> [String; 2] {
    let (mut line, mut labels) = (vec!['─'; axis.columns * width], String::new());
    let every =
        [1, 2, 5, COLUMNS_PER_TICK].into_iter().find(|every| every * width >= 8).unwrap_or(1);
    for column in 0..axis.columns {
        let place = axis.start + column as u64 * axis.step;
        let label = match &axis.rows_of_dumps {
            _ if !(place / axis.step).is_multiple_of(every as u64) => continue,
            Some(rows) => rows[place as usize].0.to_string(),
            None => seconds(place),
        };
        let at = column * width;
        if (at == 0 || at > labels.len()) && at + label.len() <= room {
            line[at] = '┬';
            labels = format!("{labels:at$}{label}");
        }
    }
    [line.into_iter().collect(), labels]
}

fn add_phases(
    page: &mut Page,
    view: &View,
    Timeline { axis, phases, phases_left_out, .. }: &Timeline,
) {
    if phases.is_empty() {
        return page.add_text("no phases: no stretch of this run stands out from the rest", DIM);
    }
    let option = if axis.rows_of_dumps.is_some() { "--part" } else { "--time" };
    let mut table = Table::new([
        Column::figures("#"),
        Column::text(option),
        Column::text("thread"),
        Column::figures("id"),
        Column::figures("cost"),
        Column::figures("%").dispensable(1),
        Column::text("function"),
    ]);
    let is_estimate = view.total(&view.measures[0]).is_estimate;
    let labels = view.labels(phases.iter().map(|phase| phase.node));
    for (place, (phase, label)) in phases.iter().zip(labels).enumerate() {
        let thread = elided(&phase.thread_name, LONGEST_NAME).into_owned();
        let id = phase.thread.id.filter(|_| phase.needs_id).map(|id| id.to_string());
        let cost = Amount::new(phase.cost, is_estimate);
        let figures = [view.unit().show_amount(cost), share_of(cost, view.costs().total())];
        let texts =
            [(place + 1).to_string(), argument(axis, phase), thread, id.unwrap_or_default()]
                .map(Into::into);
        table.add(texts.into_iter().chain(figures).chain([label.into()]), Style::new());
        table.link(Link::item(place));
    }
    page.add_table(&table);
    if *phases_left_out > 0 {
        page.add_text(&format!("{} left out", counted(*phases_left_out, "smaller phase")), DIM);
    }
}

/// What selects a phase, as a value of `--time` or `--part`.
pub(super) fn argument(axis: &Axis, phase: &Phase) -> String {
    match axis.rows_of(&phase.span) {
        Some((first, last)) if first == last => first.to_string(),
        Some((first, last)) => format!("{first}-{last}"),
        None => TimeRange { from: phase.span.start, to: Some(phase.span.end) }.to_string(),
    }
}

#[derive(Serialize)]
struct TimelineRows<'a> {
    axis: &'static str,
    start: f64,
    step: f64,
    threads: Vec<LaneRow<'a>>,
    phases: Vec<PhaseRow<'a>>,
    phases_left_out: usize,
}

#[derive(Serialize)]
struct LaneRow<'a> {
    name: &'a str,
    threads: usize,
    costs: &'a [u64],
}

#[derive(Serialize)]
struct PhaseRow<'a> {
    from: Number,
    to: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<String>,
    thread: &'a str,
    thread_id: Option<u64>,
    function: Cow<'a, str>,
    cost: u64,
}

pub fn timeline_json(view: &View, timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let Timeline { axis, lanes, phases, phases_left_out } = timeline;
    let in_seconds = |time: u64| time as f64 / 1e9;
    let phases = phases.iter().map(|phase| {
        let [from, to] = match axis.rows_of(&phase.span) {
            Some(rows) => [rows.0, rows.1].map(Number::from),
            None => [phase.span.start, phase.span.end]
                .map(|it| Number::from_f64(in_seconds(it)).expect("it is finite")),
        };
        PhaseRow {
            from,
            to,
            part: axis.rows_of(&phase.span).map(|_| argument(axis, phase)),
            thread: &phase.thread_name,
            thread_id: phase.thread.id,
            function: view.name(phase.node).to_str_lossy(),
            cost: phase.cost,
        }
    });
    let (name, start, step) = match axis.rows_of_dumps {
        Some(_) => ("dumps", 0.0, axis.step as f64),
        None => ("seconds", in_seconds(axis.start), in_seconds(axis.step)),
    };
    let rows = TimelineRows {
        axis: name,
        start,
        step,
        threads: lanes
            .iter()
            .map(|Lane { name, threads, costs }| LaneRow { name, threads: *threads, costs })
            .collect(),
        phases: phases.collect(),
        phases_left_out: *phases_left_out,
    };
    json::report(view, rows, out)
}
