//! What the shape of the call graph alone says about the focus.

use crate::graph::{CallGraph, Direction, Edge, Topology, Uncalled};
use crate::model::{FunctionId, Symbols};

/// Whether a function runs while the focus is on the stack.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Within {
    #[default]
    Never,
    Sometimes,
    /// It is in the focus, or every way to it passes there.
    Always,
}

/// Where a function stands to the focus.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    is_focus: bool,
    within: Within,
    leads_there: bool,
}

impl Place {
    /// By function.
    pub(super) fn of_all(
        graph: &CallGraph,
        is_focus: impl Fn(FunctionId) -> bool,
        uncalled: &Uncalled,
        symbols: &Symbols,
    ) -> Vec<Self> {
        let is_focus: Vec<_> = graph.nodes().map(|node| is_focus(graph.function(node))).collect();
        let topology = graph.topology();
        let reached = |mut is_reached: Vec<bool>, direction| {
            let mut pending: Vec<_> = graph.nodes().filter(|&node| is_reached[node]).collect();
            while let Some(node) = pending.pop() {
                for (_, far) in topology.onward(node, direction).filter(|&(_, far)| !is_focus[far])
                {
                    if !std::mem::replace(&mut is_reached[far], true) {
                        pending.push(far);
                    }
                }
            }
            is_reached
        };
        let is_below = reached(is_focus.clone(), Direction::Outgoing);
        let leads_there = reached(is_focus.clone(), Direction::Incoming);

        // Only levels say at which member a cycle without a caller starts.
        let starts_in: Vec<_> = topology
            .components()
            .map(|cycle| uncalled.may_have_root(topology.members(cycle)))
            .collect();
        let may_be_root = |node| match graph.has_levels() {
            true => uncalled.may_have_root(&[node]),
            false => starts_in[topology.component_of(node)],
        };
        let starts =
            graph.nodes().map(|node| !is_focus[node] && (!is_below[node] || may_be_root(node)));
        let is_beside = reached(starts.collect(), Direction::Outgoing);
        let mut places = vec![Self::default(); symbols.functions().len()];
        for node in graph.nodes() {
            let within = match (is_below[node], is_beside[node]) {
                (false, _) => Within::Never,
                (true, true) => Within::Sometimes,
                (true, false) => Within::Always,
            };
            places[graph.function(node).index()] =
                Self { is_focus: is_focus[node], within, leads_there: leads_there[node] };
        }
        places
    }
}

/// The places of the nodes of one graph.
pub(super) struct Reach {
    /// By node.
    pub is_focus: Vec<bool>,
    pub within: Vec<Within>,
    /// Whether it is in the focus, or any of its calls may lead there.
    pub leads_there: Vec<bool>,
    /// The graph of the calls that have to be divided. A cycle through the focus is none here.
    pub shared: Topology,
}

impl Reach {
    /// `places` are by function.
    pub(super) fn new(graph: &CallGraph, places: &[Place]) -> Self {
        let places = || graph.nodes().map(|node| places[graph.function(node).index()]);
        let is_focus = places().map(|place| place.is_focus).collect();
        let within: Vec<_> = places().map(|place| place.within).collect();
        let leads_there: Vec<_> = places().map(|place| place.leads_there).collect();
        let is_divided = |node: usize| {
            within[node] == Within::Sometimes || within[node] == Within::Never && leads_there[node]
        };
        let ends = graph.edges().iter().map(|edge| (edge.caller, edge.callee));
        let shared = ends.filter(|&(caller, callee)| is_divided(caller) && is_divided(callee));
        let shared = Topology::new(graph.nodes().len(), shared);
        Self { is_focus, within, leads_there, shared }
    }

    /// Whether a node has no share at all.
    pub(super) fn is_apart(&self, node: usize) -> bool {
        self.within[node] == Within::Never && !self.leads_there[node]
    }

    /// Whether only some of a node's cost is that of the focus.
    pub(super) fn is_divided(&self, node: usize) -> bool {
        self.within[node] != Within::Always && !self.is_apart(node)
    }

    /// Whether all cost of these calls is that of the focus.
    pub(super) fn takes_all(&self, edge: &Edge) -> bool {
        self.within[edge.caller] == Within::Always || self.is_focus[edge.callee]
    }

    /// Whether none of it is.
    pub(super) fn takes_none(&self, edge: &Edge) -> bool {
        self.within[edge.caller] == Within::Never && !self.leads_there[edge.callee]
    }

    /// The cycles and single nodes that are divided, callees first.
    pub(super) fn divided_components(&self) -> impl DoubleEndedIterator<Item = &[usize]> {
        let members = self.shared.components().map(|component| self.shared.members(component));
        members.filter(|members| self.is_divided(members[0]))
    }

    /// Whether an edge stays within one of those.
    pub(super) fn is_internal(&self, edge: &Edge) -> bool {
        self.shared.component_of(edge.caller) == self.shared.component_of(edge.callee)
    }
}
