//! The call graphs of two profiles as one, in which a function has its index in the diff's changes.

use super::Diff;
use crate::analysis::StartUp;
use crate::analysis::view::forest::SpanningForest;
use crate::graph::{Amount, Direction, Topology};
use crate::model::IndexMap;

/// Some calls in both profiles.
#[derive(Clone, Copy, Default)]
pub struct CallChange {
    /// None in a profile that lacks them.
    pub costs: [Option<Amount>; 2],
    pub counts: [u64; 2],
}

impl CallChange {
    pub fn is_estimate(&self) -> bool {
        self.costs.iter().flatten().any(|cost| cost.is_estimate)
    }

    fn size(&self) -> Option<u64> {
        self.costs.iter().flatten().map(|cost| cost.value).max()
    }

    pub(super) fn add(&mut self, side: usize, cost: Amount, count: u64) {
        self.costs[side] = Some(self.costs[side].into_iter().chain([cost]).sum());
        self.counts[side] = self.counts[side].saturating_add(count);
    }
}

pub(super) struct JointGraph {
    /// By edge of the topology.
    pub calls: Vec<CallChange>,
    pub topology: Topology,
    /// Where the program starts, without start-up frames.
    pub entries: IndexMap<usize, CallChange>,
}

impl JointGraph {
    pub(super) fn new(diff: &Diff) -> Self {
        let mut calls: IndexMap<(usize, usize), CallChange> = IndexMap::default();
        let mut entries: IndexMap<usize, CallChange> = IndexMap::default();
        let sides = [diff.old, diff.new].into_iter().zip(diff.functions_by_node());
        for (side, (view, function)) in sides.enumerate() {
            let start_up = StartUp::find(view);
            let edges = view.graph.edges().iter().enumerate();
            for (index, edge) in edges.filter(|(_, edge)| !start_up.contains(edge.caller)) {
                let cost = view.costs().edge(index).or_else(|| view.recursion_cost(index));
                let count = if diff.counts_calls() { edge.count } else { 0 };
                let call = calls.entry((function[edge.caller], function[edge.callee])).or_default();
                call.add(side, cost.unwrap_or(Amount::estimated(0)), count);
            }
            for (node, cost) in view.entries(&start_up) {
                entries.entry(function[node]).or_default().add(side, cost, 0);
            }
        }
        let topology = Topology::new(diff.changes.len(), calls.keys().copied());
        Self { calls: calls.into_values().collect(), topology, entries }
    }

    /// The entries that have more of their cost so than from any caller.
    pub(super) fn starts(&self) -> Vec<usize> {
        let outweighs_callers = |(function, entry): &(&usize, &CallChange)| {
            let component = self.topology.component_of(**function);
            self.topology.entering(component).all(|edge| self.calls[edge].size() <= entry.size())
        };
        self.entries.iter().filter(outweighs_callers).map(|(&function, _)| function).collect()
    }

    /// For each function that `is_wanted`, the way from `starts` along which most has changed.
    pub(super) fn ways(
        &self,
        diff: &Diff,
        (starts, direction): (&[usize], Direction),
        is_wanted: impl Fn(usize) -> bool,
    ) -> SpanningForest {
        SpanningForest::grow(&self.topology, starts, direction, |edge| {
            let (call, (_, far)) = (&self.calls[edge], self.topology.ends_along(edge, direction));
            is_wanted(far).then_some((diff.growth_of_calls(call).abs(), call.size()))
        })
    }
}

impl Diff<'_> {
    pub fn growth_of_calls(&self, call: &CallChange) -> i128 {
        let [old, new] = call.costs.map(|cost| cost.unwrap_or_default().value);
        self.difference(old, new)
    }

    /// By side and node: the index of its function in the changes.
    pub(super) fn functions_by_node(&self) -> [Vec<usize>; 2] {
        let mut functions = [self.old, self.new].map(|view| vec![0; view.graph.nodes().len()]);
        for (function, change) in self.changes.iter().enumerate() {
            for (side, figures) in [change.old, change.new].into_iter().enumerate() {
                if let Some(figures) = figures {
                    functions[side][figures.node] = function;
                }
            }
        }
        functions
    }
}
