//! The cost of the focus as a whole, where the profile holds it exactly.

use super::divider::{clamped, sum};
use super::reach::{Reach, Within};
use super::weights::Weights;
use crate::graph::{Amount, CallGraph, Direction};
use crate::model::{Marks, Metric, Part, Symbols};
use crate::names::{Context, FunctionFamilies};

pub(super) struct FocusTotal {
    /// The nodes whose totals add up to it, if none of them can run inside another.
    outermost: Option<Vec<usize>>,
    /// Whether a call out of the focus may lead back into it by a way that others take too.
    may_reenter: bool,
}

/// Which functions of the focus may be on the stack above a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Above {
    None,
    One(usize),
    Several,
}

impl FocusTotal {
    pub(super) fn new(
        graph: &CallGraph,
        reach: &Reach,
        families: &FunctionFamilies,
        symbols: &Symbols,
    ) -> Self {
        let focus = || graph.nodes().filter(|&node| reach.is_focus[node]);
        // With levels, the outermost runs of a function never overlap, whatever their contexts.
        let function =
            |node| if graph.has_levels() { families.family(graph.function(node)) } else { node };
        let mut above = vec![Above::None; graph.nodes().len()];
        focus().for_each(|node| above[node] = Above::One(function(node)));
        let mut pending: Vec<_> = focus().collect();
        while let Some(node) = pending.pop() {
            for (_, callee) in graph.topology().onward(node, Direction::Outgoing) {
                let joined = match above[callee] {
                    Above::None => above[node],
                    known if known == above[node] => known,
                    _ => Above::Several,
                };
                if std::mem::replace(&mut above[callee], joined) != joined {
                    pending.push(callee);
                }
            }
        }
        let is_inner = |node| {
            graph.has_levels() && Context::is_inner_level(symbols.name_of(graph.function(node)))
        };
        let are_apart = focus().all(|node| above[node] != Above::Several);
        let is_way_back =
            |node: usize| reach.within[node] == Within::Sometimes && reach.leads_there[node];
        Self {
            outermost: are_apart.then(|| focus().filter(|&node| !is_inner(node)).collect()),
            may_reenter: graph.nodes().any(is_way_back),
        }
    }

    pub(super) fn in_event(
        &self,
        part: &Part,
        graph: &CallGraph,
        reach: &Reach,
        weights: &Weights,
        metric: &Metric,
    ) -> Option<u64> {
        let of_records = self.without_reentry(part, graph, reach, weights);
        let is_balanced = |node: usize| {
            reach.within[node] != Within::Always || weights.received[node] == weights.spent[node]
        };
        if of_records.is_some() && !graph.has_stated_totals() && graph.nodes().all(is_balanced) {
            // The totals would give the same, and take long to work out.
            return of_records;
        }
        let of_totals = self.outermost.as_ref().map(|nodes| {
            let costs = graph.costs(metric);
            nodes.iter().map(|&node| costs.inclusive(node)).sum::<Amount>()
        });
        let of_totals = of_totals.filter(|total| !total.is_estimate).map(|total| total.value);
        of_totals.or(of_records)
    }

    /// What always runs within the focus spends, and passes on to what does not.
    fn without_reentry(
        &self,
        part: &Part,
        graph: &CallGraph,
        reach: &Reach,
        weights: &Weights,
    ) -> Option<u64> {
        let is_within = |node: usize| reach.within[node] == Within::Always;
        let within = || graph.nodes().filter(|&node| is_within(node));
        let edges = graph.edges().iter().zip(&weights.calls);
        let leaving = edges.filter(|(edge, _)| is_within(edge.caller) && !is_within(edge.callee));
        let is_exact = !self.may_reenter
            && graph.measures_calls()
            && leaving.clone().all(|(edge, _)| !edge.marks.contains(Marks::ESTIMATED_COST))
            && within().all(|node| !part.has_shared_self(graph.function(node)));
        let costs = within().map(|node| weights.own[node]).chain(leaving.map(|(_, &cost)| cost));
        is_exact.then(|| clamped(sum(costs)))
    }
}
