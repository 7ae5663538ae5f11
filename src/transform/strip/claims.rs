//! Dividing what removed code holds among the calls that enter it.

use super::removed::Entry;
use super::removed_cost::Share;
use crate::graph::apportion;

/// How much each entry, and last the lack of a caller, has yet to get.
///
/// Dividing by what is left makes the shares of each entry add up to exactly its inclusive cost.
pub(super) struct Claims {
    /// By event, then by claimant.
    left: Vec<Vec<u64>>,
    /// What decides where costs do not.
    counts: Vec<u64>,
    /// By event: the first claims of the entries, once the lack of a caller has got its callback.
    /// Callbacks overlap, so they may use up these claims before all is divided.
    first: Option<Vec<Vec<u64>>>,
}

impl Claims {
    /// `uncalled` is what has no caller, by event.
    pub(super) fn new(entries: &[Entry], uncalled: impl Iterator<Item = u64>) -> Self {
        let of_event = |(event, uncalled): (usize, u64)| {
            let cost = |entry: &Entry| entry.costs.get(event).copied().unwrap_or(0);
            entries.iter().map(cost).chain([uncalled]).collect()
        };
        let counts = entries.iter().map(|entry| entry.count.max(1));
        Self {
            left: uncalled.enumerate().map(of_event).collect(),
            counts: counts.chain([entries.is_empty().into()]).collect(),
            first: None,
        }
    }

    /// The claims in the first event that has any, or else the numbers of calls.
    pub(super) fn weights(&self) -> (Option<usize>, &[u64]) {
        let event = self.left.iter().position(|claims| claims.iter().any(|&it| it > 0));
        (event, event.map_or(&self.counts, |it| &self.left[it]))
    }

    /// Whether all goes to the first.
    pub(super) fn has_one_claimant(&self) -> bool {
        let is_all_claimed = || self.left.iter().all(|claims| claims.last() == Some(&0));
        self.counts.len() == 1 || self.counts.len() == 2 && is_all_claimed()
    }

    /// Takes `share` for the lack of a caller, if that still claims about as much.
    pub(super) fn take_for_root(&mut self, share: &Share) -> bool {
        let fits = |(claims, &cost): (&Vec<u64>, &u64)| {
            claims.last().is_some_and(|&left| left >= cost - cost / 100)
        };
        let is_taken = share.costs.iter().any(|&cost| cost > 0)
            && self.left.iter().zip(&share.costs).all(fits);
        if !is_taken {
            return false;
        }
        let of_root = self.left.iter_mut().filter_map(|claims| claims.last_mut());
        for (left, &cost) in of_root.zip(&share.costs) {
            *left = left.saturating_sub(cost);
        }
        let of_entries = |claims: &Vec<u64>| [&claims[..claims.len() - 1], &[0]].concat();
        self.first = Some(self.left.iter().map(of_entries).collect());
        true
    }

    /// The claimants that get any of `share`, each with its portion.
    pub(super) fn divide(&mut self, share: &Share) -> impl Iterator<Item = (usize, Share)> + use<> {
        let any_of = |weights: &&Vec<u64>| weights.iter().any(|&weight| weight > 0);
        for ((left, first), &cost) in
            self.left.iter_mut().zip(self.first.iter().flatten()).zip(&share.costs)
        {
            let lack = cost.saturating_sub(left.iter().copied().fold(0, u64::saturating_add));
            if lack > 0 && any_of(&first) {
                left.iter_mut().zip(apportion(lack, first)).for_each(|(left, more)| *left += more);
            }
        }
        let counts = apportion(share.count, self.left.iter().find(any_of).unwrap_or(&self.counts));
        let portion = |&count| Share { count, marks: share.marks, ..Share::default() };
        let mut portions: Vec<Share> = counts.iter().map(portion).collect();
        for (event, &cost) in share.costs.iter().enumerate().filter(|&(_, &cost)| cost > 0) {
            let left = &mut self.left[event];
            // The cost of a callback goes only where its calls went.
            let weight = |(&left, &count)| if share.count > 0 && count == 0 { 0 } else { left };
            let weights: Vec<u64> = left.iter().zip(&counts).map(weight).collect();
            let weights = [&weights, &counts].into_iter().find(any_of).unwrap_or(&self.counts);
            for ((portion, left), cost) in
                portions.iter_mut().zip(left).zip(apportion(cost, weights))
            {
                if cost > 0 {
                    portion.costs.resize(share.costs.len(), 0);
                    portion.costs[event] = cost;
                    *left = left.saturating_sub(cost);
                }
            }
        }
        portions.into_iter().enumerate().filter(|(_, it)| it.count > 0 || !it.costs.is_empty())
    }
}
