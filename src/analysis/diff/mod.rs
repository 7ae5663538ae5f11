//! Two profiles side by side.

mod calls;
mod causes;
mod drawing;
mod growth;
mod limits;
mod lost_names;
mod noise;
mod pairing;
mod sampling;
mod tree;
mod verdict;

use std::cmp::Reverse;

use super::{Group, GroupKey, View};
use crate::graph::Amount;
use crate::model::IndexMap;
use crate::model::{Caveat, ColdSort};
pub use calls::CallChange;
pub use causes::{Cause, Causes, ChangeKind};
pub use drawing::ChangeDrawing;
pub use growth::Growth;
pub use limits::{Allowance, Check, CostLimit, Obstacle, RunFigures, run_figure};
use sampling::Sampling;
pub use tree::ChangeRow;
pub use verdict::{Judge, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];

    fn other(self) -> Self {
        match self {
            Self::Old => Self::New,
            Self::New => Self::Old,
        }
    }
}

/// One function in one of the profiles.
#[derive(Clone, Copy)]
pub struct Figures {
    pub node: usize,
    pub own: u64,
    pub inclusive: Amount,
    pub calls: u64,
}

/// A function that is in one profile at least.
pub struct Change {
    pub old: Option<Figures>,
    pub new: Option<Figures>,
}

pub struct Diff<'a> {
    pub old: &'a View<'a>,
    pub new: &'a View<'a>,
    pub compares_inclusive: bool,
    /// Whether old costs count as if the old total were the new one.
    pub is_normalized: bool,
    /// The largest comes first.
    pub changes: Vec<Change>,
    /// The total of each run, for a side that has several.
    pub totals_of_runs: RunFigures,
    sampling: [Sampling; 2],
}

impl<'a> Diff<'a> {
    pub fn new(
        old: &'a View<'a>,
        new: &'a View<'a>,
        compares_inclusive: bool,
        is_normalized: bool,
    ) -> Self {
        let figures = |view: &View, node| {
            let (costs, calls) = (view.costs(), view.graph.calls(node));
            Figures { node, own: costs.own(node), inclusive: costs.inclusive(node), calls }
        };
        let change = |(in_old, in_new): (Option<usize>, Option<usize>)| Change {
            old: in_old.map(|node| figures(old, node)),
            new: in_new.map(|node| figures(new, node)),
        };
        let mut diff = Self {
            old,
            new,
            compares_inclusive,
            is_normalized,
            changes: Vec::new(),
            totals_of_runs: RunFigures::default(),
            sampling: [old, new].map(Sampling::of),
        };
        let mut changes: Vec<Change> = pairing::pairs(old, new).into_iter().map(change).collect();
        changes.cold_sort_by_key(|change| {
            let (view, node) = diff.latest(change);
            let (size, function) = (
                (diff.growth(change).abs(), change.growth_in_calls().abs()),
                view.graph.function(node),
            );
            let place = (view.symbols.object_of(function), view.symbols.file_of(function));
            (Reverse(size), view.name(node), place)
        });
        diff.changes = changes;
        diff
    }

    fn view(&self, side: Side) -> &'a View<'a> {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// The cost that is compared.
    pub fn cost(&self, figures: Option<Figures>) -> Amount {
        let cost = |it: Figures| {
            if self.compares_inclusive { it.inclusive } else { Amount::measured(it.own) }
        };
        figures.map(cost).unwrap_or_default()
    }

    /// What an old cost or count is multiplied by before it is compared.
    pub fn scale(&self) -> f64 {
        let [old, new] = [self.old, self.new].map(|view| view.costs().total() as f64);
        if self.is_normalized && old > 0.0 { new / old } else { 1.0 }
    }

    fn difference(&self, old: u64, new: u64) -> i128 {
        let [old_total, new_total] = [self.old, self.new].map(|it| u128::from(it.costs().total()));
        let old = match self.is_normalized && old_total > 0 {
            true => (u128::from(old) * new_total + old_total / 2) / old_total,
            false => old.into(),
        };
        i128::from(new) - old as i128
    }

    pub fn growth(&self, change: &Change) -> i128 {
        self.difference(self.cost(change.old).value, self.cost(change.new).value)
    }

    /// Whether a selection has shared out costs and calls on either side.
    pub fn has_shares(&self) -> bool {
        [self.old, self.new].iter().any(|view| {
            view.part.header().has(Caveat::SelectionShared) || view.has_estimated_selves()
        })
    }

    pub fn growth_of_total(&self) -> i128 {
        i128::from(self.new.costs().total()) - i128::from(self.old.costs().total())
    }

    /// Infinite where a total of 0 has grown.
    pub fn growth_in_percent(&self) -> f64 {
        percent(self.growth_of_total(), self.old.costs().total() as f64)
    }

    /// Whether calls are counted in both profiles, and their numbers can be compared.
    pub fn counts_calls(&self) -> bool {
        [self.old, self.new].iter().all(|it| it.graph.counts_calls() || it.graph.edges().is_empty())
            && [self.old, self.new].iter().any(|it| it.graph.counts_calls())
    }

    /// The functions that differ in cost or calls, or are in only one profile.
    pub fn changed(&self) -> impl Iterator<Item = &Change> {
        let compares_calls = self.counts_calls() && !self.is_normalized;
        self.changes.iter().filter(move |it| {
            self.growth(it) != 0
                || compares_calls && it.growth_in_calls() != 0
                || it.old.is_none()
                || it.new.is_none()
        })
    }

    /// The largest change comes first.
    pub fn groups(&self, key: &GroupKey, [old, new]: [Vec<Group>; 2]) -> Vec<GroupChange> {
        let mut sides: IndexMap<Vec<u8>, [Option<u64>; 2]> = IndexMap::default();
        new.into_iter()
            .for_each(|group| sides.entry(group.name).or_default()[1] = Some(group.own[0]));
        // A file or an object may have moved with its build, and then its functions lead to it.
        let mut successors = vec![None; self.old.graph.nodes().len()];
        for (old, new) in self.changes.iter().filter_map(|it| it.old.zip(it.new)) {
            successors[old.node] = Some(new.node);
        }
        for group in old {
            let successor = group.members.iter().find_map(|&node| successors[node]);
            let moved = match (key, successor) {
                (GroupKey::Code(by), Some(node)) if !sides.contains_key(&group.name) => {
                    Some(by.key(self.new, node))
                }
                _ => None,
            };
            let old = &mut sides.entry(moved.unwrap_or(group.name)).or_default()[0];
            *old = Some(old.unwrap_or(0).saturating_add(group.own[0]));
        }
        let change = |(name, [old, new]): (_, [Option<u64>; 2])| GroupChange {
            name,
            old,
            new,
            growth: self.difference(old.unwrap_or(0), new.unwrap_or(0)),
        };
        let mut changes: Vec<_> = sides.into_iter().map(change).collect();
        changes.cold_sort_by(|a, b| (b.growth.abs(), &a.name).cmp(&(a.growth.abs(), &b.name)));
        changes
    }

    /// A label for each of these functions.
    pub fn labels(&self, changes: &[&Change]) -> Vec<String> {
        let mut in_new =
            self.new.labels(changes.iter().filter_map(|it| Some(it.new?.node))).into_iter();
        let gone = changes.iter().filter(|it| it.new.is_none()).filter_map(|it| Some(it.old?.node));
        let mut in_old = self.old.labels(gone).into_iter();
        let label =
            |change: &&Change| if change.new.is_some() { in_new.next() } else { in_old.next() };
        changes.iter().filter_map(label).collect()
    }

    /// The function in the new profile, or in the old one if it is gone.
    pub fn latest(&self, change: &Change) -> (&'a View<'a>, usize) {
        let in_new = change.new.map(|figures| (self.new, figures.node));
        in_new
            .or(change.old.map(|figures| (self.old, figures.node)))
            .expect("it is in one at least")
    }
}

fn percent(growth: i128, old: f64) -> f64 {
    if growth == 0 { 0.0 } else { 100.0 * growth as f64 / old }
}

impl Change {
    fn figures(&self, side: Side) -> Option<Figures> {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// A figure in the old and in the new profile. It is 0 where the function is missing.
    fn both(&self, figure: impl Fn(Figures) -> u64) -> [u64; 2] {
        [self.old, self.new].map(|side| side.map_or(0, &figure))
    }

    pub fn growth_in_calls(&self) -> i128 {
        let [old, new] = self.both(|figures| figures.calls).map(i128::from);
        new - old
    }
}

/// The self cost of a group in each profile that has it.
pub struct GroupChange {
    pub name: Vec<u8>,
    pub old: Option<u64>,
    pub new: Option<u64>,
    pub growth: i128,
}
