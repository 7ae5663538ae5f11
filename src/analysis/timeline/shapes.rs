//! What a timeline holds.

use std::ops::Range;

use crate::model::Thread;
use crate::transform::SampleFilter;

#[derive(Default)]
pub struct Timeline {
    pub axis: Axis,
    /// The costliest first.
    pub lanes: Vec<Lane>,
    /// The costliest first.
    pub phases: Vec<Phase>,
    pub phases_left_out: usize,
}

impl Timeline {
    /// By column: the cost of all lanes.
    pub fn sums(&self) -> Vec<u64> {
        let sum = |column| self.lanes.iter().map(move |lane| lane.costs[column]);
        (0..self.axis.columns).map(|column| sum(column).fold(0, u64::saturating_add)).collect()
    }
}

/// Columns of equal length, in nanoseconds since time 0 or in dumps.
#[derive(Default)]
pub struct Axis {
    pub start: u64,
    pub step: u64,
    pub columns: usize,
    /// For a run in dumps: the first and the last row of each in the list of parts.
    pub rows_of_dumps: Option<Vec<(usize, usize)>>,
}

impl Axis {
    pub fn column_of(&self, place: u64) -> usize {
        ((place - self.start) / self.step) as usize
    }

    /// The columns that a span touches.
    pub fn columns_of(&self, span: &Range<u64>) -> Range<usize> {
        let end = span.end.saturating_sub(self.start).div_ceil(self.step);
        let end = end.min(self.columns as u64) as usize;
        self.column_of(span.start.max(self.start)).min(end)..end
    }

    /// For a run in dumps: the first and the last row of a span in the list of parts.
    pub fn rows_of(&self, span: &Range<u64>) -> Option<(usize, usize)> {
        let rows = self.rows_of_dumps.as_ref()?;
        Some((rows[span.start as usize].0, rows[span.end as usize - 1].1))
    }

    /// What the times or the parts of a selection keep of it.
    pub(crate) fn spans_of(&self, filter: &SampleFilter) -> Vec<Range<u64>> {
        let Some(dumps) = &self.rows_of_dumps else {
            return filter.times.iter().map(|it| it.from..it.to.unwrap_or(u64::MAX)).collect();
        };
        let is_kept = |&(first, last): &(usize, usize)| {
            filter.parts.iter().any(|rows| *rows.start() <= last && first <= *rows.end())
        };
        (0..).zip(dumps).filter(|(_, rows)| is_kept(rows)).map(|(at, _)| at..at + 1).collect()
    }
}

/// One thread, or several.
pub struct Lane {
    pub name: String,
    pub threads: usize,
    /// By column.
    pub costs: Vec<u64>,
}

pub struct Phase {
    /// On the axis.
    pub span: Range<u64>,
    pub(crate) thread: Thread,
    /// What views call its thread.
    pub thread_name: String,
    /// Whether another thread has the same name.
    pub needs_id: bool,
    pub node: usize,
    /// All cost of the thread in the span.
    pub cost: u64,
}
