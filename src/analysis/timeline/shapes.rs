//! What a timeline holds.

use std::ops::Range;

use crate::model::Thread;

#[derive(Default)]
pub struct Timeline {
    pub axis: Axis,
    /// The costliest first.
    pub lanes: Vec<Lane>,
    /// The costliest first.
    pub phases: Vec<Phase>,
    pub phases_left_out: usize,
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
