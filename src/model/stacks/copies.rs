//! Making one table of stacks from another. The samples follow their stacks.

use rustc_hash::FxHashMap;

use super::{Frame, LabelsId, Sample, Samples, StackId, Stacks, Tally};
use crate::model::Overflow;
use crate::model::costs::Column;

/// By stack of one table: the stack of another that has its cost, unless it was left out.
pub(crate) type StackMap = Vec<Option<StackId>>;

impl Stacks {
    /// An empty table that keeps the same of its samples.
    pub(crate) fn like(other: &Self) -> Self {
        Self::keeping(other.samples.detail())
    }

    /// Takes over the samples of `other`, whose tallies were added to the stacks that `stack_of`
    /// gives.
    pub(crate) fn take_samples(
        &mut self,
        other: &Self,
        stack_of: impl Fn(StackId) -> Option<StackId>,
    ) -> Result<(), Overflow> {
        self.samples.absorb(&other.samples, stack_of, |costs, tally| tally.add_costs(costs))
    }

    /// The same stacks with other frames. Those that become equal add up.
    pub(crate) fn with_frames(
        &self,
        change: impl FnMut(StackId) -> Frame,
    ) -> Result<Self, Overflow> {
        let mut changed = Self::like(self);
        changed.absorb(self, change, Column::same)?;
        Ok(changed)
    }

    /// The same stacks with one or more frames in place of the last of each. Those that become equal add up.
    pub(crate) fn with_expanded<'a>(
        &self,
        frames_of: impl Fn(StackId) -> &'a [Frame],
    ) -> Result<Self, Overflow> {
        let (mut changed, mut copies) = (Self::like(self), vec![None; self.len()]);
        for stack in self.all() {
            let parent = self.parent(stack).and_then(|parent| copies[parent]);
            let push = |parent, &frame| Some(changed.push(parent, frame));
            copies[stack] = frames_of(stack).iter().fold(parent, push);
            changed.tree[copies[stack].expect("there is a frame")].absorb(self.tally(stack))?;
        }
        changed.take_samples(self, |stack| copies[stack])?;
        Ok(changed)
    }

    /// The same stacks, of which those that are `chosen` get one more frame at their outer end.
    /// No stack may start with that frame yet.
    pub(crate) fn with_root(
        mut self,
        root: Frame,
        is_chosen: impl Fn(StackId) -> bool,
    ) -> Result<Self, Overflow> {
        // All copies are distinct, so none is looked up.
        self.tree.drop_lookup();
        let (mut changed, mut ends) = (Self::like(&self), vec![None; self.len()]);
        let mut frames = vec![None; self.frames().len()];
        // A stack can lead to ends of both kinds, and is then copied twice.
        for chosen in [false, true] {
            let is_end = |it| is_chosen(it) == chosen && !self.tally(it).is_empty();
            let leads_to_end = self.sums_of(self.all().map(|it| is_end(it).into()).collect());
            let (top, mut copies) =
                (chosen.then(|| changed.add_frame(root)), vec![None; self.len()]);
            let top = top.map(|root| changed.append(None, root, Tally::default()));
            for stack in self.all().filter(|&stack| leads_to_end[stack] > 0) {
                let parent = self.parent(stack).map_or(top, |parent| copies[parent]);
                let frame = frames[self.frame_id(stack)]
                    .get_or_insert_with(|| changed.add_frame(self.frame(stack)));
                let copy = changed.append(parent, *frame, Tally::default());
                copies[stack] = Some(copy);
                if is_chosen(stack) == chosen {
                    ends[stack] = Some(copy);
                    changed.tree[copy] = std::mem::take(&mut self.tree[stack]);
                }
            }
        }
        changed.take_samples(&self, |stack| ends[stack])?;
        Ok(changed)
    }

    pub(crate) fn add_all(&mut self, other: &Self) -> Result<(), Overflow> {
        self.absorb(other, |stack| other.frame(stack), Column::same).map(drop)
    }

    /// Replaces each row of costs by what `convert` puts into an empty tally.
    pub(crate) fn convert_costs(
        &mut self,
        convert: impl Fn(&[u64], &mut Tally) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        for tally in self.tree.values_mut() {
            convert(&std::mem::take(&mut tally.costs), tally)?;
        }
        let empty = Samples::keeping(self.samples.detail());
        let samples = std::mem::replace(&mut self.samples, empty);
        self.samples.absorb(&samples, Some, convert)
    }

    pub(in crate::model) fn convert(&mut self, column: Column) -> Result<(), Overflow> {
        self.convert_costs(|costs, tally| {
            tally.add_costs(costs)?;
            column.convert_in(&mut tally.costs)
        })
    }

    /// Adds the stacks of `other` that lead to any tally, given the last frame of each and the
    /// column of each of its events.
    pub(in crate::model) fn absorb(
        &mut self,
        other: &Self,
        mut frame_of: impl FnMut(StackId) -> Frame,
        column: impl Fn(usize) -> Column,
    ) -> Result<StackMap, Overflow> {
        let add_costs = |costs: &[u64], sum: &mut Tally| {
            costs.iter().enumerate().try_for_each(|(event, &cost)| {
                sum.add_cost(column(event).index, column(event).convert(cost)?)
            })
        };
        let tallied = other.sums(|tally| (!tally.is_empty()).into());
        let mut copies = vec![None; other.len()];
        for stack in other.all().filter(|&stack| tallied[stack] > 0) {
            let copy = self.push(other.parent(stack).and_then(|it| copies[it]), frame_of(stack));
            let (sum, tally) = (&mut self.tree[copy], other.tally(stack));
            sum.add_calls(tally.calls)?;
            sum.add_samples(tally.samples)?;
            add_costs(&tally.costs, sum)?;
            copies[stack] = Some(copy);
        }
        self.samples.absorb(&other.samples, |stack| copies[stack], add_costs)?;
        Ok(copies)
    }

    /// Divides all cost among `count` tables, by the stack and the labels of each sample.
    pub(crate) fn divide(
        &self,
        count: usize,
        piece_of: impl Fn(StackId, LabelsId) -> usize,
    ) -> Result<Vec<Self>, Overflow> {
        let mut pieces = Vec::from_iter((0..count).map(|_| Excerpt::of(self)));
        for sample in self.samples.iter() {
            pieces[piece_of(sample.stack, sample.labels)].add_sample(sample)?;
        }
        for (stack, rest) in self.all().zip(self.rests()).filter(|(_, rest)| !rest.is_empty()) {
            let piece = &mut pieces[piece_of(stack, LabelsId::NONE)];
            let copy = piece.copy(stack);
            piece.stacks.tree[copy].absorb(&rest)?;
        }
        Ok(pieces.into_iter().map(Excerpt::finish).collect())
    }
}

/// Some samples of a table, with only the stacks and labels that they need.
pub(crate) struct Excerpt<'a> {
    source: &'a Stacks,
    stacks: Stacks,
    copies: FxHashMap<StackId, StackId>,
    labels: FxHashMap<LabelsId, LabelsId>,
}

impl<'a> Excerpt<'a> {
    pub(crate) fn of(source: &'a Stacks) -> Self {
        let mut stacks = Stacks::like(source);
        if let Some(origin) = source.samples.origin() {
            stacks.samples.start_by(origin);
        }
        Self { source, stacks, copies: FxHashMap::default(), labels: FxHashMap::default() }
    }

    /// `sample` has the ids of the source.
    pub(crate) fn add_sample(&mut self, sample: Sample) -> Result<(), Overflow> {
        let stack = self.copy(sample.stack);
        let add =
            || self.stacks.samples.add_labels(self.source.samples.labels(sample.labels).clone());
        let labels = *self.labels.entry(sample.labels).or_insert_with(add);
        self.stacks.add_sample(Sample { stack, labels, ..sample })
    }

    pub(crate) fn finish(self) -> Stacks {
        self.stacks
    }

    fn copy(&mut self, stack: StackId) -> StackId {
        let is_missing = |stack: &StackId| !self.copies.contains_key(stack);
        let missing: Vec<_> = self.source.ancestry(stack).take_while(is_missing).collect();
        for original in missing.into_iter().rev() {
            let parent = self.source.parent(original).map(|parent| self.copies[&parent]);
            let frame = self.stacks.add_frame(self.source.frame(original));
            self.copies.insert(original, self.stacks.append(parent, frame, Tally::default()));
        }
        self.copies[&stack]
    }
}
