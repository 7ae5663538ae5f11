//! What the records of one event add up to.

use super::{Amount, CallGraph};
use crate::model::{Marks, Metric};

/// The cost of the calls along an edge.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flow {
    /// Of those that are not known to re-enter a running function.
    pub entering: u64,
    pub reentering: u64,
}

impl Flow {
    pub(crate) fn all(self) -> u64 {
        self.entering.saturating_add(self.reentering)
    }
}

pub(super) struct Sums {
    /// By node.
    pub own: Vec<u64>,
    /// By edge.
    pub flows: Vec<Flow>,
}

impl Sums {
    pub(super) fn new(graph: &CallGraph, metric: &Metric) -> Self {
        let total = metric.of(graph.part.totals());
        let own = graph.nodes().map(|node| metric.of(graph.self_costs(node)).min(total));
        let mut flows = vec![Flow::default(); graph.edges().len()];
        graph.part.visit_calls(|row, call, costs| {
            let Flow { entering, reentering } = &mut flows[graph.edge_of_call[row] as usize];
            let sum = if call.reenters { reentering } else { entering };
            *sum = sum.saturating_add(metric.of(costs));
        });
        Self { own: own.collect(), flows }
    }

    /// The cost of all calls along an edge.
    pub(super) fn edge(&self, graph: &CallGraph, edge: usize) -> Amount {
        let is_estimate = graph.edges()[edge].marks.contains(Marks::ESTIMATED_COST);
        Amount::new(self.flows[edge].all(), is_estimate)
    }

    /// Whether no call has any cost, though some callee has.
    pub(super) fn has_costless_calls(&self, graph: &CallGraph) -> bool {
        graph.stacked().is_none()
            && !graph.has_stated_totals()
            && self.flows.iter().all(|flow| flow.all() == 0)
            && graph.edges().iter().any(|it| it.caller != it.callee && self.own[it.callee] > 0)
    }

    /// A node's self cost plus its calls, minus the cost that they are known to count twice.
    pub(super) fn corrected(&self, graph: &CallGraph, metric: &Metric, node: usize) -> u64 {
        let correction = graph.part.correction(graph.function(node));
        let overcount =
            correction.map_or(0, |correction| metric.of_difference(&correction.overcount));
        let calls = graph.topology().outgoing(node).map(|edge| i128::from(self.flows[edge].all()));
        let sum = calls.sum::<i128>() + i128::from(self.own[node]);
        sum.saturating_sub(overcount).clamp(0, u64::MAX.into()) as u64
    }
}
