//! The edges and cycles of a graph. No function here is recursive, so a deep graph is safe.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, EdgeRef, Reversed, VisitMap, Walker};

/// A directed graph whose nodes and edges are known by their index.
///
/// A *component* is a cycle as a whole, or a node that is in none.
/// Components are numbered so that callees come before their callers.
#[derive(Debug)]
pub(crate) struct Topology {
    graph: DiGraph<(), ()>,
    component_of: Vec<u32>,
    /// The nodes, ordered by component.
    members: Vec<usize>,
    /// Where each component starts in `members`, and where the last one ends.
    bounds: Vec<u32>,
}

impl Topology {
    pub(crate) fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let edges = edges.into_iter();
        let mut graph = DiGraph::with_capacity(nodes, edges.size_hint().1.unwrap_or(0));
        for _ in 0..nodes {
            graph.add_node(());
        }
        for (from, to) in edges {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
        let (mut component_of, mut members, mut bounds) =
            (vec![0; nodes], Vec::with_capacity(nodes), vec![0]);
        // Kosaraju's algorithm. petgraph's own makes a vector for each component, which takes longer.
        let (mut backward, mut finished) = (DfsPostOrder::empty(&graph), Vec::with_capacity(nodes));
        for node in graph.node_indices() {
            if !backward.discovered.is_visited(&node) {
                backward.move_to(node);
                finished.extend((&mut backward).iter(Reversed(&graph)));
            }
        }
        let mut forward = Dfs::empty(&graph);
        for node in finished.into_iter().rev() {
            if !forward.discovered.is_visited(&node) {
                let start = members.len();
                forward.move_to(node);
                members.extend((&mut forward).iter(&graph).map(NodeIndex::index));
                members[start..].sort_unstable();
                members[start..].iter().for_each(|&it| component_of[it] = bounds.len() as u32 - 1);
                bounds.push(members.len() as u32);
            }
        }
        Self { graph, component_of, members, bounds }
    }

    /// The edges that start at a node.
    pub(crate) fn outgoing(&self, node: usize) -> impl Iterator<Item = usize> {
        self.edges(node, Direction::Outgoing)
    }

    /// The edges that end at a node.
    pub(crate) fn incoming(&self, node: usize) -> impl Iterator<Item = usize> {
        self.edges(node, Direction::Incoming)
    }

    /// The caller and the callee of an edge.
    pub(crate) fn ends(&self, edge: usize) -> (usize, usize) {
        let edge = &self.graph.raw_edges()[edge];
        (edge.source().index(), edge.target().index())
    }

    /// All components, callees first.
    pub(crate) fn components(&self) -> std::ops::Range<usize> {
        0..self.bounds.len() - 1
    }

    pub(crate) fn component_of(&self, node: usize) -> usize {
        self.component_of[node] as usize
    }

    pub(crate) fn members(&self, component: usize) -> &[usize] {
        &self.members[self.bounds[component] as usize..self.bounds[component + 1] as usize]
    }

    /// Whether an edge stays within a component, as a self-call does.
    pub(crate) fn is_internal(&self, edge: usize) -> bool {
        let (from, to) = self.ends(edge);
        self.component_of[from] == self.component_of[to]
    }

    /// The edges into a component from outside it.
    pub(crate) fn entering(&self, component: usize) -> impl Iterator<Item = usize> {
        self.members(component)
            .iter()
            .flat_map(|&node| self.incoming(node))
            .filter(|&edge| !self.is_internal(edge))
    }

    /// The edges out of a component.
    pub(crate) fn leaving(&self, component: usize) -> impl Iterator<Item = usize> {
        self.members(component)
            .iter()
            .flat_map(|&node| self.outgoing(node))
            .filter(|&edge| !self.is_internal(edge))
    }

    /// The edges from a node to its callees or to its callers, each with the node at its other end.
    pub(crate) fn onward(
        &self,
        node: usize,
        direction: Direction,
    ) -> impl Iterator<Item = (usize, usize)> {
        self.edges(node, direction).map(move |edge| (edge, self.ends_along(edge, direction).1))
    }

    /// Where a walk in this direction enters an edge, and where it leaves.
    pub(crate) fn ends_along(&self, edge: usize, direction: Direction) -> (usize, usize) {
        let (caller, callee) = self.ends(edge);
        if direction == Direction::Outgoing { (caller, callee) } else { (callee, caller) }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.component_of.len()
    }

    fn edges(&self, node: usize, direction: Direction) -> impl Iterator<Item = usize> {
        self.graph.edges_directed(NodeIndex::new(node), direction).map(|edge| edge.id().index())
    }
}
