//! Pruning a graph without cutting any shape off from its callers.
//!
//! [`GraphPruner`] picks the shapes to show. Where a path between two of them leads through hidden
//! shapes, it adds a *bridge*: a link that starts at the [`Anchor`] of the last hidden shape.

use std::cmp::Reverse;

use super::collapsed::CollapsedGraph;
use super::shapes::Link;
use super::stack_selection::StackSelection;
use crate::analysis::view::coverage::coverage;
use crate::analysis::view::forest::{SpanningForest, distances};
use crate::analysis::view::threshold;
use crate::analysis::{DrawOptions, View};
use crate::graph::{Amount, Direction, Topology};
use crate::model::{ColdSort, IndexMap, IndexSet, Marks};

/// A bridge must pass the edge threshold times this factor, because nearly any two shapes are
/// joined by some path through hidden ones.
const BRIDGE_THRESHOLD_FACTOR: f64 = 10.0;

/// The part of the graph that the options select, and the heaviest path to each of its shapes.
pub(super) struct GraphPruner {
    direction: Direction,
    is_whole_graph: bool,
    starts: Vec<usize>,
    forest: SpanningForest,
    /// By shape: how much of the selected cost passes through it.
    weights: Vec<u64>,
    /// The cost that thresholds are percentages of.
    whole: u64,
}

/// The nearest shown shape on the path to a shape, which may be that shape itself.
#[derive(Clone, Copy)]
struct Anchor {
    shape: usize,
    /// The lowest cost of a link on the path from there. No more can have passed along all of it.
    bottleneck: u64,
    /// Whether there is no other path.
    is_only_path: bool,
}

impl GraphPruner {
    pub(super) fn new(
        view: &View,
        collapsed: &CollapsedGraph,
        selection: Option<&StackSelection>,
        options: &DrawOptions,
    ) -> Self {
        let shapes_of = |nodes: &[usize]| -> Vec<usize> {
            nodes.iter().map(|&node| collapsed.shape_of[node]).collect()
        };
        let (direction, seeds) = match (&options.roots[..], &options.leaves[..]) {
            ([], leaves @ [_, ..]) => (Direction::Incoming, leaves),
            (roots, _) => (Direction::Outgoing, roots),
        };
        let is_whole_graph = seeds.is_empty();
        let mut starts =
            shapes_of(&if is_whole_graph { entries(view, options) } else { seeds.into() });

        let depth = options.depth.unwrap_or(usize::MAX);
        let within_depth = |distance: Option<usize>| distance.is_some_and(|it| it <= depth);
        let mut is_within: Vec<bool> = distances(&collapsed.topology, &starts, direction)
            .into_iter()
            .map(within_depth)
            .collect();
        if direction == Direction::Outgoing && !options.leaves.is_empty() {
            let to_leaves =
                distances(&collapsed.topology, &shapes_of(&options.leaves), Direction::Incoming);
            for (within, distance) in is_within.iter_mut().zip(to_leaves) {
                *within &= distance.is_some();
            }
            starts.retain(|&shape| is_within[shape]);
        }
        let forest = SpanningForest::grow(&collapsed.topology, &starts, direction, |index| {
            let link = &collapsed.links[index];
            let weight = (view.rank(link.cost), collapsed.weights[index], link.count);
            (is_within[link.caller] && is_within[link.callee]).then_some(weight)
        });

        let mut weights: Vec<u64> =
            collapsed.shapes.iter().map(|shape| shape.total.value).collect();
        let mut whole = view.costs().total();
        if let Some(selection) = selection {
            whole = selection.total();
        } else if !is_whole_graph {
            let covered = match &options.leaves[..] {
                [] => coverage(view, seeds, direction),
                leaves => coverage(view, leaves, Direction::Incoming),
            };
            for (weight, shape) in weights.iter_mut().zip(&collapsed.shapes) {
                let members = shape.members.iter().map(|&node| covered[node].value.ceil() as u64);
                *weight = members.max().unwrap_or(0).min(*weight);
            }
            whole = starts.iter().map(|&shape| weights[shape]).max().unwrap_or(0);
        }
        Self { direction, is_whole_graph, starts, forest, weights, whole }
    }

    fn parent(&self, collapsed: &CollapsedGraph, shape: usize) -> Option<usize> {
        self.forest.edge_to[shape].map(|link| collapsed.topology.ends_along(link, self.direction).0)
    }

    /// The shapes to show. Each comes with the start of its path, so that it can be connected.
    pub(super) fn choose(
        &self,
        collapsed: &CollapsedGraph,
        options: &DrawOptions,
    ) -> IndexSet<usize> {
        let parent = |shape| self.parent(collapsed, shape);
        let least = threshold(self.whole, options.node_threshold);
        let was_asked_for = |shape: usize| !self.is_whole_graph && parent(shape).is_none();
        let mut candidates = self.forest.order.clone();
        candidates.retain(|&shape| self.weights[shape] >= least || was_asked_for(shape));
        if candidates.is_empty() && options.node_threshold <= 100.0 {
            // No shape passes the threshold. Show the largest ones rather than an empty picture.
            candidates.clone_from(&self.forest.order);
        }
        candidates.cold_sort_by_key(|&shape| Reverse(self.importance(collapsed, shape)));
        self.forest.with_starts(candidates, parent, options.most_nodes)
    }

    /// The rank of a shape. One that has self cost, or splits its cost among callees, ranks above
    /// one that only passes cost on.
    fn importance(&self, collapsed: &CollapsedGraph, shape: usize) -> u128 {
        let weight = self.weights[shape];
        if self.direction == Direction::Incoming {
            return weight.into();
        }
        let costs =
            collapsed.topology.outgoing(shape).filter_map(|link| collapsed.links[link].cost);
        let beside_heaviest =
            weight.saturating_sub(costs.map(|cost| cost.value).max().unwrap_or(0));
        let own = collapsed.shapes[shape].own.min(weight);
        u128::from(weight) + 10 * u128::from(beside_heaviest) + 20 * u128::from(own)
    }

    /// The links between shown shapes, by their index in `shown`. They include the cost that passes
    /// through hidden shapes.
    pub(super) fn connect_by_stacks(
        &self,
        collapsed: &CollapsedGraph,
        selection: &StackSelection,
        shown: &IndexSet<usize>,
        options: &DrawOptions,
    ) -> Vec<Link> {
        let mut links = selection.links(|node| shown.get_index_of(&collapsed.shape_of[node]));
        links.retain(|link| {
            link.caller != link.callee || collapsed.shapes[shown[link.caller]].members.len() == 1
        });
        let topology =
            Topology::new(shown.len(), links.iter().map(|link| (link.caller, link.callee)));
        let starts: Vec<_> =
            self.starts.iter().filter_map(|start| shown.get_index_of(start)).collect();
        let cost = |index: usize| links[index].cost.map(|cost| cost.value);
        let edge_to = SpanningForest::grow(&topology, &starts, self.direction, cost).edge_to;
        let is_needed =
            |index| edge_to[topology.ends_along(index, self.direction).1] == Some(index);
        let direct: IndexSet<_> =
            collapsed.links.iter().map(|link| (link.caller, link.callee)).collect();
        let least = |Link { caller, callee, .. }| {
            let is_direct = direct.contains(&(shown[caller], shown[callee]));
            threshold(
                self.whole,
                options.edge_threshold * if is_direct { 1.0 } else { BRIDGE_THRESHOLD_FACTOR },
            )
        };
        let matters = |&index: &usize| is_needed(index) || cost(index) >= Some(least(links[index]));
        (0..links.len()).filter(matters).map(|index| links[index]).collect()
    }

    /// The same without stacks, where a bridge over hidden shapes may be an estimate.
    pub(super) fn connect(
        &self,
        collapsed: &CollapsedGraph,
        shown: &IndexSet<usize>,
        options: &DrawOptions,
    ) -> Vec<Link> {
        let anchors = self.anchors(collapsed, shown);
        let least = threshold(self.whole, options.edge_threshold);
        let mut direct: IndexMap<(usize, usize), Link> = IndexMap::default();
        // Each with whether it is needed to keep its shape connected.
        let mut bridges: IndexMap<(usize, usize), (Link, bool)> = IndexMap::default();
        for (index, &link) in collapsed.links.iter().enumerate() {
            let (near, far) = collapsed.topology.ends_along(index, self.direction);
            let (Some(anchor), true) = (anchors[near], shown.contains(&far)) else { continue };
            let is_needed = self.forest.edge_to[far] == Some(index);
            if anchor.shape == near {
                if is_needed || collapsed.weights[index].is_none_or(|weight| weight >= least) {
                    direct.insert((near, far), link);
                }
            } else if anchor.shape != far && (is_needed || link.cost.is_some()) {
                let bridge = self.bridge(anchor, link);
                let entry = bridges.entry((anchor.shape, far));
                entry.and_modify(|(sum, _)| sum.absorb(bridge)).or_insert((bridge, false)).1 |=
                    is_needed;
            }
        }
        let least = threshold(self.whole, options.edge_threshold * BRIDGE_THRESHOLD_FACTOR);
        for (ends, (bridge, is_needed)) in bridges {
            if is_needed || bridge.cost.is_some_and(|cost| cost.value >= least) {
                direct.entry(ends).or_insert(bridge);
            }
        }
        let renumbered = |link: Link| {
            Some(Link {
                caller: shown.get_index_of(&link.caller)?,
                callee: shown.get_index_of(&link.callee)?,
                ..link
            })
        };
        direct.into_values().filter_map(renumbered).collect()
    }

    fn anchors(&self, collapsed: &CollapsedGraph, shown: &IndexSet<usize>) -> Vec<Option<Anchor>> {
        let mut anchors: Vec<Option<Anchor>> = vec![None; collapsed.shapes.len()];
        for &shape in &self.forest.order {
            let through_parent = || {
                let above = anchors[self.parent(collapsed, shape)?]?;
                let cost = collapsed.links[self.forest.edge_to[shape]?].cost;
                let has_one_caller = collapsed.topology.incoming(shape).nth(1).is_none();
                Some(Anchor {
                    bottleneck: above.bottleneck.min(cost.map_or(u64::MAX, |cost| cost.value)),
                    is_only_path: above.is_only_path && has_one_caller,
                    ..above
                })
            };
            let own = Anchor {
                shape,
                bottleneck: u64::MAX,
                is_only_path: self.direction == Direction::Outgoing,
            };
            anchors[shape] = if shown.contains(&shape) { Some(own) } else { through_parent() };
        }
        anchors
    }

    /// `link` with its hidden end moved to the anchor.
    fn bridge(&self, anchor: Anchor, mut link: Link) -> Link {
        match self.direction {
            Direction::Outgoing => link.caller = anchor.shape,
            Direction::Incoming => link.callee = anchor.shape,
        }
        link.marks |= Marks::THROUGH_REMOVED;
        if !anchor.is_only_path {
            link.count = 0;
            link.cost = link.cost.map(|cost| Amount::new(cost.value.min(anchor.bottleneck), true));
        }
        link
    }
}

/// Where a picture of the whole graph starts.
fn entries(view: &View, options: &DrawOptions) -> Vec<usize> {
    let (topology, start_up) = (view.graph.topology(), &options.start_up);
    // Start-up work, such as the loader's, would be a second graph beside the program's. So it is
    // shown only if it costs at least 10 times the node threshold.
    let least_startup_work = threshold(view.costs().total(), 10.0 * options.node_threshold);
    let is_start = |&(node, cost): &(usize, Amount)| {
        let mut callers =
            topology.entering(topology.component_of(node)).map(|edge| topology.ends(edge).0);
        match start_up.is_startup_work(node) {
            true => cost.value >= least_startup_work,
            false => callers.next().is_none_or(|first| {
                start_up.contains(first) || callers.any(|caller| start_up.contains(caller))
            }),
        }
    };
    view.entries(start_up).into_iter().filter(is_start).map(|(node, _)| node).collect()
}
