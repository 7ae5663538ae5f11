//! The self costs and calls that stacks imply, for readers that know only those.

use super::{Builder, Detail, Grouping, OpenPart};
use crate::model::{
    Call, Caveat, FrameId, IndexMap, Marks, Overflow, Preorder, Profile, Stacks, Tally,
};

impl Builder {
    /// Adds the cost of each stack to its last frame, and to every call on it. A cost counts once
    /// for a pair of caller and callee, however often recursion repeats that pair.
    pub(super) fn add_records(&mut self, part: &OpenPart, stacks: &Stacks) -> Result<(), Overflow> {
        let mut own = vec![Tally::default(); stacks.frames().len()];
        for stack in stacks.all() {
            own[stacks.frame_id(stack)].absorb(stacks.tally(stack))?;
        }
        for (frame, tally) in stacks.frames().zip(own).filter(|(_, tally)| !tally.is_empty()) {
            self.enter(part, frame.function)?;
            self.add_cost(frame.position, &tally.costs)?;
        }

        let mut counts_samples = false;
        for ((caller, callee), tally) in
            calls(stacks)?.into_iter().filter(|(_, tally)| !tally.is_empty())
        {
            let (caller, callee) = (stacks.frame_at(caller), stacks.frame_at(callee));
            let count = tally.calls.checked_add(tally.samples).ok_or(Overflow)?;
            let marks = Marks::THROUGH_REMOVED.when(callee.through_removed);
            let call = Call { marks, ..Call::new(caller.position, callee.function, count) };
            self.enter(part, caller.function)?;
            self.add_call(call, &tally.costs)?;
            counts_samples |= tally.samples > 0;
        }
        if counts_samples {
            self.drafts[part.draft].part.header.add(Caveat::CallsAreSamples);
        }
        Ok(())
    }
}

impl Profile {
    /// Makes the sampled calls anew from the stacks, after functions were joined. A stack may then
    /// repeat a pair of caller and callee, and must still count once for it.
    pub(crate) fn recount_sampled_calls(&mut self) -> Result<(), Overflow> {
        for part in self.parts.iter_mut().filter(|part| part.header.has(Caveat::CallsAreSamples)) {
            let Some(stacks) = &part.stacks else { continue };
            let mut builder = Builder::new(Detail::Instruction, Grouping::Parts);
            builder.symbols = std::mem::take(&mut self.symbols);
            let open = builder.open_part(part.header.clone());
            builder.add_records(&open, stacks)?;
            let Self { symbols, parts } = builder.finish()?;
            self.symbols = symbols;
            for (function, mut counted) in parts.into_iter().flat_map(|part| part.bodies) {
                let calls = std::mem::take(&mut counted.open().calls);
                part.bodies.get_or_add(function).open().calls = calls;
            }
        }
        Ok(())
    }
}

/// All that passed from one frame to another.
fn calls(stacks: &Stacks) -> Result<IndexMap<(FrameId, FrameId), Tally>, Overflow> {
    let mut calls: IndexMap<_, Tally> = IndexMap::default();
    let mut call_of = vec![0; stacks.len()];
    for (stack, parent) in stacks.all().filter_map(|stack| Some((stack, stacks.parent(stack)?))) {
        let entry = calls.entry((stacks.frame_id(parent), stacks.frame_id(stack)));
        call_of[stack] = entry.index();
        entry.or_default().add_calls(stacks.tally(stack).calls)?;
    }
    let pair = |stack| Some((stacks.function(stacks.parent(stack)?), stacks.function(stack)));
    let outermost: Vec<_> = Preorder::new(stacks).outermost(pair).map(|(stack, _)| stack).collect();

    let samples = stacks.sums(|tally| tally.samples);
    outermost.iter().try_for_each(|&stack| calls[call_of[stack]].add_samples(samples[stack]))?;
    for event in 0..stacks.all().map(|stack| stacks.tally(stack).costs.len()).max().unwrap_or(0) {
        let costs = stacks.sums(|tally| tally.costs.get(event).copied().unwrap_or(0));
        outermost
            .iter()
            .try_for_each(|&stack| calls[call_of[stack]].add_cost(event, costs[stack]))?;
    }
    Ok(calls)
}
