//! What is doubtful about a figure, as the bits that `web/data/figures.js` names.

use std::cmp::Ordering;

use crate::graph::Amount;

const COST_MAY_BE_HIGH: u16 = 1;
const COST_MAY_BE_LOW: u16 = 2;
const COUNT_IS_ESTIMATE: u16 = 4;
const OWN_MAY_BE_HIGH: u16 = 8;
const LACKS_CALLS: u16 = 16;
const HAS_COST: u16 = 32;
const THROUGH_REMOVED: u16 = 64;
const GETS_MORE: u16 = 128;
const GETS_LESS: u16 = 256;
const OWN_MAY_BE_LOW: u16 = 512;

fn bits<const N: usize>(flags: [(u16, bool); N]) -> u16 {
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(bit, _)| bit).sum()
}

pub(super) fn function_flags(
    own: Amount,
    inclusive: Amount,
    calls: Amount,
    lacks_calls: bool,
) -> u16 {
    bits([
        (COST_MAY_BE_HIGH, inclusive.may_be_high()),
        (COST_MAY_BE_LOW, inclusive.may_be_low()),
        (COUNT_IS_ESTIMATE, calls.is_estimate),
        (OWN_MAY_BE_HIGH, own.may_be_high()),
        (OWN_MAY_BE_LOW, own.may_be_low()),
        (LACKS_CALLS, lacks_calls),
    ])
}

pub(super) fn balance_flags(balance: Ordering) -> u16 {
    bits([(GETS_MORE, balance.is_gt()), (GETS_LESS, balance.is_lt())])
}

pub(super) fn call_flags(cost: Option<Amount>, count: Amount, through_removed: bool) -> u16 {
    bits([
        (COST_MAY_BE_HIGH, cost.is_some_and(Amount::may_be_high)),
        (COST_MAY_BE_LOW, cost.is_some_and(Amount::may_be_low)),
        (COUNT_IS_ESTIMATE, count.is_estimate),
        (HAS_COST, cost.is_some()),
        (THROUGH_REMOVED, through_removed),
    ])
}
