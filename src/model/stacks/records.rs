//! The self costs and calls that stacks imply, for readers that know only those.

use super::{Preorder, Stacks, Tally};
use crate::model::{Builder, Call, IndexMap, Marks, OpenPart, Overflow};

impl Stacks {
    /// Books each stack to its last frame, and to every call on it. A cost counts once for a pair
    /// of caller and callee, however often recursion repeats that pair.
    /// Tells whether the count of any call is one of samples.
    pub(in crate::model) fn book(
        &self,
        part: &OpenPart,
        builder: &mut Builder,
    ) -> Result<bool, Overflow> {
        let mut own = vec![Tally::default(); self.frames.len()];
        for stack in self.all() {
            own[self.frame_index(stack)].absorb(self.tally(stack))?;
        }
        for (frame, tally) in self.frames().zip(own).filter(|(_, tally)| !tally.is_empty()) {
            builder.enter(part, frame.function)?;
            builder.add_cost(frame.position, &tally.costs)?;
        }

        let mut counts_samples = false;
        for ((caller, callee), tally) in self.calls()?.into_iter().filter(|it| !it.1.is_empty()) {
            let (caller, callee) = (self.frames[caller], self.frames[callee]);
            let count = tally.calls.checked_add(tally.samples).ok_or(Overflow)?;
            let marks = Marks::THROUGH_REMOVED.when(callee.through_removed);
            let call = Call { marks, ..Call::new(caller.position, callee.function, count) };
            builder.enter(part, caller.function)?;
            builder.add_call(call, &tally.costs)?;
            counts_samples |= tally.samples > 0;
        }
        Ok(counts_samples)
    }

    /// All that passed from one frame to another, by their indexes.
    fn calls(&self) -> Result<IndexMap<(usize, usize), Tally>, Overflow> {
        let mut calls: IndexMap<_, Tally> = IndexMap::default();
        let mut call_of = vec![0; self.len()];
        for (stack, parent) in self.all().filter_map(|it| Some((it, self.parent(it)?))) {
            let entry = calls.entry((self.frame_index(parent), self.frame_index(stack)));
            call_of[stack] = entry.index();
            entry.or_default().add_calls(self.tally(stack).calls)?;
        }
        let pair = |stack| Some((self.function(self.parent(stack)?), self.function(stack)));
        let outermost: Vec<_> = Preorder::new(self).outermost(pair).map(|it| it.0).collect();

        let samples = self.sums(|tally| tally.samples);
        outermost.iter().try_for_each(|&it| calls[call_of[it]].add_samples(samples[it]))?;
        for event in 0..self.tallies.iter().map(|tally| tally.costs.len()).max().unwrap_or(0) {
            let costs = self.sums(|tally| tally.costs.get(event).copied().unwrap_or(0));
            outermost.iter().try_for_each(|&it| calls[call_of[it]].add_cost(event, costs[it]))?;
        }
        Ok(calls)
    }
}
