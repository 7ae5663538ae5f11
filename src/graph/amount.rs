//! Costs that know whether they were measured, and if not, to which side they can err.

/// A cost, and whether it was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amount {
    /// The cost.
    pub value: u64,
    /// Whether any of it is an estimate. A bound is one too.
    pub is_estimate: bool,
    /// Set for an estimate that can err only to one side, though by any amount.
    pub bound: Option<Bound>,
}

/// The side of the truth on which an [`Amount`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The true cost is at most this.
    Upper,
    /// The true cost is at least this.
    Lower,
}

impl Amount {
    /// A cost that was measured, or that may err to either side.
    pub fn new(value: u64, is_estimate: bool) -> Self {
        Self { value, is_estimate, bound: None }
    }

    pub(crate) fn measured(value: u64) -> Self {
        Self::new(value, false)
    }

    pub(crate) fn estimated(value: u64) -> Self {
        Self::new(value, true)
    }

    pub(crate) fn bounded(value: u64, bound: Bound) -> Self {
        Self { value, is_estimate: true, bound: Some(bound) }
    }

    /// If `condition` holds, it may err to either side from now on.
    pub(crate) fn doubt_if(&mut self, condition: bool) {
        if condition {
            *self = Self::estimated(self.value);
        }
    }

    pub(crate) fn may_be_high(self) -> bool {
        self.is_estimate && self.bound != Some(Bound::Lower)
    }

    pub(crate) fn may_be_low(self) -> bool {
        self.is_estimate && self.bound != Some(Bound::Upper)
    }

    pub(crate) fn at_most(self, limit: u64) -> Self {
        Self { value: self.value.min(limit), ..self }
    }

    /// The sum can err to every side to which one of its terms can.
    pub(crate) fn plus(self, other: Self) -> Self {
        let value = self.value.saturating_add(other.value);
        match (self.may_be_high() || other.may_be_high(), self.may_be_low() || other.may_be_low()) {
            (true, false) => Self::bounded(value, Bound::Upper),
            (false, true) => Self::bounded(value, Bound::Lower),
            (is_estimate, _) => Self::new(value, is_estimate),
        }
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Self::plus)
    }
}

/// The inclusive costs of a graph, as `levels`, `pairs` and `stated` each work them out.
pub(super) struct Totals {
    pub nodes: Vec<Amount>,
    pub edges: Vec<Option<Amount>>,
    pub components: Vec<Amount>,
}
