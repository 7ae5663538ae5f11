//! How the walk gets out of a recursion, or of a cycle in which it has lost its way.

use super::{Visits, Walk};
use crate::analysis::why::choice::{Choice, Entry, MAIN_WAY, cost, count};
use crate::model::IndexSet;

impl Walk<'_> {
    /// Whether the demand's function has run inside itself. A dispatcher that only comes up again
    /// has entries left for it, and holds all the cost that it had below.
    pub(super) fn is_recursion(&self) -> bool {
        let is_back = self.demand.members.iter().any(|(context, _)| self.visited.contains(context));
        let has_less_cost = || self.latest_cost < self.visits[&self.node].cost;
        is_back && (self.demand.count > count(&self.entries().concat()) || has_less_cost())
    }

    /// Moves the demand to the function of the recursion that is entered most from outside it, and
    /// gives the hop that leads back into that function.
    pub(super) fn leave_recursion(&mut self) -> usize {
        let latest = self.visits[&self.node].hop;
        let nodes = IndexSet::from_iter(self.chain.hops[latest..].iter().map(|hop| hop.callee));
        self.chain.effort += self.chain.hops.len() - latest;
        self.visit(latest);
        let mut sizes = Vec::new();
        for &node in &nodes {
            let mut visits = self.visits.remove(&node).expect("it is a hop's callee");
            visits.contexts.retain(|&context| !self.entries_of(context).is_empty());
            let mut entries =
                Vec::from_iter(visits.contexts.iter().flat_map(|&it| self.entries_of(it)));
            self.chain.effort += entries.len();
            entries.retain(|entry| !nodes.contains(&self.contexts.node(entry.call.caller)));
            sizes.push(size(&entries));
            self.visits.insert(node, visits);
        }
        let largest = (0..nodes.len())
            .fold(0, |best, next| if sizes[next] > sizes[best] { next } else { best });
        let part =
            if sizes[largest] > 0.0 { sizes[largest] / sizes.iter().sum::<f64>() } else { 1.0 };
        // The calls that took other ways round have the same origin.
        self.share = self.visits[&self.node].share * part;
        self.demand.count = (self.calls * self.share / self.product).round().max(1.0);
        let (node, Visits { hop, contexts, .. }) = (nodes[largest], &self.visits[&nodes[largest]]);
        let hop = *hop;
        self.enter(node, contexts.clone());
        hop
    }

    /// Whether the calls that are to be explained may have gone several ways round a cycle.
    pub(super) fn is_lost_in_cycle(
        &self,
        choice: &Choice,
        entries: &[Entry],
        is_recursion: bool,
    ) -> bool {
        let here = self.topology.component_of(self.node);
        let inner =
            choice.candidates.iter().filter(|&&node| self.topology.component_of(node) == here);
        let is_every_entry = !is_recursion && self.demand.count > count(entries) - 0.5;
        self.demand.count >= 2.0
            && !self.chain.hops.is_empty()
            && self.component(choice.entries[0].call.caller) == here
            && (choice.is_guess || choice.share < MAIN_WAY && !is_every_entry && inner.count() > 1)
    }

    /// Moves the demand to the member of its cycle through which most cost enters.
    pub(super) fn leave_cycle(&mut self) {
        let component = self.topology.component_of(self.node);
        self.cycle_left = Some(component);
        let mut best = (0.0, self.node);
        for &node in self.topology.members(component) {
            let contexts = self.contexts.of_node(node).iter();
            self.chain.effort +=
                contexts.clone().flat_map(|&it| self.contexts.calls_into(it)).count();
            let entering: f64 = contexts.map(|&context| size(&self.entries_of(context))).sum();
            best = if entering > best.0 { (entering, node) } else { best };
        }
        self.enter(best.1, self.contexts.of_node(best.1).to_vec());
    }

    /// Moves the demand to the contexts at which a recursion is entered.
    fn enter(&mut self, node: usize, contexts: Vec<usize>) {
        self.weigh(contexts, size);
        self.demand.is_callback = false;
        (self.node, self.demand.cost, self.demand.calls_per_entry) = (node, f64::INFINITY, 0.0);
    }
}

/// The cost of entries shows how much of a recursion they hold, if the profile has it.
fn size(entries: &[Entry]) -> f64 {
    cost(entries) + count(entries)
}
