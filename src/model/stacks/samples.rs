//! Who ran when: the samples behind the sums of a table of stacks.
//!
//! They never hold more than those sums. What they lack of a stack's sum has no time and no labels.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::BString;
use indexmap::Equivalent;

use super::ids::{LabelsId, StackId};
use super::tally::{Costs, Tally, without_trailing_zeros};
use crate::model::{IndexMap, IndexSet, LabelSet, Overflow, RowId, Thread};

/// What is kept of each sample. The default is nothing, which leaves only the sums of the stacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SampleDetail {
    pub times: bool,
    pub threads: bool,
    pub labels: bool,
}

impl SampleDetail {
    pub(crate) const NONE: Self = Self { times: false, threads: false, labels: false };
    pub(crate) const ALL: Self = Self { times: true, threads: true, labels: true };
    /// What a sum of many runs keeps, so that it does not grow with their number.
    pub(crate) const LABELS: Self = Self { labels: true, ..Self::NONE };
    pub(crate) const TIMES: Self = Self { times: true, ..Self::NONE };
    pub(crate) const THREADS: Self = Self { threads: true, ..Self::NONE };

    /// What holds the values of a label.
    pub(crate) fn of_key(key: &[u8]) -> Self {
        if Thread::KEYS.iter().any(|it| it.as_bytes() == key) {
            Self::THREADS
        } else {
            Self::LABELS
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            times: self.times || other.times,
            threads: self.threads || other.threads,
            labels: self.labels || other.labels,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample<'a> {
    pub stack: StackId,
    pub labels: LabelsId,
    /// In nanoseconds, on the clock of the recorder.
    pub time: Option<i64>,
    /// The nanoseconds from that time on over which its cost is spread, as for a wait.
    pub length: u64,
    /// How many of the recorder's samples it stands for.
    pub count: u64,
    /// By event.
    pub costs: &'a [u64],
}

impl<'a> Sample<'a> {
    pub(crate) fn of_sum((stack, labels): (StackId, LabelsId), sum: &'a Tally) -> Self {
        Self { stack, labels, count: sum.samples, costs: &sum.costs, ..Self::default() }
    }

    /// The part of one of its costs that arose in a range of time. Nothing is lost between two
    /// ranges.
    pub(crate) fn cost_within(&self, cost: u64, range: Range<i128>) -> u64 {
        let (start, length) = (i128::from(self.time.unwrap_or(0)), self.length.max(1));
        // Rounding up counts the one context switch of a wait at its start.
        let before = |time: i128| {
            let passed = (time - start).clamp(0, length.into()) as u128;
            (u128::from(cost) * passed).div_ceil(length.into()) as u64
        };
        before(range.end) - before(range.start)
    }
}

/// A sample in 24 bytes.
#[derive(Clone, Copy, Debug)]
struct Row {
    time: i64,
    stack: StackId,
    labels: LabelsId,
    /// An index into `Samples::weights`.
    weight: u32,
    has_time: bool,
}

/// The length, count and costs of a sample. Those of a clock's samples are all the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Weight<C = Costs>(u64, u64, C);

impl Equivalent<Weight> for Weight<&[u64]> {
    fn equivalent(&self, other: &Weight) -> bool {
        (self.0, self.1, self.2) == (other.0, other.1, &other.2[..])
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Samples {
    detail: SampleDetail,
    /// Time 0: when the recording's first sample was taken, even if that has gone since.
    origin: Option<i64>,
    /// The keys of all labels, whether those are kept or not.
    keys: BTreeSet<BString>,
    /// By id less 1. The id 0 is for no labels.
    label_sets: IndexSet<LabelSet>,
    weights: IndexSet<Weight>,
    /// The samples that have a time or a thread.
    rows: Vec<Row>,
    /// The others are added up.
    sums: IndexMap<(StackId, LabelsId), Tally>,
}

impl Samples {
    pub(super) fn keeping(detail: SampleDetail) -> Self {
        Self { detail, ..Self::default() }
    }

    pub(crate) fn detail(&self) -> SampleDetail {
        self.detail
    }

    pub(crate) fn origin(&self) -> Option<i64> {
        self.origin
    }

    /// Moves time 0 back to `time`, if that is earlier.
    pub(crate) fn start_by(&mut self, time: i64) {
        if self.detail.times {
            self.origin = Some(self.origin.map_or(time, |origin| origin.min(time)));
        }
    }

    pub(crate) fn keys(&self) -> &BTreeSet<BString> {
        &self.keys
    }

    pub(crate) fn add_key(&mut self, key: &BString) {
        if !self.keys.contains(key) {
            self.keys.insert(key.clone());
        }
    }

    /// The id of what is kept of these labels.
    pub(crate) fn add_labels(&mut self, mut set: LabelSet) -> LabelsId {
        set.labels.iter().for_each(|label| self.add_key(&label.key));
        set.thread.take_if(|_| !self.detail.threads);
        // A program may set a label that tells its threads apart.
        let SampleDetail { threads, labels, .. } = self.detail;
        set.labels.retain(|label| labels || threads && SampleDetail::of_key(&label.key).threads);
        match set == LabelSet::default() {
            true => LabelsId::NONE,
            false => LabelsId::from_index(self.label_sets.insert_full(set).0 + 1),
        }
    }

    pub(crate) fn labels(&self, id: LabelsId) -> &LabelSet {
        static NONE: LabelSet = LabelSet { thread: None, labels: Vec::new() };
        id.index().checked_sub(1).map_or(&NONE, |index| &self.label_sets[index])
    }

    /// The sets of labels by their id, with the empty one first.
    pub(crate) fn label_sets(&self) -> impl ExactSizeIterator<Item = &LabelSet> {
        (0..self.label_sets.len() + 1).map(|index| self.labels(LabelsId::from_index(index)))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Sample<'_>> {
        let sums = self.sums.iter().map(|(&key, sum)| Sample::of_sum(key, sum));
        (0..self.rows.len()).map(|index| self.get(index)).chain(sums)
    }

    /// The indexes of the samples that have a time.
    pub(crate) fn timed(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&index| self.rows[index].has_time)
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Sample<'_> {
        let Row { time, stack, labels, weight, has_time } = self.rows[index];
        let &Weight(length, count, ref costs) = &self.weights[weight as usize];
        Sample { stack, labels, time: has_time.then_some(time), length, count, costs }
    }

    /// Whether the samples that have a time add up to these totals.
    pub(crate) fn has_times_for(&self, totals: &[u64]) -> bool {
        let mut timed = Tally::default();
        let added = self.timed().try_for_each(|index| timed.add_costs(self.get(index).costs));
        added.is_ok() && timed.costs[..] == *without_trailing_zeros(totals)
    }

    #[inline]
    pub(super) fn add(&mut self, sample: Sample) -> Result<(), Overflow> {
        let Sample { stack, labels, count, .. } = sample;
        let time = sample.time.filter(|_| self.detail.times);
        if time.is_some() || self.labels(labels).thread.is_some() {
            let length = if time.is_some() { sample.length } else { 0 };
            let weight =
                self.add_weight(Weight(length, count, without_trailing_zeros(sample.costs)));
            if let Some(time) = time {
                self.start_by(time);
            }
            let (has_time, time) = (time.is_some(), time.unwrap_or(0));
            self.rows.push(Row { time, stack, labels, weight, has_time });
        } else if labels != LabelsId::NONE {
            let sum = self.sums.entry((stack, labels)).or_default();
            sum.add_samples(count)?;
            sum.add_costs(sample.costs)?;
        }
        Ok(())
    }

    fn add_weight(&mut self, weight @ Weight(length, count, costs): Weight<&[u64]>) -> u32 {
        let known = self.weights.get_index_of(&weight);
        let add = || self.weights.insert_full(Weight(length, count, costs.into())).0;
        known.unwrap_or_else(add).try_into().expect("memory runs out before 2^32 samples")
    }

    /// Takes over the origin and the keys of `other`, and gives our id for each of its sets of
    /// labels.
    fn adopt_labels(&mut self, other: &Self) -> Vec<LabelsId> {
        self.adopt_origin(other);
        other.label_sets().map(|set| self.add_labels(set.clone())).collect()
    }

    fn adopt_origin(&mut self, other: &Self) {
        if let Some(origin) = other.origin {
            self.start_by(origin);
        }
        other.keys.iter().for_each(|key| self.add_key(key));
    }

    /// Adds the samples of `other`, each on the stack that `stack_of` gives, unless that gives
    /// none. `convert` puts its costs into an empty tally.
    pub(super) fn absorb(
        &mut self,
        other: &Self,
        stack_of: impl Fn(StackId) -> Option<StackId>,
        convert: impl Fn(&[u64], &mut Tally) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        if self.detail == SampleDetail::NONE {
            self.adopt_origin(other);
            return Ok(());
        }
        let (labels_of, mut converted) = (self.adopt_labels(other), Tally::default());
        for sample in other.iter() {
            let Some(stack) = stack_of(sample.stack) else { continue };
            converted.costs.clear();
            convert(sample.costs, &mut converted)?;
            let labels = labels_of[sample.labels];
            self.add(Sample { stack, labels, costs: &converted.costs, ..sample })?;
        }
        Ok(())
    }

    /// Names the threads that were added with only an id, once their last names are known.
    pub(crate) fn name_threads<'a>(&mut self, name_of: impl Fn(&Thread) -> Option<&'a BString>) {
        let named = |mut set: LabelSet| {
            if let Some(thread) = set.thread.as_mut().filter(|thread| thread.id.is_some()) {
                thread.name = name_of(thread).cloned().unwrap_or_default();
            }
            set
        };
        self.label_sets = std::mem::take(&mut self.label_sets).into_iter().map(named).collect();
    }
}
