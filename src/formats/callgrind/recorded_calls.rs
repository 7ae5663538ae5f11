//! Checking the stacks of a part against its calls.
//!
//! A line that has moved hangs some stacks below another caller. That pair of caller and callee then
//! has more on the stacks than in the records. Having less proves nothing: the piece of one object has
//! all its calls, but only the stacks that end in it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{FunctionId, Overflow, Preorder, Stacks, Tally};

#[derive(Default)]
pub(super) struct RecordedCalls {
    caller: FunctionId,
    /// A piece has no records of the functions in other objects.
    callers: FxHashSet<FunctionId>,
    pairs: FxHashMap<(FunctionId, FunctionId), Tally>,
}

impl RecordedCalls {
    pub(super) fn enter(&mut self, function: FunctionId) {
        self.caller = function;
        self.callers.insert(function);
    }

    pub(super) fn add(
        &mut self,
        callee: FunctionId,
        count: u64,
        costs: &[u64],
    ) -> Result<(), Overflow> {
        let tally = self.pairs.entry((self.caller, callee)).or_default();
        tally.add_calls(count)?;
        tally.add_costs(costs)
    }

    /// Whether they have all that `stacks` pass from one function to another.
    pub(super) fn cover(&self, stacks: &Stacks, events: usize) -> bool {
        let pair = |stack| {
            let caller = stacks.function(stacks.parent(stack)?);
            self.callers.contains(&caller).then(|| (caller, stacks.function(stack)))
        };
        let mut stacked: FxHashMap<_, Tally> = FxHashMap::default();
        for (stack, pair) in stacks.all().filter_map(|stack| Some((stack, pair(stack)?))) {
            let calls = stacks.tally(stack).calls;
            if calls > 0 && stacked.entry(pair).or_default().add_calls(calls).is_err() {
                return false;
            }
        }
        let outermost = Vec::from_iter(Preorder::new(stacks).outermost(pair));
        for event in 0..events {
            let costs = stacks.sums(|tally| tally.costs.get(event).copied().unwrap_or(0));
            for &(stack, pair) in outermost.iter().filter(|&&(stack, _)| costs[stack] > 0) {
                if stacked.entry(pair).or_default().add_cost(event, costs[stack]).is_err() {
                    return false;
                }
            }
        }
        let first_total = stacks.first_total();
        let none = Tally::default();
        stacked.iter().all(|(pair, stacked)| {
            let recorded = self.pairs.get(pair).unwrap_or(&none);
            let cost = |tally: &Tally, event| tally.costs.get(event).copied().unwrap_or(0);
            let excess = |event| u64::saturating_sub(cost(stacked, event), cost(recorded, event));
            match stacked.calls {
                0 => (0..events).all(|event| excess(event) == 0),
                // Xdebug measures its calls apart from the self costs, with rounding, and clamps memory.
                calls => calls <= recorded.calls && excess(0) <= first_total / 100,
            }
        })
    }
}
