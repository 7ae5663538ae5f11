//! A change in a library counts for the user's call that leads there.

use super::blamed_line::is_in_library;
use super::paired::{Paired, Place, Term};
use crate::analysis::view::forest::{SpanningForest, distances};
use crate::graph::Direction;
use crate::model::IndexMap;

pub(super) struct Libraries<'a> {
    paired: &'a Paired<'a>,
    /// By function: whether it is the user's, or calls back into the user's code.
    leads_to_user: Vec<bool>,
    is_below_user: Vec<bool>,
}

impl<'a> Libraries<'a> {
    pub(super) fn new(paired: &'a Paired<'a>) -> Self {
        let users =
            Vec::from_iter((0..paired.function_count()).filter(|&it| paired.has_users_code[it]));
        let reached = |direction| {
            distances(&paired.topology, &users, direction).iter().map(Option::is_some).collect()
        };
        Self {
            paired,
            leads_to_user: reached(Direction::Incoming),
            is_below_user: reached(Direction::Outgoing),
        }
    }

    /// Whether all that changed below a call is the change of that call.
    pub(super) fn pays_for_all(&self, call: usize) -> bool {
        self.is_paid_for(self.paired.calls[call].callee)
    }

    /// Whether a function only does what the calls into its library pay for.
    pub(super) fn is_paid_for(&self, function: usize) -> bool {
        self.is_below_user[function] && !self.leads_to_user[function]
    }

    /// Gives the terms of a library that calls back to the user's call that changed it most.
    /// `expected` has the expected cost of each call.
    pub(super) fn lift(&self, terms: Vec<Term>, expected: &[f64]) -> Vec<Term> {
        let paired = self.paired;
        let is_users = |function: &usize| paired.is_users(*function);
        let users: Vec<_> = (0..paired.function_count()).filter(is_users).collect();
        let forest = SpanningForest::grow(&paired.topology, &users, Direction::Outgoing, |call| {
            let [old, new] = paired.scaled_costs(Place::Call(call));
            Some([new - expected[call], expected[call] - old, new].map(|cost| cost.abs() as u128))
        });
        // By function: the user's call that leads there.
        let mut entries: Vec<Option<usize>> = vec![None; paired.function_count()];
        for &function in &forest.order {
            entries[function] = forest.edge_to[function]
                .map(|call| entries[paired.calls[call].caller].unwrap_or(call));
        }
        let (mut lifted, mut by_call) = (Vec::new(), IndexMap::<usize, f64>::default());
        for term in terms {
            let entry =
                entries[paired.function(term.place)].filter(|_| is_in_library(paired, term));
            match (entry, term.place) {
                (Some(call), _) | (None, Place::Call(call)) => {
                    *by_call.entry(call).or_default() += term.change
                }
                (None, _) => lifted.push(term),
            }
        }
        lifted.extend(
            by_call.into_iter().map(|(call, change)| Term { place: Place::Call(call), change }),
        );
        lifted
    }
}
