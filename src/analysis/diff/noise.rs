//! How much two sampled profiles differ by chance.

use super::Diff;
use crate::analysis::View;
use crate::graph::greatest_divisor;
use crate::model::{Caveat, Unit};

/// The cost that one sample stands for in each profile, or 0 if it is not sampled.
#[derive(Clone, Copy)]
pub(super) struct Noise([f64; 2]);

impl Noise {
    pub(super) fn new(diff: &Diff) -> Self {
        Self([period(diff.old).unwrap_or(0.0) * diff.scale(), period(diff.new).unwrap_or(0.0)])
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

    /// By how much the totals of two runs of one program differ in 19 of 20 cases, if they are sampled.
    pub fn noise(&self) -> Option<u64> {
        let [old, new] = [self.old, self.new].map(|view| view.costs().total() as f64);
        Some((2.0 * Noise::new(self).deviation(old, new)) as u64)
            .filter(|&it| it > 0 && !self.is_normalized)
    }
}

fn period(view: &View) -> Option<f64> {
    let (header, event, costs) = (view.part.header(), view.metric().event(), view.costs());
    let stacks = view.part.stacks().into_iter();
    let samples: f64 = stacks.flat_map(|it| it.all().map(|at| it.tally(at).samples as f64)).sum();
    // OProfile's events are in capitals, and gprof samples self costs.
    let is_of_oprofile = event.name.len() > 4 && !event.name.iter().any(u8::is_ascii_lowercase);
    let counts_samples = event.name.to_ascii_lowercase().starts_with(b"samples") || is_of_oprofile;
    let is_sampled = samples > 0.0
        || header.has(Caveat::CallsAreSamples)
        || header.has(Caveat::CallCostsFromCounts);
    match view.graph.nodes().map(|node| costs.own(node)).fold(0, greatest_divisor) {
        _ if header.has(Caveat::EveryBlock) => None,
        _ if counts_samples && event.unit() == Unit::Count => Some(1.0),
        _ if !is_sampled || matches!(event.unit(), Unit::Memory(_)) => None,
        // A strip leaves few functions, whose costs may share a far larger divisor by chance.
        period @ 100.. if samples > 0.0 && is_multiple(period, costs.total() as f64 / samples) => {
            Some(costs.total() as f64 / samples)
        }
        period @ 100.. => Some(period as f64),
        _ => (samples > 0.0).then(|| costs.total() as f64 / samples),
    }
}

fn is_multiple(number: u64, of: f64) -> bool {
    of.fract() == 0.0 && number.is_multiple_of(of as u64)
}
