//! Profiles that count calls without timing them, as those of gprof and FunctionCheck do.

use rustc_hash::FxHashMap;

use crate::formats::input::state::ReadState;
use crate::graph::{CountedCall, share_by_count};
use crate::model::{Call, FunctionId, Header, IndexSet, Marks, Overflow, Position};

/// Collects one part with one event. When it is complete, the calls get their costs from their
/// counts.
#[derive(Default)]
pub(super) struct CountedProfile {
    costs: Vec<(FunctionId, Position, u64)>,
    /// A caller outside the profile has no id. It takes its share, and is not written.
    calls: Vec<(Option<FunctionId>, Call)>,
    inclusive: FxHashMap<FunctionId, u64>,
}

impl CountedProfile {
    pub(super) fn add_cost(&mut self, function: FunctionId, position: Position, cost: u64) {
        self.costs.push((function, position, cost));
    }

    pub(super) fn add_call(&mut self, caller: Option<FunctionId>, call: Call) {
        if call.count > 0 {
            self.calls.push((caller, call));
        }
    }

    /// Records an inclusive cost that the profiler measured.
    pub(super) fn set_inclusive(&mut self, function: FunctionId, cost: u64) {
        self.inclusive.insert(function, cost);
    }

    pub(super) fn add_records(self, header: Header, state: &mut ReadState) -> Result<(), Overflow> {
        let part = state.builder.open_part(header);
        let mut nodes = IndexSet::default();
        let mut self_costs = Vec::new();
        for &(function, position, cost) in &self.costs {
            state.builder.enter(&part, function)?;
            state.builder.add_cost(position, &[cost])?;
            let (node, _) = nodes.insert_full(Some(function));
            self_costs.resize(nodes.len(), 0);
            self_costs[node] += cost;
        }
        let count = |(caller, call): &(_, Call)| CountedCall {
            caller: nodes.insert_full(*caller).0,
            callee: nodes.insert_full(Some(call.callee)).0,
            count: call.count,
        };
        let counted: Vec<_> = self.calls.iter().map(count).collect();
        self_costs.resize(nodes.len(), 0);
        let measured = |node: usize| self.inclusive.get(&nodes[node]?).copied();

        let shares = share_by_count(&self_costs, &counted, measured)?;
        for ((caller, mut call), share) in self.calls.into_iter().zip(shares) {
            let Some(caller) = caller else { continue };
            call.marks |= Marks::ESTIMATED_COST.when(share.is_estimate);
            if call.marks != Marks::NONE {
                state.warnings.note(
                    "the profiler does not time calls: where a function has several callers, their shares are estimates",
                );
            }
            state.builder.enter(&part, caller)?;
            state.builder.add_call(call, &[share.cost])?;
        }
        Ok(())
    }
}
