//! Totals from calls that say whether they re-enter a running function.
//!
//! The outermost runs of a function never overlap. So its total is the sum of the calls that enter
//! it. It is also its self cost plus its calls, minus what its inner runs count a second time.

use super::amount::Totals;
use super::sums::Sums;
use super::{Amount, CallGraph, contradictions, pairs};
use crate::model::Metric;

pub(super) fn totals(
    graph: &CallGraph,
    sums: &Sums,
    uncalled: &[Amount],
    metric: &Metric,
) -> Totals {
    let topology = graph.topology();
    let mut totals = pairs::totals(graph, sums, uncalled, metric.of(graph.part.totals()));
    let is_contradicted = contradictions::find(graph, sums, |node| uncalled[node]);
    for node in graph.nodes().filter(|&node| graph.body(node).is_some()) {
        if contradictions::has_stray_reentry(graph, sums, node) {
            // Its calls with a level are its outermost ones, as the pairs have taken them.
            continue;
        }
        let correction = graph.part.correction(graph.function(node));
        let from_below = sums.corrected(graph, metric, node);

        // A call to itself that does not re-enter shows that levels were not recorded for this
        // function.
        let enters_itself =
            |edge: usize| topology.ends(edge).0 == node && graph.edges()[edge].enters;
        let is_doubtful = correction.is_some_and(|it| it.is_doubtful)
            || is_contradicted[node]
            || topology.incoming(node).any(enters_itself);
        let component = topology.component_of(node);
        let is_in_cycle = topology.members(component).len() > 1;
        if !is_doubtful {
            let entering = topology.incoming(node).map(|edge| sums.flows[edge].entering);
            let from_above = entering.fold(0, u64::saturating_add);
            // A strip may have moved cost among the calls, but it keeps each function's own sum.
            let is_shared = |edge| sums.edge(graph, edge).is_estimate;
            let from_above = if topology.incoming(node).any(is_shared) { 0 } else { from_above };
            totals.nodes[node] = Amount::measured(from_above.max(from_below));
            if !is_in_cycle {
                totals.components[component] = totals.nodes[node];
            }
        } else if is_in_cycle {
            let (total, most) = (&mut totals.nodes[node], from_below.max(sums.own[node]));
            total.doubt_if(most < total.value && graph.part.header().is_selected());
            *total = total.at_most(most);
        }

        if is_in_cycle {
            // Guessed calls may have joined a cycle or broken it.
            let mut edges = topology.incoming(node).chain(topology.outgoing(node));
            let cycle = &mut totals.components[component];
            cycle.doubt_if(edges.any(|edge| sums.edge(graph, edge).is_estimate));
            cycle.value = cycle.value.max(if is_doubtful { 0 } else { totals.nodes[node].value });
        }

        // A strip that guesses at callers can leave a call that re-enters without its cycle.
        let within_cycle = |&edge: &usize| {
            (topology.is_internal(edge) || sums.flows[edge].reentering > 0) && !enters_itself(edge)
        };
        for edge in topology.incoming(node).filter(within_cycle) {
            let is_estimate = is_doubtful || sums.edge(graph, edge).is_estimate;
            let cost = Amount::new(sums.flows[edge].entering, is_estimate);
            totals.edges[edge] =
                graph.edges()[edge].enters.then_some(cost.at_most(totals.nodes[node].value));
        }
    }
    totals
}
