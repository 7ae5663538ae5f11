//! The removed functions of a part as a graph of their own, with the calls that enter it.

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

/// Only calls between removed functions make a cycle here, so each kept one is a component alone.
pub(super) struct Removed<'a> {
    topology: Topology,
    /// The components of removed functions, callees first.
    pub components: Vec<usize>,
    /// Ordered by the component that they enter.
    entries: Vec<(usize, Entry<'a>)>,
}

impl<'a> Removed<'a> {
    pub(super) fn new(part: &'a Part, graph: &CallGraph, is_removed: &[bool]) -> Self {
        let edges = graph.edges().iter().map(|edge| (edge.caller, edge.callee));
        let inner = edges.filter(|&(caller, callee)| is_removed[caller] && is_removed[callee]);
        let topology = Topology::new(is_removed.len(), inner);
        let components = topology.components();
        let components = components.filter(|&it| is_removed[topology.members(it)[0]]).collect();

        let mut entries = Vec::new();
        let calls = part.bodies().flat_map(|(_, body)| body.calls());
        for (row, (edge, (call, costs))) in graph.edges_of_calls().zip(calls).enumerate() {
            let component = topology.component_of(edge.callee);
            if is_removed[edge.callee] && topology.component_of(edge.caller) != component {
                entries.push((component, Entry { row, caller: edge.caller, call, costs }));
            }
        }
        entries.sort_by_key(|&(component, _)| component);
        Self { topology, components, entries }
    }

    pub(super) fn component_of(&self, node: usize) -> usize {
        self.topology.component_of(node)
    }

    pub(super) fn members(&self, component: usize) -> &[usize] {
        self.topology.members(component)
    }

    pub(super) fn entries(&self, component: usize) -> impl Iterator<Item = &Entry<'a>> + Clone {
        let start = self.entries.partition_point(|&(other, _)| other < component);
        let entries = self.entries[start..].iter();
        entries.map_while(move |(other, entry)| (*other == component).then_some(entry))
    }
}
