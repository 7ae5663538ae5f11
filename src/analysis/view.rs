//! One part with its call graph and its costs, which every view starts from.

use std::cmp::Reverse;

use super::forest::Forest;
use crate::graph::{CallGraph, Costs, Direction};
use crate::model::{Metric, Part, Symbols};
use crate::names::{Pattern, Subject, closest, labels, short_name};

/// An event and its costs.
pub struct Measure {
    pub metric: Metric,
    pub costs: Costs,
}

/// An order of functions.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    #[value(name = "self")]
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
        Self { symbols, part, graph, measures, has_full_names }
    }

    /// Adds all events after the first, except the derived ones.
    pub fn add_other_events(&mut self) {
        let header = self.part.header();
        for metric in (1..header.events.len()).map(|column| Metric::of_column(header, column)) {
            self.measures.push(Measure { costs: self.graph.costs(&metric), metric });
        }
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
        let matches = |&node: &usize| pattern.matches(&Subject::function(self.name(node)));
        self.first(self.graph.nodes().filter(matches).collect(), Order::Total, usize::MAX)
    }

    pub fn closest(&self, pattern: &Pattern) -> Vec<String> {
        closest(pattern, self.graph.nodes().map(|node| short_name(self.name(node))))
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
            (Reverse(figures), self.name(node), node)
        };
        if order == Order::Name {
            let shown = |name| if self.has_full_names { Vec::from(name) } else { short_name(name) };
            nodes.sort_by_cached_key(|node| (shown(self.name(*node)), key(node)));
        } else {
            if count < nodes.len() {
                nodes.select_nth_unstable_by_key(count, key);
                nodes.truncate(count);
            }
            nodes.sort_by_cached_key(key);
        }
        nodes.truncate(count);
        nodes
    }

    /// A node of each component that nothing else calls, those with most inclusive cost first.
    pub(super) fn roots(&self) -> Vec<usize> {
        let topology = self.graph.topology();
        let uncalled = topology.components().filter(|&it| topology.entering(it).next().is_none());
        let roots = uncalled.map(|component| self.likely_entry(component));
        self.first(roots.collect(), Order::Total, usize::MAX)
    }

    /// Whether calls to a node are missing, so that those it has cover under 99% of its cost.
    /// Stripping drops the calls that come from no kept function, as those of a thread's start.
    pub fn lacks_calls(&self, node: usize) -> bool {
        let is_called = self.graph.topology().incoming(node).next().is_some();
        is_called && self.costs().uncalled(node).value > self.costs().inclusive(node).value / 100
    }

    /// For each node that can be reached from `starts`, the way that carries most cost.
    pub(super) fn heaviest_ways(&self, starts: &[usize], direction: Direction) -> Forest {
        Forest::grow(self.graph.topology(), starts, direction, |edge| {
            let cost = self.costs().edge(edge).map_or(u64::MAX, |cost| cost.value);
            Some((cost, self.graph.edges()[edge].count))
        })
    }

    /// Where a cycle starts if no call shows it: at the member that is called least.
    pub(super) fn likely_entry(&self, component: usize) -> usize {
        let members = self.graph.topology().members(component).iter().copied();
        members.min_by_key(|&node| self.graph.calls(node)).expect("a component has a member")
    }
}

/// The least cost that reaches `percent` of `whole`.
pub(super) fn threshold(whole: u64, percent: f64) -> u64 {
    (whole as f64 * percent / 100.0).ceil() as u64
}
