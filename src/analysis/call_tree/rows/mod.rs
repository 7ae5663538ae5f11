//! The call tree as rows: from the top down to the callees, or from the bottom up to the callers.

mod of_edges;
mod of_stacks;
mod upward;

use crate::analysis::view::threshold;
use crate::analysis::{StartUp, View};
use crate::graph::Amount;

pub struct TreeOptions {
    /// Nodes of the call graph. Without any, the tree starts where the program does.
    pub roots: Vec<usize>,
    /// Whether the roots are leaves, and have their callers below them.
    pub is_upward: bool,
    pub start_up: StartUp,
    /// A percentage of the total, or of the cost of the largest root if there are any.
    pub threshold: f64,
    pub depth: usize,
}

impl TreeOptions {
    /// The default of `--threshold`.
    pub const THRESHOLD: f64 = 0.5;

    pub fn new(view: &View, roots: Vec<usize>, is_upward: bool, depth: usize) -> Self {
        let start_up = if roots.is_empty() { StartUp::find(view) } else { StartUp::default() };
        Self { roots, is_upward, start_up, threshold: Self::THRESHOLD, depth }
    }

    pub fn largest_root(&self, view: &View) -> Option<usize> {
        self.roots.iter().copied().max_by_key(|&root| view.costs().inclusive(root).value)
    }
}

/// Why a row's callees are not listed below it, or include the calls made for other callers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    /// It calls a function that is running already.
    Recursion,
    /// Its callees are listed below another caller.
    Elsewhere,
    /// Its callees are listed here with their cost for all its callers, and the other callers have
    /// over 1% of its cost.
    ForAllCallers,
    TooDeep,
    /// From the bottom: its callers are left out.
    TooHigh,
    /// From the bottom: it calls another member of the cycle that the row above is in.
    ThroughCycle,
}

pub struct TreeRow {
    pub node: usize,
    /// A profiler that does not time calls has none for those within a cycle.
    pub cost: Option<Amount>,
    /// The self cost, where that of this row is known.
    pub own: Option<u64>,
    /// 0 if they are not counted.
    pub calls: Amount,
    pub depth: usize,
    pub is_last_child: bool,
    pub repeat: Option<Repeat>,
}

pub fn tree(view: &View, options: &TreeOptions) -> Vec<TreeRow> {
    let costs = view.costs();
    let whole =
        options.largest_root(view).map_or(costs.total(), |root| costs.inclusive(root).value);
    let least = threshold(whole, options.threshold);
    match view.graph.stacked() {
        _ if options.is_upward => upward::rows(view, options, least),
        Some(stacked) => of_stacks::rows(view, stacked, options, least),
        None => of_edges::rows(view, options, least),
    }
}
