//! The stacks of one profile, added up by the places that they pass.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::diff::causes::paired::{Paired, Place};
use crate::graph::Stacked;
use crate::model::StackId;
use crate::names::Owner;

#[derive(Clone)]
pub(super) struct Side<'a> {
    stacked: &'a Stacked<'a>,
    /// By stack: its self cost, as scaled so far.
    costs: Vec<f64>,
    /// Each place with the outermost stacks that end in it, if it is a call.
    calls: Rc<[(usize, StackId)]>,
    lines: Rc<[(usize, StackId)]>,
}

impl<'a> Side<'a> {
    /// A place in a library counts only where none of the user's code is above it.
    pub(super) fn new(
        paired: &Paired,
        side: usize,
        stacked: &'a Stacked<'a>,
        places: &[Place],
    ) -> Self {
        let (view, stacks) = (paired.view(side), stacked.stacks);
        let mut numbers = FxHashMap::default();
        for (number, &place) in places.iter().enumerate() {
            let (callee, pair) = match place {
                Place::Call(call) => (Some(paired.calls[call].callee), paired.calls[call].site),
                Place::Line { index, .. } => (None, paired.line(index)),
                Place::Own { .. } => continue,
            };
            numbers
                .extend(pair.0[side].map(|it| ((paired.function(place), callee, it.at), number)));
        }
        let is_users = |stack| {
            let at = stacks.frame(stack).position;
            view.owner(stacked.node(stack)) == Owner::User
                || view.ownership().of_file(at.file) == Some(Owner::User)
        };
        let mut is_below_user = vec![false; stacks.len()];
        for stack in stacks.all() {
            is_below_user[stack] =
                stacks.parent(stack).is_some_and(|it| is_below_user[it] || is_users(it));
        }
        let may_be_blamed = |stack: StackId| !is_below_user[stack] || is_users(stack);
        let function = |node: usize| paired.sides[side].functions[node];
        let call = |stack| {
            let (caller, callee, at) = stacked.last_call(stack)?;
            stacks.parent(stack).filter(|&parent| may_be_blamed(parent))?;
            numbers.get(&(function(caller), Some(function(callee)), at)).copied()
        };
        let line = |stack| {
            let key = (function(stacked.node(stack)), None, stacks.frame(stack).position);
            Some((*numbers.get(&key).filter(|_| may_be_blamed(stack))?, stack))
        };
        let weight = if side == 0 { paired.diff.scale() } else { 1.0 };
        Self {
            stacked,
            costs: stacks
                .all()
                .map(|it| weight * view.metric().of(&stacks.tally(it).costs) as f64)
                .collect(),
            calls: stacked.preorder.outermost(call).map(|(stack, place)| (place, stack)).collect(),
            lines: stacks.all().filter_map(line).collect(),
        }
    }

    pub(super) fn total(&self) -> f64 {
        self.costs.iter().sum()
    }

    /// By place.
    pub(super) fn totals(&self, places: usize) -> Vec<f64> {
        let (stacks, mut below, mut totals) =
            (self.stacked.stacks, self.costs.clone(), vec![0.0; places]);
        for stack in stacks.all().rev() {
            if let Some(parent) = stacks.parent(stack) {
                below[parent] += below[stack];
            }
        }
        self.calls.iter().for_each(|&(place, stack)| totals[place] += below[stack]);
        self.lines.iter().for_each(|&(place, stack)| totals[place] += self.costs[stack]);
        totals
    }

    pub(super) fn scale(&mut self, place: usize, factor: f64) {
        let (stacks, mut passes) = (self.stacked.stacks, vec![false; self.costs.len()]);
        self.calls
            .iter()
            .filter(|(at, _)| *at == place)
            .for_each(|&(_, stack)| passes[stack] = true);
        for stack in stacks.all() {
            passes[stack] |= stacks.parent(stack).is_some_and(|parent| passes[parent]);
            self.costs[stack] *= if passes[stack] { factor } else { 1.0 };
        }
        self.lines
            .iter()
            .filter(|(at, _)| *at == place)
            .for_each(|&(_, stack)| self.costs[stack] *= factor);
    }
}

/// By place: a number that grows along each stack.
pub(super) fn depths(sides: &[Side; 2], places: usize) -> Vec<usize> {
    let mut depths = vec![usize::MAX; places];
    for Side { stacked: Stacked { stacks, .. }, calls, lines, .. } in sides {
        let mut of_stack = vec![0; stacks.len()];
        for stack in stacks.all() {
            of_stack[stack] = stacks.parent(stack).map_or(0, |parent| of_stack[parent] + 1);
        }
        for (below, ends) in [calls, lines].into_iter().enumerate() {
            for &(place, stack) in ends.iter() {
                depths[place] = depths[place].min(of_stack[stack] + below);
            }
        }
    }
    depths
}
