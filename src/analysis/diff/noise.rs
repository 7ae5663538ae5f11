//! How much the places of two sampled profiles differ by chance.

use super::Diff;

/// The cost that one sample stands for in each profile, or 0 if it is not sampled.
#[derive(Clone, Copy)]
pub(super) struct Noise([f64; 2]);

impl Noise {
    pub(super) fn new(diff: &Diff) -> Self {
        let [old, new] = [diff.old, diff.new].map(|view| view.repeats.weight as f64);
        Self([diff.sampling[0].period * old * diff.scale(), diff.sampling[1].period * new])
    }

    /// The standard deviation of the difference between two costs, since n samples vary by √n.
    pub(super) fn deviation(self, old: f64, new: f64) -> f64 {
        (old * self.0[0] + new * self.0[1]).sqrt()
    }

    pub(super) fn sample(self) -> f64 {
        self.0[0].max(self.0[1])
    }
}

impl Diff<'_> {
    /// Whether an old and a new cost differ by more than samples do in 19 of 20 cases.
    pub(super) fn exceeds_noise(&self, noise: Noise, [old, new]: [u64; 2]) -> bool {
        let deviation = noise.deviation(old as f64 * self.scale(), new as f64);
        self.difference(old, new).abs() as f64 > 2.0 * deviation
    }

    pub fn is_sampled(&self) -> bool {
        Noise::new(self).sample() > 0.0
    }

    /// By how much the totals of the same code differ at most, in 19 of 20 cases.
    pub fn noise(&self) -> Option<u64> {
        self.total_growth().noise.filter(|_| !self.is_normalized)
    }

    /// The cost of a sample below a function of the changes. In a heap it depends on the blocks' size.
    pub(super) fn sample_below(&self, function: usize) -> f64 {
        let change = &self.changes[function];
        let sides =
            [(self.old, change.old), (self.new, change.new)].into_iter().zip(&self.sampling);
        let samples = sides.filter_map(|((view, figures), sampling)| {
            let (node, total) = figures.map(|it| (it.node, it.inclusive.value))?;
            let variance = sampling.variance(view, Some(&[node]), total);
            Some(variance / total.max(1) as f64 * view.repeats.weight as f64)
        });
        samples.fold(0.0, f64::max)
    }
}
