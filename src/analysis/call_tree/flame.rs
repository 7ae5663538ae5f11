//! The frames of a flame graph: each path with its total, and its callees by cost.

use std::cmp::Reverse;
use std::iter::successors;

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::analysis::{Paths, View};
use crate::graph::Amount;
use crate::model::{ColdSort, FunctionId, Symbols};

/// Its paths are numbered, and [`ALL`](Self::ALL) holds the roots.
pub struct Flame {
    paths: Vec<Path>,
    /// By function of the paths: its node, or the name of what was cut.
    functions: Vec<Result<usize, BString>>,
    has_shares: bool,
}

/// Most paths of a large profile are never drawn, so their callees are linked and not listed.
#[derive(Clone, Copy, Default)]
struct Path {
    function: FunctionId,
    total: u64,
    own: u64,
    /// 0 for none.
    first_child: u32,
    next_sibling: u32,
}

pub struct FlameFrame<'a> {
    /// A node, or the name of something else.
    pub function: Result<usize, &'a [u8]>,
    pub total: Amount,
    pub own: Amount,
}

impl Flame {
    pub const ALL: usize = 0;

    /// The functions of `paths` have the names that they have in `view`.
    pub fn new(view: &View, paths: &Paths) -> Self {
        fn identity(symbols: &Symbols, function: FunctionId) -> [&[u8]; 3] {
            [symbols.object_of(function), symbols.file_of(function), symbols.name_of(function)]
                .map(AsRef::as_ref)
        }
        let nodes =
            view.graph.nodes().map(|it| (identity(view.symbols, view.graph.function(it)), it));
        let (nodes, symbols) = (FxHashMap::from_iter(nodes), &paths.symbols);
        let node = |function| {
            let found = nodes.get(&identity(symbols, function)).copied();
            found.ok_or_else(|| symbols.name_of(function).into())
        };

        let (mut all, mut parents) = (vec![Path::default()], Vec::new());
        for (parent, function, own) in paths.iter() {
            all.push(Path { function, total: own, own, ..Path::default() });
            parents.push(parent.map_or(Self::ALL, |parent| parent + 1));
        }
        for (path, parent) in (1..all.len()).zip(parents).rev() {
            all[parent].total = all[parent].total.saturating_add(all[path].total);
            all[path].next_sibling = std::mem::replace(&mut all[parent].first_child, path as u32);
        }
        let functions = symbols.functions().map(node).collect();
        Self { paths: all, functions, has_shares: paths.has_shares }
    }

    pub fn frame(&self, view: &View, path: usize) -> FlameFrame<'_> {
        let Path { function, total, own, .. } = self.paths[path];
        if path == Self::ALL {
            let total = view.total(&view.measures[0]);
            return FlameFrame { function: Err(b"all"), total, own: Amount::default() };
        }
        let function = self.functions[function.index()].as_ref().copied().map_err(AsRef::as_ref);
        match (view.graph.stacked(), function) {
            (Some(stacked), Ok(node)) => {
                let own = Amount { value: own, ..view.own(node) };
                FlameFrame { function, total: stacked.amount(total), own }
            }
            _ => {
                let [total, own] =
                    [total, own].map(|it| Amount::new(it, self.has_shares && it > 0));
                FlameFrame { function, total, own }
            }
        }
    }

    /// The costliest path that ends in a node.
    pub fn costliest(&self, node: usize) -> Option<usize> {
        let ends_there =
            |&path: &usize| self.functions[self.paths[path].function.index()] == Ok(node);
        (1..self.paths.len()).rev().filter(ends_there).max_by_key(|&path| self.paths[path].total)
    }

    /// Each with its total, the costliest first.
    pub fn callees(&self, path: usize) -> Vec<(usize, u64)> {
        let linked = |index: u32| (index > 0).then_some(index as usize);
        let callees = successors(linked(self.paths[path].first_child), |&callee| {
            linked(self.paths[callee].next_sibling)
        });
        let mut callees = Vec::from_iter(callees.map(|it| (it, self.paths[it].total)));
        callees.retain(|&(_, total)| total > 0);
        callees.cold_sort_by_key(|&(_, total)| Reverse(total));
        callees
    }
}
