//! Choosing what a picture of the call graph shows.

use std::cmp::Reverse;

use super::collapsed::Outline;
use super::options::DrawOptions;
use super::pruner::Focus;
use super::shapes::{Link, Shape};
use super::stack_selection::Region;
use crate::analysis::{Order, View};

/// The shapes that matter most, each still connected to its callers.
pub struct Drawing {
    /// The members of each are ordered by self cost.
    pub shapes: Vec<Shape>,
    pub links: Vec<Link>,
    pub functions_left_out: usize,
    pub cost_left_out: u64,
    /// The cost of the stacks that a root or a leaf chose, if all figures are of those alone.
    pub chosen_stacks: Option<u64>,
}

impl Drawing {
    pub fn new(view: &View, options: &DrawOptions) -> Self {
        let region = Region::new(view, options);
        let outline = match &region {
            Some(region) => Outline::of_region(view, region, options.expand_cycles),
            None => Outline::of_edges(view, options.expand_cycles),
        };
        let focus = Focus::new(view, &outline, region.as_ref(), options);
        let mut shown = focus.choose(&outline, options);
        shown.sort_by_cached_key(|&shape| {
            let Shape { members, total, .. } = &outline.shapes[shape];
            (Reverse(total.value), view.name(members[0]))
        });
        let mut links = match &region {
            Some(region) => focus.connect_by_stacks(&outline, region, &shown, options),
            None => focus.connect(&outline, &shown, options),
        };
        links.sort_by_key(|link| (link.caller, link.callee));
        for cost in links.iter_mut().filter_map(|link| link.cost.as_mut()) {
            cost.value = cost.value.min(view.costs().total());
        }

        let ordered = |&shape: &usize| {
            let shape = outline.shapes[shape].clone();
            Shape { members: view.first(shape.members, Order::Own, usize::MAX), ..shape }
        };
        let shapes: Vec<Shape> = shown.iter().map(ordered).collect();
        let functions: usize = shapes.iter().map(|shape| shape.members.len()).sum();
        let is_narrowed = !(options.roots.is_empty() && options.leaves.is_empty());
        Self {
            chosen_stacks: region.filter(|_| is_narrowed).map(|region| region.total()),
            functions_left_out: view.graph.nodes().len() - functions,
            cost_left_out: shapes
                .iter()
                .map(|it| it.own)
                .fold(view.costs().total(), u64::saturating_sub),
            shapes,
            links,
        }
    }
}
