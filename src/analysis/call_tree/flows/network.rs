//! The call graph as plain numbers, from which paths are made.
//!
//! A [`Network`] has a [`Node`] for each recursion level and caller context of a [`Function`], and
//! an [`Arc`] for the calls from one node to another.

use rustc_hash::FxHashMap;

use super::order::NameOrder;
use crate::analysis::View;
use crate::graph::{Topology, apportion};
use crate::model::{FunctionId, Marks};
use crate::names::Context;

/// The largest factor by which one walk can raise the `boost` of an arc.
const MOST_BOOST: f64 = 2.0;

/// A call graph in which each recursion level and caller context is still a node of its own.
#[derive(Clone)]
pub(super) struct Network<'a> {
    pub topology: &'a Topology,
    pub nodes: Vec<Node>,
    /// By edge.
    pub arcs: Vec<Arc>,
    pub functions: Vec<Function>,
    pub measures_calls: bool,
    /// Whether the profiler stated each total. The cost of a call then counts a recursion once.
    pub has_stated_totals: bool,
    pub order: Order,
}

/// In which order a walk meets the stated totals.
#[derive(Clone, Copy, Default)]
pub(super) struct Order {
    pub urgency: Urgency,
    /// Whether the paths with fewest recursive calls go on first, and not the costliest.
    pub outermost_first: bool,
}

/// Which of the urgent functions is served first.
#[derive(Clone, Copy, Default)]
pub(super) enum Urgency {
    /// One that can run inside itself, and so can still lead to the others. Then that which lacks most.
    #[default]
    Recursive,
    /// That into which most cost has yet to flow.
    Calls,
    /// That with the largest total.
    Total,
}

/// What all levels and contexts of a function have in common.
#[derive(Clone, Copy)]
pub(super) struct Function {
    /// The most that the paths through it may cost together.
    pub budget: u64,
    /// The most that calls may cost which enter it while it is running.
    pub recursion_budget: u64,
    /// What the profiler stated.
    pub total: u64,
    /// Whether an earlier walk fell short of its stated total, so that it is served first.
    pub is_urgent: bool,
    /// Whether each call to it says if it was already running.
    pub has_levels: bool,
}

#[derive(Clone)]
pub(super) struct Node {
    /// With its level and context.
    pub id: FunctionId,
    /// An index among the network's functions.
    pub function: usize,
    pub own: u64,
    /// The cost that starts here, with no caller. Balancing works it out.
    pub uncalled: u64,
    /// That cost according to the totals that the profiler stated. The calls of a cycle overlap, so
    /// they do not show it.
    pub stated_uncalled: u64,
    /// Whether every path through it is an estimate, whichever calls the path takes.
    pub is_estimate: bool,
}

/// All calls from one node to another.
#[derive(Clone)]
pub(super) struct Arc {
    /// The cost of the calls that are not known to re-enter a running function.
    pub entering: u64,
    pub reentering: u64,
    /// Whether all the calls are known to re-enter.
    only_reenters: bool,
    /// A factor on its weight when the cost of a path is divided among calls. It starts at 1.
    pub boost: f64,
    pub count: u64,
    pub is_estimate: bool,
}

impl Arc {
    pub(super) fn cost(&self) -> u64 {
        self.entering.saturating_add(self.reentering)
    }

    /// Raises `boost` by the ratio of the arc's cost to the part that a walk used, if the walk left
    /// some `unused`. Returns whether it did.
    pub(super) fn raise_boost(&mut self, unused: u64) -> bool {
        if unused > 0 {
            self.boost *= (self.cost() as f64 / (self.cost() - unused) as f64).min(MOST_BOOST);
        }
        unused > 0
    }

    /// Sets the cost, and keeps the ratio of `entering` to `reentering`.
    pub(super) fn set_cost(&mut self, cost: u64) {
        [self.entering, self.reentering] = match [self.entering, self.reentering] {
            _ if self.only_reenters => [0, cost],
            [_, 0] => [cost, 0],
            kinds => apportion(cost, &kinds).try_into().expect("each weight has a share"),
        };
    }
}

impl<'a> Network<'a> {
    pub(super) fn of(view: &View, order: &'a NameOrder) -> Self {
        let (graph, costs, symbols) = (&view.graph, view.costs(), view.symbols);
        let (topology, measures_calls) = (graph.topology(), graph.measures_calls());
        let arcs = order.edges.iter().map(|&index| (index, graph.edges()[index]));
        let arcs = arcs.map(|(index, edge)| Arc {
            entering: costs.flow(index).entering,
            reentering: costs.flow(index).reentering,
            only_reenters: !edge.enters,
            boost: 1.0,
            count: edge.count,
            is_estimate: edge.marks.contains(Marks::ESTIMATED_COST),
        });

        let (mut nodes, mut functions) = (Vec::new(), Vec::new());
        let mut index_of = FxHashMap::default();
        for &node in &order.nodes {
            let (id, context) = (graph.function(node), Context::parse(view.name(node)));
            let key = (symbols.object_of(id), symbols.file_of(id), context.function);
            let function = *index_of.entry(key).or_insert_with(|| {
                functions.push(Function {
                    budget: 0,
                    recursion_budget: u64::MAX,
                    total: 0,
                    is_urgent: false,
                    has_levels: graph.has_levels(),
                });
                functions.len() - 1
            });
            if context.level.is_empty() {
                let Function { budget, has_levels, .. } = &mut functions[function];
                *budget = budget.saturating_add(most_cost(view, node));
                *has_levels &= !lost_its_levels(view, node);
            }
            // Nothing tells how deep a recursion went if its calls have no cost.
            let is_estimate =
                !measures_calls && topology.outgoing(node).any(|edge| topology.is_internal(edge));
            let own = costs.own(node);
            let stated_uncalled =
                if graph.has_stated_totals() { costs.uncalled(node).value } else { 0 };
            nodes.push(Node { id, function, own, uncalled: 0, stated_uncalled, is_estimate });
        }
        Self {
            topology: &order.topology,
            nodes,
            arcs: arcs.collect(),
            functions,
            measures_calls,
            has_stated_totals: graph.has_stated_totals(),
            order: Order::default(),
        }
    }

    /// Keeps as much of the calls into each function for its first entries as its total needs.
    pub(super) fn reserve_totals(&mut self) {
        let mut entering = vec![0_u64; self.functions.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            let calls = self.topology.incoming(index).map(|edge| self.arcs[edge].cost());
            entering[node.function] =
                calls.chain([node.uncalled]).fold(entering[node.function], u64::saturating_add);
        }
        for (function, entering) in self.functions.iter_mut().zip(entering) {
            function.total = function.budget;
            function.recursion_budget = entering.saturating_sub(function.budget);
        }
    }

    pub(super) fn function_called(&self, edge: usize) -> usize {
        self.nodes[self.topology.ends(edge).1].function
    }

    /// How much cost an edge can still take from a path. `is_reentry` says whether the callee is
    /// already on that path, which decides whether entering or re-entering calls count. With
    /// `ignores_levels`, both kinds count.
    pub(super) fn capacity(&self, edge: usize, is_reentry: bool, ignores_levels: bool) -> u64 {
        let (arc, callee) = (&self.arcs[edge], self.functions[self.function_called(edge)]);
        match (is_reentry, ignores_levels) {
            (true, false) if callee.has_levels => arc.reentering,
            (true, false) => arc.cost().min(callee.recursion_budget),
            (true, true) => arc.cost(),
            (false, false) => arc.entering.min(callee.budget),
            (false, true) => arc.cost().min(callee.budget),
        }
    }

    /// Uses up `cost` of an edge's [`capacity`](Self::capacity). The kind of call that matches
    /// `is_reentry` is used first.
    pub(super) fn take(&mut self, edge: usize, is_reentry: bool, cost: u64) {
        let function = self.function_called(edge);
        let Arc { entering, reentering, .. } = &mut self.arcs[edge];
        let (fitting, other) =
            if is_reentry { (reentering, entering) } else { (entering, reentering) };
        *other -= cost.saturating_sub(*fitting);
        *fitting = fitting.saturating_sub(cost);
        let Function { budget, recursion_budget, .. } = &mut self.functions[function];
        match is_reentry {
            true => *recursion_budget = recursion_budget.saturating_sub(cost),
            false => *budget -= cost,
        }
    }
}

/// An upper bound for the cost of the paths through a node: its total. Where calls are not
/// measured, the total of a cycle's member leaves out its calls to other members, so the bound is
/// the total of the cycle.
fn most_cost(view: &View, node: usize) -> u64 {
    match view.graph.measures_calls() {
        true => view.costs().inclusive(node).value,
        false => view.costs().component(view.graph.topology().component_of(node)).value,
    }
}

/// Whether calls may re-enter a node without saying so, as after a fold that joins functions.
fn lost_its_levels(view: &View, node: usize) -> bool {
    let mut calls = view.graph.topology().incoming(node).map(|edge| view.graph.edges()[edge]);
    view.costs().inclusive(node).is_estimate || calls.any(|edge| edge.caller == node && edge.enters)
}
