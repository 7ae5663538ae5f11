//! The way up from a function that most of its calls take.

use crate::graph::Amount;
use crate::model::Position;

/// Calls from one function to another.
pub(super) struct Hop {
    pub caller: usize,
    pub callee: usize,
    /// The dispatcher between them.
    pub through: Option<usize>,
    pub calls: Amount,
    /// The line that makes most of them, and how many.
    pub site: Position,
    pub calls_at_site: u64,
    /// How often the caller is entered, or in a recursion `recursive` from outside it.
    pub entries: Amount,
    pub recursive: Option<usize>,
    /// Whether an earlier hop has taken some of the same calls.
    pub is_again: bool,
    pub factor: f64,
    /// The share of the first function's calls that come this way.
    pub share: f64,
    /// The cycle above the caller, if the way through it is not known.
    pub cycle: Option<Cycle>,
}

/// A cycle of calls that multiplies the count at lines that the profile does not tell.
#[derive(Clone)]
pub struct Cycle {
    pub fork: Fork,
    /// The member that is called from outside, and how often.
    pub entry: usize,
    pub entries: Amount,
    pub factor: f64,
}

/// A function whose callers the profile cannot tell apart.
#[derive(Clone)]
pub struct Fork {
    pub node: usize,
    /// The likeliest comes first. There are none if the profiler has missed them.
    pub callers: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Chain {
    /// From the function upward.
    pub hops: Vec<Hop>,
    /// How many of them are no guess, if any is.
    pub known: Option<usize>,
    pub fork: Option<Fork>,
    pub effort: usize,
}

impl Chain {
    pub(super) fn known_hops(&self) -> &[Hop] {
        &self.hops[..self.known.unwrap_or(self.hops.len())]
    }
}
