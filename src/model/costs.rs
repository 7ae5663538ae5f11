//! Rows of costs: adding them, and moving them between columns and units.

use smallvec::SmallVec;

/// A sum did not fit in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a cost or count overflows 64 bits")]
pub struct Overflow;

/// Adds `costs` to `sums`, which must be at least as long.
#[inline]
pub(crate) fn add_costs(sums: &mut [u64], costs: &[u64]) -> Result<(), Overflow> {
    for (sum, cost) in sums[..costs.len()].iter_mut().zip(costs) {
        *sum = sum.checked_add(*cost).ok_or(Overflow)?;
    }
    Ok(())
}

#[inline(always)]
pub(super) fn without_trailing_zeros(mut costs: &[u64]) -> &[u64] {
    while let [rest @ .., 0] = costs {
        costs = rest;
    }
    costs
}

/// A column of costs, and what is multiplied with a cost on its way there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Column {
    pub index: usize,
    pub factor: u64,
}

impl Column {
    pub(super) fn same(index: usize) -> Self {
        Self { index, factor: 1 }
    }

    pub(super) fn convert(self, cost: u64) -> Result<u64, Overflow> {
        cost.checked_mul(self.factor).ok_or(Overflow)
    }

    pub(super) fn convert_in(self, costs: &mut [u64]) -> Result<(), Overflow> {
        if let Some(cost) = costs.get_mut(self.index) {
            *cost = self.convert(*cost)?;
        }
        Ok(())
    }
}

/// By event. Trailing zeros may be left out.
pub(crate) type Sum = SmallVec<[u64; 16]>;

/// The sum of rows of costs, which may differ in length.
#[inline]
pub(super) fn checked_sum<'a>(rows: impl IntoIterator<Item = &'a [u64]>) -> Result<Sum, Overflow> {
    let mut sum = Sum::new();
    for costs in rows {
        sum.resize(sum.len().max(costs.len()), 0);
        add_costs(&mut sum, costs)?;
    }
    Ok(sum)
}
