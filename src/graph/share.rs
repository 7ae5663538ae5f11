//! Sharing a cost among several, in whole numbers that add up.

use std::cmp::Reverse;

use super::Topology;
use crate::model::Overflow;

/// Splits `amount` in proportion to `weights`, or evenly if they are all zero.
///
/// The shares add up to `amount` unless there are no weights. What rounding leaves over goes to
/// the largest remainders, so no share is a whole unit from its exact value.
pub(crate) fn apportion(amount: u64, weights: &[u64]) -> Vec<u64> {
    if let [_] = weights {
        return vec![amount];
    }
    let sum: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
    if sum == amount.into() {
        return weights.to_vec();
    }
    let divisor = if sum == 0 { weights.len() as u128 } else { sum };
    let product =
        |index: usize| u128::from(amount) * if sum == 0 { 1 } else { u128::from(weights[index]) };
    let mut shares: Vec<u64> =
        (0..weights.len()).map(|index| (product(index) / divisor) as u64).collect();

    let left_over = (amount - shares.iter().sum::<u64>()) as usize;
    if (1..shares.len()).contains(&left_over) {
        let mut order: Vec<_> =
            (0..shares.len()).map(|index| (Reverse(product(index) % divisor), index)).collect();
        order.select_nth_unstable(left_over);
        order[..left_over].iter().for_each(|&(_, index)| shares[index] += 1);
    }
    shares
}

/// Calls of which a profiler knows the number but not the cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountedCall {
    pub caller: usize,
    pub callee: usize,
    pub count: u64,
}

/// The cost of a [`CountedCall`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Share {
    pub cost: u64,
    /// Whether the callee, or its cycle, is also called from elsewhere.
    pub is_estimate: bool,
}

/// Gives each call its share of the callee's inclusive cost, by call count.
///
/// A cycle counts as one callee, and the calls within it get no cost. `inclusive_of` receives the
/// members of each callee with their self cost plus calls, and may replace that by a measured value.
pub(crate) fn share_by_count(
    self_costs: &[u64],
    calls: &[CountedCall],
    inclusive_of: impl Fn(&[usize], u64) -> u64,
) -> Result<Vec<Share>, Overflow> {
    let topology =
        Topology::new(self_costs.len(), calls.iter().map(|call| (call.caller, call.callee)));
    let mut shares = vec![Share::default(); calls.len()];
    for component in topology.components() {
        let members = topology.members(component);
        let own = members.iter().map(|&node| self_costs[node]);
        let below = topology.leaving(component).map(|edge| shares[edge].cost);
        let inclusive =
            inclusive_of(members, own.chain(below).try_fold(0, u64::checked_add).ok_or(Overflow)?);

        let mut entering: Vec<usize> = topology.entering(component).collect();
        entering.sort_unstable();
        let counts: Vec<u64> = entering.iter().map(|&edge| calls[edge].count).collect();
        let ends = |edge: usize| (calls[edge].caller, calls[edge].callee);
        let is_estimate = entering.iter().any(|&edge| ends(edge) != ends(entering[0]));
        for (&edge, cost) in entering.iter().zip(apportion(inclusive, &counts)) {
            shares[edge] = Share { cost, is_estimate };
        }
    }
    Ok(shares)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_and_follow_the_largest_remainder() {
        assert_eq!(apportion(10, &[1, 1, 1]), [4, 3, 3]);
        assert_eq!(apportion(10, &[1, 0, 2]), [3, 0, 7]);
        assert_eq!(apportion(3, &[0, 0]), [2, 1]);
        assert_eq!(apportion(u64::MAX, &[u64::MAX, u64::MAX]), [1 << 63, (1 << 63) - 1]);
        assert!(apportion(5, &[]).is_empty());
    }
}
