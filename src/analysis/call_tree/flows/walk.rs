//! Passes cost down a balanced network from its roots, the largest amounts first.
//!
//! A [`Walk`] keeps a queue of [`Arrival`]s. Each becomes a [`Visit`], which keeps some cost as
//! self cost and queues the rest for its callees. The visits then become the paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use super::outlets::{Outlet, Rounding, divide, divide_after};
use super::{Network, urgent};
use crate::analysis::Paths;
use crate::analysis::call_tree::paths::{Cut, DEEPEST};

/// After this many calls and frames have been examined, the remaining cost goes to a [`Cut`].
const MOST_STEPS: usize = 20_000_000;
/// From this depth on, recursive calls get only the cost that fits nowhere else. At twice this
/// depth, they are cut off.
const AVOID_RECURSION_DEPTH: usize = DEEPEST / 4;
/// How often excess cost is offered to other paths: this many times with levels respected, and as
/// many again with levels ignored.
const RETRIES: usize = 4;

/// Cost on its way to a node.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    /// See [`Visit::reentries`].
    reentries: Reverse<usize>,
    cost: u64,
    node: usize,
    /// The visit that made the call.
    caller: Option<usize>,
}

/// A node, reached by one path.
struct Visit {
    node: usize,
    caller: Option<usize>,
    depth: usize,
    /// How many calls on its path enter a running function, if the order asks for that.
    reentries: usize,
    own: u64,
    /// The cost of the calls that are below the threshold.
    folded: u64,
}

pub(super) struct Walk<'a> {
    /// The cost that is not on a path yet. Visits subtract from it, so that each node's self cost
    /// over all paths adds up to that in the profile.
    network: Network<'a>,
    least: u64,
    rounding: Rounding,
    arrivals: BinaryHeap<Arrival>,
    visits: Vec<Visit>,
    /// The visit, the reason and the cost of each call that a limit kept from being followed.
    cuts: Vec<(usize, Cut, u64)>,
    /// By node: the cost that it keeps beyond its self cost, because none of its calls could take
    /// it.
    excess: Vec<u64>,
    /// By function: the latest visit that had it on its path.
    running_at: Vec<Option<usize>>,
    /// Whether cost that would become excess may take a call that was made at another recursion
    /// level.
    may_ignore_levels: bool,
    has_urgent_functions: bool,
    has_guessed: bool,
    pub steps: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn through(network: Network<'a>, total: u64, least: u64) -> Self {
        let mut walk = Self {
            excess: vec![0; network.nodes.len()],
            running_at: vec![None; network.functions.len()],
            rounding: Rounding::new(total, network.arcs.len()),
            has_urgent_functions: network.functions.iter().any(|function| function.is_urgent),
            network,
            least,
            arrivals: BinaryHeap::new(),
            visits: Vec::new(),
            cuts: Vec::new(),
            may_ignore_levels: false,
            has_guessed: false,
            steps: 0,
        };
        walk.start_at_roots();
        walk.follow_arrivals();
        walk
    }

    fn start_at_roots(&mut self) {
        let Network { nodes, functions, .. } = &mut self.network;
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.uncalled > 0) {
            let budget = &mut functions[node.function].budget;
            *budget = budget.saturating_sub(node.uncalled);
            self.arrivals.push(Arrival {
                reentries: Reverse(0),
                cost: node.uncalled,
                node: index,
                caller: None,
            });
        }
    }

    /// The most that the paths through a function lack of its total.
    pub(super) fn worst_miss(&self) -> u64 {
        self.network.functions.iter().map(|function| function.budget).max().unwrap_or(0)
    }

    /// Makes the functions urgent, in `network`, whose totals this walk has missed. Returns whether
    /// any is new.
    pub(super) fn mark_missed_totals(&self, network: &mut Network, tolerance: u64) -> bool {
        let mut has_marked = false;
        for (function, left) in network.functions.iter_mut().zip(&self.network.functions) {
            if !function.is_urgent && left.budget > tolerance {
                (function.is_urgent, has_marked) = (true, true);
            }
        }
        has_marked
    }

    /// Boosts, in `network`, the calls that this walk used too little, so that the next walk gives
    /// them more. Those are the calls of a node with excess cost, and the calls within a cycle that
    /// entered their callee too little. Returns whether any call was boosted.
    pub(super) fn boost_underused_calls(&self, network: &mut Network) -> bool {
        let (topology, mut has_boosted) = (network.topology, false);
        for (edge, unused) in self.network.arcs.iter().enumerate() {
            let is_missed_entry = unused.entering > self.rounding.unit
                && topology.is_internal(edge)
                && network.functions[network.function_called(edge)].has_levels;
            if is_missed_entry || self.excess[topology.ends(edge).0] > 0 {
                has_boosted |= network.arcs[edge].raise_boost(unused.cost());
            }
        }
        has_boosted
    }

    /// Moves excess cost into calls. A call that one path could not take may be possible on another
    /// path to the same node. That path moves some of its self cost into the call, which makes up
    /// for the excess on the first. Recursion levels are ignored only in the second half of the
    /// retries.
    pub(super) fn move_excess_into_calls(&mut self) {
        for retry in 0..2 * RETRIES {
            self.may_ignore_levels = retry >= RETRIES;
            for index in 0..self.visits.len() {
                let visit = &mut self.visits[index];
                let cost = visit.own.min(self.excess[visit.node]);
                if cost > 0 && self.steps <= MOST_STEPS {
                    visit.own -= cost;
                    self.excess[visit.node] -= cost;
                    self.distribute(index, cost);
                }
            }
            self.follow_arrivals();
        }
    }

    pub(super) fn add_to_paths(self, paths: &mut Paths) {
        paths.has_shares |= self.has_guessed;
        // By visit: its path, and whether that is the frame of a cut.
        let mut path_of: Vec<(usize, bool)> = Vec::with_capacity(self.visits.len());
        for visit in &self.visits {
            let (path, is_cut) = match visit.caller.map(|caller| path_of[caller]) {
                Some((parent, true)) => (parent, true),
                Some((parent, _)) if paths.is_full() => {
                    (paths.cut_below(parent, Cut::TooMany), true)
                }
                parent => (
                    paths.extend(parent.map(|(path, _)| path), self.network.nodes[visit.node].id),
                    false,
                ),
            };
            paths.charge(path, visit.own + visit.folded);
            path_of.push((path, is_cut));
        }
        for (visit, cut, cost) in self.cuts {
            let (path, is_cut) = path_of[visit];
            let path = if is_cut { path } else { paths.cut_below(path, cut) };
            paths.charge(path, cost);
        }
    }

    fn follow_arrivals(&mut self) {
        while let Some(Arrival { reentries: Reverse(reentries), cost, node, caller }) =
            self.arrivals.pop()
        {
            let depth = caller.map_or(1, |caller| self.visits[caller].depth + 1);
            match caller {
                Some(caller) if depth > DEEPEST => self.cuts.push((caller, Cut::TooDeep, cost)),
                Some(caller) if self.steps > MOST_STEPS => {
                    self.cuts.push((caller, Cut::TooMany, cost))
                }
                _ => {
                    self.visits.push(Visit { node, caller, depth, reentries, own: 0, folded: 0 });
                    self.distribute(self.visits.len() - 1, cost);
                }
            }
        }
    }

    /// Divides cost between the self cost and the calls of a visit.
    fn distribute(&mut self, visit: usize, cost: u64) {
        self.mark_running(visit);
        let node = self.visits[visit].node;
        let mut kept = self.pass_on(visit, cost, false);
        if self.may_ignore_levels && kept > self.network.nodes[node].own {
            kept = self.pass_on(visit, kept, true);
        }
        let own = &mut self.network.nodes[node].own;
        let excess = kept.saturating_sub(*own);
        *own -= kept - excess;
        self.visits[visit].own += kept;
        self.excess[node] = self.excess[node].saturating_add(excess);
        self.has_guessed |= excess > 0 || self.network.nodes[node].is_estimate;
    }

    /// Gives the calls of a visit their share of `cost`, and returns the rest.
    fn pass_on(&mut self, visit: usize, cost: u64, ignores_levels: bool) -> u64 {
        let outlets = self.outlets(visit, ignores_levels);
        let Visit { node, depth, .. } = self.visits[visit];
        let avoids_recursion = depth >= AVOID_RECURSION_DEPTH;
        let mut shares = if self.has_urgent_functions && !avoids_recursion {
            let is_running = |function: usize| self.running_at[function] == Some(visit);
            let urgent = urgent::shares(
                &self.network,
                node,
                cost,
                cost > self.rounding.unit,
                is_running,
                &mut self.steps,
            );
            divide_after(&urgent, cost, &outlets)
        } else {
            divide(cost, &outlets, avoids_recursion)
        };
        let is_filled = |(outlet, &share): (&Outlet, &u64)| share == outlet.capacity;
        if outlets.len() > 1 && !outlets.iter().zip(&shares).all(is_filled) {
            self.has_guessed = true;
            self.rounding.round(&outlets, &mut shares);
        }

        let mut kept = cost;
        for (outlet, share) in outlets.iter().zip(shares) {
            let (Some(edge), 1..) = (outlet.edge, share) else { continue };
            // The contexts of a callee share one budget, so its capacity may have shrunk.
            let cost = share.min(self.network.capacity(edge, outlet.is_reentry, ignores_levels));
            self.network.take(edge, outlet.is_reentry, cost);
            self.has_guessed |= self.network.arcs[edge].is_estimate;
            kept -= cost;
            if cost < self.least {
                self.visits[visit].folded += cost;
            } else if outlet.is_reentry && self.visits[visit].depth >= 2 * AVOID_RECURSION_DEPTH {
                self.cuts.push((visit, Cut::Recursion, cost));
            } else {
                let (_, node) = self.network.topology.ends(edge);
                let counts = outlet.is_reentry && self.network.order.outermost_first;
                let reentries = Reverse(self.visits[visit].reentries + usize::from(counts));
                self.arrivals.push(Arrival { reentries, cost, node, caller: Some(visit) });
            }
        }
        kept
    }

    /// Notes the functions on the path of a visit.
    fn mark_running(&mut self, visit: usize) {
        for frame in successors(Some(visit), |&frame| self.visits[frame].caller) {
            self.running_at[self.network.nodes[self.visits[frame].node].function] = Some(visit);
        }
        self.steps += self.visits[visit].depth;
    }

    /// The outlets of a visit that can still take cost.
    fn outlets(&mut self, visit: usize, ignores_levels: bool) -> Vec<Outlet> {
        let (network, node) = (&self.network, self.visits[visit].node);
        let own = network.nodes[node].own;
        let mut outlets =
            vec![Outlet { edge: None, is_reentry: false, capacity: own, weight: own }];
        outlets.extend(network.topology.outgoing(node).map(|edge| {
            let is_reentry = self.running_at[network.function_called(edge)] == Some(visit);
            let capacity = network.capacity(edge, is_reentry, ignores_levels);
            let weight = (capacity as f64 * network.arcs[edge].boost) as u64;
            Outlet { edge: Some(edge), is_reentry, capacity, weight }
        }));
        self.steps += outlets.len();
        outlets.retain(|outlet| outlet.capacity > 0);
        outlets
    }
}
