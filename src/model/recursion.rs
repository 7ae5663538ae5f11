//! What a part without whole stacks knows about functions that run inside themselves.

use super::Body;

/// What the totals of a part's functions rest on. A sum has the least of those of its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// Pairs of caller and callee, which do not say when a function runs inside itself.
    #[default]
    Pairs,
    /// The profiler gave each total outright, as pstats does. A pair's cost counts once, but
    /// within a cycle it may overlap that of other pairs.
    Stated,
    /// Each call says whether it re-enters a running function, as Callgrind's `f'2` does.
    Levels,
}

/// How a function's total differs from its self cost plus its calls. Corrections add up as costs do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Correction {
    /// By event: what that sum counts again, because the function ran inside itself.
    pub overcount: Vec<i128>,
    /// It may have run inside itself unnoticed, so that only its pairs can be relied on.
    pub is_doubtful: bool,
    /// A strip or a selection has guessed at its pairs, so that they give only an estimate.
    pub has_guessed_pairs: bool,
    /// Its self cost is a share that a selection or a strip has worked out.
    pub has_shared_self: bool,
}

impl Correction {
    pub(crate) fn doubt() -> Self {
        Self { is_doubtful: true, ..Self::default() }
    }

    pub(crate) fn guessed_pairs() -> Self {
        Self { has_guessed_pairs: true, ..Self::default() }
    }

    /// The total is an estimate, whatever the evidence.
    pub(crate) fn estimate() -> Self {
        Self { is_doubtful: true, ..Self::guessed_pairs() }
    }

    pub(crate) fn shared_self() -> Self {
        Self { has_shared_self: true, ..Self::default() }
    }

    /// Drops what only levels and stated totals can use, and tells whether anything is left.
    pub(crate) fn keep_what_pairs_need(&mut self) -> bool {
        (self.overcount, self.is_doubtful) = (Vec::new(), false);
        self.has_guessed_pairs || self.has_shared_self
    }

    /// Whether the total differs from the sum of the function's rows.
    pub(crate) fn has_overcount(&self) -> bool {
        self.overcount.iter().any(|&cost| cost != 0)
    }

    /// Adds each cost, times `sign`, to the overcount.
    pub(super) fn add(&mut self, sign: i128, costs: impl IntoIterator<Item = impl Into<i128>>) {
        for (event, cost) in costs.into_iter().enumerate() {
            self.overcount.resize(self.overcount.len().max(event + 1), 0);
            self.overcount[event] = self.overcount[event].saturating_add(sign * cost.into());
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.add(1, other.overcount.iter().copied());
        self.is_doubtful |= other.is_doubtful;
        self.has_guessed_pairs |= other.has_guessed_pairs;
        self.has_shared_self |= other.has_shared_self;
    }

    /// By event: the total of a function whose self costs and calls are these rows.
    pub(crate) fn total(&self, body: &Body) -> Vec<u64> {
        let mut total = Self::default();
        total.add(1, body.self_cost());
        body.visit_calls(|_, costs| total.add(1, costs.iter().copied()));
        total.add(-1, self.overcount.iter().copied());
        total.overcount.iter().map(|&cost| cost.clamp(0, u64::MAX.into()) as u64).collect()
    }
}
