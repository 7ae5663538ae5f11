//! What is doubtful about a figure, as the bits that `web/data/figures.js` names.

use std::cmp::Ordering;

use crate::graph::Amount;

const COST_IS_ESTIMATE: u8 = 1;
const COUNT_IS_ESTIMATE: u8 = 2;
const OWN_IS_ESTIMATE: u8 = 4;
const LACKS_CALLS: u8 = 8;
const HAS_COST: u8 = 16;
const THROUGH_REMOVED: u8 = 32;
const GETS_MORE: u8 = 64;
const GETS_LESS: u8 = 128;

fn bits<const N: usize>(flags: [(u8, bool); N]) -> u8 {
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(bit, _)| bit).sum()
}

pub(super) fn function_flags(
    own: Amount,
    inclusive: Amount,
    calls: Amount,
    lacks_calls: bool,
) -> u8 {
    bits([
        (COST_IS_ESTIMATE, inclusive.is_estimate),
        (COUNT_IS_ESTIMATE, calls.is_estimate),
        (OWN_IS_ESTIMATE, own.is_estimate),
        (LACKS_CALLS, lacks_calls),
    ])
}

pub(super) fn balance_flags(balance: Ordering) -> u8 {
    bits([(GETS_MORE, balance.is_gt()), (GETS_LESS, balance.is_lt())])
}

pub(super) fn call_flags(cost: Option<Amount>, count: Amount, through_removed: bool) -> u8 {
    bits([
        (COST_IS_ESTIMATE, cost.is_some_and(|cost| cost.is_estimate)),
        (COUNT_IS_ESTIMATE, count.is_estimate),
        (HAS_COST, cost.is_some()),
        (THROUGH_REMOVED, through_removed),
    ])
}
