//! Which of JFR's events count, and for what.

use crate::model::Event;

/// What an event adds to its column.
#[derive(Clone, Copy)]
pub(super) enum Cost {
    One,
    /// The number in this field.
    Field(&'static str),
    Duration,
}

/// The name and the unit of each column.
pub(super) const COLUMNS: [(&str, &str); 8] = [
    ("Samples", ""),
    ("allocated", "bytes"),
    ("blocked", "ns"),
    ("parked", "ns"),
    ("waited", "ns"),
    ("slept", "ns"),
    ("native", ""),
    ("wall", ""),
];

pub(super) struct Kind {
    pub name: &'static str,
    pub column: usize,
    pub cost: Cost,
    /// An event that measures the same. Where a chunk has any of that, this one is left out.
    pub rival: Option<&'static str>,
}

const EXECUTION: &str = "jdk.ExecutionSample";
const ALLOCATION: &str = "jdk.ObjectAllocationSample";

#[rustfmt::skip]
pub(super) const KINDS: [Kind; 11] = [
    Kind { name: EXECUTION, column: 0, cost: Cost::One, rival: None },
    Kind { name: "jdk.CPUTimeSample", column: 0, cost: Cost::One, rival: Some(EXECUTION) },
    Kind { name: ALLOCATION, column: 1, cost: Cost::Field("weight"), rival: None },
    // The object that needs a new buffer stands for all that fill it.
    Kind { name: "jdk.ObjectAllocationInNewTLAB", column: 1, cost: Cost::Field("tlabSize"), rival: Some(ALLOCATION) },
    Kind { name: "jdk.ObjectAllocationOutsideTLAB", column: 1, cost: Cost::Field("allocationSize"), rival: Some(ALLOCATION) },
    Kind { name: "jdk.JavaMonitorEnter", column: 2, cost: Cost::Duration, rival: None },
    Kind { name: "jdk.ThreadPark", column: 3, cost: Cost::Duration, rival: None },
    Kind { name: "jdk.JavaMonitorWait", column: 4, cost: Cost::Duration, rival: None },
    Kind { name: "jdk.ThreadSleep", column: 5, cost: Cost::Duration, rival: None },
    Kind { name: "jdk.NativeMethodSample", column: 6, cost: Cost::One, rival: None },
    Kind { name: "profiler.WallClockSample", column: 7, cost: Cost::Field("samples"), rival: None },
];

pub(super) fn event(column: usize) -> Event {
    let (name, unit) = COLUMNS[column];
    Event::with_unit(name, unit)
}
