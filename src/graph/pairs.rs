//! Totals from pairs of caller and callee alone.
//!
//! The total of a function, or of a cycle as a whole, is the larger of two sums: its incoming
//! calls, and its self cost plus outgoing calls. Real profiles lose callers and overstate calls, so
//! the two can differ. A sum that is wholly measured is preferred to one with estimates.

use super::amount::Totals;
use super::sums::Sums;
use super::{Amount, CallGraph};

pub(super) fn totals(graph: &CallGraph, sums: &Sums, uncalled: &[Amount], total: u64) -> Totals {
    let topology = graph.topology();
    let edge = |edge| (!topology.is_internal(edge)).then(|| sums.edge(graph, edge).at_most(total));
    let mut totals = Totals {
        nodes: vec![Amount::default(); graph.nodes().len()],
        edges: (0..graph.edges().len()).map(edge).collect(),
        components: Vec::new(),
    };
    // Callees come first.
    for component in topology.components() {
        let whole = of_component(graph, sums, &mut totals.edges, component, total);
        totals.components.push(whole);
        match *topology.members(component) {
            [node] => totals.nodes[node] = whole,
            ref members => {
                for &node in members {
                    let value = of_member(graph, sums, uncalled[node].value, node);
                    totals.nodes[node] = Amount::estimated(value).at_most(whole.value);
                }
            }
        }
    }
    totals
}

fn of_component(
    graph: &CallGraph,
    sums: &Sums,
    edges: &mut [Option<Amount>],
    component: usize,
    total: u64,
) -> Amount {
    let topology = graph.topology();
    let own: Amount =
        topology.members(component).iter().map(|&node| Amount::measured(sums.own[node])).sum();
    let leaving = topology.leaving(component).filter_map(|edge| edges[edge]);
    let from_below: Amount = leaving.chain([own]).sum();
    let from_above: Amount = topology.entering(component).filter_map(|edge| edges[edge]).sum();

    let mut whole = match (from_above.is_estimate, from_below.is_estimate) {
        _ if from_above.value == 0 => from_below,
        (false, true) => Amount::measured(from_above.value.max(own.value)),
        (true, false) => from_below,
        _ if from_above.value > from_below.value => from_above,
        _ => from_below,
    };
    if !graph.measures_calls() {
        // The incoming calls were worked out from the cost below, so they are estimates if that is.
        whole.is_estimate = from_below.is_estimate;
        for edge in topology.entering(component) {
            if let Some(call) = &mut edges[edge] {
                call.is_estimate |= whole.is_estimate && call.value > 0;
            }
        }
    }
    whole.is_estimate &= whole.value < total || from_above.value > 0 && graph.measures_calls();
    let correction = |&node: &usize| graph.part.correction(graph.function(node));
    if topology.members(component).iter().filter_map(correction).any(|it| it.has_guessed_pairs) {
        whole = Amount::estimated(from_above.value.max(from_below.value));
    }
    whole.at_most(total)
}

/// Estimates the total of a cycle's member. Its incoming and its outgoing calls both count inner
/// runs again, so the smaller sum is nearer the truth. The lower bound is its self cost plus its
/// calls out of the cycle.
fn of_member(graph: &CallGraph, sums: &Sums, uncalled: u64, node: usize) -> u64 {
    let topology = graph.topology();
    let sum = |start: u64, edges: &mut dyn Iterator<Item = usize>| {
        let others = edges.filter(|&edge| topology.ends(edge) != (node, node));
        others.map(|edge| sums.flows[edge].all()).fold(start, u64::saturating_add)
    };
    let from_above = sum(uncalled, &mut topology.incoming(node));
    let from_below = sum(sums.own[node], &mut topology.outgoing(node));
    let mut leaving = topology.outgoing(node).filter(|&edge| !topology.is_internal(edge));
    from_above.min(from_below).max(sum(sums.own[node], &mut leaving))
}
