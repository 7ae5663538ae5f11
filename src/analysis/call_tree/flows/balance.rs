//! Adjusts the costs of calls, so that the cost that enters each node equals its self cost plus the
//! cost of its calls.
//!
//! Self costs are trusted. Calls are not: they may be too large or missing, count a sample only
//! once however often the call is on its stack, or have no cost within a cycle.

use std::cmp::Reverse;

use super::Network;
use crate::analysis::view::forest::SpanningForest;
use crate::graph::{Direction, apportion, claims_on};

/// Each round of lowering calls visits every node and edge. This limits the visits of all rounds.
const MOST_STEPS: usize = 5_000_000;

/// By node: the cost that enters it, minus its self cost and its calls. The surpluses of each cycle
/// add up to 0.
type Surpluses = [i128];

impl Network<'_> {
    pub(super) fn balance(&mut self) {
        for component in self.topology.components() {
            self.balance_entries(component);
        }

        let mut surpluses: Vec<_> = (0..self.nodes.len()).map(|node| self.surplus(node)).collect();
        // Lower calls first, because that cannot push a callee over its total. Raise calls only for
        // the surplus that remains. Beside stated totals, calls can only be too low.
        let round = if self.has_stated_totals { Self::add_recursions } else { Self::lower_calls };
        for _ in 0..=MOST_STEPS / (self.nodes.len() + self.arcs.len() + 1) {
            if is_balanced(&surpluses) || !round(self, &mut surpluses) {
                break;
            }
        }
        if !is_balanced(&surpluses) {
            self.raise_calls(&mut surpluses);
        }
    }

    /// Shares a component's cost among the calls into it. Its callees must be balanced already.
    fn balance_entries(&mut self, component: usize) {
        let topology = self.topology;
        let own = topology.members(component).iter().map(|&node| self.nodes[node].own);
        let below = topology.leaving(component).map(|edge| self.arcs[edge].cost());
        let whole = own.chain(below).fold(0, u64::saturating_add);

        let costs = topology.entering(component).map(|edge| self.arcs[edge].cost());
        let claims = claims_on(whole.into(), costs, self.measures_calls);
        let claimants = claims.iter().filter(|&&claim| claim > 0).count();
        if claimants == 0 {
            return self.assign_uncalled_cost(component, whole);
        }
        let shares = apportion(whole, &claims);
        let is_guess = claimants > 1 && shares != claims;
        for (edge, &share) in topology.entering(component).zip(&shares) {
            self.arcs[edge].set_cost(share);
            self.arcs[edge].is_estimate |= is_guess;
        }
        if let Some(&unclaimed @ 1..) = shares.last() {
            self.assign_uncalled_cost(component, unclaimed);
        }
    }

    /// Assigns a component's cost that has no caller to the members that receive too little from
    /// their callers. Those members become roots.
    fn assign_uncalled_cost(&mut self, component: usize, cost: u64) {
        let members = self.topology.members(component);
        if self.measures_calls {
            let is_stated = members.iter().any(|&node| self.nodes[node].stated_uncalled > 0);
            let lack = |&node: &usize| match is_stated {
                true => self.nodes[node].stated_uncalled,
                false => clamped(-self.surplus(node)),
            };
            let lacks: Vec<_> = members.iter().map(lack).collect();
            let shares = apportion(cost, &lacks);
            let is_guess = members.len() > 1 && shares != lacks;
            for (&node, share) in members.iter().zip(shares) {
                self.nodes[node].uncalled = share;
                self.nodes[node].is_estimate |= is_guess;
            }
        } else if let Some(&least_called) = members.iter().min_by_key(|&&node| self.calls(node)) {
            self.nodes[least_called].uncalled = cost;
        }
    }

    /// Lowers calls within cycles, which moves surplus from callees to callers, towards the nodes
    /// that receive too little. Returns whether any surplus moved.
    fn lower_calls(&mut self, surpluses: &mut Surpluses) -> bool {
        let lacking: Vec<_> = (0..surpluses.len()).filter(|&node| surpluses[node] < 0).collect();
        let forest = SpanningForest::grow(self.topology, &lacking, Direction::Outgoing, |edge| {
            Some(self.arcs[edge].cost()).filter(|&cost| cost > 0 && self.topology.is_internal(edge))
        });
        let mut has_moved = false;
        for (callee, edge) in children_first(&forest) {
            let amount = clamped(surpluses[callee]).min(self.arcs[edge].cost());
            self.adjust(edge, -i128::from(amount), surpluses);
            has_moved |= amount > 0;
        }
        has_moved
    }

    /// Raises calls within cycles, which moves surplus from callers to callees, towards the nodes that
    /// receive too little. Costly calls that were made often are the likeliest to have run inside
    /// themselves. Returns whether any surplus moved.
    fn add_recursions(&mut self, surpluses: &mut Surpluses) -> bool {
        let lacking: Vec<_> = (0..surpluses.len()).filter(|&node| surpluses[node] < 0).collect();
        let forest = SpanningForest::grow(self.topology, &lacking, Direction::Incoming, |edge| {
            let arc = &self.arcs[edge];
            let weight = (arc.count.max(1) as f64).ln() * arc.cost() as f64;
            self.topology.is_internal(edge).then_some((weight as u64, arc.count))
        });
        let mut has_moved = false;
        for (caller, edge) in children_first(&forest) {
            has_moved |= surpluses[caller] > 0;
            self.adjust(edge, surpluses[caller].max(0), surpluses);
        }
        has_moved
    }

    /// Raises calls to move all surplus of a cycle to one member, and from there to the members
    /// that receive too little. This always succeeds, since each member of a cycle reaches every
    /// other.
    fn raise_calls(&mut self, surpluses: &mut Surpluses) {
        let topology = self.topology;
        let largest_surplus = |component| {
            topology.members(component).iter().min_by_key(|&&node| Reverse(surpluses[node]))
        };
        let hubs: Vec<usize> = topology.components().filter_map(largest_surplus).copied().collect();
        for (direction, sign) in [(Direction::Incoming, 1), (Direction::Outgoing, -1)] {
            let forest = SpanningForest::grow(topology, &hubs, direction, |edge| {
                let arc = &self.arcs[edge];
                topology.is_internal(edge).then_some((arc.cost(), arc.count))
            });
            for (node, edge) in children_first(&forest) {
                self.adjust(edge, (sign * surpluses[node]).max(0), surpluses);
            }
        }
    }

    fn adjust(&mut self, edge: usize, change: i128, surpluses: &mut Surpluses) {
        let (arc, (caller, callee)) = (&mut self.arcs[edge], self.topology.ends(edge));
        arc.set_cost(clamped(i128::from(arc.cost()) + change));
        arc.is_estimate |= change != 0;
        surpluses[caller] -= change;
        surpluses[callee] += change;
    }

    fn surplus(&self, node: usize) -> i128 {
        let cost = |edge: usize| i128::from(self.arcs[edge].cost());
        let above: i128 = self.topology.incoming(node).map(cost).sum();
        let below: i128 = self.topology.outgoing(node).map(cost).sum();
        above + i128::from(self.nodes[node].uncalled) - below - i128::from(self.nodes[node].own)
    }

    fn calls(&self, node: usize) -> u64 {
        self.topology.incoming(node).map(|edge| self.arcs[edge].count).fold(0, u64::saturating_add)
    }
}

/// Each node with the edge that reached it, children before their parent.
fn children_first(forest: &SpanningForest) -> impl Iterator<Item = (usize, usize)> {
    forest.order.iter().rev().filter_map(|&node| Some((node, forest.edge_to[node]?)))
}

fn is_balanced(surpluses: &Surpluses) -> bool {
    surpluses.iter().all(|&surplus| surplus == 0)
}

fn clamped(cost: i128) -> u64 {
    cost.clamp(0, u64::MAX.into()) as u64
}
