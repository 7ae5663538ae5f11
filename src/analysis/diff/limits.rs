//! Holding the cost of a program, or of some of its functions, to a limit.

use rustc_hash::FxHashSet;

use super::{Diff, Side, percent};
use crate::analysis::View;
use crate::analysis::view::forest::distances;
use crate::graph::{Amount, Direction};
use crate::model::{Caveat, Metric, Topic};
use crate::names::Pattern;

#[derive(Clone, Copy)]
pub enum Allowance {
    /// In percent of the old cost.
    Growth(f64),
    Cost(u64),
}

#[derive(Clone)]
pub struct CostLimit {
    /// The functions that it is for, or else the whole profile.
    pub pattern: Option<Pattern>,
    pub allowance: Allowance,
}

pub struct Check {
    pub limit: CostLimit,
    pub metric: Metric,
    pub old: Amount,
    pub new: Amount,
    /// In percent, and infinite from nothing.
    pub growth: f64,
}

impl Check {
    pub fn has_passed(&self) -> bool {
        match self.limit.allowance {
            Allowance::Growth(most) => self.growth <= most,
            Allowance::Cost(most) => self.new.value <= most,
        }
    }
}

/// Why a limit cannot be checked. Each could let a regression pass.
pub enum Obstacle<'a> {
    Incomplete(Side),
    /// It is the last of so many dumps, and the other side is not.
    OnlyLastDump(Side, u64),
    /// It has only some dumps of its run, and the other side has all, or other ones.
    SomeDumps(Side),
    /// The two sides were not narrowed by the same patterns.
    OtherSelection,
    NewHasNoCost,
    Unmatched(&'a Pattern),
    /// Its totals are only lower bounds.
    LacksCalls(Side, &'a Pattern),
    /// Code of this object has no names, and may be that which the pattern matches on the other side.
    LostNames(Side, &'a Pattern, &'a [u8]),
    /// What the pattern matched is gone, and this node of the new profile may have its code.
    Inlined(&'a Pattern, usize),
}

impl<'a> Diff<'a> {
    pub fn check(&self, limit: &'a CostLimit) -> Result<Check, Obstacle<'a>> {
        self.require_whole_runs()?;
        let [old, new] = match &limit.pattern {
            Some(pattern) => self.totals_matching(pattern)?,
            None => [self.old, self.new].map(|view| view.total(&view.measures[0])),
        };
        let growth =
            percent(self.difference(old.value, new.value), old.value as f64 * self.scale());
        Ok(Check { limit: limit.clone(), metric: self.new.metric().clone(), old, new, growth })
    }

    /// A run that was recorded only in part costs less.
    fn require_whole_runs(&self) -> Result<(), Obstacle<'a>> {
        let header = |side| self.view(side).part.header();
        for side in Side::BOTH {
            if header(side).has(Caveat::Incomplete) {
                return Err(Obstacle::Incomplete(side));
            }
            if let Some(dumps) = header(side).dumps_if_only_last()
                && header(side.other()).dumps_if_only_last() != Some(dumps)
            {
                return Err(Obstacle::OnlyLastDump(side, dumps));
            }
            let dumps = header(side).partial_runs();
            if !dumps.is_empty() && dumps != header(side.other()).partial_runs() {
                return Err(Obstacle::SomeDumps(side));
            }
        }
        if !header(Side::Old).notes(Topic::Selected).eq(header(Side::New).notes(Topic::Selected)) {
            return Err(Obstacle::OtherSelection);
        }
        match self.new.part.totals().iter().all(|&total| total == 0) {
            true => Err(Obstacle::NewHasNoCost),
            false => Ok(()),
        }
    }

    fn totals_matching(&self, pattern: &'a Pattern) -> Result<[Amount; 2], Obstacle<'a>> {
        let [in_old, in_new] = [self.old, self.new].map(|view| view.matching(pattern));
        if in_old.is_empty() && in_new.is_empty() {
            return Err(Obstacle::Unmatched(pattern));
        }
        for (side, of_other) in [(Side::New, &in_old), (Side::Old, &in_new)] {
            if let Some(object) = self.object_hiding(side, of_other) {
                return Err(Obstacle::LostNames(side, pattern, object));
            }
        }
        if let Some(&side) =
            Side::BOTH.iter().find(|&&it| self.view(it).part.header().lacks_calls())
        {
            return Err(Obstacle::LacksCalls(side, pattern));
        }
        if let Some(caller) = self.caller_absorbing(&in_old).filter(|_| in_new.is_empty()) {
            return Err(Obstacle::Inlined(pattern, caller));
        }
        Ok([joint_total(self.old, &in_old), joint_total(self.new, &in_new)])
    }
}

/// The cost that arose while any of these nodes was on the stack, counted once.
fn joint_total(view: &View, nodes: &[usize]) -> Amount {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let members = FxHashSet::from_iter(nodes.iter().copied());
    if let [node] = *nodes {
        return costs.inclusive(node);
    } else if let Some(stacked) = view.graph.stacked() {
        let key = |stack| members.contains(&stacked.node(stack)).then_some(0);
        return stacked.amount(stacked.totals_by(&stacked.totals(view.metric()), 1, key)[0]);
    }
    let onward = nodes.iter().flat_map(|&node| topology.onward(node, Direction::Outgoing));
    let (leaving, callees): (Vec<_>, Vec<_>) = onward.filter(|it| !members.contains(&it.1)).unzip();
    let own = nodes.iter().map(|&node| Amount::measured(costs.own(node)));
    let sum: Amount = own.chain(leaving.iter().filter_map(|&edge| costs.edge(edge))).sum();
    let below = distances(topology, &callees, Direction::Outgoing);
    if nodes.iter().all(|&node| below[node].is_none()) {
        return sum.at_most(costs.total());
    }
    // Some may run inside others, and nothing says how much of them does.
    let totals = nodes.iter().map(|&node| costs.inclusive(node).value);
    let most = totals.clone().fold(0, u64::saturating_add).min(costs.total());
    Amount::estimated(sum.value.min(most).max(totals.max().unwrap_or(0)))
}
