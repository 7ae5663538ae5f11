//! Dividing a cost in whole numbers, one share after another.

/// Gives out an amount in proportion to weights that come one by one. The shares add up to the
/// amount, and none exceeds its weight unless the amount exceeds the sum of the weights.
#[derive(Clone, Copy)]
pub(super) struct Divider {
    amount: u64,
    weights: u128,
}

impl Divider {
    /// `weights` is the sum of all that will come.
    pub(super) fn new(amount: u64, weights: u128) -> Self {
        Self { amount, weights }
    }

    pub(super) fn take(&mut self, weight: u64) -> u64 {
        // The sum of the weights is too low if it has saturated.
        let weight = weight.min(clamped(self.weights));
        let share = match self.weights {
            _ if weight == 0 || self.amount == 0 => 0,
            weights if weights == self.amount.into() => weight,
            weights => {
                ((u128::from(self.amount) * u128::from(weight) + weights / 2) / weights) as u64
            }
        };
        self.amount -= share;
        self.weights -= u128::from(weight);
        share
    }
}

pub(super) fn sum(costs: impl IntoIterator<Item = u64>) -> u128 {
    costs.into_iter().map(u128::from).sum()
}

pub(super) fn clamped(cost: u128) -> u64 {
    cost.try_into().unwrap_or(u64::MAX)
}

/// Shares of `amount` for claims of a weight and a limit. They go by weight, and what passes a limit
/// goes to those that have room. They fall short of `amount` only if all limits are reached.
pub(super) fn fill(amount: u64, claims: &[(u64, u64)]) -> impl Iterator<Item = u64> {
    let by_weight = move || {
        let mut divider = Divider::new(amount, sum(claims.iter().map(|&(weight, _)| weight)));
        claims.iter().map(move |&(weight, limit)| (divider.take(weight).min(limit), limit))
    };
    let (given, room) = by_weight().fold((0, 0), |(given, room), (share, limit)| {
        (given + share, room + u128::from(limit - share))
    });
    let mut by_room = Divider::new((amount - given).min(clamped(room)), room);
    by_weight().map(move |(share, limit)| share + by_room.take(limit - share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_follow_their_weights_within_their_limits() {
        let shares = |amount, claims: &[_]| Vec::from_iter(fill(amount, claims));
        assert_eq!(shares(10, &[(1, 9), (4, 9)]), [2, 8]);
        assert_eq!(shares(10, &[(1, 9), (4, 3)]), [7, 3]);
        assert_eq!(shares(10, &[(0, 2), (0, 3)]), [2, 3]);
        assert_eq!(shares(u64::MAX, &[(u64::MAX, u64::MAX); 2]), [1 << 63, (1 << 63) - 1]);
    }
}
