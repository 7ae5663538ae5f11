//! The costs of one event, by node and by edge.

use super::divider::sum;
use crate::graph::{CallGraph, Uncalled};
use crate::model::Part;

pub(super) struct Weights {
    /// By node.
    pub own: Vec<u64>,
    pub uncalled: Vec<u64>,
    /// By node: its uncalled cost and the calls into it, and its self cost and the calls out of it.
    /// Both leave out its calls to itself. Where a profiler has measured all, they are equal.
    pub received: Vec<u128>,
    pub spent: Vec<u128>,
    /// By edge.
    pub calls: Vec<u64>,
}

impl Weights {
    pub(super) fn new(part: &Part, graph: &CallGraph, uncalled: &Uncalled, event: usize) -> Self {
        let own: Vec<_> = graph.nodes().map(|node| graph.self_costs(node)[event]).collect();
        let uncalled: Vec<_> = graph.nodes().map(|node| uncalled.cost(&[node], event)).collect();
        let mut calls = vec![0_u64; graph.edges().len()];
        part.visit_calls(|row, _, costs| {
            let cost = &mut calls[graph.edge_of_call[row] as usize];
            *cost = cost.saturating_add(costs.get(event).copied().unwrap_or(0));
        });
        let widened = |costs: &[u64]| Vec::from_iter(costs.iter().map(|&cost| sum([cost])));
        let (mut received, mut spent) = (widened(&uncalled), widened(&own));
        for (edge, &cost) in
            graph.edges().iter().zip(&calls).filter(|(edge, _)| edge.caller != edge.callee)
        {
            received[edge.callee] += u128::from(cost);
            spent[edge.caller] += u128::from(cost);
        }
        Self { own, uncalled, received, spent, calls }
    }
}
