//! Sharing a cost among several, in whole numbers that add up.

use std::cmp::Reverse;

use super::Topology;
use crate::model::{ColdSort, Overflow};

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
        for &(_, index) in &order[..left_over] {
            shares[index] += 1;
        }
    }
    shares
}

pub(crate) fn greatest_divisor(mut a: u64, mut b: u64) -> u64 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The weights for sharing a callee's `whole` cost among the calls into it: the `costs` of the
/// calls, followed by the cost that is [`unclaimed`].
pub(crate) fn claims_on(
    whole: u128,
    costs: impl Iterator<Item = u64>,
    are_measured: bool,
) -> Vec<u64> {
    let mut claims: Vec<u64> = costs.collect();
    let claimed: u128 = claims.iter().map(|&claim| u128::from(claim)).sum();
    claims.push(unclaimed(whole, claimed, are_measured));
    claims
}

/// The part of a callee's `whole` cost that has no caller.
///
/// It is 0 unless calls `are_measured` and have some cost. Otherwise a shortfall does not show that
/// a caller was lost.
fn unclaimed(whole: u128, claimed: u128, are_measured: bool) -> u64 {
    let shortfall = if are_measured && claimed > 0 { whole.saturating_sub(claimed) } else { 0 };
    shortfall.try_into().unwrap_or(u64::MAX)
}

/// Calls of which a profiler knows the number but not the cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountedCall {
    pub caller: usize,
    pub callee: usize,
    pub count: u64,
}

/// The cost of a [`CountedCall`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct CallCost {
    pub cost: u64,
    /// Whether the call lies within a cycle, or its callee is also entered from elsewhere.
    pub is_estimate: bool,
}

/// Gives each call its share of the callee's inclusive cost, by call count.
///
/// A cycle counts as one callee, and the calls within it get no cost. The inclusive cost is self
/// cost plus calls. If all calls enter one function and `measured` has a cost for it, that is used
/// instead.
pub(crate) fn share_by_count(
    self_costs: &[u64],
    calls: &[CountedCall],
    measured: impl Fn(usize) -> Option<u64>,
) -> Result<Vec<CallCost>, Overflow> {
    let topology =
        Topology::new(self_costs.len(), calls.iter().map(|call| (call.caller, call.callee)));
    let within_cycle =
        |call: &CountedCall| CallCost { cost: 0, is_estimate: call.caller != call.callee };
    let mut shares: Vec<CallCost> = calls.iter().map(within_cycle).collect();
    for component in topology.components() {
        let mut entering: Vec<usize> = topology.entering(component).collect();
        entering.cold_sort();
        let Some(first) = entering.first().map(|&edge| calls[edge]) else { continue };
        let has_one_entry = entering.iter().all(|&edge| calls[edge].callee == first.callee);
        let has_one_caller = entering.iter().all(|&edge| calls[edge].caller == first.caller);

        let own = topology.members(component).iter().map(|&node| self_costs[node]);
        let below = topology.leaving(component).map(|edge| shares[edge].cost);
        let inclusive = match measured(first.callee).filter(|_| has_one_entry) {
            Some(inclusive) => inclusive,
            None => own.chain(below).try_fold(0, u64::checked_add).ok_or(Overflow)?,
        };
        let counts: Vec<u64> = entering.iter().map(|&edge| calls[edge].count).collect();
        for (&edge, cost) in entering.iter().zip(apportion(inclusive, &counts)) {
            shares[edge] = CallCost { cost, is_estimate: !(has_one_entry && has_one_caller) };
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
