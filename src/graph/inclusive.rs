//! Inclusive cost, worked out once for all views.

use super::CallGraph;
use super::share::unclaimed;
use crate::model::{Marks, Metric};

/// A cost, and whether it was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    /// The cost.
    pub value: u64,
    /// Whether any of it is an estimate.
    pub is_estimate: bool,
}

impl Amount {
    pub(crate) fn measured(value: u64) -> Self {
        Self { value, is_estimate: false }
    }

    fn at_most(self, limit: u64) -> Self {
        Self { value: self.value.min(limit), ..self }
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |sum, amount| Self {
            value: sum.value.saturating_add(amount.value),
            is_estimate: sum.is_estimate || amount.is_estimate,
        })
    }
}

/// The costs of one event in a [`CallGraph`]. None exceeds the total.
///
/// The inclusive cost of a function, or of a cycle as a whole, is the larger of its incoming calls
/// and its self cost plus outgoing calls, because real profiles lose callers and overshoot on
/// calls. A side that is wholly measured wins over one that is not. A member of a cycle has its
/// self cost plus its calls that leave the cycle.
#[derive(Debug)]
pub struct Costs {
    total: u64,
    own: Vec<u64>,
    inclusive: Vec<Amount>,
    edges: Vec<Option<Amount>>,
    components: Vec<Amount>,
    without_caller: Vec<u64>,
}

impl Costs {
    pub(super) fn new(graph: &CallGraph, metric: &Metric) -> Self {
        let (part, topology) = (graph.part, graph.topology());
        let total = metric.of(part.totals());
        let mut own = vec![0; graph.nodes().len()];
        let mut sums = vec![0; part.totals().len()];
        for (own, (_, body)) in own.iter_mut().zip(part.bodies()) {
            sums.fill(0);
            body.costs().for_each(|(_, costs)| {
                sums.iter_mut().zip(costs).for_each(|(sum, cost)| *sum += cost)
            });
            *own = metric.of(&sums).min(total);
        }

        let mut edge_costs = vec![0_u64; graph.edges().len()];
        for (&edge, (_, costs)) in
            graph.edge_of_call.iter().zip(part.bodies().flat_map(|(_, body)| body.calls()))
        {
            edge_costs[edge] = edge_costs[edge].saturating_add(metric.of(costs)).min(total);
        }
        let edges =
            graph.edges().iter().zip(edge_costs).enumerate().map(|(index, (edge, value))| {
                let is_estimate = edge.marks.contains(Marks::ESTIMATED_COST) && value > 0;
                (!topology.is_internal(index)).then_some(Amount { value, is_estimate })
            });

        let inclusive = vec![Amount::default(); own.len()];
        let mut costs = Self {
            total,
            own,
            inclusive,
            edges: edges.collect(),
            components: Vec::new(),
            without_caller: Vec::new(),
        };
        topology.components().for_each(|component| costs.add_component(graph, component));
        costs
    }

    /// Components are added callees first.
    fn add_component(&mut self, graph: &CallGraph, component: usize) {
        let topology = graph.topology();
        let members = topology.members(component);
        for &node in members {
            let calls = topology.outgoing(node).filter_map(|edge| self.edges[edge]);
            self.inclusive[node] = calls.chain([Amount::measured(self.own[node])]).sum();
        }
        let from_below: Amount = members.iter().map(|&node| self.inclusive[node]).sum();
        let from_above: Amount =
            topology.entering(component).filter_map(|edge| self.edges[edge]).sum();
        let own = members.iter().fold(0, |sum: u64, &node| sum.saturating_add(self.own[node]));

        let mut whole = match (from_above.is_estimate, from_below.is_estimate) {
            _ if from_above.value == 0 => from_below,
            (false, true) => Amount::measured(from_above.value.max(own)),
            (true, false) => from_below,
            _ if from_above.value > from_below.value => from_above,
            _ => from_below,
        };
        if !graph.measures_calls() {
            // Here the calls above were worked out from those below, and inherit their doubt.
            whole.is_estimate = from_below.is_estimate;
            for edge in topology.entering(component) {
                if let Some(call) = &mut self.edges[edge] {
                    call.is_estimate |= whole.is_estimate && call.value > 0;
                }
            }
        }
        whole = whole.at_most(self.total);
        whole.is_estimate &= whole.value < self.total;

        match *members {
            [node] => self.inclusive[node] = whole,
            _ => members
                .iter()
                .for_each(|&node| self.inclusive[node] = self.inclusive[node].at_most(whole.value)),
        }
        self.components.push(whole);
        let left = unclaimed(whole.value.into(), from_above.value.into(), graph.measures_calls());
        self.without_caller.push(left);
    }

    /// The sum of all self costs.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The self cost of a node.
    pub fn own(&self, node: usize) -> u64 {
        self.own[node]
    }

    /// The inclusive cost of a node.
    pub fn inclusive(&self, node: usize) -> Amount {
        self.inclusive[node]
    }

    /// The inclusive cost of an edge. Calls within a cycle have none: theirs counts each level again.
    pub fn edge(&self, edge: usize) -> Option<Amount> {
        self.edges[edge]
    }

    /// The inclusive cost of a cycle as a whole, or of a function that is in none.
    pub(crate) fn component(&self, component: usize) -> Amount {
        self.components[component]
    }

    /// What the calls into a component leave of its cost, as when it also runs as a thread of its
    /// own. It is 0 if no call with a cost enters it.
    pub(crate) fn without_caller(&self, component: usize) -> u64 {
        self.without_caller[component]
    }
}
