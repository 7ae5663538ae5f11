//! Holding the cost of a program, or of some of its functions, to a limit.

use rustc_hash::FxHashSet;

use super::growth::{Growth, Observed};
use super::{Diff, Side};
use crate::analysis::View;
use crate::analysis::view::forest::distances;
use crate::graph::{Amount, Direction};
use crate::model::{Caveat, Metric, Topic, Unit};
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
    /// Both are means, if there are several runs.
    pub old: Amount,
    pub new: Amount,
    pub growth: Growth,
    /// Whether the figures pass the limit, be it by chance.
    pub is_exceeded: bool,
    /// Whether its pattern matches only in the old profile.
    pub is_gone: bool,
}

impl Check {
    /// Whether the machine's speed is in its growth, and was not allowed for.
    pub fn lacks_repeats(&self) -> bool {
        let is_time = matches!(self.metric.event().unit(), Unit::Time(_));
        matches!(self.limit.allowance, Allowance::Growth(_))
            && is_time
            && self.growth.has_single_runs
    }
}

/// By side: the [`run_figure`] of each run, if there are several.
pub type RunFigures = [Vec<f64>; 2];

/// What a limit on `pattern` is about, in a view of one run. The total is never a share.
pub fn run_figure(view: &View, pattern: Option<&Pattern>, is_normalized: bool) -> f64 {
    let total = view.costs().total() as f64;
    let Some(pattern) = pattern else { return total };
    let cost = joint_total(view, &view.matching(pattern)).value as f64;
    if is_normalized { cost / total.max(1.0) } else { cost }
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
    pub fn check(&self, limit: &'a CostLimit, runs: &RunFigures) -> Result<Check, Obstacle<'a>> {
        self.require_whole_runs()?;
        let mut is_gone = false;
        let ([old, new], growth) = match &limit.pattern {
            Some(pattern) => {
                let [in_old, in_new] = self.nodes_matching(pattern)?;
                is_gone = in_new.is_empty();
                let totals @ [old, new] =
                    [joint_total(self.old, &in_old), joint_total(self.new, &in_new)];
                let sides = [
                    self.observed(Side::Old, Some(&in_old), old.value, runs).times(self.scale()),
                    self.observed(Side::New, Some(&in_new), new.value, runs),
                ];
                (totals, Growth::new(self.difference(old.value, new.value), sides))
            }
            None => ([self.old, self.new].map(|it| it.total(&it.measures[0])), self.total_growth()),
        };
        let repeats = self.new.repeats;
        let is_exceeded = match limit.allowance {
            Allowance::Growth(most) => growth.percent > most,
            Allowance::Cost(most) => new.value > most.saturating_mul(repeats.divisor()),
        };
        let [old, new] = [old, new].map(|sum| Amount { value: repeats.mean(sum.value), ..sum });
        let (limit, metric) = (limit.clone(), self.new.metric().clone());
        Ok(Check { limit, metric, old, new, growth, is_exceeded, is_gone })
    }

    pub fn total_growth(&self) -> Growth {
        let sides = Side::BOTH.map(|side| {
            self.observed(side, None, self.view(side).costs().total(), &self.totals_of_runs)
        });
        Growth::new(self.growth_of_total(), sides)
    }

    /// `cost` is the total of these nodes, or else of all.
    fn observed<'r>(
        &self,
        side: Side,
        nodes: Option<&[usize]>,
        cost: u64,
        runs: &'r RunFigures,
    ) -> Observed<'r> {
        let (view, sampling) = (self.view(side), &self.sampling[side as usize]);
        let period = match cost {
            0 => sampling.period,
            _ => sampling.variance(view, nodes, cost) / cost as f64,
        };
        let period = period * view.repeats.divisor() as f64;
        Observed { mean: cost as f64, runs: &runs[side as usize], period }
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

    fn nodes_matching(&self, pattern: &'a Pattern) -> Result<[Vec<usize>; 2], Obstacle<'a>> {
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
        Ok([in_old, in_new])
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
