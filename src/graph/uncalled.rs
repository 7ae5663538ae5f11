//! The cost that has no caller, in all events at once.

use super::CallGraph;
use super::sums::Sums;
use crate::model::Metric;

/// The runs that have no caller: those of roots, and of threads of their own.
pub(crate) struct Uncalled {
    /// By event, then by node.
    costs: Vec<Vec<u64>>,
    /// By node.
    may_be_root: Vec<bool>,
}

impl Uncalled {
    pub(crate) fn new(graph: &CallGraph) -> Self {
        let mut is_called = vec![false; graph.nodes().len()];
        for edge in graph.edges().iter().filter(|edge| edge.caller != edge.callee) {
            is_called[edge.callee] = true;
        }
        let of_event = |metric: &Metric| -> Vec<u64> {
            let sums = Sums::new(graph, metric);
            // Unless calls are measured and have this event at all, a shortfall is no lost caller.
            let is_telling = graph.measures_calls() && sums.flows.iter().any(|it| it.all() > 0);
            let uncalled = sums.uncalled(graph, metric);
            let costs = uncalled.iter().zip(&is_called);
            costs.map(|(it, called)| if is_telling || !called { it.value } else { 0 }).collect()
        };
        let costs = graph.by_event(of_event);
        let has_cost = |node: usize| costs.iter().any(|costs| costs[node] > 0);
        let mut may_be_root: Vec<_> =
            graph.nodes().map(|node| !is_called[node] || has_cost(node)).collect();

        // Pairs do not say which member of a cycle it starts with.
        if !graph.measures_cycles()
            && graph.nodes().any(|node| is_called[node] && may_be_root[node])
        {
            let topology = graph.topology();
            for members in topology.components().map(|it| topology.members(it)) {
                let has_root = members.iter().any(|&node| may_be_root[node]);
                members.iter().for_each(|&node| may_be_root[node] = has_root);
            }
        }
        Self { costs, may_be_root }
    }

    /// The cost in one event that these nodes have without a caller.
    pub(crate) fn cost(&self, nodes: &[usize], event: usize) -> u64 {
        nodes.iter().map(|&node| self.costs[event][node]).fold(0, u64::saturating_add)
    }

    /// Whether any of these nodes may have run without a caller.
    pub(crate) fn may_have_root(&self, nodes: &[usize]) -> bool {
        nodes.iter().any(|&node| self.may_be_root[node])
    }
}
