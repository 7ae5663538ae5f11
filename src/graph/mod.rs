//! The call graph: cycles, inclusive cost, and sharing cost among callers.

mod call_graph;
mod inclusive;
mod share;
mod topology;

pub use call_graph::{CallGraph, Edge};
pub use inclusive::{Amount, Costs};
pub(crate) use petgraph::Direction;
pub(crate) use share::{CountedCall, apportion, claims_on, share_by_count};
pub(crate) use topology::Topology;
