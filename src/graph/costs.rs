//! The totals of functions and calls, worked out once for all views from the best that is known.

use super::amount::{Amount, Bound, Totals};
use super::stacked::Stacked;
use super::sums::{Flow, Sums};
use super::{CallGraph, levels, pairs, stated};
use crate::model::{Caveat, Metric, StackId};

/// The costs of one event in a [`CallGraph`]. None exceeds the total.
///
/// The inclusive cost of a function is the cost that arose while it was on the stack, counted
/// once. Whole stacks give it exactly, and so do Callgrind's recursion levels and the totals that
/// pstats states. Pairs of caller and callee give it for a function that is in no cycle, and a
/// bound or an estimate for the others.
#[derive(Debug)]
pub struct Costs {
    total: u64,
    own: Vec<u64>,
    flows: Vec<Flow>,
    inclusive: Vec<Amount>,
    edges: Vec<Option<Amount>>,
    components: Vec<Amount>,
    uncalled: Vec<Amount>,
    has_costless_calls: bool,
}

impl Costs {
    pub(super) fn new(graph: &CallGraph, metric: &Metric) -> Self {
        let (total, sums) = (metric.of(graph.part.totals()), Sums::new(graph, metric));
        let uncalled = sums.uncalled(graph, metric);
        let Totals { mut nodes, mut edges, mut components } = match graph.stacked() {
            Some(stacks) => totals_of_stacks(graph, stacks, metric),
            None if graph.has_levels() => levels::totals(graph, &sums, &uncalled, metric),
            None if graph.has_stated_totals() => stated::totals(graph, &sums, &uncalled, metric),
            None => pairs::totals(graph, &sums, &uncalled, total),
        };
        let has_estimated_stacks = graph.part.header().has(Caveat::EstimatedStacks);
        let has_estimated_total = graph.part.header().has_estimated_total(metric);
        let has_estimated_calls = graph.part.header().has_estimated_calls(metric);
        let has_costless_calls = sums.has_costless_calls(graph);
        let lacks_calls = graph.part.header().lacks_calls() || has_costless_calls;
        for amount in nodes.iter_mut().chain(edges.iter_mut().flatten()).chain(&mut components) {
            *amount = amount.at_most(total);
            if lacks_calls && amount.value < total {
                *amount = amount.plus(Amount::bounded(0, Bound::Lower));
            }
            amount.doubt_if((has_estimated_stacks || has_estimated_calls) && amount.value > 0);
            // It may have been cut down to a total that is too low.
            amount.doubt_if(has_estimated_total && amount.value == total);
        }
        let has_shares = graph.part.header().has(Caveat::SelectionShared) || has_estimated_calls;
        let uncalled = uncalled.iter().zip(&nodes).map(|(cost, total)| {
            let is_estimate = cost.is_estimate || has_shares && total.is_estimate;
            Amount::new(cost.value.min(total.value), is_estimate)
        });
        Self {
            total,
            own: sums.own,
            flows: sums.flows,
            uncalled: uncalled.collect(),
            has_costless_calls,
            inclusive: nodes,
            edges,
            components,
        }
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

    /// The inclusive cost of an edge.
    ///
    /// With whole stacks or stated totals it is that of the stacks that hold the edge. With levels
    /// it is that of the calls whose callee was not yet running, if there are any. With only pairs,
    /// calls within a cycle have none, as theirs counts each level again.
    pub fn edge(&self, edge: usize) -> Option<Amount> {
        self.edges[edge]
    }

    /// The cost of an edge as its records have it, which may count each level of a recursion again.
    pub(crate) fn flow(&self, edge: usize) -> Flow {
        self.flows[edge]
    }

    /// The inclusive cost of a cycle as a whole, or of a function that is in none.
    pub(crate) fn component(&self, component: usize) -> Amount {
        self.components[component]
    }

    /// Whether calls do not carry this event, as Callgrind's do not carry its use of cache lines.
    pub(crate) fn has_costless_calls(&self) -> bool {
        self.has_costless_calls
    }

    /// The cost of a node's runs that have no caller: as a root, or as a thread of its own.
    pub(crate) fn uncalled(&self, node: usize) -> Amount {
        self.uncalled[node]
    }
}

/// Totals from whole stacks are as exact as the stacks.
fn totals_of_stacks(graph: &CallGraph, stacked: &Stacked, metric: &Metric) -> Totals {
    let (topology, totals) = (graph.topology(), stacked.totals(metric));
    let by = |bound, key: &dyn Fn(StackId) -> Option<usize>| {
        stacked.totals_by(&totals, bound, key).into_iter().map(Amount::measured)
    };
    let component = |stack| Some(topology.component_of(stacked.node(stack)));
    Totals {
        nodes: by(graph.nodes().len(), &|stack| Some(stacked.node(stack))).collect(),
        edges: by(graph.edges().len(), &|stack| stacked.edge(stack)).map(Some).collect(),
        components: by(topology.components().len(), &component).collect(),
    }
}

impl CallGraph<'_> {
    /// The self and inclusive costs of one event.
    pub fn costs(&self, metric: &Metric) -> Costs {
        Costs::new(self, metric)
    }
}
