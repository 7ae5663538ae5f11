//! Whole call stacks, as a table in which each stack is a frame on top of a shorter one.

mod preorder;

pub(crate) use preorder::Preorder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::costs::Column;
use super::tree::{RowId, Tree, row_id};
use super::{FunctionId, IndexSet, Overflow, Position, add_costs};

/// A function on a stack, and where it was: at a call, or at the cost if nothing is on top of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub function: FunctionId,
    pub position: Position,
    /// Whether its code lies within that of its caller.
    pub is_inlined: bool,
    /// Whether frames between this one and its caller were removed.
    pub through_removed: bool,
}

impl Frame {
    pub(crate) fn new(function: FunctionId, position: Position) -> Self {
        Self { function, position, is_inlined: false, through_removed: false }
    }
}

/// What was measured with exactly one stack, and nothing on top of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// How often its last function was called by this way, if the profiler counts calls. A function
    /// that was at several positions has a stack for each, and only their sum means anything.
    pub calls: u64,
    pub samples: u64,
    /// By event, without trailing zeros.
    pub costs: SmallVec<[u64; 2]>,
}

impl Tally {
    pub(crate) fn is_empty(&self) -> bool {
        self.calls == 0 && self.samples == 0 && self.costs.is_empty()
    }

    pub(crate) fn add_calls(&mut self, calls: u64) -> Result<(), Overflow> {
        self.calls = self.calls.checked_add(calls).ok_or(Overflow)?;
        Ok(())
    }

    pub(crate) fn add_samples(&mut self, samples: u64) -> Result<(), Overflow> {
        self.samples = self.samples.checked_add(samples).ok_or(Overflow)?;
        Ok(())
    }

    pub(crate) fn add_cost(&mut self, event: usize, cost: u64) -> Result<(), Overflow> {
        if cost == 0 {
            return Ok(());
        }
        self.costs.resize(self.costs.len().max(event + 1), 0);
        add_costs(&mut self.costs[event..], &[cost])
    }

    pub(crate) fn add_costs(&mut self, costs: &[u64]) -> Result<(), Overflow> {
        costs.iter().enumerate().try_for_each(|(event, &cost)| self.add_cost(event, cost))
    }

    pub(crate) fn absorb(&mut self, other: &Self) -> Result<(), Overflow> {
        self.add_calls(other.calls)?;
        self.add_samples(other.samples)?;
        self.add_costs(&other.costs)
    }
}

row_id!(
    /// One of the distinct stacks of a [`Stacks`]. It is above that of its parent.
    StackId
);
row_id!(
    /// One of its distinct frames.
    FrameId
);

#[derive(Clone, Debug, Default)]
pub(crate) struct Stacks {
    frames: IndexSet<Frame>,
    tree: Tree<StackId, FrameId, Tally>,
    /// The latest path. The next sample mostly starts as it does, which spares the lookups.
    trail: Vec<(Frame, StackId)>,
}

impl Stacks {
    pub(crate) fn len(&self) -> usize {
        self.tree.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All stacks, parents first.
    pub(crate) fn all(
        &self,
    ) -> impl DoubleEndedIterator<Item = StackId> + ExactSizeIterator + Clone + use<> {
        self.tree.ids()
    }

    /// The stack without its last frame, unless that is its only one.
    pub(crate) fn parent(&self, stack: StackId) -> Option<StackId> {
        self.tree.parent(stack)
    }

    /// The last frame of a stack.
    pub(crate) fn frame(&self, stack: StackId) -> Frame {
        self.frame_at(self.frame_id(stack))
    }

    pub(crate) fn frame_id(&self, stack: StackId) -> FrameId {
        self.tree.key(stack)
    }

    pub(crate) fn frame_at(&self, frame: FrameId) -> Frame {
        self.frames[frame.index()]
    }

    pub(crate) fn function(&self, stack: StackId) -> FunctionId {
        self.frame(stack).function
    }

    /// The distinct frames, in the order of their ids.
    pub(crate) fn frames(&self) -> impl ExactSizeIterator<Item = &Frame> {
        self.frames.iter()
    }

    pub(crate) fn tally(&self, stack: StackId) -> &Tally {
        &self.tree[stack]
    }

    pub(crate) fn tally_mut(&mut self, stack: StackId) -> &mut Tally {
        &mut self.tree[stack]
    }

    /// The stack that has `frame` on top of `parent`.
    pub(crate) fn push(&mut self, parent: Option<StackId>, frame: Frame) -> StackId {
        let frame = self.add_frame(frame);
        self.push_known(parent, frame)
    }

    /// The id of a frame that is about to be pushed.
    pub(crate) fn add_frame(&mut self, frame: Frame) -> FrameId {
        FrameId::from_index(self.frames.insert_full(frame).0)
    }

    /// As [`push`](Self::push), for a frame whose id is known.
    #[inline]
    pub(crate) fn push_known(&mut self, parent: Option<StackId>, frame: FrameId) -> StackId {
        self.tree.push(parent, frame)
    }

    /// Adds a stack that is known to be new.
    pub(crate) fn append(
        &mut self,
        parent: Option<StackId>,
        frame: FrameId,
        tally: Tally,
    ) -> StackId {
        self.tree.append(parent, frame, tally)
    }

    /// The stack of these frames, outermost first, if there are any.
    pub(crate) fn path(&mut self, frames: impl IntoIterator<Item = Frame>) -> Option<StackId> {
        let mut stack = None;
        for (depth, frame) in frames.into_iter().enumerate() {
            if self.trail.get(depth).is_none_or(|&(earlier, _)| earlier != frame) {
                let pushed = self.push(stack, frame);
                self.trail.truncate(depth);
                self.trail.push((frame, pushed));
            }
            stack = Some(self.trail[depth].1);
        }
        stack
    }

    /// The stack itself, then its parent, and so on.
    pub(crate) fn ancestry(&self, stack: StackId) -> impl Iterator<Item = StackId> {
        std::iter::successors(Some(stack), |&stack| self.parent(stack))
    }

    /// By stack: a figure of its tally, added to that of all stacks that start with it.
    pub(crate) fn sums(&self, of: impl Fn(&Tally) -> u64) -> Vec<u64> {
        self.sums_of(self.tree.values().iter().map(of).collect())
    }

    /// By stack: its figure, added to that of all stacks that start with it.
    pub(crate) fn sums_of(&self, mut figures: Vec<u64>) -> Vec<u64> {
        for stack in self.all().rev() {
            if let Some(parent) = self.parent(stack) {
                figures[parent] = figures[parent].saturating_add(figures[stack]);
            }
        }
        figures
    }

    pub(super) fn convert(&mut self, column: Column) -> Result<(), Overflow> {
        self.tree.values_mut().iter_mut().try_for_each(|tally| column.convert_in(&mut tally.costs))
    }

    /// The same stacks with other frames. Those that become equal add up.
    pub(crate) fn with_frames(
        &self,
        change: impl FnMut(StackId) -> Frame,
    ) -> Result<Self, Overflow> {
        let mut changed = Self::default();
        changed.absorb(self, change, Column::same)?;
        Ok(changed)
    }

    /// Only the tallies of these stacks.
    pub(crate) fn only(&self, stacks: impl IntoIterator<Item = StackId>) -> Self {
        let (mut chosen, mut copies) = (Self::default(), FxHashMap::default());
        for stack in stacks {
            let missing: Vec<_> =
                self.ancestry(stack).take_while(|it| !copies.contains_key(it)).collect();
            for original in missing.into_iter().rev() {
                let parent = self.parent(original).map(|parent| copies[&parent]);
                copies.insert(original, chosen.push(parent, self.frame(original)));
            }
            chosen.tree[copies[&stack]].clone_from(&self.tree[stack]);
        }
        chosen
    }

    /// Adds the stacks of `other` that lead to any tally, given the last frame of each and the
    /// column of each of its events.
    pub(super) fn absorb(
        &mut self,
        other: &Self,
        mut frame_of: impl FnMut(StackId) -> Frame,
        column: impl Fn(usize) -> Column,
    ) -> Result<(), Overflow> {
        let tallied = other.sums(|tally| (!tally.is_empty()).into());
        let mut copies = vec![StackId::default(); other.len()];
        for stack in other.all().filter(|&stack| tallied[stack] > 0) {
            copies[stack] = self.push(other.parent(stack).map(|it| copies[it]), frame_of(stack));
            let (sum, tally) = (&mut self.tree[copies[stack]], other.tally(stack));
            sum.add_calls(tally.calls)?;
            sum.add_samples(tally.samples)?;
            for (event, &cost) in tally.costs.iter().enumerate() {
                sum.add_cost(column(event).index, column(event).convert(cost)?)?;
            }
        }
        Ok(())
    }
}
