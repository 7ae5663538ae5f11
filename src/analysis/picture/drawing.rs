//! Choosing what a picture of the call graph shows.

use std::cmp::Reverse;

use super::collapsed::CollapsedGraph;
use super::options::DrawOptions;
use super::pruner::GraphPruner;
use super::shapes::{Link, Shape};
use super::stack_selection::StackSelection;
use crate::analysis::{Order, View};
use crate::graph::Amount;
use crate::model::{ColdSort, Marks};

/// The shapes that matter most, each still connected to its callers.
pub struct Drawing {
    /// The members of each are ordered by self cost.
    pub shapes: Vec<Shape>,
    pub links: Vec<Link>,
    pub functions_left_out: usize,
    pub cost_left_out: u64,
    /// The cost of the stacks that the roots or leaves select, if all figures cover only those
    /// stacks.
    pub chosen_stacks: Option<u64>,
}

impl Drawing {
    pub fn new(view: &View, options: &DrawOptions) -> Self {
        let selection = StackSelection::new(view, options);
        let collapsed = match &selection {
            Some(selection) => CollapsedGraph::of_stacks(view, selection, options.expand_cycles),
            None => CollapsedGraph::of_edges(view, options.expand_cycles),
        };
        let pruner = GraphPruner::new(view, &collapsed, selection.as_ref(), options);
        let mut shown = pruner.choose(&collapsed, options);
        shown.sort_by_cached_key(|&shape| {
            let Shape { members, total, .. } = &collapsed.shapes[shape];
            (Reverse(total.value), view.name(members[0]))
        });
        let mut links = match &selection {
            Some(selection) => pruner.connect_by_stacks(&collapsed, selection, &shown, options),
            None => pruner.connect(&collapsed, &shown, options),
        };
        if view.is_selected() && selection.is_none() {
            // A call whose share came out as nothing is marked at its callee, not at the whole box.
            let is_box = |place: usize| collapsed.shapes[shown[place]].members.len() > 1;
            for link in links.iter_mut().filter(|link| is_box(link.caller) || is_box(link.callee)) {
                link.marks |= Marks::ESTIMATED_COUNT;
                link.cost = link.cost.map(|cost| Amount::estimated(cost.value));
            }
        }
        links.cold_sort_by_key(|link| (link.caller, link.callee));
        for cost in links.iter_mut().filter_map(|link| link.cost.as_mut()) {
            cost.value = cost.value.min(view.costs().total());
        }

        let ordered = |&shape: &usize| {
            let shape = collapsed.shapes[shape].clone();
            Shape { members: view.first(shape.members, Order::Own, usize::MAX), ..shape }
        };
        let shapes: Vec<Shape> = shown.iter().map(ordered).collect();
        let functions: usize = shapes.iter().map(|shape| shape.members.len()).sum();
        let is_narrowed = !(options.roots.is_empty() && options.leaves.is_empty());
        Self {
            chosen_stacks: selection.filter(|_| is_narrowed).map(|selection| selection.total()),
            functions_left_out: view.graph.nodes().len() - functions,
            cost_left_out: shapes
                .iter()
                .map(|shape| shape.own)
                .fold(view.costs().total(), u64::saturating_sub),
            shapes,
            links,
        }
    }
}
