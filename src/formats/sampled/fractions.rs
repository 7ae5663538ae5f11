//! Weights with fractions. Costs are whole numbers, so the fractions of each stack are added up
//! first, and if the sums are still too small to round, the event gets a finer unit.

use bstr::ByteSlice;

use crate::formats::input::fields::{decimal, fixed_point};
use crate::model::{Event, IndexMap, LabelsId, Overflow, Sample, StackId, Stacks, Unit};

const PLACES: usize = 12;
const ONE: u64 = 10_u64.pow(PLACES as u32);

/// Rounding may move this share of all cost.
const MOST_ERROR: f64 = 0.001;

#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub whole: u64,
    /// Of [`ONE`].
    fraction: u64,
}

impl Weight {
    /// `12`, `0.25` or `2.5e-05`.
    #[inline]
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        if let Some(whole) = decimal(text) {
            return Some(Self { whole, fraction: 0 });
        } else if text.contains_str("e-") || text.contains_str("e+") {
            return Self::of_float(text.to_str().ok()?.parse().ok()?);
        }
        let (whole, fraction) = text.split_once_str(".")?;
        Some(Self {
            whole: decimal(whole)?,
            fraction: fixed_point(&[b"0.", fraction].concat(), PLACES)?,
        })
    }

    pub(super) fn of_float(value: f64) -> Option<Self> {
        let fraction = (value.fract() * ONE as f64).round() as u64;
        (0.0..u64::MAX as f64).contains(&value).then_some(Self { whole: value as u64, fraction })
    }
}

#[derive(Default)]
pub(super) struct Fractions(IndexMap<(StackId, LabelsId), u128>);

impl Fractions {
    /// Adds the whole of a weight to its stack, and keeps the rest for [`settle`](Self::settle).
    #[inline]
    pub(super) fn add(
        &mut self,
        stacks: &mut Stacks,
        sample: Sample,
        weight: Weight,
    ) -> Result<(), Overflow> {
        if weight.fraction > 0 {
            *self.0.entry((sample.stack, sample.labels)).or_default() +=
                u128::from(weight.fraction);
        }
        match (weight.whole, sample.count) {
            (0, 0) => Ok(()),
            (whole, _) => stacks.add_sample(Sample { costs: &[whole], ..sample }),
        }
    }

    /// Adds the fractions to the stacks, and returns the event `name` in the unit that they need.
    pub(super) fn settle(self, stacks: &mut Stacks, name: &str) -> Result<Event, Overflow> {
        if self.0.is_empty() {
            return Ok(Event::new(name));
        }
        let whole = |stack| stacks.tally(stack).costs.first().copied().unwrap_or(0);
        let total = stacks.all().map(|stack| whole(stack) as f64).sum::<f64>()
            + self.0.values().sum::<u128>() as f64 / ONE as f64;
        let step = |parts: u64| u128::from(ONE / parts);
        let rounded = |sum: u128, parts| (sum + step(parts) / 2) / step(parts);
        let is_fine_enough = |&parts: &u64| {
            let error = self.0.values().map(|&sum| sum.abs_diff(rounded(sum, parts) * step(parts)));
            let is_lost = |(&(stack, _), &sum)| whole(stack) == 0 && rounded(sum, parts) == 0;
            // A unit in which nothing is lost must still leave room for the total.
            error.sum::<u128>() as f64 / ONE as f64 <= MOST_ERROR * total
                && (!self.0.iter().any(is_lost) || total * parts as f64 > ONE as f64)
        };
        let parts = [1, 1_000, 1_000_000].into_iter().find(is_fine_enough).unwrap_or(1_000_000_000);
        stacks.convert_costs(|costs, tally| {
            costs
                .iter()
                .try_for_each(|cost| tally.add_cost(0, cost.checked_mul(parts).ok_or(Overflow)?))
        })?;
        for ((stack, labels), sum) in self.0 {
            if let cost @ 1.. = rounded(sum, parts).try_into().map_err(|_| Overflow)? {
                stacks.add_sample(Sample {
                    stack,
                    labels,
                    count: 1,
                    costs: &[cost],
                    ..Sample::default()
                })?;
            }
        }
        Ok(in_parts(name, parts))
    }
}

/// `Samples_(1/1000)`, or `Milliseconds` for `Seconds`.
fn in_parts(name: &str, parts: u64) -> Event {
    let finer = match Event::new(name).unit() {
        _ if parts == 1 => Some(name),
        Unit::Time(size) if size.is_multiple_of(parts) => Unit::Time(size / parts).event_name(),
        _ => None,
    };
    finer.map_or_else(|| Event::new(format!("{name}_(1/{parts})")), Event::new)
}
