//! Dealing the samples of a node out to its lines, in proportion to their ticks.

use crate::graph::{apportion, greatest_divisor};
use crate::model::StackId;

pub(super) struct LineDealer {
    /// The stack of each line, and the number of samples of the lines up to it.
    ends: Vec<(StackId, u64)>,
    samples: u64,
    position: u64,
    /// It has no divisor in common with `samples`, so each position comes once. Long steps spread
    /// each line over the whole run.
    step: u64,
}

impl LineDealer {
    /// For at least one line, each with its ticks.
    pub(super) fn new(lines: Vec<(StackId, u64)>, samples: u64) -> Self {
        let (stacks, ticks): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        let ends = apportion(samples, &ticks).into_iter().scan(0, |sum, share| {
            *sum += share;
            Some(*sum)
        });
        let golden = samples / 8 * 5 + 1;
        let step = (golden..).find(|&step| greatest_divisor(step, samples) == 1).unwrap_or(1);
        Self { ends: stacks.into_iter().zip(ends).collect(), samples, position: 0, step }
    }

    pub(super) fn next_stack(&mut self) -> StackId {
        self.position = (self.position + self.step) % self.samples;
        self.ends[self.ends.partition_point(|&(_, end)| end <= self.position)].0
    }

    /// All samples at once.
    pub(super) fn shares(&self) -> impl Iterator<Item = (StackId, u64)> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|&(_, end)| end));
        let shares =
            self.ends.iter().zip(starts).map(|(&(stack, end), start)| (stack, end - start));
        shares.filter(|&(_, share)| share > 0)
    }
}
