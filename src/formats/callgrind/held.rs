//! The records of a part, added up and held back until its end, so that they can be mended.

use std::hash::Hash;

use super::writers::xdebug::Invocations;
use super::writers::xtree::Chains;
use crate::graph::{CountedCall, share_by_count};
use crate::model::{
    Builder, Call, Frame, FunctionId, Header, IndexMap, IndexSet, Jump, OpenPart, Overflow,
    Position, Stacks, Symbols, Topic, add_costs,
};

/// Every row of costs has all events of the header.
#[derive(Default)]
pub(super) struct HeldPart {
    pub header: Header,
    pub selves: IndexMap<(FunctionId, Position), Vec<u64>>,
    pub calls: IndexMap<CallPlace, CallFigures>,
    jumps: Vec<(FunctionId, Jump)>,
    /// What its `totals:` line says.
    pub totals: Option<Vec<u64>>,
    /// Followed where each block is one invocation.
    pub invocations: Option<Invocations>,
    /// Followed where each stack is a chain of blocks.
    pub chains: Option<Chains>,
    pub stacks: HeldStacks,
    function: FunctionId,
}

#[derive(Default)]
pub(super) enum HeldStacks {
    #[default]
    None,
    BesideRecords(Stacks),
    /// The records are wrong, and are to be made from these.
    InsteadOfRecords(Stacks),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallPlace {
    pub caller: FunctionId,
    pub site: Position,
    pub callee: FunctionId,
    pub target_line: u32,
    target_address: u64,
}

pub(super) struct CallFigures {
    pub count: u64,
    pub costs: Vec<u64>,
}

impl CallFigures {
    fn add(&mut self, count: u64, costs: &[u64]) -> Result<(), Overflow> {
        self.count = self.count.checked_add(count).ok_or(Overflow)?;
        add_costs(&mut self.costs, costs)
    }
}

impl HeldPart {
    pub(super) fn new(
        header: Header,
        invocations: Option<Invocations>,
        chains: Option<Chains>,
    ) -> Self {
        Self { header, invocations, chains, ..Self::default() }
    }

    /// Starts a block. The next three add to it.
    pub(super) fn enter(&mut self, function: FunctionId, symbols: &Symbols) {
        self.function = function;
        if let Some(invocations) = &mut self.invocations {
            invocations.start_block(function, symbols);
        }
        if let Some(chains) = &mut self.chains {
            chains.start_block(function);
        }
    }

    pub(super) fn add_cost(
        &mut self,
        at: Position,
        costs: &[u64],
        symbols: &Symbols,
    ) -> Result<(), Overflow> {
        if let Some(invocations) = &mut self.invocations {
            invocations.add_cost(at, costs);
        }
        if let Some(chains) = &mut self.chains {
            chains.add_cost(Frame::new(self.function, at), costs, symbols)?;
        }
        self.add_self(self.function, at, costs)
    }

    pub(super) fn add_call(
        &mut self,
        call: Call,
        costs: &[u64],
        symbols: &Symbols,
    ) -> Result<(), Overflow> {
        if let Some(invocations) = &mut self.invocations {
            invocations.add_call(&call, costs, symbols);
        }
        if let Some(chains) = &mut self.chains {
            chains.add_call(self.function, &call);
        }
        let Call { site, callee, target_line, target_address, count, .. } = call;
        let place = CallPlace { caller: self.function, site, callee, target_line, target_address };
        let none = || CallFigures { count: 0, costs: vec![0; self.header.events.len()] };
        self.calls.entry(place).or_insert_with(none).add(count, costs)
    }

    pub(super) fn add_jump(&mut self, jump: Jump) {
        if let Some(invocations) = &mut self.invocations {
            invocations.reject();
        }
        self.jumps.push((self.function, jump));
    }

    pub(super) fn add_self(
        &mut self,
        function: FunctionId,
        at: Position,
        costs: &[u64],
    ) -> Result<(), Overflow> {
        let none = || vec![0; self.header.events.len()];
        add_costs(self.selves.entry((function, at)).or_insert_with(none), costs)
    }

    pub(super) fn column(&self, name: &str) -> Option<usize> {
        self.header.events.iter().position(|event| event.name == name)
    }

    /// Each function that has a self cost or is called, perhaps several times.
    pub(super) fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.selves
            .keys()
            .map(|&(function, _)| function)
            .chain(self.calls.keys().map(|it| it.callee))
    }

    /// Keeps these events, in this order.
    pub(super) fn keep_columns(&mut self, columns: &[usize]) {
        self.header.events = columns.iter().map(|&it| self.header.events[it].clone()).collect();
        let of_calls = self.calls.values_mut().map(|call| &mut call.costs);
        for costs in self.selves.values_mut().chain(of_calls).chain(&mut self.totals) {
            *costs =
                columns.iter().map(|&column| costs.get(column).copied().unwrap_or(0)).collect();
        }
    }

    pub(super) fn change_selves(
        &mut self,
        change: impl FnMut(&mut (FunctionId, Position)),
    ) -> Result<(), Overflow> {
        change_keys(&mut self.selves, change, |sum, costs| add_costs(sum, costs))
    }

    pub(super) fn change_calls(
        &mut self,
        change: impl FnMut(&mut CallPlace),
    ) -> Result<(), Overflow> {
        change_keys(&mut self.calls, change, |sum, call| sum.add(call.count, &call.costs))
    }

    /// Replaces the cost of each call in one event with its share of all that the callee has spent.
    pub(super) fn share_out_calls(&mut self, column: usize) -> Result<(), Overflow> {
        let mut nodes = IndexSet::from_iter(self.functions());
        let counted = self.calls.iter().map(|(call, figures)| CountedCall {
            caller: nodes.insert_full(call.caller).0,
            callee: nodes.insert_full(call.callee).0,
            count: figures.count,
        });
        let counted: Vec<_> = counted.collect();
        let mut selves = vec![0; nodes.len()];
        for (&(function, _), costs) in &self.selves {
            add_costs(&mut selves[nodes.insert_full(function).0..], &costs[column..=column])?;
        }
        let shares = share_by_count(&selves, &counted, |_| None)?;
        if shares.iter().any(|share| share.is_estimate) {
            let event = self.header.events[column].name.clone();
            self.header.add_note(Topic::EstimatedCalls, &event);
        }
        for (call, share) in self.calls.values_mut().zip(shares) {
            call.costs[column] = share.cost;
        }
        Ok(())
    }

    /// Adds all to `part`, which has the events of the header.
    pub(super) fn release(self, part: &OpenPart, builder: &mut Builder) -> Result<(), Overflow> {
        if let HeldStacks::InsteadOfRecords(stacks) = &self.stacks {
            return builder.add_stacks(part, stacks).map(drop);
        }
        for ((function, at), costs) in self.selves {
            builder.enter(part, function)?;
            builder.add_cost(at, &costs)?;
        }
        for (place, CallFigures { count, costs }) in self.calls {
            let CallPlace { caller, site, callee, target_line, target_address } = place;
            builder.enter(part, caller)?;
            builder.add_call(
                Call { target_line, target_address, ..Call::new(site, callee, count) },
                &costs,
            )?;
        }
        for (function, jump) in self.jumps {
            builder.enter(part, function)?;
            builder.add_jump(jump)?;
        }
        match &self.stacks {
            HeldStacks::BesideRecords(stacks) => builder.attach_stacks(part, stacks).map(drop),
            _ => Ok(()),
        }
    }
}

/// Changes each key, and adds up the values of those that become equal.
fn change_keys<K: Hash + Eq, V>(
    table: &mut IndexMap<K, V>,
    mut change: impl FnMut(&mut K),
    add: impl Fn(&mut V, &V) -> Result<(), Overflow>,
) -> Result<(), Overflow> {
    for (mut key, value) in std::mem::take(table) {
        change(&mut key);
        match table.get_mut(&key) {
            Some(sum) => add(sum, &value)?,
            None => _ = table.insert(key, value),
        }
    }
    Ok(())
}
