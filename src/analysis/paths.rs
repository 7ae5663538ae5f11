//! All cost on paths from the roots, as flame graphs and treemaps want it.

use rustc_hash::FxHashMap;

use super::view::threshold;
use super::{View, flows};
use crate::model::{Caveat, Function, FunctionId, IndexMap, Symbols};
use crate::names::Fold;

/// A dense graph has exponentially many paths. Past these bounds, cost folds into its caller.
const MOST_PATHS: usize = 100_000;
pub(super) const DEEPEST: usize = 500;

/// A tree of paths, whose self costs add up exactly to the total.
pub struct Paths<'a> {
    /// The functions on the paths, under their folded names. They are few beside the profile's.
    pub symbols: Symbols,
    original: &'a Symbols,
    fold: Fold,
    /// The id in `symbols` of each original function.
    folded: FxHashMap<FunctionId, FunctionId>,
    /// Each path after its parent, which a root has none of.
    ends: IndexMap<(Option<usize>, FunctionId), End>,
    /// Whether the cost of any path is a guess.
    pub has_shares: bool,
}

#[derive(Clone, Copy)]
struct End {
    own: u64,
    depth: usize,
}

impl<'a> Paths<'a> {
    /// Levels and contexts tell paths apart, so `fold` applies to a name once its path is known.
    /// Paths below `percent` of the total fold into their parent, unless they were measured.
    pub fn new(view: &View<'a>, fold: Fold, percent: f64) -> Self {
        let mut paths = Self {
            symbols: Symbols::default(),
            original: view.symbols,
            fold,
            folded: FxHashMap::default(),
            ends: IndexMap::default(),
            has_shares: view.part.header().has(Caveat::EstimatedStacks),
        };
        let Some(stacks) = view.part.stacks() else {
            flows::trace(view, threshold(view.costs().total(), percent).max(1), &mut paths);
            return paths;
        };
        let totals = stacks.sums(|tally| view.metric().of(&tally.costs));
        let mut path_of = vec![0; stacks.len()];
        for stack in stacks.all().filter(|&stack| totals[stack] > 0) {
            let parent = stacks.parent(stack).map(|parent| path_of[parent]);
            path_of[stack] = paths.extend(parent, stacks.function(stack));
            paths.charge(path_of[stack], view.metric().of(&stacks.tally(stack).costs));
        }
        paths
    }

    /// The parent, the last function and the self cost of each path.
    pub fn iter(&self) -> impl Iterator<Item = (Option<usize>, FunctionId, u64)> {
        self.ends.iter().map(|(&(parent, function), end)| (parent, function, end.own))
    }

    /// The paths without a parent, and the children of each path.
    pub fn roots_and_children(&self) -> (Vec<usize>, Vec<Vec<usize>>) {
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); self.ends.len()]);
        for (path, (parent, _)) in self.ends.keys().enumerate() {
            parent.map_or(&mut roots, |parent| &mut children[parent]).push(path);
        }
        (roots, children)
    }

    pub(super) fn extend(&mut self, parent: Option<usize>, function: FunctionId) -> usize {
        let function = self.folded(function);
        let depth = parent.map_or(1, |parent| self.ends[parent].depth + 1);
        let entry = self.ends.entry((parent, function));
        let path = entry.index();
        entry.or_insert(End { own: 0, depth });
        path
    }

    pub(super) fn charge(&mut self, path: usize, cost: u64) {
        self.ends[path].own = self.ends[path].own.saturating_add(cost);
    }

    pub(super) fn has_room_below(&self, path: usize) -> bool {
        self.ends[path].depth < DEEPEST && self.ends.len() < MOST_PATHS
    }

    fn folded(&mut self, function: FunctionId) -> FunctionId {
        *self.folded.entry(function).or_insert_with(|| {
            let function = Function {
                object: self.symbols.add_object(self.original.object_of(function)),
                file: self.symbols.add_file(self.original.file_of(function)),
                name: self.symbols.add_name(&self.fold.apply(self.original.name_of(function))),
            };
            self.symbols.add_function(function)
        })
    }
}
