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
//! of each call.

mod balance;
mod network;
mod order;
mod outlets;
mod walk;

use crate::analysis::{Paths, View};
use network::Network;
use order::NameOrder;
use walk::Walk;

/// The most times that a walk is repeated because it could not pass all cost on to calls.
const MOST_REPEATS: usize = 64;
/// No walk is repeated once all walks together have taken this many steps.
const MOST_REPEATED_STEPS: usize = 5_000_000;

/// Adds all cost of a view to `paths`. A call that costs less than `least` stays in its caller.
pub(super) fn trace(view: &View, least: u64, paths: &mut Paths) {
    let order = NameOrder::of(view);
    let mut network = Network::of(view, &order);
    network.balance();

    let total = view.costs().total();
    let mut walk = Walk::through(network.clone(), total, least);
    let mut steps = 0;
    for _ in 0..MOST_REPEATS {
        steps += walk.steps + network.arcs.len();
        if steps > MOST_REPEATED_STEPS || !walk.boost_underused_calls(&mut network) {
            break;
        }
        walk = Walk::through(network.clone(), total, least);
    }
    walk.move_excess_into_calls();
    walk.add_to_paths(paths);
}
