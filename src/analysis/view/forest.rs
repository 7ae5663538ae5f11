//! A spanning forest of the call graph: for each node, the one path to it that carries most cost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use crate::graph::{Direction, Topology};
use crate::model::IndexSet;

pub(in crate::analysis) struct SpanningForest {
    /// The nodes that were reached, each after its parent.
    pub order: Vec<usize>,
    /// By node: the edge that reached it. A start has none.
    pub edge_to: Vec<Option<usize>>,
}

impl SpanningForest {
    /// By node: the range of depth-first numbers of the node and its descendants.
    pub(in crate::analysis) fn spans(
        &self,
        parent_by: impl Fn(usize) -> usize,
    ) -> Vec<Range<usize>> {
        let parent = |node: usize| self.edge_to[node].map(&parent_by);
        let mut sizes = vec![1; self.edge_to.len()];
        for &node in self.order.iter().rev() {
            if let Some(parent) = parent(node) {
                sizes[parent] += sizes[node];
            }
        }
        // Each span grows to its size as the children take their places.
        let (mut spans, mut all) = (vec![0..0; sizes.len()], 0..0);
        for &node in &self.order {
            let above = parent(node).map_or(&mut all, |parent| &mut spans[parent]);
            let start = above.end;
            above.end += sizes[node];
            spans[node] = start..start + 1;
        }
        spans
    }

    /// The first `most` of these nodes, each after the start of its path, so that it can be connected.
    pub(in crate::analysis) fn with_starts(
        &self,
        nodes: Vec<usize>,
        parent: impl Fn(usize) -> Option<usize>,
        most: usize,
    ) -> IndexSet<usize> {
        let mut start_of = vec![0; self.edge_to.len()];
        for &node in &self.order {
            start_of[node] = parent(node).map_or(node, |parent| start_of[parent]);
        }
        let mut chosen = IndexSet::default();
        for node in nodes.into_iter().flat_map(|node| [start_of[node], node]) {
            if chosen.len() < most {
                chosen.insert(node);
            }
        }
        chosen
    }

    /// Grows from `starts`, always along the heaviest edge that leads to a new node.
    /// An edge without a weight is not taken.
    pub(in crate::analysis) fn grow<W: Ord>(
        topology: &Topology,
        starts: &[usize],
        direction: Direction,
        weight: impl Fn(usize) -> Option<W>,
    ) -> Self {
        let mut forest = Self { order: Vec::new(), edge_to: vec![None; topology.node_count()] };
        let mut is_reached = vec![false; topology.node_count()];
        let mut frontier = BinaryHeap::new();
        let mut starts = starts.iter();
        loop {
            let next = starts.next().map(|&node| (node, None));
            let next =
                next.or_else(|| frontier.pop().map(|(_, Reverse(edge), node)| (node, Some(edge))));
            let Some((node, edge)) = next else { return forest };
            if !std::mem::replace(&mut is_reached[node], true) {
                forest.order.push(node);
                forest.edge_to[node] = edge;
                let onward = topology.onward(node, direction).filter(|&(_, far)| !is_reached[far]);
                frontier.extend(
                    onward.filter_map(|(edge, far)| Some((weight(edge)?, Reverse(edge), far))),
                );
            }
        }
    }
}

/// By node: the fewest calls between it and any of `starts`, if it can be reached.
pub(in crate::analysis) fn distances(
    topology: &Topology,
    starts: &[usize],
    direction: Direction,
) -> Vec<Option<usize>> {
    let mut distances = vec![None; topology.node_count()];
    let mut queue: VecDeque<_> = starts.iter().map(|&node| (node, 0)).collect();
    while let Some((node, distance)) = queue.pop_front() {
        if distances[node].is_none() {
            distances[node] = Some(distance);
            queue.extend(topology.onward(node, direction).map(|(_, far)| (far, distance + 1)));
        }
    }
    distances
}
