//! The tree from the bottom: some functions, with their callers below them.
//!
//! Each row is the cost of the leaf that came by that way. The stacks `main;a;x 30`, `main;a 5` and
//! `main;b;x 10` give this for the leaf `x`:
//!
//! ```text
//! 40  x
//! 30  ├ a
//! 30  │ └ main
//! 10  └ b
//! 10    └ main
//! ```

mod of_edges;
mod of_stacks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Repeat, TreeOptions, TreeRow};
use crate::analysis::View;
use crate::graph::Amount;
use crate::model::ColdSort;

/// A dense graph has exponentially many ways. Once the tree has so many rows, it opens no more.
const MOST_ROWS: usize = 100_000;

/// A way from a leaf up to a function.
struct Way<T> {
    node: usize,
    cost: Amount,
    own: Option<u64>,
    calls: Amount,
    repeat: Option<Repeat>,
    /// What it takes to find the next callers.
    rest: T,
}

/// A way with its place in the tree.
struct Branch<T> {
    way: Way<T>,
    parent: Option<usize>,
    depth: usize,
    /// The costliest first.
    children: Vec<usize>,
}

pub(super) fn rows(view: &View, options: &TreeOptions, least: u64) -> Vec<TreeRow> {
    match view.graph.stacked() {
        Some(stacked) => {
            let leaves = of_stacks::leaves(view, stacked, &options.roots);
            grow(view, leaves, (least, options.depth), |branches, at| {
                of_stacks::callers(stacked, std::mem::take(&mut branches[at].way.rest))
            })
        }
        None => {
            let leaves = of_edges::leaves(view, &options.roots);
            grow(view, leaves, (least, options.depth), |branches, at| {
                let way_down = std::iter::successors(Some(at), |&it| branches[it].parent);
                of_edges::callers(view, way_down.map(|it| &branches[it].way))
            })
        }
    }
}

/// Opens the costliest way first, so that a full tree lacks the cheapest.
fn grow<T>(
    view: &View,
    leaves: Vec<Way<T>>,
    (least, deepest): (u64, usize),
    callers: impl Fn(&mut [Branch<T>], usize) -> Vec<Way<T>>,
) -> Vec<TreeRow> {
    let mut branches: Vec<Branch<T>> = Vec::new();
    let add = |branches: &mut Vec<Branch<T>>, mut ways: Vec<Way<T>>, parent, depth| {
        ways.cold_sort_by_key(|way| (Reverse(way.cost.value), view.name(way.node)));
        let first = branches.len();
        let branch = |way| Branch { way, parent, depth, children: Vec::new() };
        branches.extend(ways.into_iter().map(branch));
        Vec::from_iter(first..branches.len())
    };
    let priority = |branches: &[Branch<T>], at: usize| (branches[at].way.cost.value, Reverse(at));

    let roots = add(&mut branches, leaves, None, 0);
    let mut closed = BinaryHeap::from_iter(roots.iter().map(|&at| priority(&branches, at)));
    while let Some((_, Reverse(at))) = closed.pop() {
        let (mut ways, depth) = (callers(&mut branches, at), branches[at].depth);
        ways.retain(|way| way.cost.value >= least.max(1));
        if !ways.is_empty() && (depth == deepest || branches.len() >= MOST_ROWS) {
            branches[at].way.repeat = Some(Repeat::TooHigh);
            continue;
        }
        let children = add(&mut branches, ways, Some(at), depth + 1);
        closed.extend(children.iter().map(|&child| priority(&branches, child)));
        branches[at].children = children;
    }
    in_order(&branches, &roots)
}

fn in_order<T>(branches: &[Branch<T>], roots: &[usize]) -> Vec<TreeRow> {
    fn last_first(siblings: &[usize]) -> impl Iterator<Item = (usize, bool)> {
        siblings.iter().rev().enumerate().map(|(from_last, &at)| (at, from_last == 0))
    }
    let (mut pending, mut rows) = (Vec::from_iter(last_first(roots)), Vec::new());
    while let Some((at, is_last_child)) = pending.pop() {
        let Branch { way: Way { node, cost, own, calls, repeat, .. }, depth, .. } = branches[at];
        rows.push(TreeRow { node, cost: Some(cost), own, calls, depth, is_last_child, repeat });
        pending.extend(last_first(&branches[at].children));
    }
    rows
}
