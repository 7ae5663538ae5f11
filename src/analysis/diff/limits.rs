//! Holding the cost of a program, or of some of its functions, to a limit.

use rustc_hash::FxHashSet;

use super::{Diff, percent};
use crate::analysis::View;
use crate::analysis::forest::distances;
use crate::graph::{Amount, Direction};
use crate::model::Metric;
use crate::names::Pattern;

#[derive(Clone, Copy)]
pub enum Bound {
    /// In percent of the old cost.
    Growth(f64),
    Cost(u64),
}

#[derive(Clone)]
pub struct CostLimit {
    /// The functions that it is for, or else the whole profile.
    pub pattern: Option<Pattern>,
    pub bound: Bound,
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
        match self.limit.bound {
            Bound::Growth(most) => self.growth <= most,
            Bound::Cost(most) => self.new.value <= most,
        }
    }
}

impl Diff<'_> {
    /// Nothing, if its pattern matches in neither profile.
    pub fn check(&self, limit: &CostLimit) -> Option<Check> {
        let views = [self.old, self.new];
        let [old, new] = match limit.pattern.as_ref().map(|it| views.map(|view| view.matching(it)))
        {
            None => views.map(|view| Amount::measured(view.costs().total())),
            Some([old, new]) if old.is_empty() && new.is_empty() => return None,
            Some([old, new]) => [joint_total(self.old, &old), joint_total(self.new, &new)],
        };
        let growth =
            percent(self.difference(old.value, new.value), old.value as f64 * self.scale());
        Some(Check { limit: limit.clone(), metric: self.new.metric().clone(), old, new, growth })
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
        return Amount::measured(stacked.totals_by(&stacked.totals(view.metric()), 1, key)[0]);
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
