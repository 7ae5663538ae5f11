//! The tree of a profile with stacks, in which each path has its own cost.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Repeat, TreeOptions, TreeRow};
use crate::analysis::View;
use crate::graph::{Amount, Stacked};
use crate::model::{ColdSort, IndexMap, Tree};

#[derive(Default)]
struct Path {
    total: u64,
    own: u64,
    calls: u64,
}

pub(super) fn rows(
    view: &View,
    stacked: &Stacked,
    options: &TreeOptions,
    least: u64,
) -> Vec<TreeRow> {
    let paths = paths(view, stacked, options);
    let node = |path: usize| paths.key(path);
    let is_shown = |&path: &usize| {
        paths[path].total >= least || paths.parent(path).is_none() && !options.roots.is_empty()
    };
    let mut shown: Vec<usize> = (0..paths.len()).filter(is_shown).collect();
    shown.cold_sort_by_key(|&path| (Reverse(paths[path].total), view.name(node(path))));
    let mut children: IndexMap<Option<usize>, Vec<usize>> = IndexMap::default();
    for path in shown {
        children.entry(paths.parent(path)).or_default().push(path);
    }
    let below = |parent: Option<usize>, depth: usize| {
        let last_first = children.get(&parent).into_iter().flatten().rev();
        last_first.enumerate().map(move |(from_last, &path)| (path, depth, from_last == 0))
    };

    let (mut pending, mut rows): (Vec<_>, _) = (below(None, 0).collect(), Vec::new());
    while let Some((path, depth, is_last_child)) = pending.pop() {
        let Path { total, own, calls } = paths[path];
        let is_too_deep = depth == options.depth && children.contains_key(&Some(path));
        if !is_too_deep {
            pending.extend(below(Some(path), depth + 1));
        }
        rows.push(TreeRow {
            node: node(path),
            cost: Some(stacked.amount(total)),
            own: Some(own),
            calls: Amount::measured(if depth > 0 { calls } else { 0 }),
            depth,
            is_last_child,
            repeat: is_too_deep.then_some(Repeat::TooDeep),
        });
    }
    rows
}

/// The stacks as paths of nodes, each from its outermost root down. Equal paths are added up.
fn paths(view: &View, stacked: &Stacked, options: &TreeOptions) -> Tree<usize, usize, Path> {
    let roots = FxHashSet::from_iter(options.roots.iter().copied());
    let is_root = |node| match roots.is_empty() {
        true => !options.start_up.contains(node),
        false => roots.contains(&node),
    };
    let (stacks, totals) = (stacked.stacks, stacked.totals(view.metric()));
    let mut paths: Tree<_, _, Path> = Tree::default();
    let mut path_of = vec![None; stacks.len()];
    for stack in stacks.all() {
        let (parent, node) =
            (stacks.parent(stack).and_then(|parent| path_of[parent]), stacked.node(stack));
        if parent.is_some() || is_root(node) {
            let (index, tally) = (paths.push(parent, node), stacks.tally(stack));
            path_of[stack] = Some(index);
            let path = &mut paths[index];
            path.total = path.total.saturating_add(totals[stack]);
            path.own = path.own.saturating_add(view.metric().of(&tally.costs));
            path.calls = path.calls.saturating_add(tally.calls);
        }
    }
    paths
}
