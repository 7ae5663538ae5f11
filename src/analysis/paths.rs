//! All cost on paths from the roots, as flame graphs and treemaps want it.

use super::View;
use super::flows::Flows;
use super::view::threshold;
use crate::model::{Frame, FunctionId, IndexMap};

/// A dense graph has exponentially many paths. Past these bounds, cost folds into its caller.
const MOST_PATHS: usize = 100_000;
const DEEPEST: usize = 500;

/// A tree of paths, whose self costs add up exactly to the total.
#[derive(Default)]
pub struct Paths {
    /// Each path after its parent, which a root has none of.
    ends: IndexMap<(Option<usize>, FunctionId), End>,
    /// Whether cost had to be divided among paths, because the profile has only pairs.
    pub has_shares: bool,
}

#[derive(Clone, Copy)]
struct End {
    own: u64,
    depth: usize,
}

impl Paths {
    /// `shown_as` gives the function that stands for another in the paths.
    /// Paths below `percent` of the total fold into their parent, unless they were measured.
    pub fn new(view: &View, shown_as: &dyn Fn(FunctionId) -> FunctionId, percent: f64) -> Self {
        let mut paths = Self::default();
        let Some(stacks) = view.part.stacks() else {
            Flows::new(view).walk(
                &mut paths,
                shown_as,
                threshold(view.costs().total(), percent).max(1),
            );
            return paths;
        };
        for (frames, costs) in stacks.costs() {
            let extend =
                |parent, frame: &Frame| Some(paths.extend(parent, shown_as(frame.function)));
            if let Some(path) = frames.iter().fold(None, extend) {
                paths.charge(path, view.metric().of(&costs));
            }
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
}
