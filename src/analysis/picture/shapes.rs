//! The boxes and arrows of a picture.

use crate::graph::Amount;
use crate::model::Marks;

#[derive(Clone)]
pub struct Shape {
    /// Nodes of the call graph.
    pub members: Vec<usize>,
    pub own: u64,
    pub total: Amount,
}

/// All calls from one shape to another.
#[derive(Clone, Copy)]
pub struct Link {
    pub caller: usize,
    pub callee: usize,
    /// Calls that recurse may have none.
    pub cost: Option<Amount>,
    /// 0 if it is not known.
    pub count: u64,
    pub marks: Marks,
}

impl Link {
    pub(super) fn absorb(&mut self, other: Self) {
        self.cost = [self.cost, other.cost].into_iter().flatten().reduce(Amount::plus);
        self.count = self.count.saturating_add(other.count);
        self.marks |= other.marks;
    }
}
