//! Totals that the profiler stated itself.
//!
//! The cost of a pair is the time during which such a call was running. Within a cycle, several
//! pairs can run at once, so the calls into a function may add up to more than its total.

use std::cmp::Reverse;

use super::amount::Totals;
use super::sums::Sums;
use super::{Amount, CallGraph, pairs};
use crate::model::{Caveat, ColdSort, Marks, Metric};

pub(super) fn totals(
    graph: &CallGraph,
    sums: &Sums,
    uncalled: &[Amount],
    metric: &Metric,
) -> Totals {
    let topology = graph.topology();
    let mut totals = pairs::totals(graph, sums, uncalled, metric.of(graph.part.totals()));
    for node in graph.nodes() {
        let (component, total) = (topology.component_of(node), &mut totals.nodes[node]);
        match stated(graph, sums, metric, node) {
            Some(value) => *total = Amount::measured(value),
            // The cycle that makes its calls overlap may lie outside this part.
            None => total.doubt_if(topology.incoming(node).nth(1).is_some()),
        }
        if total.is_estimate
            && graph.body(node).is_some()
            && graph.part.header().has(Caveat::SelectionShared)
        {
            // A selection has shrunk the stated total in proportion, which is nearer than the pairs.
            let shrunk = sums.corrected(graph, metric, node).max(sums.own[node]);
            *total = Amount::estimated(total.value.min(shrunk));
        }
        let whole = &mut totals.components[component];
        match topology.members(component) {
            [_] => *whole = *total,
            _ => whole.value = whole.value.max(total.value),
        }
    }
    for (index, edge) in graph.edges().iter().enumerate() {
        let [caller, callee] = [edge.caller, edge.callee].map(|node| totals.nodes[node]);
        let mut cost = sums.edge(graph, index);
        // A strip or a fold may have added up pairs that overlap.
        let may_be_joined =
            edge.marks.contains(Marks::THROUGH_REMOVED) || caller.is_estimate || callee.is_estimate;
        cost.doubt_if(may_be_joined && topology.is_internal(index));
        let has_cost = edge.enters && edge.caller != edge.callee;
        totals.edges[index] = has_cost.then_some(cost.at_most(caller.value.min(callee.value)));
    }
    totals
}

/// By node: the cost of its runs that have no caller.
///
/// A function has at least its total minus the calls into it. The calls into and out of a cycle do
/// not overlap, so they tell how much more its members have together.
pub(super) fn uncalled(graph: &CallGraph, sums: &Sums, metric: &Metric) -> Vec<Amount> {
    let topology = graph.topology();
    let mut uncalled = vec![Amount::default(); graph.nodes().len()];
    let all = metric.of(graph.part.totals());
    let total = |node| sums.corrected(graph, metric, node).min(all);
    for component in topology.components() {
        let mut members = topology.members(component).to_vec();
        for &node in &members {
            let calls = topology.incoming(node).filter(|&edge| topology.ends(edge).0 != node);
            let called: Amount = calls.map(|edge| sums.edge(graph, edge)).sum();
            uncalled[node] = Amount { value: total(node).saturating_sub(called.value), ..called };
        }
        if members.len() == 1 {
            continue;
        }
        let own = members.iter().map(|&node| Amount::measured(sums.own[node]));
        let spent: Amount =
            own.chain(topology.leaving(component).map(|edge| sums.edge(graph, edge))).sum();
        let spent = spent.at_most(all);
        let entering = topology.entering(component).map(|edge| sums.edge(graph, edge));
        let explained: Amount = entering.chain(members.iter().map(|&node| uncalled[node])).sum();
        let mut rest = spent.value.saturating_sub(explained.value);
        members.cold_sort_by_key(|&node| Reverse((uncalled[node].value > 0, total(node))));
        for node in members {
            let Amount { value, is_estimate, .. } = &mut uncalled[node];
            let share = rest.min(total(node) - *value);
            // The share is exact only for a known root that ran for as long as the whole cycle.
            *is_estimate |= share > 0 && (*value == 0 || total(node) < spent.value);
            *value += share;
            rest -= share;
        }
    }
    uncalled
}

fn stated(graph: &CallGraph, sums: &Sums, metric: &Metric, node: usize) -> Option<u64> {
    let is_doubtful = graph.part.correction(graph.function(node)).is_some_and(|it| it.is_doubtful);
    let is_known = graph.body(node).is_some() && !is_doubtful;
    is_known.then(|| sums.corrected(graph, metric, node).max(sums.own[node]))
}
