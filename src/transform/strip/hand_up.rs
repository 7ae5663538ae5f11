//! Handing the cost of removed code up to the kept calls that lead into it.
//!
//! Callees first, each component of removed code passes on all it holds: its own cost, its
//! callbacks, and what its callees passed to it. Each call into it gets a share in proportion
//! to its inclusive cost. What no call accounts for has no caller.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::Claims;
use super::part::PartToStrip;
use super::removed::{Entry, Removed};
use super::removed_cost::{CallShares, Destination, RemovedCost, Share};
use crate::graph::Uncalled;
use crate::model::{Call, FunctionId, Marks, Overflow, Symbols};

/// Dividing the cost of every destination among all callers takes time and output in the product of
/// their numbers. Past this much work in one part, each caller gets a few whole destinations instead.
const FREE_WORK: usize = 200_000;
const WORK_PER_EDGE: usize = 16;
const FEW_DESTINATIONS: usize = 16;

#[derive(Default)]
pub(super) struct Shares {
    /// What each call from kept code into removed code leads to, by its place among all calls.
    pub of_row: FxHashMap<usize, CallShares>,
    pub without_caller: CallShares,
    /// The callbacks whose callers are a guess.
    pub guessed_callbacks: FxHashSet<FunctionId>,
    pub has_estimated_costs: bool,
}

impl Shares {
    pub(super) fn has_estimated_callbacks(&self) -> bool {
        self.of_row.values().any(CallShares::is_guess)
    }
}

/// The kept functions that reach some removed code. The lack of a caller counts as one more.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owners {
    None,
    NoCaller,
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

pub(super) fn hand_up(
    job: &PartToStrip,
    uncalled: &Uncalled,
    symbols: &Symbols,
) -> Result<Shares, Overflow> {
    let removed = Removed::new(job.part, &job.graph, job.is_removed);
    let owners = owners(&removed, uncalled);
    let mut loads: FxHashMap<usize, RemovedCost> = FxHashMap::default();
    let (mut shares, mut without_caller) = (Shares::default(), RemovedCost::default());
    let mut work_left = FREE_WORK + WORK_PER_EDGE * job.graph.edges().len();
    for component in removed.components() {
        let mut load = loads.remove(&component).unwrap_or_default();
        let (members, entries) = (&removed.members(component), removed.entries(component));
        let claimants = entries.len() + usize::from(uncalled.may_have_root(members));
        // With contexts, most removed functions have one removed caller, which gets all as it is.
        if let ([entry], 1) = (entries, claimants)
            && let Some(caller) = removed.component_of(entry.caller)
            && !(entry.marks.contains(Marks::ESTIMATED_COST) || job.graph.has_stated_totals())
            && job.users_line(job.graph.function(entry.caller), entry.site).is_none()
        {
            let above = loads.entry(caller).or_default();
            above.absorb(load)?;
            members.iter().try_for_each(|&node| add_function(above, node, job, symbols))?;
            continue;
        }
        members.iter().try_for_each(|&node| add_function(&mut load, node, job, symbols))?;
        // Each caller's sum is measured, but not how it divides among several destinations.
        let work = claimants * load.shares().len();
        let is_dealt = claimants > 1 && load.shares().len() > FEW_DESTINATIONS && work > work_left;
        work_left -= if claimants > 1 && !is_dealt { work.min(work_left) } else { 0 };
        if owners[component] == Owners::Several && claimants > 1 || is_dealt {
            if load.has_callbacks() {
                shares.has_estimated_costs = true;
                shares
                    .guessed_callbacks
                    .extend(load.mark(Marks::ESTIMATED_COST | Marks::ESTIMATED_COUNT));
            } else if load.shares().len() > 1 {
                load.mark(Marks::ESTIMATED_COST);
            }
        }
        let claims = || {
            Claims::new(entries, (0..job.part.totals().len()).map(|it| uncalled.cost(members, it)))
        };
        let overlaps = job.graph.has_stated_totals() && !entries.is_empty();
        let mut portions = match (is_dealt, overlaps) {
            (_, false) if claimants == 1 && entries.len() == 1 => {
                vec![load, RemovedCost::default()]
            }
            (false, false) => divide(load, claims(), entries.len())?,
            (true, false) => deal(load, &claims())?,
            (_, true) => {
                let mut claims = claims();
                without_caller.absorb(take_script(&mut load, &mut claims)?)?;
                let share_out = if is_dealt { deal_callbacks } else { divide };
                share_out(load, claims, entries.len())?
            }
        };
        without_caller.absorb(portions.pop().unwrap_or_default())?;
        for (entry, mut portion) in entries.iter().zip(portions) {
            if entry.marks.contains(Marks::ESTIMATED_COST) {
                shares.has_estimated_costs = true;
                portion.mark(Marks::ESTIMATED_COST);
            }
            if let Some(caller) = removed.component_of(entry.caller) {
                if let Some(line) = job.users_line(job.graph.function(entry.caller), entry.site) {
                    portion = portion.through(line)?;
                }
                loads.entry(caller).or_default().absorb(portion)?;
            } else {
                shares.of_row.insert(entry.row, CallShares::new(portion, &entry.costs));
            }
        }
    }
    Ok(Shares { without_caller: CallShares::new(without_caller, &[]), ..shares })
}

/// By component.
fn owners(removed: &Removed, uncalled: &Uncalled) -> Vec<Owners> {
    let mut owners = vec![Owners::None; removed.components().len()];
    for component in removed.components().rev() {
        let of_entry = |entry: &Entry| match removed.component_of(entry.caller) {
            Some(caller) => owners[caller],
            None => Owners::One(entry.caller),
        };
        let may_be_root = uncalled.may_have_root(&removed.members(component));
        let first = if may_be_root { Owners::NoCaller } else { Owners::None };
        owners[component] =
            removed.entries(component).iter().map(of_entry).fold(first, Owners::with);
    }
    owners
}

/// Adds the self cost and the callbacks of a removed function.
fn add_function(
    load: &mut RemovedCost,
    node: usize,
    job: &PartToStrip,
    symbols: &Symbols,
) -> Result<(), Overflow> {
    let Some(body) = job.graph.body(node) else { return Ok(()) };
    let function = job.graph.function(node);
    let stand_in = job.stand_ins.of(function, symbols);
    let mut own = Share { costs: job.graph.self_costs(node).into(), ..Share::default() };
    for (&position, costs) in job.removals.host(function).iter().flat_map(|_| body.costs()) {
        if let site @ Some(_) = job.users_line(function, position) {
            own.costs.iter_mut().zip(costs).for_each(|(rest, cost)| *rest -= cost);
            let share = Share { costs: costs.into(), ..Share::default() };
            load.add(Destination::Library { stand_in, site }, share)?;
        }
    }
    load.add(Destination::Library { stand_in, site: None }, own)?;
    body.try_visit_calls(|call, costs| {
        if job.removes(call.callee) {
            return Ok(());
        }
        let marks = call.marks | Marks::THROUGH_REMOVED;
        let Call { callee, target_address: address, target_line: line, reenters, .. } = *call;
        let site = job.users_line(function, call.site);
        let destination = Destination::Callback { callee, address, line, reenters, site };
        load.add(destination, Share { costs: costs.into(), count: call.count, marks })
    })
}

/// Python's `exec` starts the script, which then imports through it. So the largest callback goes
/// to the lack of a caller if it fits there, and not to the script's own imports.
fn take_script(load: &mut RemovedCost, claims: &mut Claims) -> Result<RemovedCost, Overflow> {
    let callbacks =
        load.shares().iter().filter(|(destination, _)| destination.callback().is_some());
    let script = callbacks
        .max_by_key(|(_, share)| &share.costs)
        .filter(|(_, share)| claims.take_for_root(share));
    let script = script.map(|(&destination, _)| destination);
    load.split_off(|destination| Some(destination) == script)
}

/// Deals only the callbacks. Where they overlap, they would fill all claims but the largest, which
/// would then get all cost of the removed code itself.
fn deal_callbacks(
    mut load: RemovedCost,
    claims: Claims,
    entries: usize,
) -> Result<Vec<RemovedCost>, Overflow> {
    let own = load.split_off(|destination| destination.callback().is_none())?;
    let mut portions = deal(load, &claims)?;
    for (portion, own) in portions.iter_mut().zip(divide(own, claims, entries)?) {
        portion.absorb(own)?;
    }
    Ok(portions)
}

/// A portion for each entry, and last the one that none accounts for.
fn divide(
    load: RemovedCost,
    mut claims: Claims,
    entries: usize,
) -> Result<Vec<RemovedCost>, Overflow> {
    let mut portions: Vec<RemovedCost> = (0..=entries).map(|_| RemovedCost::default()).collect();
    if claims.has_one_claimant() {
        portions[0] = load;
        return Ok(portions);
    }
    portions.iter_mut().for_each(|portion| _ = portion.mark(load.marks()));
    // A single call cannot be divided, so the largest callbacks choose first.
    let mut shares: Vec<_> = load.shares().iter().collect();
    shares.sort_by_key(|(destination, share)| {
        (matches!(destination, Destination::Library { .. }), Reverse(&share.costs))
    });
    for (&destination, share) in shares {
        for (claimant, share) in claims.divide(share) {
            portions[claimant].add(destination, share)?;
        }
    }
    Ok(portions)
}

/// The same portions, with each destination whole where it can be. Each claimant takes destinations until it has
/// its claim, and the largest gets what is left without a look at it.
fn deal(mut load: RemovedCost, claims: &Claims) -> Result<Vec<RemovedCost>, Overflow> {
    let (event, weights) = claims.weights();
    let largest = (0..weights.len()).max_by_key(|&it| weights[it]).unwrap_or(0);
    let mut portions: Vec<RemovedCost> = weights.iter().map(|_| RemovedCost::default()).collect();
    // Without its destinations, a portion would not know that they are a guess.
    portions.iter_mut().for_each(|portion| _ = portion.mark(load.marks()));
    let mut owed = 0_i128;
    for claimant in (0..weights.len()).filter(|&it| it != largest) {
        owed += i128::from(weights[claimant]);
        while owed > 0 && weights[claimant] > 0 {
            let Some((destination, mut share)) = load.pop() else { break };
            let size = event.map_or(share.count, |it| share.costs.get(it).copied().unwrap_or(0));
            if let Some(rest) = share.split_off(
                owed.min(size.into()) as u64,
                size,
                destination.callback().is_some(),
            ) {
                load.add(destination, rest)?;
                owed = 0;
            } else {
                owed -= i128::from(size);
            }
            portions[claimant].add(destination, share)?;
        }
    }
    portions[largest] = load;
    Ok(portions)
}
