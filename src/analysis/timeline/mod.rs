//! Cost over time, and the phases of a run.
//!
//! `samples` and `dumps` each turn a run into steps, thread by thread. `bursts` finds where a
//! function dominates those, and `phases` keeps the bursts that stand out. `lanes` has the rows of
//! the chart.

mod bursts;
mod dumps;
mod lanes;
mod phases;
mod samples;
mod shapes;

pub use shapes::{Axis, Lane, Phase, Timeline};
