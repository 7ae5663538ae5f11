//! The cost that has no caller, where one pass over the records tells it and no graph is needed.

use rustc_hash::FxHashMap;

use crate::model::{Evidence, FunctionId, Part, Stacks};

/// By event, for the functions that have any.
pub(super) type CostsByFunction = FxHashMap<FunctionId, Vec<u64>>;

/// What each function has spent, less what the calls into it account for.
pub(super) struct Balances<'a> {
    part: &'a Part,
    /// By body and then by event: its self cost plus its outgoing calls, minus its incoming calls.
    balances: Vec<i128>,
    /// By function. Zeros cost nothing until they are touched.
    has_other_caller: Vec<bool>,
    calls_itself: Vec<bool>,
    /// By event: whether any call has a cost in it.
    pub has_costly_calls: Vec<bool>,
}

impl<'a> Balances<'a> {
    pub(super) fn new(part: &'a Part) -> Self {
        let (events, functions) = (part.totals().len(), part.function_bound());
        // By function: its place among the bodies plus 1, or 0.
        let mut places = vec![0_u32; functions];
        part.bodies().zip(1..).for_each(|((function, _), place)| places[function.index()] = place);
        let mut balances = vec![0; part.bodies().len() * events];
        let mut add = |place: usize, sign: i128, costs: &[u64]| {
            for (balance, &cost) in balances[place * events..].iter_mut().zip(costs) {
                *balance += sign * i128::from(cost);
            }
        };
        let (mut has_other_caller, mut calls_itself) =
            (vec![false; functions], vec![false; functions]);
        let mut has_costly_calls = vec![false; events];
        for (place, (caller, body)) in part.prefetched_bodies().enumerate() {
            add(place, 1, &body.self_cost());
            body.visit_calls(|call, costs| {
                has_costly_calls.iter_mut().zip(costs).for_each(|(has, &cost)| *has |= cost > 0);
                let callee = call.callee.index();
                if call.callee == caller {
                    calls_itself[callee] = true;
                    return;
                }
                has_other_caller[callee] = true;
                add(place, 1, costs);
                if let Some(place) = places[callee].checked_sub(1) {
                    add(place as usize, -1, costs);
                }
            });
        }
        Self { part, balances, has_other_caller, calls_itself, has_costly_calls }
    }

    pub(super) fn is_called(&self, function: FunctionId) -> bool {
        self.has_other_caller[function.index()] || self.calls_itself[function.index()]
    }

    /// The cost of the runs that have no caller, unless that depends on the cycles of the graph.
    pub(super) fn uncalled(&self) -> Option<CostsByFunction> {
        let (events, evidence) = (self.part.totals().len(), self.part.evidence());
        if let Some(stacks) = self.part.stacks() {
            return Some(of_roots(stacks, events));
        } else if evidence == Evidence::Stated {
            return None;
        }
        let mut uncalled = CostsByFunction::default();
        for (place, (function, _)) in self.part.bodies().enumerate() {
            let balances = &self.balances[place * events..][..events];
            if balances.iter().all(|&balance| balance <= 0) {
                continue;
            } else if evidence == Evidence::Pairs && self.has_other_caller[function.index()] {
                return None;
            }
            let positive = |&balance: &i128| balance.clamp(0, u64::MAX.into()) as u64;
            uncalled.insert(function, balances.iter().map(positive).collect());
        }
        Some(uncalled)
    }
}

/// The cost of the stacks that start with each function.
fn of_roots(stacks: &Stacks, events: usize) -> CostsByFunction {
    let (mut roots, mut uncalled) = (Vec::new(), CostsByFunction::default());
    for stack in stacks.all() {
        let root = stacks.parent(stack).map_or(stacks.function(stack), |parent| roots[parent]);
        roots.push(root);
        let costs = &stacks.tally(stack).costs;
        if costs.iter().any(|&cost| cost > 0) {
            let sums = uncalled.entry(root).or_insert_with(|| vec![0; events]);
            sums.iter_mut().zip(costs).for_each(|(sum, &cost)| *sum = sum.saturating_add(cost));
        }
    }
    uncalled
}
