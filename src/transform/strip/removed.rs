//! The removed functions of a part as a graph of their own, with the calls that enter it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::graph::{CallGraph, Topology};
use crate::model::{Call, Marks, Part, Position};

/// One row of calls into a component from outside it.
pub(super) struct Entry {
    /// Its place among all calls of the part.
    pub row: usize,
    pub caller: usize,
    pub site: Position,
    pub count: u64,
    pub marks: Marks,
    pub costs: SmallVec<[u64; 2]>,
    /// The one that it enters.
    component: u32,
}

/// Only calls between removed functions make a cycle here.
pub(super) struct Removed {
    /// The removed nodes of the call graph, which the topology knows by their place here.
    nodes: Vec<usize>,
    /// By node of the call graph.
    places: Vec<Option<u32>>,
    topology: Topology,
    /// Ordered by the component that they enter.
    entries: Vec<Entry>,
    /// Where those of each component start, and where the last ones end.
    bounds: Vec<u32>,
}

impl Removed {
    pub(super) fn new(part: &Part, graph: &CallGraph, is_removed: &[bool]) -> Self {
        let nodes: Vec<_> = graph.nodes().filter(|&node| is_removed[node]).collect();
        let mut places = vec![None; is_removed.len()];
        nodes.iter().zip(0..).for_each(|(&node, place)| places[node] = Some(place));
        let place = |node: usize| places[node].map(|it| it as usize);
        let inner = graph.edges().iter().filter_map(|it| place(it.caller).zip(place(it.callee)));
        let topology = Topology::new(nodes.len(), inner);

        let component_of = |node| place(node).map(|place| topology.component_of(place));
        let (mut entries, mut bounds) = (Vec::new(), vec![0; topology.components().len() + 1]);
        for (caller, (_, body)) in part.prefetched_bodies().enumerate() {
            let own = component_of(caller);
            let entered =
                |row| component_of(graph.edge_of(row).callee).filter(|&it| Some(it) != own);
            let mut rows = graph.rows_of(caller);
            if rows.clone().all(|row| entered(row).is_none()) {
                continue;
            }
            body.visit_calls(|&Call { site, count, marks, .. }, costs| {
                if let Some((row, component)) =
                    rows.next().and_then(|row| Some((row, entered(row)?)))
                {
                    bounds[component + 1] += 1;
                    let (costs, component) = (costs.into(), component as u32);
                    entries.push(Entry { row, caller, site, count, marks, costs, component });
                }
            });
        }
        entries.sort_unstable_by_key(|entry| (entry.component, entry.row));
        (1..bounds.len()).for_each(|component| bounds[component] += bounds[component - 1]);
        Self { nodes, places, topology, entries, bounds }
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

    pub(super) fn entries(&self, component: usize) -> &[Entry] {
        &self.entries[self.bounds[component] as usize..self.bounds[component + 1] as usize]
    }
}
