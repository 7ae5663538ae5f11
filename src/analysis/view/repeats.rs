//! The mean of repeated runs, without fractions.
//!
//! Five runs are compared with ten by counting each of the five twice. Both sides are then sums of
//! ten, and all costs and counts stay whole. Only what is shown is divided.

use crate::graph::greatest_divisor;

#[derive(Clone, Copy)]
pub struct Repeats {
    /// How many runs a profile adds up.
    pub runs: u64,
    /// How often it counts each.
    pub weight: u64,
}

impl Repeats {
    pub const ONE: Self = Self { runs: 1, weight: 1 };

    /// For two sides with so many runs. They get the same [`divisor`](Self::divisor).
    pub fn balanced([old, new]: [u64; 2]) -> [Self; 2] {
        let common = greatest_divisor(old, new);
        [Self { runs: old, weight: new / common }, Self { runs: new, weight: old / common }]
    }

    /// What a figure is divided by to give that of one run.
    pub fn divisor(self) -> u64 {
        self.runs * self.weight
    }

    /// Rounded.
    pub fn mean(self, sum: u64) -> u64 {
        self.mean_change(sum.into()) as u64
    }

    pub fn mean_change(self, change: i128) -> i128 {
        let divisor = i128::from(self.divisor());
        (change + change.signum() * (divisor / 2)) / divisor
    }
}
