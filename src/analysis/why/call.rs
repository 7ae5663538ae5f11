//! The edges that the search for a multiplier follows.

use crate::graph::Amount;
use crate::model::Position;

/// The calls from one line of a context to another context.
#[derive(Clone, Copy)]
pub(super) struct ContextCall {
    pub caller: usize,
    pub callee: usize,
    pub site: Position,
    /// The node that the line calls, if a dispatcher passes the calls on to the callee.
    pub through: Option<usize>,
    /// 1 at least, since a call that began before the recording is not counted.
    pub count: Amount,
    /// Each level of a recursion counts. It is 0 if calls are not timed.
    pub cost: f64,
    /// The calls from this line to any function.
    pub calls_of_line: u64,
}
