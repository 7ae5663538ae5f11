//! Divides the cost that reaches a node by one path among the node's self cost and its calls.
//!
//! Each of those is an [`Outlet`]. [`divide`] gives each a share, and [`Rounding`] then rounds the
//! small shares.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::graph::apportion;
use crate::model::ColdSort;

/// The rounding unit is the total divided by this. A smaller unit would give finer paths, but far
/// more of them.
const UNITS_IN_TOTAL: u64 = 1000;

/// Where cost can go: into a call, or without an edge into self cost.
pub(super) struct Outlet {
    pub edge: Option<usize>,
    pub is_reentry: bool,
    pub capacity: u64,
    pub weight: u64,
}

/// A share of `cost` for each outlet, in proportion to its weight and at most its capacity. The
/// shares add up to less than `cost` only if all outlets are full.
pub(super) fn divide(cost: u64, outlets: &[Outlet], avoids_recursion: bool) -> Vec<u64> {
    let weight =
        |outlet: &Outlet| if avoids_recursion && outlet.is_reentry { 0 } else { outlet.weight };
    let mut shares = apportion(cost, &outlets.iter().map(weight).collect::<Vec<_>>());
    for (share, outlet) in shares.iter_mut().zip(outlets) {
        *share = outlet.capacity.min(*share);
    }

    let overflow = cost - shares.iter().sum::<u64>();
    if overflow > 0 {
        let capacities: Vec<_> =
            outlets.iter().zip(&shares).map(|(outlet, share)| outlet.capacity - share).collect();
        let capacity = capacities.iter().copied().fold(0, u64::saturating_add);
        let more = apportion(overflow.min(capacity), &capacities);
        for (share, more) in shares.iter_mut().zip(more) {
            *share += more;
        }
    }
    shares
}

/// The same, after some edges have got a first share.
pub(super) fn divide_after(
    first: &FxHashMap<usize, u64>,
    cost: u64,
    outlets: &[Outlet],
) -> Vec<u64> {
    let first =
        |outlet: &Outlet| outlet.edge.and_then(|edge| first.get(&edge).copied()).unwrap_or(0);
    let rest = |outlet: &Outlet| Outlet {
        capacity: outlet.capacity - first(outlet),
        weight: outlet.weight.saturating_sub(first(outlet)),
        ..*outlet
    };
    let given: u64 = outlets.iter().map(first).sum();
    let shares = divide(cost - given, &Vec::from_iter(outlets.iter().map(rest)), false);
    shares.into_iter().zip(outlets).map(|(share, outlet)| share + first(outlet)).collect()
}

/// Rounds small estimated shares to 0 or to one `unit`.
///
/// Estimated paths split at each call, so they would soon all be below the threshold and be merged
/// into their callers. Instead, the small outlets take turns to get a whole unit. Over all paths,
/// each gets about its exact share.
pub(super) struct Rounding {
    pub unit: u64,
    /// By edge: its exact shares so far, minus the rounded shares that it got.
    owed: Vec<i128>,
}

impl Rounding {
    pub(super) fn new(total: u64, edges: usize) -> Self {
        Self { unit: total / UNITS_IN_TOTAL, owed: vec![0; edges] }
    }

    /// Keeps the sum of the shares, and keeps each within the capacity of its outlet.
    pub(super) fn round(&mut self, outlets: &[Outlet], shares: &mut [u64]) {
        let Some(largest) = (0..shares.len()).max_by_key(|&index| shares[index]) else { return };
        let unit = self.unit;
        let mut small: Vec<(usize, usize)> = (outlets.iter().enumerate())
            .filter(|&(index, outlet)| {
                index != largest && shares[index] < unit.min(outlet.capacity)
            })
            .filter_map(|(index, outlet)| Some((index, outlet.edge?)))
            .collect();
        let mut pool = std::mem::take(&mut shares[largest]);
        for &(index, edge) in &small {
            self.owed[edge] += i128::from(shares[index]);
            pool += std::mem::take(&mut shares[index]);
        }
        // If less than a unit is left, do not shrink it further by self cost. Larger paths will
        // take that self cost instead.
        if pool < unit && outlets[0].edge.is_none() && largest != 0 {
            pool += std::mem::take(&mut shares[0]);
        }

        small.cold_sort_by_key(|&(_, edge)| Reverse(self.owed[edge]));
        let mut give = |index: usize, most: u64| {
            let most = if pool.saturating_sub(most) < unit / 4 { pool } else { most };
            let amount = most.min(pool).min(outlets[index].capacity - shares[index]);
            shares[index] += amount;
            pool -= amount;
        };
        for &(index, edge) in &small {
            if self.owed[edge] >= i128::from(unit.min(outlets[index].capacity) / 2) {
                give(index, unit);
            }
        }
        let others = small.iter().map(|&(index, _)| index);
        for index in [largest].into_iter().chain(others).chain([0]) {
            give(index, u64::MAX);
        }
        for &(index, edge) in &small {
            self.owed[edge] -= i128::from(shares[index]);
        }
    }
}
