//! Call trees in two forms: encoded on a stack of numbers (the *tape*), and as a table in which
//! equal paths are added up.
//!
//! On the tape, a node is pushed after its subtrees. It consists of the call site of each subtree,
//! the topmost subtree's first; then its self costs, its count of calls, its count of subtrees, and
//! its frame. So a caller can become the parent of the trees below it without moving them.

use super::packed::PackedStack;
use super::{MOST_PATHS, NoStacksReason};
use crate::model::{Frame, IndexSet, Overflow, StackId, Stacks, Tree};

const TAPE_INVARIANT: &str = "the tape holds whole nodes";

/// Ends a node whose subtrees and sites are on the tape.
#[inline]
pub(super) fn push_node(tape: &mut PackedStack, figures: &[u64], subtrees: usize, frame: usize) {
    for &figure in figures.iter().rev() {
        tape.push(figure);
    }
    tape.push_all([subtrees, frame]);
}

/// The sums of the `width` figures of all nodes on a tape.
pub(super) fn sum_of_tree(mut tape: PackedStack, width: usize) -> Vec<u64> {
    let mut sums = vec![0_u64; width];
    while let Some([subtrees, _frame]) = tape.pop_all() {
        for sum in &mut sums {
            *sum = sum.saturating_add(tape.pop().expect(TAPE_INVARIANT));
        }
        for _site in 0..subtrees {
            tape.pop().expect(TAPE_INVARIANT);
        }
    }
    sums
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    /// The caller's frame at the call.
    site: u32,
    /// The function's frame at its self cost.
    frame: u32,
}

/// Distinct paths, each after that of its caller.
pub(super) struct Paths {
    paths: Tree<usize, Step, ()>,
    /// For each path, `width` of them: its count of calls, then its self costs.
    figures: Vec<u64>,
    width: usize,
}

impl Paths {
    /// Takes the trees above the first `start` bytes off the tape.
    pub(super) fn pop(
        tape: &mut PackedStack,
        start: usize,
        width: usize,
    ) -> Result<Self, NoStacksReason> {
        // There are many small tables, and growing one would take longer than filling it.
        let room = ((tape.bytes() - start) / (width + 3)).min(1024);
        let mut paths = Tree::with_capacity(room);
        let mut figures = Vec::with_capacity(room * width);
        let mut awaited = PackedStack::default();
        while tape.bytes() > start {
            let [caller, site] = awaited.pop_all().unwrap_or_default();
            let [subtrees, frame] = tape.pop_all().expect(TAPE_INVARIANT);
            let step = Step { site: site as u32, frame: frame as u32 };
            let index = paths.push(caller.checked_sub(1), step);
            if figures.len() < paths.len() * width {
                if paths.len() > MOST_PATHS {
                    return Err(NoStacksReason::TooManyPaths);
                }
                figures.resize(paths.len() * width, 0_u64);
            }
            for sum in &mut figures[index * width..][..width] {
                // If this overflows, so does the total of the records, which is an error.
                *sum = sum.saturating_add(tape.pop().expect(TAPE_INVARIANT));
            }
            for _ in 0..subtrees {
                let [site] = tape.pop_all().expect(TAPE_INVARIANT);
                awaited.push_all([index + 1, site]);
            }
        }
        Ok(Self { paths, figures, width })
    }

    /// Puts a table of one tree back on the tape.
    pub(super) fn push(&self, tape: &mut PackedStack) {
        let mut first_callee = vec![None; self.paths.len()];
        let mut next_sibling = first_callee.clone();
        for (index, caller) in
            self.paths.ids().filter_map(|path| Some((path, self.paths.parent(path)?)))
        {
            next_sibling[index] = first_callee[caller].replace(index);
        }
        let callees =
            |of: usize| std::iter::successors(first_callee[of], |&callee| next_sibling[callee]);
        let mut unwritten = vec![(0, false)];
        while let Some((index, are_callees_written)) = unwritten.pop() {
            if are_callees_written {
                let mut subtrees = 0;
                for callee in callees(index) {
                    tape.push(self.paths.key(callee).site.into());
                    subtrees += 1;
                }
                push_node(
                    tape,
                    self.figures(index),
                    subtrees,
                    self.paths.key(index).frame as usize,
                );
            } else {
                unwritten.push((index, true));
                unwritten.extend(callees(index).map(|callee| (callee, false)));
            }
        }
    }

    /// Adds the paths on top of the stack `base`.
    pub(super) fn add_to(
        &self,
        stacks: &mut Stacks,
        base: Option<StackId>,
        frames: &IndexSet<Frame>,
    ) -> Result<(), Overflow> {
        // By path: the stack below its function.
        let mut below: Vec<Option<StackId>> = Vec::with_capacity(self.paths.len());
        for (index, (caller, step, ())) in self.paths.iter().enumerate() {
            let call = caller.map(|caller| stacks.push(below[caller], frames[step.site as usize]));
            below.push(call.or(base));
            let stack = stacks.push(below[index], frames[step.frame as usize]);
            let (tally, figures) = (stacks.tally_mut(stack), self.figures(index));
            tally.add_calls(figures[0])?;
            tally.add_costs(&figures[1..])?;
        }
        Ok(())
    }

    fn figures(&self, index: usize) -> &[u64] {
        &self.figures[index * self.width..][..self.width]
    }
}
