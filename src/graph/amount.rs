//! Costs with a flag for estimates.

/// A cost, and whether it was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    /// The cost.
    pub value: u64,
    /// Whether any of it is an estimate.
    pub is_estimate: bool,
}

impl Amount {
    pub(crate) fn measured(value: u64) -> Self {
        Self { value, is_estimate: false }
    }

    pub(crate) fn estimated(value: u64) -> Self {
        Self { value, is_estimate: true }
    }

    pub(crate) fn at_most(self, limit: u64) -> Self {
        Self { value: self.value.min(limit), ..self }
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |sum, amount| Self {
            value: sum.value.saturating_add(amount.value),
            is_estimate: sum.is_estimate || amount.is_estimate,
        })
    }
}

/// The inclusive costs of a graph, as `levels`, `pairs` and `stated` each work them out.
pub(super) struct Totals {
    pub nodes: Vec<Amount>,
    pub edges: Vec<Option<Amount>>,
    pub components: Vec<Amount>,
}
