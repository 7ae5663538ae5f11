//! The figures of one stack.

use smallvec::SmallVec;

use crate::model::{Overflow, add_costs};

/// By event, without trailing zeros.
pub(super) type Costs = SmallVec<[u64; 2]>;

/// What was measured with exactly one stack, and nothing on top of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// How often its last function was called by this way, if the profiler counts calls. A function
    /// that was at several positions has a stack for each, and only their sum means anything.
    pub calls: u64,
    pub samples: u64,
    pub costs: Costs,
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

    #[inline]
    pub(crate) fn add_cost(&mut self, event: usize, cost: u64) -> Result<(), Overflow> {
        if cost == 0 {
            return Ok(());
        }
        self.costs.resize(self.costs.len().max(event + 1), 0);
        add_costs(&mut self.costs[event..], &[cost])
    }

    #[inline]
    pub(crate) fn add_costs(&mut self, costs: &[u64]) -> Result<(), Overflow> {
        costs.iter().enumerate().try_for_each(|(event, &cost)| self.add_cost(event, cost))
    }

    pub(crate) fn absorb(&mut self, other: &Self) -> Result<(), Overflow> {
        self.add_calls(other.calls)?;
        self.add_samples(other.samples)?;
        self.add_costs(&other.costs)
    }
}

pub(super) fn without_trailing_zeros(costs: &[u64]) -> &[u64] {
    &costs[..costs.iter().rposition(|&cost| cost > 0).map_or(0, |last| last + 1)]
}
