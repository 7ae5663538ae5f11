//! Leading cost straight to the functions whose stated totals a walk would miss.
//!
//! In Python, `exec` runs the script, and below that each module that it imports. Divided in
//! proportion, the cost of the outermost `exec` would go to the modules too. The script could not make
//! up for that, because all later runs of `exec` lie within it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Network;
use super::network::{Function, Urgency};
use crate::model::ColdSort;

/// A way is followed only if it can take more than this fraction of the cost.
const NARROWEST_WAY: u64 = 8;

/// By edge out of `start`: how much of `cost` should go that way. Each urgent function is reached
/// by the fewest calls, through functions that are running already. That takes too long for the many
/// small costs, which do not look ahead.
pub(super) fn shares(
    network: &Network,
    start: usize,
    mut cost: u64,
    looks_ahead: bool,
    is_running: impl Fn(usize) -> bool,
    steps: &mut usize,
) -> FxHashMap<usize, u64> {
    let topology = network.topology;
    // Each has a node, the first edge on the way to it, and the most that this way can take.
    let (mut ways, mut targets) = (vec![(start, None, cost)], Vec::new());
    let (mut seen, mut next) = (FxHashSet::from_iter([start]), 0);
    while let Some(&(node, first, width)) = ways.get(next) {
        next += 1;
        for edge in topology.outgoing(node).filter(|&edge| topology.is_internal(edge)) {
            *steps += 1;
            let (callee, function) = (topology.ends(edge).1, network.function_called(edge));
            let capacity = network.capacity(edge, is_running(function), false);
            let (first, width) = (first.unwrap_or(edge), capacity.min(width));
            if !is_running(function) {
                let Function { budget, recursion_budget, total, is_urgent, .. } =
                    network.functions[function];
                let rank = match network.order.urgency {
                    Urgency::Recursive => (recursion_budget > budget / 4, budget),
                    Urgency::Calls => (false, budget.saturating_add(recursion_budget)),
                    Urgency::Total => (false, total),
                };
                if is_urgent && width > 0 {
                    targets.push((Reverse(rank), function, Reverse(width), first));
                }
            } else if looks_ahead && width > cost / NARROWEST_WAY && seen.insert(callee) {
                ways.push((callee, Some(first), width));
            }
        }
    }
    targets.cold_sort();
    let (mut shares, mut given) = (FxHashMap::default(), FxHashMap::default());
    for (_, function, Reverse(width), first) in targets {
        let (share, given) = (shares.entry(first).or_insert(0), given.entry(function).or_insert(0));
        let room =
            network.capacity(first, is_running(network.function_called(first)), false) - *share;
        let amount = cost.min(width).min(room).min(network.functions[function].budget - *given);
        (*share, *given, cost) = (*share + amount, *given + amount, cost - amount);
    }
    shares
}
