//! Makes paths out of a profile that holds only pairs of caller and callee.
//!
//! The call graph becomes a [`Network`]. That is balanced, so that the cost that enters each node
//! equals its self cost plus its calls. A [`Walk`] then passes the cost down from the roots. At
//! each node it divides the cost of a path among the self cost and the calls, in proportion to what
//! earlier paths have left of them.
//!
//! # Example
//!
//! ```text
//! function   self cost   calls, with their cost
//! main               0   load 30, save 10
//! load               0   copy 30
//! save               0   copy 10
//! copy               8   alloc 32
//! alloc             32
//! ```
//!
//! The profile does not say how much of `alloc` ran below `load` and how much below `save`. `copy`
//! keeps 8 of its 40, a fifth, so it is taken to keep a fifth on each path:
//!
//! ```text
//! main;load;copy 6
//! main;load;copy;alloc 24
//! main;save;copy 2
//! main;save;copy;alloc 8
//! ```
//!
//! These paths are estimates, but they add up to the self cost of each function and to the cost
//! of each call. Where the profiler stated each total, `urgent` makes the paths keep to those too.

mod balance;
mod network;
mod order;
mod outlets;
mod urgent;
mod walk;

use crate::analysis::{Paths, View};
use network::{Network, Order, Urgency};
use order::NameOrder;
use walk::Walk;

/// The most times that a walk is repeated because it could not pass all cost on to calls.
const MOST_REPEATS: usize = 64;
/// No walk is repeated once all walks together have taken this many steps.
const MOST_REPEATED_STEPS: usize = 5_000_000;

/// The most trials that look for the functions whose stated totals a walk misses.
const COARSE_TRIALS: usize = 4;
/// The most walks in different orders, and their steps together.
const MOST_TRIALS: usize = 12;
const MOST_TRIAL_STEPS: usize = 30_000_000;
/// A stated total may be missed by the whole cost divided by this.
const TOLERANCE: u64 = 100;

/// Adds all cost of a view to `paths`. A call that costs less than `least` stays in its caller.
pub(super) fn trace(view: &View, least: u64, paths: &mut Paths) {
    let order = NameOrder::of(view);
    let mut network = Network::of(view, &order);
    network.balance();

    let total = view.costs().total();
    let mut walk = match network.has_stated_totals {
        true => keeping_totals(network, total, least),
        false => keeping_calls(network, total, least),
    };
    walk.move_excess_into_calls();
    walk.add_to_paths(paths);
}

fn keeping_calls(mut network: Network, total: u64, least: u64) -> Walk {
    let mut walk = Walk::through(network.clone(), total, least);
    let mut steps = 0;
    for _ in 0..MOST_REPEATS {
        steps += walk.steps + network.arcs.len();
        if steps > MOST_REPEATED_STEPS || !walk.boost_underused_calls(&mut network) {
            break;
        }
        walk = Walk::through(network.clone(), total, least);
    }
    walk
}

/// No order does well on all programs, so several are tried, and the best walk is taken.
fn keeping_totals(mut network: Network, total: u64, least: u64) -> Walk {
    network.reserve_totals();
    let tolerance = total / TOLERANCE;
    // Until its functions are urgent, a large cycle has very many small paths.
    for _ in 0..COARSE_TRIALS {
        let trial = Walk::through(network.clone(), total, tolerance / 10);
        if !trial.mark_missed_totals(&mut network, tolerance) {
            break;
        }
    }
    let urgencies = [Urgency::Recursive, Urgency::Calls, Urgency::Total];
    let orders = [false, true]
        .map(|outermost_first| urgencies.map(|urgency| Order { urgency, outermost_first }));
    let mut best = Walk::through(network.clone(), total, least);
    let mut steps = best.steps;
    for &order in orders.as_flattened().iter().cycle().take(MOST_TRIALS).skip(1) {
        if best.worst_miss() <= 2 * tolerance || steps > MOST_TRIAL_STEPS {
            break;
        }
        network.order = order;
        let walk = Walk::through(network.clone(), total, least);
        walk.mark_missed_totals(&mut network, tolerance);
        steps += walk.steps + network.arcs.len();
        best = std::cmp::min_by_key(best, walk, Walk::worst_miss);
    }
    best
}
