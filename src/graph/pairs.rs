//! Totals from pairs of caller and callee alone.
//!
//! The total of a function, or of a cycle as a whole, is the larger of two sums: its incoming
//! calls, and its self cost plus outgoing calls. Real profiles lose callers and overstate calls, so
//! the two can differ. A sum that is wholly measured is preferred to one with estimates.

use super::amount::Totals;
use super::sums::Sums;
use super::{Amount, Bound, CallGraph, Direction};

/// What the members of a cycle have in common.
#[derive(Clone, Copy)]
struct Cycle<'a> {
    whole: Amount,
    /// By node: the cost without a caller. Only the sum over the members is certain.
    uncalled: &'a [Amount],
    all_uncalled: u64,
}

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
                let all: Amount = members.iter().map(|&node| uncalled[node]).sum();
                let cycle = Cycle { whole, uncalled, all_uncalled: all.value };
                for &node in members {
                    totals.nodes[node] = of_member(graph, sums, &totals.edges, cycle, node);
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
                call.doubt_if(whole.is_estimate && call.value > 0);
            }
        }
    }
    whole.is_estimate &= whole.value < total || from_above.value > 0 && graph.measures_calls();
    if topology.members(component).iter().any(|&node| graph.has_guessed_pairs(node)) {
        whole = Amount::estimated(from_above.value.max(from_below.value));
    }
    whole.at_most(total)
}

/// The total of a member of a cycle.
///
/// Its incoming calls, and its self cost plus outgoing calls, both count inner runs again. So the
/// least of these and of the cycle's total is the nearest to the truth, and mostly an upper bound. It is none
/// if it rests on a guess at which member has run without a caller, or on a writer that may give no
/// cost to a call whose callee is running already. Two sums that agree rule out both.
///
/// Its self cost plus its calls out of the cycle is a lower bound, and is all that is known where
/// the calls within the cycle have no cost.
fn of_member(
    graph: &CallGraph,
    sums: &Sums,
    edges: &[Option<Amount>],
    cycle: Cycle,
    node: usize,
) -> Amount {
    let (topology, own) = (graph.topology(), Amount::measured(sums.own[node]));
    let calls = |direction| -> Amount {
        let others = topology.onward(node, direction).filter(|&(_, far)| far != node);
        others.map(|(edge, _)| sums.edge(graph, edge)).sum()
    };
    let (incoming, from_below) = (calls(Direction::Incoming), own.plus(calls(Direction::Outgoing)));
    let (above, below) =
        (incoming.value.saturating_add(cycle.uncalled[node].value), from_below.value);
    let nearest = above.min(below).min(cycle.whole.value);

    let least = topology.outgoing(node).filter_map(|edge| edges[edge]).fold(own, Amount::plus);
    if nearest <= least.value {
        let mut total = Amount::bounded(least.value, Bound::Lower).at_most(cycle.whole.value);
        total.doubt_if(least.is_estimate || graph.has_guessed_pairs(node));
        return total;
    }
    let bounds = [
        Some(cycle.whole.value),
        Some(incoming.value.saturating_add(cycle.all_uncalled)),
        graph.counts_every_call().then_some(below),
        is_near(above, below).then_some(above.max(below)),
    ];
    let most = bounds.into_iter().flatten().min().unwrap_or(nearest);
    let has_shares = cycle.whole.is_estimate
        || incoming.is_estimate
        || from_below.is_estimate
        || graph.has_guessed_pairs(node);
    match is_near(nearest, most) && !has_shares {
        true => Amount::bounded(most, Bound::Upper),
        false => Amount::estimated(nearest),
    }
}

/// Whether two sums differ by no more than the rounding of their terms explains.
fn is_near(one: u64, other: u64) -> bool {
    one.abs_diff(other) <= one.max(other) / 100
}
