//! The order in which a walk meets nodes and edges.
//!
//! One tie or rounding that falls another way changes all later shares. With an order by names, a
//! profile has the same paths however it was read, added up or filtered.

use rayon::slice::ParallelSliceMut;

use crate::analysis::View;
use crate::graph::Topology;
use crate::model::ColdSort;

pub(super) struct NameOrder {
    /// The nodes of the view's graph, and its edges.
    pub nodes: Vec<usize>,
    pub edges: Vec<usize>,
    /// By the places in those two lists.
    pub topology: Topology,
}

impl NameOrder {
    pub(super) fn of(View { graph, symbols, .. }: &View) -> Self {
        let mut nodes = Vec::from_iter(graph.nodes());
        nodes.par_sort_unstable_by(|&a, &b| {
            let (a, b) = (graph.function(a), graph.function(b));
            let place = |function| (symbols.file_of(function), symbols.object_of(function));
            symbols.name_of(a).cmp(symbols.name_of(b)).then_with(|| place(a).cmp(&place(b)))
        });
        let mut place_of = vec![0; nodes.len()];
        for (place, &node) in nodes.iter().enumerate() {
            place_of[node] = place;
        }
        let ends = |&edge: &usize| {
            let edge = &graph.edges()[edge];
            (place_of[edge.caller], place_of[edge.callee])
        };
        let mut edges = Vec::from_iter(0..graph.edges().len());
        edges.cold_sort_by_key(ends);
        Self { topology: Topology::new(nodes.len(), edges.iter().map(ends)), nodes, edges }
    }
}
