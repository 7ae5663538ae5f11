//! The cost that removed code holds, by where it ends up.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use smallvec::SmallVec;

use crate::model::{Call, FunctionId, Marks, Overflow, Position, add_costs};

/// Where cost ends up. Callbacks sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sink {
    /// In a kept function, which is entered at this address and line.
    Callback(FunctionId, u64, u32),
    /// In removed code, known by its stand-in.
    Library(FunctionId),
}

#[derive(Clone, Default)]
pub(super) struct Share {
    pub costs: SmallVec<[u64; 2]>,
    /// Of a callback.
    pub count: u64,
    pub marks: Marks,
}

impl Sink {
    /// The call from `site` that leads straight here.
    pub(super) fn call(self, site: Position, share: &Share) -> Call {
        let (callee, target_address, target_line) = match self {
            Self::Callback(callee, address, line) => (callee, address, line),
            Self::Library(stand_in) => (stand_in, 0, 0),
        };
        let call = Call::new(site, callee, share.count);
        Call { target_address, target_line, marks: share.marks, ..call }
    }
}

#[derive(Default)]
pub(super) struct Load {
    shares: BTreeMap<Sink, Share>,
    /// Callbacks that recurse count each level again, so a sum may pass the range of a cost.
    sums: SmallVec<[u128; 1]>,
}

impl Load {
    pub(super) fn shares(&self) -> &BTreeMap<Sink, Share> {
        &self.shares
    }

    /// The sum of all shares, by event.
    pub(super) fn sums(&self) -> &[u128] {
        &self.sums
    }

    pub(super) fn has_callbacks(&self) -> bool {
        matches!(self.shares.first_key_value(), Some((Sink::Callback(..), _)))
    }

    pub(super) fn add(&mut self, sink: Sink, more: Share) -> Result<(), Overflow> {
        self.sums.resize(self.sums.len().max(more.costs.len()), 0);
        self.sums.iter_mut().zip(&more.costs).for_each(|(sum, &cost)| *sum += u128::from(cost));
        let share = match self.shares.entry(sink) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(more);
                return Ok(());
            }
        };
        share.count = share.count.checked_add(more.count).ok_or(Overflow)?;
        share.marks |= more.marks;
        share.costs.resize(share.costs.len().max(more.costs.len()), 0);
        add_costs(&mut share.costs, &more.costs)
    }

    /// The smaller moves into the larger, so that a long chain takes no quadratic time.
    pub(super) fn absorb(&mut self, mut other: Self) -> Result<(), Overflow> {
        if other.shares.len() > self.shares.len() {
            std::mem::swap(self, &mut other);
        }
        other.shares.into_iter().try_for_each(|(sink, share)| self.add(sink, share))
    }

    pub(super) fn mark(&mut self, marks: Marks) {
        self.shares.values_mut().for_each(|share| share.marks |= marks);
    }
}
