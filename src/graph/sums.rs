//! What the records of one event add up to, and the cost that they leave without a caller.

use super::{Amount, CallGraph, apportion, stated};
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
        let calls = graph.part.bodies().flat_map(|(_, body)| body.calls());
        for (&edge, (call, costs)) in graph.edge_of_call.iter().zip(calls) {
            let Flow { entering, reentering } = &mut flows[edge as usize];
            let sum = if call.reenters { reentering } else { entering };
            *sum = sum.saturating_add(metric.of(costs));
        }
        Self { own: own.collect(), flows }
    }

    /// The cost of all calls along an edge.
    pub(super) fn edge(&self, graph: &CallGraph, edge: usize) -> Amount {
        let is_estimate = graph.edges()[edge].marks.contains(Marks::ESTIMATED_COST);
        Amount { value: self.flows[edge].all(), is_estimate }
    }

    /// A node's self cost and calls, less what they are known to count again.
    pub(super) fn corrected(&self, graph: &CallGraph, metric: &Metric, node: usize) -> u64 {
        let correction = graph.part.correction(graph.function(node));
        let overcount = correction.map_or(0, |it| metric.of_difference(&it.overcount));
        let calls = graph.topology().outgoing(node).map(|edge| i128::from(self.flows[edge].all()));
        let sum = calls.sum::<i128>() + i128::from(self.own[node]);
        sum.saturating_sub(overcount).clamp(0, u64::MAX.into()) as u64
    }

    /// By node: the cost of its runs that have no caller.
    pub(super) fn uncalled(&self, graph: &CallGraph, metric: &Metric) -> Vec<Amount> {
        if let Some(stacked) = graph.stacked() {
            return stacked.roots(graph, metric).into_iter().map(Amount::measured).collect();
        }
        if graph.has_stated_totals() {
            return stated::uncalled(graph, self, metric);
        }
        // What a node spends and passes on, less what it receives.
        let mut balances: Vec<i128> = self.own.iter().map(|&own| own.into()).collect();
        let mut rests_on_estimates = vec![false; balances.len()];
        let mut is_called = vec![false; balances.len()];
        for (index, edge) in graph.edges().iter().enumerate() {
            if edge.caller != edge.callee {
                let cost = self.edge(graph, index);
                balances[edge.caller] += i128::from(cost.value);
                balances[edge.callee] -= i128::from(cost.value);
                rests_on_estimates[edge.caller] |= cost.is_estimate;
                rests_on_estimates[edge.callee] |= cost.is_estimate;
                is_called[edge.callee] = true;
            }
        }
        let positive = |balance: i128| balance.clamp(0, u64::MAX.into()) as u64;
        let mut uncalled: Vec<Amount> = (balances.iter().zip(rests_on_estimates))
            .map(|(&balance, is_estimate)| Amount { value: positive(balance), is_estimate })
            .collect();
        let falls_short = |node: usize| is_called[node] && balances[node] > 0;
        if graph.has_levels() || !graph.nodes().any(falls_short) {
            return uncalled;
        }

        // Writers count the calls within a cycle in different ways, so only its sum can be trusted.
        let topology = graph.topology();
        for component in topology.components() {
            let members = topology.members(component);
            let mut whole = positive(members.iter().map(|&node| balances[node]).sum());
            if !graph.measures_calls() && topology.entering(component).next().is_some() {
                whole = 0;
            }
            let weights: Vec<u64> = members.iter().map(|&node| uncalled[node].value).collect();
            for (&node, share) in members.iter().zip(apportion(whole, &weights)) {
                uncalled[node].value = share;
                uncalled[node].is_estimate |= members.len() > 1;
            }
        }
        uncalled
    }
}
