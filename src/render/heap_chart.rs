//! The size of the heap over a run, as a chart of text and as JSON.

use std::io::{self, Write};

use anstyle::Style;
use serde::Serialize;

use super::json;
use super::table::{DIM, Page};
use super::timeline::BLOCKS;
use crate::analysis::View;
use crate::model::{Clock, HeapSize, HeapSizes, Unit};

const ROWS: usize = 8;
/// For a size, and the axis beside it.
const MARGIN: usize = 10;
const COLUMNS_PER_TICK: usize = 10;
const BYTES: Unit = Unit::Memory(1);

impl Clock {
    pub(super) fn unit(self) -> Unit {
        match self {
            Self::Nanoseconds => Unit::Time(1),
            Self::Instructions => Unit::Count,
            Self::Bytes => BYTES,
        }
    }

    /// What follows a time in a sentence.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Nanoseconds => "",
            Self::Instructions => " instructions",
            Self::Bytes => " allocated and freed",
        }
    }

    fn show(self, time: u64) -> String {
        if time == 0 { "0".into() } else { self.unit().show_briefly(time as f64) }
    }
}

/// `peak: 4.37 MiB after 7.29M instructions`.
pub(super) fn peak_text(&HeapSizes { clock, peak, .. }: &HeapSizes) -> String {
    format!("peak: {} after {}{}", BYTES.show(peak.bytes), clock.show(peak.time), clock.noun())
}

pub fn heap_chart(page: &mut Page, view: &View, heap: &HeapSizes) {
    let room = page.look().width.unwrap_or(100).saturating_sub(MARGIN).clamp(COLUMNS_PER_TICK, 240);
    let step = round_step(heap.end() / room as u64 + 1);
    let columns = heap.highest_in_steps(step);
    let top = columns.iter().copied().max().unwrap_or(0);
    page.add_gap();
    if top == 0 {
        return page.add_text("the heap was empty throughout", DIM);
    }
    let eighths = |bytes: u64| {
        (((8 * ROWS) as f64 * bytes as f64 / top as f64).round() as usize).max((bytes > 0).into())
    };
    add_peak_mark(page, heap, (heap.peak.time.min(heap.end()) / step) as usize, room);
    for row in (0..ROWS).rev() {
        let label = match row + 1 {
            ROWS => format!("{} ┐", BYTES.show(top)),
            above if above == ROWS / 2 => format!("{} ┤", BYTES.show(top / 2)),
            _ => "│".into(),
        };
        let cells = columns.iter().map(|&it| BLOCKS[eighths(it).saturating_sub(8 * row).min(8)]);
        page.add_line(
            format!("{label:>MARGIN$}{}", String::from_iter(cells)).trim_end(),
            Style::new(),
        );
    }
    add_axis(page, heap.clock, step, columns.len(), room);
    let column = format!("{}{}", heap.clock.show(step), heap.clock.noun());
    page.add_text(
        &format!("a column is {column}, and shows the largest size that was recorded in it"),
        DIM,
    );
    if view.is_selected() {
        page.add_text("the chart is of the whole heap, not of the selection", DIM);
    }
}

/// A round number that is little above `least`.
fn round_step(least: u64) -> u64 {
    let power = 10_u64.pow(least.ilog10());
    let steps =
        [10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100].map(|it| power.saturating_mul(it) / 10);
    steps.into_iter().find(|&step| step >= least).unwrap_or(least)
}

/// The text stands on the side that has room for it.
fn add_peak_mark(page: &mut Page, heap: &HeapSizes, column: usize, room: usize) {
    let (text, at) = (peak_text(heap), MARGIN + column);
    let line = match text.chars().count() + 2 {
        width if column + width > room && width <= at + 1 => format!("{:>1$}", text + " ▼", at + 1),
        _ => format!("{:at$}▼ {text}", ""),
    };
    page.add_line(&line, Style::new());
}

fn add_axis(page: &mut Page, clock: Clock, step: u64, columns: usize, room: usize) {
    let (mut line, mut labels) = (vec!['─'; columns], String::new());
    for column in (0..columns).step_by(COLUMNS_PER_TICK) {
        let label = clock.show(column as u64 * step);
        if column + label.chars().count() <= room {
            line[column] = '┬';
            labels = format!("{labels:column$}{label}");
        }
    }
    page.add_line(&format!("{:>MARGIN$}{}", "0 └", String::from_iter(line)), DIM);
    page.add_line(&format!("{:MARGIN$}{labels}", ""), DIM);
}

#[derive(Serialize)]
struct HeapRows {
    axis: &'static str,
    heap: Vec<SizeRow>,
    peak: SizeRow,
}

#[derive(Serialize)]
struct SizeRow {
    time: serde_json::Value,
    bytes: u64,
}

pub fn heap_json(view: &View, heap: &HeapSizes, out: &mut dyn Write) -> io::Result<()> {
    // As in the timeline of samples.
    let in_seconds = heap.clock == Clock::Nanoseconds;
    let row = |&HeapSize { time, bytes }: &HeapSize| SizeRow {
        time: if in_seconds { (time as f64 / 1e9).into() } else { time.into() },
        bytes,
    };
    let axis = if in_seconds { "seconds" } else { heap.clock.name() };
    let rows =
        HeapRows { axis, heap: heap.sizes().iter().map(row).collect(), peak: row(&heap.peak) };
    json::report(view, rows, out)
}
