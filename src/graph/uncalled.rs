//! The cost that has no caller.

use rustc_hash::FxHashMap;

use super::balances::{Balances, CostsByFunction};
use super::sums::Sums;
use super::{Amount, CallGraph, apportion, stated};
use crate::model::{FunctionId, Metric, Part};

/// The runs that have no caller: those of roots, and of threads of their own.
pub(crate) struct Uncalled {
    /// By event, for the few nodes that have any.
    costs: FxHashMap<usize, Vec<u64>>,
    /// By node.
    may_be_root: Vec<bool>,
}

impl Uncalled {
    pub(crate) fn new(graph: &CallGraph) -> Self {
        let mut is_called = vec![false; graph.nodes().len()];
        for edge in graph.edges().iter().filter(|edge| edge.caller != edge.callee) {
            is_called[edge.callee] = true;
        }
        let mut may_be_root = Vec::from_iter(is_called.iter().map(|is_called| !is_called));
        let balances = Balances::new(graph.part);
        let mut costs = FxHashMap::default();
        for (function, mut uncalled) in balances.uncalled().unwrap_or_else(|| graph.uncalled()) {
            let node = graph.node(function).expect("a function with cost has a node");
            for (cost, &has_costly_calls) in uncalled.iter_mut().zip(&balances.has_costly_calls) {
                // A shortfall shows a lost caller only if calls are measured and have some cost in
                // this event.
                if is_called[node] && !(graph.measures_calls() && has_costly_calls) {
                    *cost = 0;
                }
            }
            may_be_root[node] |= uncalled.iter().any(|&cost| cost > 0);
            costs.insert(node, uncalled);
        }

        // Pairs of caller and callee do not say which member of a cycle ran first.
        if !graph.measures_cycles()
            && graph.nodes().any(|node| is_called[node] && may_be_root[node])
        {
            let topology = graph.topology();
            for members in topology.components().map(|component| topology.members(component)) {
                let has_root = members.iter().any(|&node| may_be_root[node]);
                for &node in members {
                    may_be_root[node] = has_root;
                }
            }
        }
        Self { costs, may_be_root }
    }

    /// The cost in one event that these nodes have without a caller.
    pub(crate) fn cost(&self, nodes: &[usize], event: usize) -> u64 {
        let costs = nodes.iter().filter_map(|node| self.costs.get(node));
        costs.map(|costs| costs[event]).fold(0, u64::saturating_add)
    }

    /// Whether any of these nodes may have run without a caller.
    pub(crate) fn may_have_root(&self, nodes: &[usize]) -> bool {
        nodes.iter().any(|&node| self.may_be_root[node])
    }
}

impl Sums {
    /// By node: the cost of its runs that have no caller.
    pub(super) fn uncalled(&self, graph: &CallGraph, metric: &Metric) -> Vec<Amount> {
        if let Some(stacked) = graph.stacked() {
            return stacked
                .roots(graph.nodes().len(), metric)
                .into_iter()
                .map(Amount::measured)
                .collect();
        }
        if graph.has_stated_totals() {
            return stated::uncalled(graph, self, metric);
        }
        // By node: its self cost plus its outgoing calls, minus its incoming calls.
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
            .map(|(&balance, is_estimate)| Amount::new(positive(balance), is_estimate))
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
                uncalled[node].doubt_if(members.len() > 1);
            }
        }
        uncalled
    }
}

impl CallGraph<'_> {
    fn uncalled(&self) -> CostsByFunction {
        let by_event = self.by_event(|_, metric| {
            let uncalled = Sums::new(self, metric).uncalled(self, metric);
            let costs = uncalled.into_iter().map(|it| it.value).enumerate();
            Vec::from_iter(costs.filter(|&(_, cost)| cost > 0))
        });
        let mut found = CostsByFunction::default();
        for (event, costs) in by_event.iter().enumerate() {
            for &(node, cost) in costs {
                let none = || vec![0; by_event.len()];
                found.entry(self.function(node)).or_insert_with(none)[event] = cost;
            }
        }
        found
    }
}

/// The functions that have a caller and also cost without one, with that cost by event.
pub(crate) fn partly_called(part: &Part) -> Vec<(FunctionId, Vec<u64>)> {
    if !part.has_calls() {
        return Vec::new();
    }
    let balances = Balances::new(part);
    let uncalled = balances.uncalled().unwrap_or_else(|| CallGraph::new(part).uncalled());
    uncalled.into_iter().filter(|&(function, _)| balances.is_called(function)).collect()
}
