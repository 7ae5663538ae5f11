//! Choosing what a picture of a change shows: the functions that changed most, the ways to them, and
//! their costliest other callees.

use std::cmp::Reverse;

use super::calls::{CallChange, JointGraph};
use super::noise::Noise;
use super::{Change, Diff};
use crate::analysis::DrawOptions;
use crate::analysis::view::forest::{SpanningForest, distances};
use crate::graph::Direction;
use crate::model::{ColdSort, IndexMap, IndexSet};

/// An unchanged callee of a changed function is drawn if it passes the node threshold times this factor.
const UNCHANGED_THRESHOLD_FACTOR: f64 = 10.0;

pub struct ChangeDrawing<'a> {
    pub functions: Vec<&'a Change>,
    /// By the indexes of caller and callee. A link through functions that are left out has no figures.
    pub links: IndexMap<(usize, usize), Option<CallChange>>,
    /// Of those whose cost has changed.
    pub functions_left_out: usize,
}

impl Diff<'_> {
    /// The roots and leaves of `options` are indexes into the changes. Its thresholds are shares of
    /// the largest change of a function.
    pub fn drawing(&self, options: &DrawOptions) -> ChangeDrawing<'_> {
        let graph = JointGraph::new(self);
        let (forest, direction) = self.chosen_ways(&graph, options);
        let parent = |function: usize| {
            forest.edge_to[function].map(|edge| graph.topology.ends_along(edge, direction).0)
        };
        let sizes = |function: usize| self.growths(&self.changes[function]).map(i128::unsigned_abs);
        let size = |function: usize| sizes(function)[0].max(sizes(function)[1]) as f64;
        let largest = forest.order.iter().map(|&function| size(function)).fold(1.0, f64::max);
        let share = |function: usize| {
            let cost = self.changes[function].new.map_or(0, |figures| figures.inclusive.value);
            100.0 * cost as f64 / self.new.costs().total().max(1) as f64
        };
        let noise = Noise::new(self);
        let has_changed = |function: usize| {
            let is_real = costs_of(&self.changes[function])
                .iter()
                .any(|&costs| self.exceeds_noise(noise, costs));
            is_real && 100.0 * size(function) >= options.node_threshold * largest
        };
        let is_beside_change = |function| {
            share(function) >= UNCHANGED_THRESHOLD_FACTOR * options.node_threshold
                && parent(function)
                    .is_some_and(|above| has_changed(above) || above == forest.order[0])
        };
        let mut candidates = forest.order.clone();
        candidates.retain(|&function| {
            has_changed(function) || is_beside_change(function) || function == forest.order[0]
        });
        candidates.cold_sort_by_key(|&function| {
            // A function that only passes a change on says less than one that has it itself.
            let [own, total] = sizes(function).map(|size| size * u128::from(has_changed(function)));
            Reverse((total + 10 * own, share(function).to_bits()))
        });
        let shown = forest.with_starts(candidates, parent, options.most_nodes);

        let mut links = IndexMap::default();
        // By function: the nearest one on its way that is shown.
        let mut anchors: Vec<Option<usize>> = vec![None; self.changes.len()];
        for &function in &forest.order {
            let (place, above) = (shown.get_index_of(&function), parent(function));
            anchors[function] = place.or(above.and_then(|above| anchors[above]));
            let hidden = above.filter(|above| !shown.contains(above));
            if let Some((near, far)) = hidden.and_then(|above| anchors[above]).zip(place) {
                links.insert(
                    if direction == Direction::Outgoing { (near, far) } else { (far, near) },
                    None,
                );
            }
        }
        for (edge, calls) in graph.calls.iter().enumerate() {
            let (from, to) = graph.topology.ends(edge);
            let is_needed =
                forest.edge_to[graph.topology.ends_along(edge, direction).1] == Some(edge);
            let is_large = 100.0 * self.growth_of_calls(calls).abs() as f64
                >= options.edge_threshold * largest;
            if let (Some(caller), Some(callee), true) =
                (shown.get_index_of(&from), shown.get_index_of(&to), is_needed || is_large)
            {
                links.insert((caller, callee), Some(*calls));
            }
        }
        let left_out = (0..self.changes.len()).filter(|it| size(*it) > 0.0 && !shown.contains(it));
        let functions = shown.iter().map(|&function| &self.changes[function]).collect();
        ChangeDrawing { functions, links, functions_left_out: left_out.count() }
    }

    /// The growth of a function's self cost, and of its total.
    pub fn growths(&self, change: &Change) -> [i128; 2] {
        costs_of(change).map(|[old, new]| self.difference(old, new))
    }

    /// The functions that these nodes of the old and of the new profile are.
    pub fn functions_at(&self, nodes: [Vec<usize>; 2]) -> Vec<usize> {
        let sides = nodes.into_iter().zip(self.functions_by_node());
        let functions = sides.flat_map(|(nodes, of)| nodes.into_iter().map(move |node| of[node]));
        IndexSet::from_iter(functions).into_iter().collect()
    }

    /// The ways through the part of the graph that roots, leaves and depth select.
    fn chosen_ways(
        &self,
        graph: &JointGraph,
        options: &DrawOptions,
    ) -> (SpanningForest, Direction) {
        let (direction, mut starts) = match (&options.roots[..], &options.leaves[..]) {
            ([], []) => (Direction::Outgoing, graph.starts()),
            ([], leaves) => (Direction::Incoming, leaves.to_vec()),
            (roots, _) => (Direction::Outgoing, roots.to_vec()),
        };
        let from_starts = distances(&graph.topology, &starts, direction);
        let to_leaves = distances(&graph.topology, &options.leaves, Direction::Incoming);
        let is_wanted = |function: usize| {
            from_starts[function]
                .is_some_and(|distance| options.depth.is_none_or(|most| distance <= most))
                && (options.leaves.is_empty() || to_leaves[function].is_some())
        };
        starts.retain(|&function| is_wanted(function));
        (graph.ways(self, (&starts, direction), is_wanted), direction)
    }
}

/// The self cost and the total of a function, each old and new.
fn costs_of(change: &Change) -> [[u64; 2]; 2] {
    [change.both(|figures| figures.own), change.both(|figures| figures.inclusive.value)]
}
