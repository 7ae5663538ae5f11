//! All cost on paths from the roots, as flame graphs and treemaps want it.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::View;
use crate::model::{Caveat, Function, FunctionId, Symbols, Tree};
use crate::names::Fold;

/// A dense graph has exponentially many paths. Beyond these limits, cost goes to a placeholder
/// frame that is named after the [`Cut`].
const MOST_PATHS: usize = 100_000;
pub(super) const DEEPEST: usize = 500;

/// Why a path does not go on to the function that has the cost.
#[derive(Clone, Copy)]
pub(in crate::analysis) enum Cut {
    TooDeep,
    /// Pairs of caller and callee do not say how deep a recursion went.
    Recursion,
    TooMany,
}

impl Cut {
    pub(in crate::analysis) const ALL: [Self; 3] = [Self::TooDeep, Self::Recursion, Self::TooMany];

    /// The name of the frame that stands for all that was cut.
    pub(in crate::analysis) fn name(self) -> String {
        match self {
            Self::TooDeep => format!("(cut: deeper than {DEEPEST} calls)"),
            Self::Recursion => "(cut: deeper recursion)".into(),
            Self::TooMany => "(cut: too many paths)".into(),
        }
    }
}

/// A tree of paths, whose self costs add up exactly to the total.
pub struct Paths<'a> {
    /// The functions on the paths, under their folded names. They are far fewer than the profile's.
    pub symbols: Symbols,
    original: &'a Symbols,
    fold: Fold,
    /// The id in `symbols` of each original function.
    folded: FxHashMap<FunctionId, FunctionId>,
    /// The self cost of each path, by its functions.
    ends: Tree<usize, FunctionId, u64>,
    /// Whether the cost of any path is a guess.
    pub has_shares: bool,
}

impl<'a> Paths<'a> {
    pub(super) fn empty(view: &View<'a>, fold: Fold) -> Self {
        Self {
            symbols: Symbols::default(),
            original: view.symbols,
            fold,
            folded: FxHashMap::default(),
            ends: Tree::default(),
            has_shares: view.part.header().has_estimated_calls(view.metric())
                || view.part.header().has_estimated_paths()
                || view.part.header().lacks_calls()
                || view.part.header().has(Caveat::SelectionShared),
        }
    }

    /// The parent, the last function and the self cost of each path.
    pub fn iter(&self) -> impl Iterator<Item = (Option<usize>, FunctionId, u64)> {
        self.ends.iter().map(|(parent, function, &own)| (parent, function, own))
    }

    /// The paths without a parent, and the children of each path.
    pub fn roots_and_children(&self) -> (Vec<usize>, Vec<Vec<usize>>) {
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); self.ends.len()]);
        for (path, (parent, ..)) in self.ends.iter().enumerate() {
            parent.map_or(&mut roots, |parent| &mut children[parent]).push(path);
        }
        (roots, children)
    }

    /// For each function of the profile: the share of `function`'s cost that lies below it.
    pub(in crate::analysis) fn shares_above(
        &self,
        function: FunctionId,
    ) -> impl Fn(FunctionId) -> f64 {
        let paths = Vec::from_iter(self.iter());
        let target = self.folded.get(&function).copied();
        let mut totals = Vec::from_iter(paths.iter().map(|&(_, _, own)| own));
        for (path, &(parent, ..)) in paths.iter().enumerate().rev() {
            if let Some(parent) = parent {
                totals[parent] += totals[path];
            }
        }
        let (mut above, mut whole) = (FxHashMap::<FunctionId, u64>::default(), 0);
        for (path, &(parent, ..)) in paths.iter().enumerate().filter(|(_, it)| Some(it.1) == target)
        {
            let callers =
                FxHashSet::from_iter(successors(parent, |&it| paths[it].0).map(|it| paths[it].1));
            // The cost of an inner run is in that of the outer.
            if !target.is_some_and(|target| callers.contains(&target)) {
                whole += totals[path];
                callers
                    .into_iter()
                    .for_each(|caller| *above.entry(caller).or_default() += totals[path]);
            }
        }
        move |caller| {
            let cost = self.folded.get(&caller).and_then(|caller| above.get(caller));
            cost.map_or(0.0, |&cost| cost as f64 / whole.max(1) as f64)
        }
    }

    pub(super) fn extend(&mut self, parent: Option<usize>, function: FunctionId) -> usize {
        let function = self.folded(function);
        self.ends.push(parent, function)
    }

    /// The path that stands for all that was cut below `parent`.
    pub(super) fn cut_below(&mut self, parent: usize, cut: Cut) -> usize {
        let name = self.symbols.add_name(cut.name().as_bytes());
        let function = self.symbols.add_function(Function { name, ..Function::default() });
        self.ends.push(Some(parent), function)
    }

    pub(super) fn charge(&mut self, path: usize, cost: u64) {
        self.ends[path] = self.ends[path].saturating_add(cost);
    }

    pub(super) fn is_full(&self) -> bool {
        self.ends.len() >= MOST_PATHS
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
