//! Which shares are exact, for one event.
//!
//! A share is exact if it is all or nothing of a measured cost. More follow from that, since what
//! a function receives is what it spends: if all terms of one side are exact, so is its total, and
//! if only one term of the other side is not known to be, it is too.

use super::divider::sum;
use super::reach::{Reach, Within};
use super::shares::Shares;
use super::weights::Weights;
use crate::graph::{CallGraph, Edge};
use crate::model::{Marks, Part};

pub(super) struct Exactness {
    /// By node.
    pub own: Vec<bool>,
    pub totals: Vec<bool>,
    uncalled: Vec<bool>,
    /// By edge.
    pub calls: Vec<bool>,
}

impl Exactness {
    pub(super) fn new(
        part: &Part,
        graph: &CallGraph,
        reach: &Reach,
        weights: &Weights,
        shares: &Shares,
    ) -> Self {
        let is_own_exact = |node: usize| {
            (reach.within[node] != Within::Sometimes || weights.own[node] == 0)
                && !part.has_shared_self(graph.function(node))
        };
        let is_uncalled_exact = |node: usize| {
            weights.uncalled[node] == 0 || !reach.leads_there[node] || reach.is_focus[node]
        };
        let is_call_exact = |edge: &Edge| {
            (reach.takes_all(edge) || reach.takes_none(edge))
                && !edge.marks.contains(Marks::ESTIMATED_COST)
        };
        let mut exactness = Self {
            own: graph.nodes().map(is_own_exact).collect(),
            totals: vec![false; graph.nodes().len()],
            uncalled: graph.nodes().map(is_uncalled_exact).collect(),
            calls: graph.edges().iter().map(is_call_exact).collect(),
        };

        let is_sound = |&node: &usize| is_balanced(part, graph, weights, shares, node);
        let nodes: Vec<_> =
            reach.divided_components().flatten().copied().filter(is_sound).collect();
        nodes.iter().for_each(|&node| exactness.deduce(graph, node));
        if shares.has_exact_total
            && sum(shares.uncalled.iter().copied()) == sum(shares.own.iter().copied())
        {
            // The roots' shares add up to the total.
            let mut unknown = exactness.uncalled.iter_mut().filter(|is_exact| !**is_exact);
            if let (Some(only), None) = (unknown.next(), unknown.next()) {
                *only = true;
            }
        }
        nodes.iter().rev().for_each(|&node| exactness.deduce(graph, node));
        exactness
    }

    fn deduce(&mut self, graph: &CallGraph, node: usize) {
        let (topology, edges) = (graph.topology(), graph.edges());
        let is_unknown =
            |&edge: &usize| !self.calls[edge] && edges[edge].caller != edges[edge].callee;
        // Each term that is not known: a call, or the cost that starts or ends here.
        let terms = |is_end_exact: bool, calls: &mut dyn Iterator<Item = usize>| {
            let mut terms =
                calls.filter(is_unknown).map(Some).chain((!is_end_exact).then_some(None));
            [terms.next(), terms.next()]
        };
        let received = terms(self.uncalled[node], &mut topology.incoming(node));
        let spent = terms(self.own[node], &mut topology.outgoing(node));
        self.totals[node] = received[0].is_none() || spent[0].is_none();
        for (terms, end) in [(received, &mut self.uncalled[node]), (spent, &mut self.own[node])] {
            match terms {
                [Some(Some(edge)), None] => self.calls[edge] = self.totals[node],
                [Some(None), None] => *end = self.totals[node],
                _ => {}
            }
        }
    }
}

/// Whether a node receives what it spends, in the profile and in its shares, and that is its total.
fn is_balanced(
    part: &Part,
    graph: &CallGraph,
    weights: &Weights,
    shares: &Shares,
    node: usize,
) -> bool {
    let (topology, edges) = (graph.topology(), graph.edges());
    let share = |end: u64, calls: &mut dyn Iterator<Item = usize>| {
        let others = calls.filter(|&edge| edges[edge].caller != edges[edge].callee);
        sum(others.map(|edge| shares.calls[edge]).chain([end]))
    };
    let is_measured = |edge: usize| !edges[edge].marks.contains(Marks::ESTIMATED_COST);
    let is_corrected = part.correction(graph.function(node)).is_some_and(|correction| {
        correction.has_overcount() || correction.has_guessed_pairs || correction.has_shared_self
    });
    // Without levels, writers count the calls within a cycle in different ways.
    let is_in_cycle = topology.members(topology.component_of(node)).len() > 1;
    graph.measures_calls()
        && (graph.has_levels() || !is_in_cycle)
        && !is_corrected
        && weights.received[node] == weights.spent[node]
        && topology.incoming(node).chain(topology.outgoing(node)).all(is_measured)
        && share(shares.uncalled[node], &mut topology.incoming(node))
            == share(shares.own[node], &mut topology.outgoing(node))
}
