//! The call tree of two profiles, as far as it has changed.
//!
//! With stacks on both sides, a row is a path. Otherwise it is all calls from one function to another,
//! and each function is opened once, below the caller whose calls to it have changed most.

use std::cmp::Reverse;

use super::calls::{CallChange, JointGraph};
use super::noise::Noise;
use super::{Change, Diff};
use crate::analysis::{Repeat, StartUp};
use crate::graph::{Direction, Stacked};
use crate::model::{ColdSort, Tree};

pub struct ChangeRow<'a> {
    pub function: &'a Change,
    pub calls: CallChange,
    pub depth: usize,
    pub is_last_child: bool,
    pub repeat: Option<Repeat>,
}

/// By path of functions.
type Branches = Tree<usize, usize, (CallChange, Option<Repeat>)>;

impl Diff<'_> {
    /// The rows that changed by `threshold` percent of the largest change, and those above them.
    pub fn tree(&self, threshold: f64, most_depth: usize) -> Vec<ChangeRow<'_>> {
        let branches = match (self.old.graph.stacked(), self.new.graph.stacked()) {
            (Some(old), Some(new)) => self.paths([old, new]),
            _ => self.opened_once(),
        };
        let size = |branch: usize| self.growth_of_calls(&branches[branch].0).unsigned_abs();
        let least = (0..branches.len()).map(size).max().unwrap_or(0) as f64 * threshold / 100.0;
        let noise = Noise::new(self);
        let has_changed = |branch: usize| {
            let costs = branches[branch].0.costs.map(|cost| cost.unwrap_or_default().value);
            let is_asked_for = threshold == 0.0 && size(branch) > 0;
            is_asked_for || size(branch) as f64 >= least && self.exceeds_noise(noise, costs)
        };
        let (mut children, mut roots) = (vec![Vec::new(); branches.len()], Vec::new());
        for branch in (0..branches.len()).rev() {
            if has_changed(branch) || !children[branch].is_empty() {
                branches
                    .parent(branch)
                    .map_or(&mut roots, |parent| &mut children[parent])
                    .push(branch);
            }
        }
        let mut is_open = vec![false; self.changes.len()];
        for (branch, below) in children.iter().enumerate() {
            is_open[branches.key(branch)] |= !below.is_empty();
        }

        let last_first = |mut siblings: Vec<usize>, depth: usize| {
            siblings.cold_sort_by_key(|&it| {
                (Reverse(branches[it].1 == Some(Repeat::Recursion)), size(it), Reverse(it))
            });
            siblings.into_iter().enumerate().map(move |(from_last, it)| (it, depth, from_last == 0))
        };
        let (mut pending, mut rows): (Vec<_>, _) = (last_first(roots, 0).collect(), Vec::new());
        while let Some((branch, depth, is_last_child)) = pending.pop() {
            let (function, (calls, repeat)) = (branches.key(branch), branches[branch]);
            let mut repeat =
                repeat.filter(|&repeat| repeat == Repeat::Recursion || is_open[function]);
            match std::mem::take(&mut children[branch]) {
                below if depth < most_depth => pending.extend(last_first(below, depth + 1)),
                below => repeat = (!below.is_empty()).then_some(Repeat::TooDeep).or(repeat),
            }
            rows.push(ChangeRow {
                function: &self.changes[function],
                calls,
                depth,
                is_last_child,
                repeat,
            });
        }
        rows
    }

    fn paths(&self, stacks: [&Stacked; 2]) -> Branches {
        let (mut branches, functions) = (Branches::default(), self.functions_by_node());
        for (side, (view, stacked)) in [self.old, self.new].into_iter().zip(stacks).enumerate() {
            let (stacks, totals) = (stacked.stacks, stacked.totals(view.metric()));
            let (start_up, mut branch_of) = (StartUp::find(view), vec![None; stacks.len()]);
            for stack in stacks.all() {
                let parent = stacks.parent(stack).and_then(|parent| branch_of[parent]);
                if parent.is_some() || !start_up.contains(stacked.node(stack)) {
                    let branch = branches.push(parent, functions[side][stacked.node(stack)]);
                    let calls = if parent.is_some() { stacks.tally(stack).calls } else { 0 };
                    branches[branch].0.add(side, stacked.amount(totals[stack]), calls);
                    branch_of[stack] = Some(branch);
                }
            }
        }
        branches
    }

    fn opened_once(&self) -> Branches {
        let graph = JointGraph::new(self);
        let forest = graph.ways(self, (&graph.starts(), Direction::Outgoing), |_| true);
        let spans = forest.spans(|edge| graph.topology.ends(edge).0);
        let (mut branches, mut branch_of) = (Branches::default(), vec![0; self.changes.len()]);
        for (&function, &calls) in &graph.entries {
            let repeat = forest.edge_to[function].map(|_| Repeat::Elsewhere);
            branch_of[function] = branches.append(None, function, (calls, repeat));
        }
        for &caller in &forest.order {
            for (edge, callee) in graph.topology.onward(caller, Direction::Outgoing) {
                let (calls, is_opened) = (graph.calls[edge], forest.edge_to[callee] == Some(edge));
                let repeat = match is_opened {
                    true => self.is_shared(callee, &calls).then_some(Repeat::ForAllCallers),
                    false if spans[callee].contains(&spans[caller].start) => {
                        Some(Repeat::Recursion)
                    }
                    false => Some(Repeat::Elsewhere),
                };
                let branch = branches.append(Some(branch_of[caller]), callee, (calls, repeat));
                if is_opened {
                    branch_of[callee] = branch;
                }
            }
        }
        branches
    }

    /// Whether other callers have over 1% of a function's cost.
    fn is_shared(&self, function: usize, calls: &CallChange) -> bool {
        let totals = self.changes[function].both(|figures| figures.inclusive.value);
        calls
            .costs
            .iter()
            .zip(totals)
            .any(|(cost, total)| cost.unwrap_or_default().value < total - total / 100)
    }
}
