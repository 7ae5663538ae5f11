//! The paths of a profile: from its stacks, or else from its pairs of caller and callee.

use super::flows;
use super::paths::Paths;
use crate::analysis::View;
use crate::analysis::view::threshold;
use crate::names::Fold;

impl<'a> Paths<'a> {
    /// The usual `percent`, and the default of `--threshold`.
    pub const THRESHOLD: f64 = 0.01;

    /// Levels and contexts tell paths apart, so `fold` applies to a name once its path is known.
    /// Paths below `percent` of the total fold into their parent, unless they were measured.
    pub fn new(view: &View<'a>, fold: Fold, percent: f64) -> Self {
        let mut paths = Self::empty(view, fold);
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
}
