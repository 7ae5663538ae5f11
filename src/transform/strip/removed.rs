//! The removed functions of a part as a graph of their own, with the calls that enter it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::graph::{CallGraph, Topology};
use crate::model::{Call, Part};

/// One row of calls into a component from outside it.
pub(super) struct Entry<'a> {
    /// Its place among all calls of the part.
    pub row: usize,
    pub caller: usize,
    pub call: &'a Call,
    pub costs: &'a [u64],
}

/// Only calls between removed functions make a cycle here.
pub(super) struct Removed<'a> {
    /// The removed nodes of the call graph, which the topology knows by their place here.
    nodes: Vec<usize>,
    /// By node of the call graph.
    places: Vec<Option<u32>>,
    topology: Topology,
    /// Ordered by the component that they enter.
    entries: Vec<(usize, Entry<'a>)>,
}

impl<'a> Removed<'a> {
    pub(super) fn new(part: &'a Part, graph: &CallGraph, is_removed: &[bool]) -> Self {
        let nodes: Vec<_> = graph.nodes().filter(|&node| is_removed[node]).collect();
        let mut places = vec![None; is_removed.len()];
        nodes.iter().zip(0..).for_each(|(&node, place)| places[node] = Some(place));
        let place = |node: usize| places[node].map(|it| it as usize);
        let inner = graph.edges().iter().filter_map(|it| place(it.caller).zip(place(it.callee)));
        let topology = Topology::new(nodes.len(), inner);

        let mut removed = Self { nodes, places, topology, entries: Vec::new() };
        let calls = part.bodies().flat_map(|(_, body)| body.calls());
        for (row, (edge, (call, costs))) in graph.edges_of_calls().zip(calls).enumerate() {
            if let Some(component) = removed.component_of(edge.callee)
                && removed.component_of(edge.caller) != Some(component)
            {
                removed.entries.push((component, Entry { row, caller: edge.caller, call, costs }));
            }
        }
        removed.entries.sort_unstable_by_key(|(component, entry)| (*component, entry.row));
        removed
    }

    /// Callees come first.
    pub(super) fn components(&self) -> Range<usize> {
        self.topology.components()
    }

    /// A kept function is in none.
    pub(super) fn component_of(&self, node: usize) -> Option<usize> {
        self.places[node].map(|place| self.topology.component_of(place as usize))
    }

    pub(super) fn members(&self, component: usize) -> SmallVec<[usize; 1]> {
        self.topology.members(component).iter().map(|&place| self.nodes[place]).collect()
    }

    pub(super) fn entries(&self, component: usize) -> impl Iterator<Item = &Entry<'a>> + Clone {
        let start = self.entries.partition_point(|&(other, _)| other < component);
        let entries = self.entries[start..].iter();
        entries.map_while(move |(other, entry)| (*other == component).then_some(entry))
    }
}
