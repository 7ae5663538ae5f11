//! Where records go when the reader takes them itself: past its checks, to the builder or a held part.

use super::balance::Balance;
use super::checks::CountWatch;
use super::figures::Sink;
use super::held::HeldPart;
use super::recorded_calls::RecordedCalls;
use crate::model::{Builder, Call, Jump, Overflow, Position};

#[derive(Default)]
pub(super) struct Watchers {
    /// Takes the records in place of the builder, if the part has to be mended.
    pub held: Option<Box<HeldPart>>,
    pub counts: CountWatch,
    /// Kept unless the writer is Valgrind or this crate, or its part gets mended.
    pub balance: Option<Box<Balance>>,
    /// Kept only in a part with stacks, which must fit them.
    pub calls: Option<Box<RecordedCalls>>,
}

pub(super) struct Watched<'a>(pub &'a mut Watchers, pub &'a mut Builder);

impl Sink for Watched<'_> {
    #[inline(always)]
    fn add_cost(&mut self, at: Position, costs: &[u64]) -> Result<(), Overflow> {
        let Self(Watchers { held, balance, .. }, builder) = self;
        if let Some(balance) = balance {
            balance.add_cost(costs);
        }
        match held {
            Some(held) => held.add_cost(at, costs, &builder.symbols),
            None => builder.add_cost(at, costs),
        }
    }

    fn add_call(&mut self, call: Call, costs: &[u64]) -> Result<(), Overflow> {
        let Self(Watchers { held, counts, balance, calls }, builder) = self;
        counts.add_call(call.count, costs);
        if let Some(calls) = calls {
            calls.add(call.callee, call.count, costs)?;
        }
        if let Some(balance) = balance {
            balance.add_call(builder.symbols.function(call.callee).name, costs);
        }
        match held {
            Some(held) => held.add_call(call, costs, &builder.symbols),
            None => builder.add_call(call, costs),
        }
    }

    fn add_jump(&mut self, jump: Jump) -> Result<(), Overflow> {
        let Some(held) = &mut self.0.held else { return self.1.add_jump(jump) };
        held.add_jump(jump);
        Ok(())
    }
}
