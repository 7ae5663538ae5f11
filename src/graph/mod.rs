//! The call graph: cycles, inclusive cost, and sharing cost among callers.

mod amount;
mod balances;
mod call_graph;
mod contradictions;
mod costs;
mod levels;
mod pairs;
mod share;
mod stacked;
mod stated;
mod sums;
mod topology;
mod uncalled;

pub use amount::{Amount, Bound};
pub use call_graph::{CallGraph, Edge};
pub use costs::Costs;
pub(crate) use petgraph::Direction;
pub(crate) use share::{CountedCall, apportion, claims_on, greatest_divisor, share_by_count};
pub(crate) use stacked::Stacked;
pub(crate) use topology::Topology;
pub(crate) use uncalled::{Uncalled, partly_called};
