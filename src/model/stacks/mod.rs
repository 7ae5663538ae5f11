//! Whole call stacks, as a table in which each stack is a frame on top of a shorter one.

mod copies;
mod ids;
mod preorder;
mod samples;
mod tally;

pub(crate) use copies::{Excerpt, StackMap};
pub(crate) use ids::{FrameId, LabelsId, StackId};
pub(crate) use preorder::Preorder;
pub(crate) use samples::{Sample, SampleDetail, Samples};
pub(crate) use tally::Tally;
use tally::without_trailing_zeros;

use super::tree::{RowId, Tree};
use super::{FunctionId, IndexMap, IndexSet, Overflow, Position};

/// A function on a stack, and where it was: at a call, or at the cost if nothing is on top of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub function: FunctionId,
    pub position: Position,
    /// Whether its code lies within that of its caller.
    pub is_inlined: bool,
    /// Whether frames between this one and its caller were removed, or not recorded.
    pub through_removed: bool,
}

impl Frame {
    pub(crate) fn new(function: FunctionId, position: Position) -> Self {
        Self { function, position, is_inlined: false, through_removed: false }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Stacks {
    frames: IndexSet<Frame>,
    tree: Tree<StackId, FrameId, Tally>,
    /// The latest path. The next sample mostly starts as it does, which spares the lookups.
    trail: Vec<(Frame, StackId)>,
    pub samples: Samples,
}

impl Stacks {
    /// An empty table that keeps this much of its samples. The default keeps nothing.
    pub(crate) fn keeping(detail: SampleDetail) -> Self {
        Self { samples: Samples::keeping(detail), ..Self::default() }
    }

    /// Adds a sample to the tally of its stack, and keeps what is wanted of the sample itself.
    #[inline]
    pub(crate) fn add_sample(&mut self, sample: Sample) -> Result<(), Overflow> {
        let tally = &mut self.tree[sample.stack];
        tally.add_samples(sample.count)?;
        tally.add_costs(sample.costs)?;
        self.samples.add(sample)
    }

    /// Adds a sample that the tally of its stack holds already.
    #[inline]
    pub(crate) fn add_tallied(&mut self, sample: Sample) -> Result<(), Overflow> {
        self.samples.add(sample)
    }

    pub(crate) fn drop_samples(&mut self) {
        self.samples = Samples::keeping(self.samples.detail());
    }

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

    /// The cost of all stacks in the first event, or the most that fits.
    pub(crate) fn first_total(&self) -> u64 {
        let costs = self.all().filter_map(|stack| self.tally(stack).costs.first().copied());
        costs.fold(0, u64::saturating_add)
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

    /// The sums of some samples by stack and labels, and those of the cost that no sample has.
    pub(crate) fn sums_by_labels(
        &self,
        is_wanted: impl Fn(&Sample) -> bool,
    ) -> IndexMap<(StackId, LabelsId), Tally> {
        let rests =
            self.all().zip(self.rests()).map(|(stack, rest)| ((stack, LabelsId::NONE), rest));
        let mut sums: IndexMap<_, Tally> =
            rests.filter(|(_, rest)| rest.samples > 0 || !rest.costs.is_empty()).collect();
        for sample in self.samples.iter().filter(is_wanted) {
            let sum = sums.entry((sample.stack, sample.labels)).or_default();
            let added = sum.add_samples(sample.count).and(sum.add_costs(sample.costs));
            added.expect("the tally of the stack holds at least as much");
        }
        sums
    }

    /// By stack: what its tally holds beyond its samples, which is the cost without time and
    /// labels.
    pub(crate) fn rests(&self) -> Vec<Tally> {
        let mut rests = self.tree.values().to_vec();
        for sample in self.samples.iter() {
            let rest = &mut rests[sample.stack];
            rest.samples -= sample.count;
            rest.costs.iter_mut().zip(sample.costs).for_each(|(rest, cost)| *rest -= cost);
        }
        for Tally { costs, .. } in &mut rests {
            costs.truncate(without_trailing_zeros(costs).len());
        }
        rests
    }
}
