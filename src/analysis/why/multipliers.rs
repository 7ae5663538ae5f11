//! The few lines of a chain at which the count grows most.

use super::chain::{Cycle, Hop};
use crate::analysis::{Site, View};
use crate::graph::Amount;
use crate::model::{ColdSort, IndexMap};
use crate::names::Owner;

const MOST_STEPS: usize = 5;
const LEAST_FACTOR: f64 = 1.5;

/// Where the count of calls grows.
pub enum Step {
    Line(Multiplier),
    Cycle(Cycle),
}

impl Step {
    pub fn factor(&self) -> f64 {
        match self {
            Self::Line(Multiplier { factor, .. }) | Self::Cycle(Cycle { factor, .. }) => *factor,
        }
    }

    pub fn multiplier(&self) -> Option<&Multiplier> {
        match self {
            Self::Line(multiplier) => Some(multiplier),
            Self::Cycle(_) => None,
        }
    }
}

/// A line that makes several calls for each time that its function is entered.
#[derive(Clone, Copy)]
pub struct Multiplier {
    pub caller: usize,
    pub site: Site,
    pub callee: usize,
    /// The dispatcher, or the function of a library, that the caller reaches the callee through.
    pub through: Option<usize>,
    /// In a recursion: the function that is entered from outside it.
    pub recursive: Option<usize>,
    /// How often that is entered, or else the caller.
    pub entries: Amount,
    pub calls: Amount,
    /// If other lines of the caller make some of the calls: how many this one makes.
    pub calls_at_site: Option<u64>,
    /// For each entry, how many of the calls lead to the function that was asked about.
    pub factor: f64,
}

/// A loop in a library is blamed on the user's line that leads there, if there is one.
pub(super) fn of(view: &View, hops: &[Hop]) -> Vec<Step> {
    let is_users = |hop: &Hop| view.owner(hop.caller) == Owner::User;
    let mut by_line: IndexMap<_, Multiplier> = IndexMap::default();
    let mut steps = Vec::new();
    for run in hops.split_inclusive(is_users) {
        let (multipliers, named) = match run {
            [library @ .., last] if is_users(last) => {
                (vec![through(view, library, last)], &run[library.len()..])
            }
            library => (library.iter().map(|hop| at_hop(view, hop)).collect(), library),
        };
        steps.extend(named.iter().filter_map(|hop| hop.cycle.clone()).map(Step::Cycle));
        for (new, hop) in multipliers.into_iter().zip(named) {
            by_line
                .entry((new.caller, new.site, new.callee))
                .and_modify(|lower| lower.repeat(&new, hop.is_again))
                .or_insert(new);
        }
    }
    steps.extend(by_line.into_values().map(Step::Line));
    steps.retain(|step| step.factor() >= LEAST_FACTOR);
    steps.cold_sort_by(|a, b| b.factor().total_cmp(&a.factor()));
    steps.truncate(MOST_STEPS);
    // A page keeps thousands of answers, and a chain may be long.
    steps.shrink_to_fit();
    steps
}

fn at_hop(view: &View, hop: &Hop) -> Multiplier {
    Multiplier {
        caller: hop.caller,
        site: Site::new(view, hop.caller, hop.site),
        callee: hop.callee,
        through: hop.through,
        recursive: hop.recursive,
        entries: hop.entries,
        calls: hop.calls,
        calls_at_site: Some(hop.calls_at_site).filter(|&calls| calls < hop.calls.value),
        factor: hop.factor,
    }
}

/// The user's `hop`, with the factors of the library's hops below it.
fn through(view: &View, library: &[Hop], hop: &Hop) -> Multiplier {
    let direct = at_hop(view, hop);
    let within: f64 = library
        .iter()
        .map(|hop| hop.factor * hop.cycle.as_ref().map_or(1.0, |cycle| cycle.factor))
        .product();
    let Some(lowest) = library.first().filter(|_| within >= LEAST_FACTOR) else { return direct };
    let factor = within * hop.factor;
    let calls = factor * hop.entries.value as f64;
    let is_all = (calls / lowest.calls.value as f64 - 1.0).abs() < 1e-3;
    Multiplier {
        callee: lowest.callee,
        through: Some(hop.callee),
        calls: if is_all { lowest.calls } else { Amount::estimated(calls.round() as u64) },
        calls_at_site: None,
        factor,
        ..direct
    }
}

impl Multiplier {
    /// Takes in the same line where it comes up again, as each level of a recursion does in stacks.
    fn repeat(&mut self, higher: &Self, has_same_calls: bool) {
        if higher.factor == 1.0 {
            return;
        } else if self.factor == 1.0 {
            return *self = if has_same_calls {
                Self { calls: self.calls, calls_at_site: self.calls_at_site, ..*higher }
            } else {
                *higher
            };
        }
        let higher = &match has_same_calls {
            true => Self { calls: Amount::default(), calls_at_site: None, ..*higher },
            false => *higher,
        };
        let at_site = |of: &Self| of.calls_at_site.unwrap_or(of.calls.value);
        let calls: Amount = [self.calls, higher.calls].into_iter().sum();
        *self = Self {
            recursive: higher.recursive.or(Some(higher.caller)),
            calls,
            calls_at_site: Some(at_site(self).saturating_add(at_site(higher)))
                .filter(|&at_site| at_site < calls.value),
            factor: self.factor * higher.factor,
            ..*higher
        };
    }
}
