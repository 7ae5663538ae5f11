//! The cost that removed code holds, by where it ends up.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use smallvec::SmallVec;

use crate::graph::apportion;
use crate::model::{Call, FileId, FunctionId, Marks, Overflow, Position, add_costs};

/// A position without its address, which would make every destination larger.
pub(super) type Line = (FileId, u32);

/// Where cost ends up. Callbacks sort first.
///
/// `site` is the last line of the user's on the way there, if removed code had one inlined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Destination {
    /// In a kept function, which is entered at this address and line.
    Callback { callee: FunctionId, address: u64, line: u32, reenters: bool, site: Option<Line> },
    /// In removed code, known by its stand-in.
    Library { stand_in: FunctionId, site: Option<Line> },
}

#[derive(Clone, Default)]
pub(super) struct Share {
    pub costs: SmallVec<[u64; 2]>,
    /// Of a callback.
    pub count: u64,
    pub marks: Marks,
}

impl Share {
    /// Keeps `kept` of `whole` parts and gives the rest, unless that leaves a side without a call.
    pub(super) fn split_off(&mut self, kept: u64, whole: u64, is_call: bool) -> Option<Self> {
        let weights = [kept, whole - kept];
        let counts = apportion(self.count, &weights);
        if kept == whole || is_call && counts.contains(&0) {
            return None;
        }
        let costs = self.costs.iter_mut().map(|cost| {
            let rest = apportion(*cost, &weights)[1];
            *cost -= rest;
            rest
        });
        self.count = counts[0];
        Some(Self { costs: costs.collect(), count: counts[1], marks: self.marks })
    }
}

impl Destination {
    /// Where it is charged, if the kept function calls removed code at `call`.
    pub(super) fn position(self, call: Position) -> Position {
        let (Self::Callback { site, .. } | Self::Library { site, .. }) = self;
        site.map_or(call, |(file, line)| Position { file, line, ..call })
    }

    /// The call that leads straight here, in place of that at `call`.
    pub(super) fn call(self, call: Position, share: &Share) -> Call {
        let (callee, target_address, target_line, reenters) = match self {
            Self::Callback { callee, address, line, reenters, .. } => {
                (callee, address, line, reenters)
            }
            Self::Library { stand_in, .. } => (stand_in, 0, 0, false),
        };
        let site = self.position(call);
        let call = Call::new(site, callee, share.count);
        Call { target_address, target_line, marks: share.marks, reenters, ..call }
    }

    pub(super) fn callback(self) -> Option<FunctionId> {
        match self {
            Self::Callback { callee, .. } => Some(callee),
            Self::Library { .. } => None,
        }
    }
}

#[derive(Default)]
pub(super) struct RemovedCost {
    shares: BTreeMap<Destination, Share>,
    /// What is estimated about it, which holds for the shares that came out as nothing too.
    marks: Marks,
    /// For each of [`ESTIMATES`], the destinations that may lack it. Marking all each time would be quadratic.
    unmarked: [SmallVec<[Destination; 1]>; 2],
}

const ESTIMATES: [Marks; 2] = [Marks::ESTIMATED_COST, Marks::ESTIMATED_COUNT];

impl RemovedCost {
    pub(super) fn shares(&self) -> &BTreeMap<Destination, Share> {
        &self.shares
    }

    pub(super) fn marks(&self) -> Marks {
        self.marks
    }

    pub(super) fn has_callbacks(&self) -> bool {
        matches!(self.shares.first_key_value(), Some((Destination::Callback { .. }, _)))
    }

    pub(super) fn add(&mut self, destination: Destination, more: Share) -> Result<(), Overflow> {
        let share = match self.shares.entry(destination) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(more);
                self.unmarked.iter_mut().for_each(|destinations| destinations.push(destination));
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
        self.marks |= other.marks;
        other.shares.into_iter().try_for_each(|(destination, share)| self.add(destination, share))
    }

    /// All that has passed no line of the user's yet passes this one.
    pub(super) fn through(self, line: Line) -> Result<Self, Overflow> {
        let mut moved = Self { marks: self.marks, ..Self::default() };
        for (mut destination, share) in self.shares {
            let (Destination::Callback { site, .. } | Destination::Library { site, .. }) =
                &mut destination;
            site.get_or_insert(line);
            moved.add(destination, share)?;
        }
        Ok(moved)
    }

    pub(super) fn split_off(
        &mut self,
        is_chosen: impl Fn(Destination) -> bool,
    ) -> Result<Self, Overflow> {
        let mut chosen = Self::default();
        for (destination, share) in
            self.shares.extract_if(.., |&destination, _| is_chosen(destination))
        {
            chosen.marks = self.marks;
            chosen.add(destination, share)?;
        }
        Ok(chosen)
    }

    /// Takes out the callback that sorts first, or if there is none, a part of the removed cost.
    pub(super) fn pop(&mut self) -> Option<(Destination, Share)> {
        self.shares.pop_first()
    }

    /// Gives the callbacks whose counts have only now become estimates.
    pub(super) fn mark(&mut self, marks: Marks) -> Vec<FunctionId> {
        self.marks |= marks;
        let mut callbacks = Vec::new();
        for (mark, destinations) in
            ESTIMATES.into_iter().zip(&mut self.unmarked).filter(|it| marks.contains(it.0))
        {
            for destination in destinations.drain(..) {
                let Some(share) = self.shares.get_mut(&destination) else { continue };
                share.marks |= mark;
                callbacks.extend(destination.callback().filter(|_| mark == Marks::ESTIMATED_COUNT));
            }
        }
        callbacks
    }
}

/// The [`RemovedCost`] that one kept call gets. There are many, so it is a plain slice.
#[derive(Default)]
pub(super) struct CallShares {
    pub shares: Box<[(Destination, Share)]>,
    pub marks: Marks,
    /// Whether they are estimates that do not add up to the cost of the call.
    pub is_uneven: bool,
}

impl CallShares {
    /// `costs` are those of the call.
    pub(super) fn new(load: RemovedCost, costs: &[u64]) -> Self {
        let mut shares = Vec::with_capacity(load.shares.len());
        shares.extend(load.shares);
        let cost = |costs: &[u64], event| u128::from(costs.get(event).copied().unwrap_or(0));
        let sum = |event| shares.iter().map(|(_, it)| cost(&it.costs, event)).sum::<u128>();
        let events = shares.iter().map(|(_, it)| it.costs.len()).fold(costs.len(), usize::max);
        let is_uneven =
            load.marks != Marks::NONE && (0..events).any(|event| sum(event) != cost(costs, event));
        Self { shares: shares.into(), marks: load.marks, is_uneven }
    }

    pub(super) fn callbacks(&self) -> impl Iterator<Item = FunctionId> {
        self.shares.iter().map_while(|(destination, _)| destination.callback())
    }

    /// Whether `call`, which led to these shares, or any of them has an estimated cost.
    pub(super) fn has_estimates(&self, call: &Call) -> bool {
        let marks = self.shares.iter().map(|(_, share)| share.marks);
        marks.chain([self.marks, call.marks]).any(|marks| marks.contains(Marks::ESTIMATED_COST))
    }

    /// Whether it is a guess which callbacks it holds.
    pub(super) fn is_guess(&self) -> bool {
        self.marks.contains(Marks::ESTIMATED_COUNT)
    }
}
