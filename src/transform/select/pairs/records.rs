//! The part that is left: each row with its share or its rest, and marks on what was estimated.

use super::divider::Divider;
use super::exact::Exactness;
use super::reach::{Reach, Within};
use super::shares::Shares;
use super::weights::Weights;
use crate::graph::{CallGraph, Edge};
use crate::model::{Body, Builder, Call, Caveat, Correction, Marks, Overflow, Part, Symbols};
use crate::names::FunctionFamilies;
use crate::transform::build::build_part;
use crate::transform::select::Keep;

/// What becomes of each function and call. It holds no borrow, so the part's records can be moved.
pub(super) struct Outcome {
    keep: Keep,
    /// By event.
    events: Vec<(Weights, Shares, Exactness)>,
    nodes: Vec<NodeOutcome>,
    /// By edge. Those that go have none.
    edges: Vec<Option<EdgeOutcome>>,
    edge_of_call: Vec<u32>,
    caveats: Vec<Caveat>,
}

#[derive(Clone, Copy, Default)]
struct NodeOutcome {
    /// Whether all its costs stay, and whether any do.
    is_whole: bool,
    stays: bool,
    /// Whether it is whole, and no mark is added to it or its calls.
    is_untouched: bool,
    has_shared_self: bool,
    has_estimated_total: bool,
    /// The index of its first call among all of the part.
    first_call: usize,
}

#[derive(Clone, Copy)]
struct EdgeOutcome {
    /// The part of its calls that stays, unless all do.
    fraction: Option<f64>,
    marks: Marks,
    rows: usize,
}

impl Keep {
    /// What stays of a cost of which the focus has `share`.
    fn of(self, share: u64, cost: u64) -> u64 {
        if self == Self::Matching { share } else { cost - share }
    }
}

impl Outcome {
    pub(super) fn new(
        part: &Part,
        graph: &CallGraph,
        reach: &Reach,
        families: &FunctionFamilies,
        events: Vec<(Weights, Shares, Exactness)>,
        keep: Keep,
    ) -> Self {
        let (nodes, edges, caveats) = Default::default();
        let mut outcome =
            Self { keep, events, nodes, edges, edge_of_call: graph.edge_of_call.clone(), caveats };
        for node in graph.nodes() {
            let first_call = graph.rows_of(node).start;
            outcome.nodes.push(NodeOutcome { first_call, ..outcome.of_node(graph, reach, node) });
        }
        outcome.add_edges(graph, reach);
        outcome.mark_what_is_missing(graph, reach, families);

        let is_shared = |node| reach.is_divided(node) && !outcome.is_exact(|it| it.own[node]);
        let has_shares = graph.nodes().any(is_shared);
        if has_shares || outcome.nodes.iter().any(|node| node.stays && node.has_shared_self) {
            outcome.caveats.push(Caveat::SelectionShared);
        }
        // After an earlier selection, costs that stay whole may be shares themselves.
        let is_certain = !has_shares && !part.header().has(Caveat::SelectionShared);
        let shares = || outcome.events.iter().map(|(_, shares, _)| shares);
        let is_exact = is_certain || shares().all(|shares| shares.has_exact_total);
        if !is_exact || shares().any(|shares| shares.misses_total) {
            outcome.caveats.push(Caveat::SelectionEstimated);
        }
        outcome
    }

    /// Whether a figure is exact in all events.
    fn is_exact(&self, figure: impl Fn(&Exactness) -> bool) -> bool {
        self.events.iter().all(|(_, _, exactness)| figure(exactness))
    }

    /// By event: what stays of an edge, and its whole cost.
    fn edge_costs(&self, edge: usize) -> impl Iterator<Item = (u64, u64)> {
        let costs = self
            .events
            .iter()
            .map(move |(weights, shares, _)| (shares.calls[edge], weights.calls[edge]));
        costs.map(|(share, cost)| (self.keep.of(share, cost), cost))
    }

    fn of_node(&self, graph: &CallGraph, reach: &Reach, node: usize) -> NodeOutcome {
        let topology = graph.topology();
        let is_in_cycle = topology.members(topology.component_of(node)).len() > 1;
        if !reach.is_divided(node) {
            let is_whole = (reach.within[node] == Within::Always) == (self.keep == Keep::Matching);
            // Pairs give a cycle's members only estimates, which must stay so if the cycle is broken.
            let has_estimated_total = is_in_cycle && !graph.measures_cycles();
            let is_untouched = is_whole && !has_estimated_total;
            return NodeOutcome {
                is_whole,
                stays: is_whole,
                is_untouched,
                has_estimated_total,
                ..NodeOutcome::default()
            };
        }
        let has_own = |(weights, shares, _): &(Weights, Shares, _)| {
            self.keep.of(shares.own[node], weights.own[node]) > 0
        };
        let mut edges = topology.outgoing(node).chain(topology.incoming(node));
        let has_calls = edges.any(|edge| self.edge_costs(edge).any(|(kept, _)| kept > 0));
        // Pairs would take the calls into a function for its total, even if it is a root too.
        let is_called_root = topology.incoming(node).next().is_some()
            && self.events.iter().any(|(weights, ..)| weights.uncalled[node] > 0);
        let rows = graph.body(node).map_or(0, Body::cost_count);
        NodeOutcome {
            stays: has_calls || self.events.iter().any(has_own),
            // Even an exact share is an estimate for each of several lines.
            has_shared_self: !self.is_exact(|it| it.own[node])
                || reach.within[node] == Within::Sometimes && rows > 1,
            has_estimated_total: !self.is_exact(|it| it.totals[node])
                || is_called_root && !graph.has_levels(),
            ..NodeOutcome::default()
        }
    }

    /// Whether an edge certainly stays whole, and whether it certainly goes.
    fn fate(&self, reach: &Reach, edge: &Edge) -> (bool, bool) {
        let (is_all, is_none) = (reach.takes_all(edge), reach.takes_none(edge));
        if self.keep == Keep::Matching { (is_all, is_none) } else { (is_none, is_all) }
    }

    fn add_edges(&mut self, graph: &CallGraph, reach: &Reach) {
        for (index, edge) in graph.edges().iter().enumerate() {
            let (stays, goes) = self.fate(reach, edge);
            let outcome = if goes { None } else { self.of_edge(index, edge, stays) };
            self.nodes[edge.caller].stays |= outcome.is_some();
            self.edges.push(outcome);
        }
        for &edge in &self.edge_of_call {
            if let Some(outcome) = &mut self.edges[edge as usize] {
                outcome.rows += 1;
            }
        }
    }

    /// A share that came out as nothing has no row to carry its mark. Views add up the levels and
    /// contexts of a function, so all that is left of those gets the mark.
    fn mark_what_is_missing(
        &mut self,
        graph: &CallGraph,
        reach: &Reach,
        families: &FunctionFamilies,
    ) {
        let family = |node: usize| families.family(graph.function(node));
        let mut of_calls = vec![Marks::NONE; families.heads().len()];
        for (index, edge) in graph.edges().iter().enumerate() {
            if self.edges[index].is_none() && !self.fate(reach, edge).1 {
                let is_exact = self.is_exact(|it| it.calls[index]);
                of_calls[family(edge.callee)] |=
                    Marks::ESTIMATED_COUNT | Marks::ESTIMATED_COST.when(!is_exact);
            }
        }
        for (edge, outcome) in graph.edges().iter().zip(&mut self.edges) {
            if let Some(outcome) = outcome {
                outcome.marks |= of_calls[family(edge.callee)];
                self.nodes[edge.caller].is_untouched &= outcome.marks.is_empty();
            }
        }

        let mut of_nodes = vec![(false, false); families.heads().len()];
        for node in graph.nodes().filter(|&node| reach.is_divided(node) && !self.nodes[node].stays)
        {
            let (own, total) = &mut of_nodes[family(node)];
            *own |= self.nodes[node].has_shared_self;
            *total |= self.nodes[node].has_estimated_total;
        }
        for (node, outcome) in self.nodes.iter_mut().enumerate() {
            let (own, total) = of_nodes[family(node)];
            outcome.has_shared_self |= own;
            outcome.has_estimated_total |= total;
            outcome.is_untouched &= !(own || total);
        }
    }

    fn of_edge(&self, index: usize, edge: &Edge, is_whole: bool) -> Option<EdgeOutcome> {
        let are_both_there = self.nodes[edge.caller].stays && self.nodes[edge.callee].stays;
        if is_whole {
            return Some(EdgeOutcome { fraction: None, marks: Marks::NONE, rows: 0 });
        }
        let costs = || self.edge_costs(index);
        let fraction = match costs().find(|&(kept, _)| kept > 0) {
            Some((kept, cost)) => kept as f64 / cost as f64,
            // Nothing says how many calls without a cost belong to the selection.
            None if are_both_there && costs().all(|(_, cost)| cost == 0) => 1.0,
            None => return None,
        };
        let is_exact = self.is_exact(|it| it.calls[index]);
        let is_the_only_call = is_exact && edge.count == 1;
        let marks =
            Marks::ESTIMATED_COST.when(!is_exact) | Marks::ESTIMATED_COUNT.when(!is_the_only_call);
        Some(EdgeOutcome { fraction: Some(fraction), marks, rows: 0 })
    }

    pub(super) fn write(self, mut part: Part, symbols: &mut Symbols) -> Result<Part, Overflow> {
        let mut header = part.header().clone();
        self.caveats.iter().for_each(|&caveat| header.add(caveat));
        let changed = part.take_functions(|node| !self.nodes[node].is_untouched);
        let of_edge = |edge: usize| {
            self.events.iter().map(move |(weights, shares, _)| {
                Divider::new(shares.calls[edge], weights.calls[edge].into())
            })
        };
        let mut dividers: Vec<_> = (0..self.edges.len()).flat_map(of_edge).collect();
        build_part(symbols, |builder| {
            let open = builder.reopen_part(part, header, |_| true);
            for (node, function, body, correction) in changed {
                if self.nodes[node].stays {
                    builder.enter(&open, function)?;
                    self.add_correction(node, &body, correction, builder);
                    self.add_self_costs(node, &body, builder)?;
                    self.add_calls(node, &body, &mut dividers, builder)?;
                }
            }
            Ok(())
        })
    }

    fn add_correction(
        &self,
        node: usize,
        body: &Body,
        mut correction: Correction,
        builder: &mut Builder,
    ) {
        let NodeOutcome { is_whole, has_shared_self, has_estimated_total, .. } = self.nodes[node];
        if !is_whole {
            for (event, overcount) in correction.overcount.iter_mut().enumerate() {
                let (weights, shares, _) = &self.events[event];
                let edges = &self.edge_of_call[self.nodes[node].first_call..][..body.call_count()];
                let calls = edges
                    .iter()
                    .map(|&edge| (shares.calls[edge as usize], weights.calls[edge as usize]));
                let rows = calls.chain([(shares.own[node], weights.own[node])]);
                let (kept, all) = rows.fold((0.0, 0.0), |(kept, all), (share, cost)| {
                    (kept + self.keep.of(share, cost) as f64, all + cost as f64)
                });
                // What the rows count twice shrinks as they do.
                *overcount = (*overcount as f64 * kept / f64::max(all, 1.0)) as i128;
            }
        }
        correction.has_shared_self |= has_shared_self;
        correction.is_doubtful |= has_estimated_total;
        correction.has_guessed_pairs |= has_estimated_total;
        builder.correct_total(&correction);
    }

    fn add_self_costs(
        &self,
        node: usize,
        body: &Body,
        builder: &mut Builder,
    ) -> Result<(), Overflow> {
        let divider = |(weights, shares, _): &(Weights, Shares, _)| {
            Divider::new(shares.own[node], weights.own[node].into())
        };
        let (mut dividers, mut kept) =
            (Vec::from_iter(self.events.iter().map(divider)), Vec::new());
        body.try_visit_costs(|position, costs| {
            self.divide(costs, &mut dividers, &mut kept);
            if self.nodes[node].is_whole || kept.iter().any(|&cost| cost > 0) {
                builder.add_cost(position, &kept)?;
            }
            Ok(())
        })?;
        // A jump has no place for a mark, so it stays only where it is exact.
        match self.nodes[node].is_whole {
            true => body.try_visit_jumps(|&jump| builder.add_jump(jump)),
            false => Ok(()),
        }
    }

    /// `dividers` are by edge and then by event.
    fn add_calls(
        &self,
        node: usize,
        body: &Body,
        dividers: &mut [Divider],
        builder: &mut Builder,
    ) -> Result<(), Overflow> {
        let (events, mut kept) = (self.events.len(), Vec::new());
        let mut edges = self.edge_of_call[self.nodes[node].first_call..].iter();
        body.try_visit_calls(|&call, costs| {
            let &edge = edges.next().expect("each call has an edge");
            let Some(EdgeOutcome { fraction, marks, rows }) = self.edges[edge as usize] else {
                return Ok(());
            };
            let mut call = Call { marks: call.marks | marks, ..call };
            let Some(fraction) = fraction else {
                return builder.add_call(call, costs);
            };
            self.divide(costs, &mut dividers[edge as usize * events..][..events], &mut kept);
            call.count = ((call.count as f64 * fraction).round() as u64)
                .clamp(call.count.min(1), call.count);
            call.marks |= Marks::ESTIMATED_COST.when(rows > 1);
            builder.add_call(call, &kept)
        })
    }

    /// Puts into `kept` what stays of a row of costs.
    fn divide(&self, costs: &[u64], dividers: &mut [Divider], kept: &mut Vec<u64>) {
        kept.clear();
        kept.extend(
            costs
                .iter()
                .zip(dividers)
                .map(|(&cost, divider)| self.keep.of(divider.take(cost), cost)),
        );
    }
}
