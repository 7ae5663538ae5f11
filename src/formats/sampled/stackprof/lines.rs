//! The lines of a method, where the file has them only as sums and not for each sample.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::FrameFigures;
use crate::graph::apportion;
use crate::model::ColdSort;

/// Beyond this many lines with calls in one method, none is looked for.
const MOST_CALL_LINES: usize = 1000;

impl FrameFigures {
    /// The samples in which it was the innermost, by line. Line 0 has those without one.
    pub(super) fn self_lines(&self) -> Vec<(u32, u64)> {
        let mut rest = self.samples;
        let own = self.lines.iter().map(|(&line, &(_, own))| {
            let own = own.min(rest);
            rest -= own;
            (line, own)
        });
        let mut lines: Vec<_> = own.collect();
        lines.push((0, rest));
        lines.retain(|&(_, own)| own > 0);
        lines
    }

    /// By callee: the line of its calls, where the sums leave no choice.
    ///
    /// The callees are fitted into the lines, the costliest first. Say lines 4 and 5 have 70 and 30
    /// samples in calls, and the callees have 60, 30 and 10. The first fits only line 4, then the
    /// second only line 5, and then the third only line 4. Once a callee fits two lines, it and the
    /// rest stay unknown. A callee that fits none is called from several, and then all are unknown.
    pub(super) fn call_lines(&self) -> FxHashMap<u64, u32> {
        let rooms = self.lines.iter().map(|(&line, &(all, own))| (line, all.saturating_sub(own)));
        let mut rooms: Vec<_> = rooms.filter(|&(_, room)| room > 0).collect();
        let mut callees =
            Vec::from_iter(self.edges.iter().map(|(&callee, &count)| (callee, count)));
        callees.cold_sort_by_key(|&(_, count)| Reverse(count));
        let (mut found, mut is_forced) = (FxHashMap::default(), true);
        if rooms.len() > MOST_CALL_LINES {
            return found;
        }
        for (callee, count) in callees {
            is_forced &= rooms.iter().filter(|&&(_, room)| room >= count).count() == 1;
            let fitting = rooms.iter_mut().filter(|(_, room)| *room >= count);
            let Some((line, room)) = fitting.min_by_key(|(_, room)| *room) else {
                return FxHashMap::default();
            };
            *room -= count;
            found.extend(is_forced.then_some((callee, *line)));
        }
        found
    }
}

/// Hands the self cost of a method's lines out to its samples, so that each line gets its own sum.
pub(super) struct SelfLines {
    lines: Vec<u32>,
    left: Vec<u64>,
}

impl SelfLines {
    pub(super) fn new(figures: &FrameFigures) -> Self {
        let (lines, left) = figures.self_lines().into_iter().unzip();
        Self { lines, left }
    }

    pub(super) fn is_guess(&self) -> bool {
        self.lines.len() > 1
    }

    /// The lines for so many samples, each with its share.
    pub(super) fn take(&mut self, count: u64) -> Vec<(u32, u64)> {
        let known = count.min(self.left.iter().sum());
        let shares = apportion(known, &self.left);
        self.left.iter_mut().zip(&shares).for_each(|(left, share)| *left -= share);
        let shares = self.lines.iter().copied().zip(shares).chain([(0, count - known)]);
        shares.filter(|&(_, share)| share > 0).collect()
    }
}
