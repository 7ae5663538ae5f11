//! Checking the stacks of a part against its records.

use rustc_hash::FxHashMap;

use crate::model::{FunctionId, Stacks, Tally};

/// What the records of one part give each function.
pub(super) struct RecordedSelfCosts {
    /// By event: the sum of all that was recorded.
    recorded: Vec<u64>,
    functions: FxHashMap<FunctionId, Tally>,
}

impl RecordedSelfCosts {
    pub(super) fn new(totals: impl Iterator<Item = u64>) -> Self {
        Self { recorded: totals.collect(), functions: FxHashMap::default() }
    }

    /// Gives `function` what the totals of the part have grown by.
    pub(super) fn add_records(&mut self, function: FunctionId, totals: impl Iterator<Item = u64>) {
        let tally = self.functions.entry(function).or_default();
        for (event, (recorded, total)) in self.recorded.iter_mut().zip(totals).enumerate() {
            let growth = total - std::mem::replace(recorded, total);
            tally.add_cost(event, growth).expect("it is no more than the total");
        }
    }

    pub(super) fn are_those_of(mut self, stacks: &Stacks) -> bool {
        let mut take = |stack| {
            let left = &mut self.functions.entry(stacks.function(stack)).or_default().costs;
            stacks.tally(stack).costs.iter().enumerate().try_for_each(|(event, &cost)| {
                let left = left.get_mut(event)?;
                *left = left.checked_sub(cost)?;
                Some(())
            })
        };
        stacks.all().all(|stack| take(stack).is_some())
            && self.functions.values().flat_map(|left| &left.costs).all(|&cost| cost == 0)
    }
}
