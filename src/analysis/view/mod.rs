//! One part with its call graph and its costs, which every view starts from.

pub(super) mod coverage;
pub(super) mod forest;
pub(super) mod repeats;
pub(super) mod site;
pub(super) mod start_up;

use std::cmp::Reverse;
use std::sync::OnceLock;

use bstr::ByteSlice;

use crate::graph::{Amount, Bound, CallGraph, Costs};
use crate::model::{Caveat, ColdSort, Event, Marks, Metric, Part, Symbols};
use crate::names::{Keep, Owner, Ownership, Pattern, closest, is_stand_in, labels, shown_name};
use repeats::Repeats;

/// An event and its costs.
pub struct Measure {
    pub metric: Metric,
    pub costs: Costs,
}

/// An order of functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Own,
    Total,
    Calls,
    Name,
}

pub struct View<'a> {
    pub symbols: &'a Symbols,
    pub part: &'a Part,
    pub graph: CallGraph<'a>,
    /// One at least. The first decides order, size and colour.
    pub measures: Vec<Measure>,
    pub has_full_names: bool,
    /// In a diff, its part may be a sum of runs whose mean is shown.
    pub repeats: Repeats,
    ownership: OnceLock<Ownership>,
}

impl<'a> View<'a> {
    pub fn new(
        symbols: &'a Symbols,
        part: &'a Part,
        metrics: Vec<Metric>,
        has_full_names: bool,
    ) -> Self {
        let graph = CallGraph::new(part);
        let measure = |metric| Measure { costs: graph.costs(&metric), metric };
        let measures = metrics.into_iter().map(measure).collect();
        let (repeats, ownership) = (Repeats::ONE, OnceLock::new());
        Self { symbols, part, graph, measures, has_full_names, repeats, ownership }
    }

    /// Turns to another event, which spares making the graph again.
    pub(crate) fn measure_only(&mut self, metric: Metric) {
        self.measures = vec![Measure { costs: self.graph.costs(&metric), metric }];
    }

    /// Adds all events after the first, except the derived ones.
    pub fn add_other_events(&mut self) {
        let header = self.part.header();
        // What one kind of core has counted is part of another event.
        let is_whole = |&column: &usize| {
            Event::without_core(&header.events[column].name).is_none_or(|sum| {
                let bare = sum.rsplit_once_str(":").map_or(&sum[..], |(bare, _)| bare);
                header.metric(&sum).or_else(|| header.metric(bare)).is_none()
            })
        };
        for metric in
            (1..header.events.len()).filter(is_whole).map(|it| Metric::of_column(header, it))
        {
            self.measures.push(Measure { costs: self.graph.costs(&metric), metric });
        }
    }

    pub(crate) fn ownership(&self) -> &Ownership {
        self.ownership.get_or_init(|| Ownership::new(self.symbols, std::slice::from_ref(self.part)))
    }

    pub(crate) fn owner(&self, node: usize) -> Owner {
        self.ownership().of(self.graph.function(node))
    }

    /// The value of each measure in a row of costs.
    pub(in crate::analysis) fn values(&self, costs: &[u64]) -> impl Iterator<Item = u64> {
        self.measures.iter().map(move |measure| measure.metric.of(costs))
    }

    pub fn short_name(&self, node: usize) -> Vec<u8> {
        shown_name(self.symbols, self.graph.function(node), Keep::NAME)
    }

    /// Whether its name holds a text. Only the short name has `Vec::push` in one piece.
    pub fn name_contains(&self, node: usize, text: &str) -> bool {
        self.name(node).contains_str(text) || self.short_name(node).contains_str(text)
    }

    pub fn metric(&self) -> &Metric {
        &self.measures[0].metric
    }

    pub fn costs(&self) -> &Costs {
        &self.measures[0].costs
    }

    pub fn name(&self, node: usize) -> &'a [u8] {
        self.symbols.name_of(self.graph.function(node))
    }

    /// A label for each of these nodes. Different nodes get different labels.
    pub fn labels(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<String> {
        let functions: Vec<_> = nodes.into_iter().map(|node| self.graph.function(node)).collect();
        labels(self.symbols, &functions, self.has_full_names)
    }

    /// The nodes whose function matches, those with most inclusive cost first.
    pub fn matching(&self, pattern: &Pattern) -> Vec<usize> {
        let found =
            pattern.select(self.symbols, self.graph.nodes().map(|it| self.graph.function(it)));
        let nodes = found.into_iter().filter_map(|function| self.graph.node(function));
        self.first(nodes.collect(), Order::Total, usize::MAX)
    }

    pub fn closest(&self, pattern: &Pattern) -> Vec<String> {
        closest(pattern, self.graph.nodes().map(|node| self.short_name(node)))
    }

    /// The first `count` of these nodes in an order.
    pub fn first(&self, mut nodes: Vec<usize>, order: Order, count: usize) -> Vec<usize> {
        let costs = self.costs();
        let key = |&node: &usize| {
            let (own, total) = (costs.own(node), costs.inclusive(node).value);
            let figures = match order {
                Order::Own | Order::Name => (own, total),
                Order::Total => (total, own),
                Order::Calls => (self.graph.calls(node), total),
            };
            let function = self.graph.function(node);
            (Reverse(figures), self.name(node), self.symbols.file_of(function), node)
        };
        if order == Order::Name {
            let shown =
                |it| if self.has_full_names { self.name(it).into() } else { self.short_name(it) };
            nodes.cold_sort_by_key(|node| (shown(*node), key(node)));
        } else {
            if count < nodes.len() {
                nodes.select_nth_unstable_by_key(count, key);
                nodes.truncate(count);
            }
            nodes.cold_sort_by_key(key);
        }
        nodes.truncate(count);
        nodes
    }

    /// The nodes that run without a caller, each with that cost.
    pub(in crate::analysis) fn roots(&self) -> Vec<(usize, Amount)> {
        let (topology, costs) = (self.graph.topology(), self.costs());
        let mut roots = Vec::new();
        for component in topology.components() {
            let (members, found_before) = (topology.members(component), roots.len());
            let is_called = topology.entering(component).next().is_some();
            if is_called || members.len() > 1 {
                let uncalled = members.iter().map(|&node| (node, costs.uncalled(node)));
                roots.extend(uncalled.filter(|(_, cost)| cost.value > 0));
            }
            if !is_called && roots.len() == found_before {
                let mut cost = costs.component(component);
                cost.doubt_if(members.len() > 1 && cost.value > 0);
                roots.push((self.likely_entry(component), cost));
            }
        }
        roots
    }

    /// The cost of the calls along an edge that [`Costs::edge`] leaves out because they recurse.
    /// Their records count each level again, so it is an estimate, if they have a cost at all.
    /// Only a profiler that states totals has counted it once.
    pub(in crate::analysis) fn recursion_cost(&self, edge: usize) -> Option<Amount> {
        let (costs, (caller, callee)) = (self.costs(), self.graph.topology().ends(edge));
        let recorded = match self.graph.has_levels() {
            true => costs.flow(edge).reentering,
            false => Some(costs.flow(edge).all()).filter(|&it| it > 0)?,
        };
        let most = costs.inclusive(caller).value.min(costs.inclusive(callee).value);
        let is_measured = self.graph.has_stated_totals()
            && self.graph.edges()[edge].marks == Marks::NONE
            && !costs.inclusive(caller).is_estimate
            && !costs.inclusive(callee).is_estimate;
        Some(Amount::new(recorded.min(most), !is_measured))
    }

    /// The priority of an edge when the heaviest path is chosen. A call without a cost comes last if
    /// it is known to re-enter a running function, and else first, to keep a cycle's members together.
    pub(in crate::analysis) fn rank(&self, cost: Option<Amount>) -> Option<u64> {
        cost.map(|cost| cost.value).or((!self.graph.measures_cycles()).then_some(u64::MAX))
    }

    pub fn is_selected(&self) -> bool {
        self.part.header().is_selected()
    }

    /// The sum of all self costs of a measure.
    pub fn total(&self, measure: &Measure) -> Amount {
        let is_estimate = self.part.header().has_estimated_total(&measure.metric);
        Amount::new(measure.costs.total(), is_estimate)
    }

    /// Whether the self cost of a node is an estimate in any measure.
    pub fn has_estimated_self(&self, node: usize) -> bool {
        let header = self.part.header();
        // Outside a selection, shares that all went to one function add up to its exact cost.
        let has_guessed_callbacks = || {
            let mut calls =
                self.graph.topology().outgoing(node).map(|edge| self.graph.edges()[edge]);
            calls.any(|call| call.marks.contains(Marks::ESTIMATED_COST))
        };
        let is_share = self.part.has_shared_self(self.graph.function(node))
            && (self.is_selected()
                || header.has(Caveat::SelfCostsEstimated) && has_guessed_callbacks());
        // A pprof file has lost the marks of single functions.
        let caveats = [Caveat::SelectionShared, Caveat::EstimatedStacks];
        is_share
            || self.has_estimated_selves()
            || self.graph.stacked().is_some() && caveats.iter().all(|&it| header.has(it))
    }

    /// The self cost of a node in the first measure.
    pub fn own(&self, node: usize) -> Amount {
        self.self_cost(self.costs().own(node), self.has_estimated_self(node))
    }

    /// Any sum of self costs. Where callers were lost, an estimate may be known to be too low.
    pub fn self_cost(&self, value: u64, is_estimate: bool) -> Amount {
        match is_estimate && self.part.header().has_low_selves(self.metric()) {
            true => Amount::bounded(value, Bound::Lower),
            false => Amount::new(value, is_estimate),
        }
    }

    /// Whether its paths come from pairs of caller and callee, now or in an earlier filter.
    pub fn has_only_pairs(&self) -> bool {
        self.graph.stacked().is_none() || self.part.header().has(Caveat::EstimatedStacks)
    }

    /// Whether the self costs of its lines are estimates.
    pub fn has_estimated_lines(&self, node: usize) -> bool {
        self.has_estimated_self(node)
            || self.part.header().has(Caveat::EstimatedLines)
            || self.is_selected() && self.part.header().has(Caveat::SharedLines)
    }

    /// Whether all self costs are estimates in any measure.
    pub fn has_estimated_selves(&self) -> bool {
        self.measures.iter().any(|it| self.part.header().has_estimated_selves(&it.metric))
    }

    pub fn has_estimated_total(&self) -> bool {
        self.measures.iter().any(|measure| self.total(measure).is_estimate)
    }

    /// How often a node was called.
    pub fn calls(&self, node: usize) -> Amount {
        let incoming = self.graph.topology().incoming(node);
        // Several estimates are shares of one true count, except those of a stripped library or of
        // a selection.
        let is_estimate = match incoming.filter(|&it| self.calls_along(it).is_estimate).count() {
            estimates @ ..2 => estimates == 1,
            _ if self.is_selected() => true,
            _ => is_stand_in(self.graph.function(node), self.symbols),
        };
        Amount::new(self.graph.calls(node), is_estimate)
    }

    pub fn calls_along(&self, edge: usize) -> Amount {
        let edge = &self.graph.edges()[edge];
        Amount::new(edge.count, edge.marks.contains(Marks::ESTIMATED_COUNT))
    }

    /// Whether calls to a node are missing, so that those it has cover under 99% of its cost.
    /// Stripping drops the calls that come from no kept function, as those of a thread's start.
    pub fn lacks_calls(&self, node: usize) -> bool {
        let (costs, topology) = (self.costs(), self.graph.topology());
        let is_called = topology.incoming(node).next().is_some();
        // A writer may have rounded the self cost and that of each call.
        let rounding = 1 + topology.incoming(node).chain(topology.outgoing(node)).count() as u64;
        // A count that a selection has shared out is no bound.
        let is_share = self.is_selected() && self.calls(node).is_estimate;
        is_called
            && !is_share
            && !costs.has_costless_calls()
            && costs.uncalled(node).value > rounding.max(costs.inclusive(node).value / 100)
    }

    /// Where a cycle starts if no call shows it: at the member that is called least.
    pub(in crate::analysis) fn likely_entry(&self, component: usize) -> usize {
        let members = self.graph.topology().members(component).iter().copied();
        members.min_by_key(|&node| self.graph.calls(node)).expect("a component has a member")
    }
}

/// The least cost that reaches `percent` of `whole`.
pub(in crate::analysis) fn threshold(whole: u64, percent: f64) -> u64 {
    (whole as f64 * percent / 100.0).ceil() as u64
}
