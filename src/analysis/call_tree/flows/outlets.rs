//! Dividing the cost that reaches a node by one path.

use std::cmp::Reverse;

use crate::graph::apportion;

/// How many lumps make the total. More would give finer paths, but their number soon explodes.
const LUMPS: u64 = 1000;

/// Where cost can go: into a call, or without an edge into self cost.
pub(super) struct Outlet {
    pub edge: Option<usize>,
    pub is_reentry: bool,
    pub room: u64,
    pub weight: u64,
}

/// A share of `cost` for each outlet, by weight as far as its room allows.
/// The shares fall short of `cost` only if they fill all outlets.
pub(super) fn divide(cost: u64, outlets: &[Outlet], avoids_recursion: bool) -> Vec<u64> {
    let weight = |it: &Outlet| if avoids_recursion && it.is_reentry { 0 } else { it.weight };
    let mut shares = apportion(cost, &outlets.iter().map(weight).collect::<Vec<_>>());
    shares.iter_mut().zip(outlets).for_each(|(share, outlet)| *share = outlet.room.min(*share));

    let overflow = cost - shares.iter().sum::<u64>();
    if overflow > 0 {
        let rooms: Vec<_> =
            outlets.iter().zip(&shares).map(|(it, share)| it.room - share).collect();
        let room = rooms.iter().copied().fold(0, u64::saturating_add);
        let more = apportion(overflow.min(room), &rooms);
        shares.iter_mut().zip(more).for_each(|(share, more)| *share += more);
    }
    shares
}

/// Rounds small guessed shares to nothing or to a lump.
///
/// Guessed paths multiply at each step, and would soon all fold into their callers. So the small
/// outlets take turns, and each gets about its due over all paths.
pub(super) struct Rounding {
    pub lump: u64,
    /// By edge: what it has gone without so far.
    owed: Vec<i128>,
}

impl Rounding {
    pub(super) fn new(total: u64, edges: usize) -> Self {
        Self { lump: total / LUMPS, owed: vec![0; edges] }
    }

    /// Keeps the sum of the shares, and each within its room.
    pub(super) fn round(&mut self, outlets: &[Outlet], shares: &mut [u64]) {
        let Some(largest) = (0..shares.len()).max_by_key(|&index| shares[index]) else { return };
        let lump = self.lump;
        let mut small: Vec<(usize, usize)> = (outlets.iter().enumerate())
            .filter(|&(index, it)| index != largest && shares[index] < lump.min(it.room))
            .filter_map(|(index, it)| Some((index, it.edge?)))
            .collect();
        let mut pool = std::mem::take(&mut shares[largest]);
        for &(index, edge) in &small {
            self.owed[edge] += i128::from(shares[index]);
            pool += std::mem::take(&mut shares[index]);
        }
        // Self cost would wear a lump down. Larger paths make up for it.
        if pool < lump && outlets[0].edge.is_none() && largest != 0 {
            pool += std::mem::take(&mut shares[0]);
        }

        small.sort_by_key(|&(_, edge)| Reverse(self.owed[edge]));
        let mut give = |index: usize, most: u64| {
            let most = if pool.saturating_sub(most) < lump / 4 { pool } else { most };
            let amount = most.min(pool).min(outlets[index].room - shares[index]);
            shares[index] += amount;
            pool -= amount;
        };
        for &(index, edge) in &small {
            if self.owed[edge] >= i128::from(lump.min(outlets[index].room) / 2) {
                give(index, lump);
            }
        }
        let others = small.iter().map(|&(index, _)| index);
        [largest].into_iter().chain(others).chain([0]).for_each(|index| give(index, u64::MAX));
        small.iter().for_each(|&(index, edge)| self.owed[edge] -= i128::from(shares[index]));
    }
}
