//! Handing the cost of removed code up to the kept calls that lead into it.
//!
//! Callees first, each component of removed code passes on all it holds: its own cost, its
//! callbacks, and what its callees passed to it. Each call into it gets a share in proportion
//! to its inclusive cost. What no call accounts for has no caller.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Job;
use super::claims::Claims;
use super::load::{Load, Share, Sink};
use super::removed::{Entry, Removed};
use crate::model::{Marks, Overflow, Symbols, add_costs};

#[derive(Default)]
pub(super) struct Shares {
    /// What each call from kept code into removed code leads to, by its place among all calls.
    pub of_row: FxHashMap<usize, Load>,
    pub without_caller: Load,
    pub has_estimated_callbacks: bool,
    pub has_estimated_costs: bool,
}

/// The kept functions that reach some removed code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owners {
    None,
    One(usize),
    Several,
}

impl Owners {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

pub(super) fn hand_up(job: Job, symbols: &Symbols) -> Result<Shares, Overflow> {
    let job = &job;
    let removed = Removed::new(job.part, &job.graph, job.is_removed);
    let owners = owners(job, &removed);
    let mut loads: FxHashMap<usize, Load> = FxHashMap::default();
    let mut shares = Shares::default();
    for &component in &removed.components {
        let mut load = loads.remove(&component).unwrap_or_default();
        for &node in removed.members(component) {
            add_function(&mut load, node, job, symbols)?;
        }
        let entries: Vec<&Entry> = removed.entries(component).collect();
        // Each caller's sum is measured, but not how it divides among several sinks.
        if owners[component] == Owners::Several && entries.len() > 1 {
            if load.has_callbacks() {
                (shares.has_estimated_callbacks, shares.has_estimated_costs) = (true, true);
                load.mark(Marks::ESTIMATED_COST | Marks::ESTIMATED_COUNT);
            } else if load.shares().len() > 1 {
                load.mark(Marks::ESTIMATED_COST);
            }
        }
        let mut portions = divide(load, &entries, job)?;
        shares.without_caller.absorb(portions.pop().unwrap_or_default())?;
        for (entry, mut portion) in entries.into_iter().zip(portions) {
            if entry.call.marks.contains(Marks::ESTIMATED_COST) {
                shares.has_estimated_costs = true;
                portion.mark(Marks::ESTIMATED_COST);
            }
            if job.is_removed[entry.caller] {
                loads.entry(removed.component_of(entry.caller)).or_default().absorb(portion)?;
            } else {
                shares.of_row.insert(entry.row, portion);
            }
        }
    }
    // Doubt about callbacks that reach no kept caller leaves no mark.
    shares.has_estimated_callbacks &=
        shares.of_row.values().flat_map(Load::shares).any(|(sink, share)| {
            matches!(sink, Sink::Callback(..)) && share.marks.contains(Marks::ESTIMATED_COUNT)
        });
    Ok(shares)
}

/// By component.
fn owners(job: &Job, removed: &Removed) -> Vec<Owners> {
    let mut owners = vec![Owners::None; job.is_removed.len()];
    for &component in removed.components.iter().rev() {
        let of_entry = |entry: &Entry| match job.is_removed[entry.caller] {
            true => owners[removed.component_of(entry.caller)],
            false => Owners::One(entry.caller),
        };
        owners[component] =
            removed.entries(component).map(of_entry).fold(Owners::None, Owners::with);
    }
    owners
}

/// Adds the self cost and the callbacks of a removed function.
fn add_function(
    load: &mut Load,
    node: usize,
    job: &Job,
    symbols: &Symbols,
) -> Result<(), Overflow> {
    let Some(body) = job.graph.body(node) else { return Ok(()) };
    let mut own = Share { costs: smallvec![0; job.part.totals().len()], ..Share::default() };
    body.costs().try_for_each(|(_, costs)| add_costs(&mut own.costs, costs))?;
    load.add(Sink::Library(job.stand_ins.of(job.graph.function(node), symbols)), own)?;
    for (call, costs) in body.calls().filter(|(call, _)| !job.removes(call.callee)) {
        let marks = call.marks | Marks::THROUGH_REMOVED;
        let sink = Sink::Callback(call.callee, call.target_address, call.target_line);
        load.add(sink, Share { costs: costs.into(), count: call.count, marks })?;
    }
    Ok(())
}

/// A portion for each entry, and last the one that none accounts for.
fn divide(load: Load, entries: &[&Entry], job: &Job) -> Result<Vec<Load>, Overflow> {
    let mut claims = Claims::new(load.sums(), entries, job.graph.measures_calls());
    let mut portions: Vec<Load> = (0..=entries.len()).map(|_| Load::default()).collect();
    if claims.has_one_claimant() {
        portions[0] = load;
        return Ok(portions);
    }
    // A single call cannot be divided, so the largest callbacks choose first.
    let mut shares: Vec<_> = load.shares().iter().collect();
    shares.sort_by_key(|(sink, share)| (matches!(sink, Sink::Library(_)), Reverse(&share.costs)));
    for (&sink, share) in shares {
        for (claimant, share) in claims.divide(share) {
            portions[claimant].add(sink, share)?;
        }
    }
    Ok(portions)
}
