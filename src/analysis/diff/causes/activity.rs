//! What each function of one profile does: its self cost by line, and its calls by site.

use crate::analysis::View;
use crate::model::{IndexMap, Position};

/// The calls from one line to one function.
#[derive(Clone, Copy, Default)]
pub(super) struct Calls {
    pub count: u64,
    pub cost: u64,
}

#[derive(Clone, Default)]
pub(super) struct Activity {
    pub lines: Vec<(Position, u64)>,
    /// By callee and site.
    pub calls: IndexMap<(usize, Position), Calls>,
}

impl Activity {
    /// By node. With `counts_each_level`, every level of a recursion counts, so the cost that
    /// enters a function equals its self cost plus its calls.
    pub(super) fn of_all(view: &View, counts_each_level: bool) -> Vec<Self> {
        let mut all = vec![Self::default(); view.graph.nodes().len()];
        let mut add = |caller: usize, callee, site, count: u64, cost: u64| {
            let sum = all[caller].calls.entry((callee, site)).or_default();
            *sum = Calls {
                count: sum.count.saturating_add(count),
                cost: sum.cost.saturating_add(cost),
            };
        };
        if let Some(stacked) = view.graph.stacked() {
            let (stacks, totals) = (stacked.stacks, stacked.totals(view.metric()));
            let call = |stack| {
                let parent = stacks.parent(stack)?;
                Some((stacked.node(parent), stacked.node(stack), stacks.frame(parent).position))
            };
            let calls: Vec<_> = match counts_each_level {
                true => stacks.all().filter_map(|stack| Some((stack, call(stack)?))).collect(),
                false => stacked.preorder.outermost(call).collect(),
            };
            for (stack, (caller, callee, site)) in calls {
                add(caller, callee, site, stacks.tally(stack).calls, totals[stack]);
            }
        } else {
            for (caller, (_, body)) in view.part.bodies().enumerate() {
                for (call, costs) in body.calls() {
                    let callee = view.graph.node(call.callee).expect("a callee has a node");
                    add(caller, callee, call.site, call.count, view.metric().of(costs));
                }
            }
        }
        for (activity, (_, body)) in all.iter_mut().zip(view.part.bodies()) {
            activity.lines =
                body.costs().map(|(at, costs)| (*at, view.metric().of(costs))).collect();
        }
        all
    }

    pub(super) fn own(&self) -> f64 {
        self.lines.iter().map(|&(_, cost)| cost as f64).sum()
    }

    /// Its self cost and the cost of its calls.
    pub(super) fn flow(&self) -> f64 {
        self.own() + self.calls.values().map(|calls| calls.cost as f64).sum::<f64>()
    }
}
