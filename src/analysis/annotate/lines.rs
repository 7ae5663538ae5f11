//! The source lines with most self cost.

use std::cmp::Reverse;

use crate::analysis::{LineCosts, View};
use crate::model::{ColdSort, FileId, IndexMap};

/// One line, as far as it ran within one function.
pub struct CostlyLine {
    pub file: FileId,
    /// 0 for all library code that was inlined into the function.
    pub line: u32,
    pub node: usize,
    /// By measure.
    pub own: Vec<u64>,
}

/// The costliest comes first. `only_users` makes one row of the library code that was inlined
/// into each function.
pub fn costly_lines(view: &View, only_users: bool) -> Vec<CostlyLine> {
    let mut sums: IndexMap<_, LineCosts> = IndexMap::default();
    for (node, (function, body)) in view.part.bodies().enumerate() {
        body.visit_costs(|at, costs| {
            if at.line == 0 {
                return;
            }
            let (file, line) = match only_users && view.ownership().is_foreign(at.file) {
                true => (view.ownership().verdict(function).home, 0),
                false => (at.file, at.line),
            };
            sums.entry((file, line, node)).or_default().add_own(view, node, costs);
        });
    }
    let line = |((file, line, node), LineCosts { own, .. })| CostlyLine { file, line, node, own };
    let mut lines: Vec<_> = sums.into_iter().map(line).collect();
    lines.retain(|line| line.own.iter().any(|&cost| cost > 0));
    lines.cold_sort_by_key(|it| {
        (Reverse(it.own[0]), view.symbols.file(it.file), it.line, view.name(it.node))
    });
    lines
}
