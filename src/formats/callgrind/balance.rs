//! Whether the calls of a writer that we do not vouch for fit its self costs.

use crate::graph::Topology;
use crate::model::{IndexMap, IndexSet, NameId};

/// The costs of a part by function. Namesakes count as one, since callees get their files late.
#[derive(Default)]
pub(super) struct Balance {
    names: IndexSet<NameId>,
    /// Of those that have a block.
    selves: IndexMap<usize, Vec<u64>>,
    calls: IndexMap<(usize, usize), Vec<u64>>,
    current: usize,
}

impl Balance {
    pub(super) fn enter(&mut self, name: NameId) {
        self.current = self.names.insert_full(name).0;
        self.selves.entry(self.current).or_default();
    }

    pub(super) fn add_cost(&mut self, costs: &[u64]) {
        add(self.selves.entry(self.current).or_default(), costs);
    }

    pub(super) fn add_call(&mut self, callee: NameId, costs: &[u64]) {
        let callee = self.names.insert_full(callee).0;
        add(self.calls.entry((self.current, callee)).or_default(), costs);
    }

    /// For each of `events`: how much more calls cost than their callees have spent.
    ///
    /// Writers count the calls within a cycle in different ways, so a cycle is judged as a whole. A
    /// callee without a block says nothing.
    pub(super) fn unspent(&self, events: usize) -> Vec<u64> {
        let topology = Topology::new(self.names.len(), self.calls.keys().copied());
        let of_event = |event: usize| {
            let cost = |costs: &Vec<u64>| i128::from(costs.get(event).copied().unwrap_or(0));
            let of_component = |component: usize| {
                let members = topology.members(component).iter();
                let own = members.filter_map(|node| self.selves.get(node)).map(cost);
                let spent = own.reduce(|sum, cost| sum + cost)?;
                let call = |edge: usize| cost(&self.calls[edge]);
                let entering: i128 = topology.entering(component).map(call).sum();
                let leaving: i128 = topology.leaving(component).map(call).sum();
                Some((entering - spent - leaving).max(0))
            };
            let sum: i128 = topology.components().filter_map(of_component).sum();
            sum.try_into().unwrap_or(u64::MAX)
        };
        (0..events).map(of_event).collect()
    }
}

/// A line may leave out its last costs.
fn add(sums: &mut Vec<u64>, costs: &[u64]) {
    sums.resize(sums.len().max(costs.len()), 0);
    for (sum, &cost) in sums.iter_mut().zip(costs) {
        *sum = sum.saturating_add(cost);
    }
}
