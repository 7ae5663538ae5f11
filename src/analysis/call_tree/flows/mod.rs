//! Making paths out of a profile that holds only pairs of caller and callee.
//!
//! The call graph becomes a [`Network`], which is balanced so that each node spends and passes on
//! just what enters it. The cost then flows down from the roots and uses the network up.

mod balance;
mod network;
mod outlets;
mod walk;

use crate::analysis::{Paths, View};
use network::Network;
use walk::Walk;

/// How often a walk that strands cost is tried again, unless the walks get too long.
const REHEARSALS: usize = 64;
const MOST_REHEARSED_STEPS: usize = 5_000_000;

/// Lays all cost of a view out on `paths`. A call that costs less than `least` stays in its caller.
pub(super) fn trace(view: &View, least: u64, paths: &mut Paths) {
    let mut network = Network::of(view);
    network.balance();

    let total = view.costs().total();
    let mut walk = Walk::through(network.clone(), total, least);
    let mut steps = 0;
    for _ in 0..REHEARSALS {
        steps += walk.steps + network.arcs.len();
        if steps > MOST_REHEARSED_STEPS || !walk.favour_missed_calls(&mut network) {
            break;
        }
        walk = Walk::through(network.clone(), total, least);
    }
    walk.place_stranded();
    walk.lay_out(paths);
}
