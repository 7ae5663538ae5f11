//! The kept functions, with each call into removed code replaced by what it led to.

use super::hand_up::Shares;
use super::load::{Load, Sink};
use super::{Charge, Selection, StandIns};
use crate::model::{Builder, Call, Header, Marks, Overflow, Part, Position};

/// Most functions call no removed code, and their records are not touched.
pub(super) fn strip(
    old: Part,
    selection: &Selection,
    shares: &Shares,
    stand_ins: &StandIns,
    header: Header,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let (mut callers, mut next_row) = (Vec::new(), 0);
    for (function, body) in old.bodies() {
        let rows = next_row..next_row + body.calls().len();
        next_row = rows.end;
        if rows.clone().any(|row| shares.of_row.contains_key(&row)) {
            callers.push((function, rows));
        }
    }
    let part = builder.reopen_part(old, header, |function| selection.reason(function).is_none());
    for (function, rows) in callers {
        builder.enter(&part, function)?;
        for ((call, costs), row) in builder.take_calls().calls().zip(rows) {
            match shares.of_row.get(&row) {
                Some(load) => replace(call, load, stand_ins, builder)?,
                None => builder.add_call(*call, costs)?,
            }
        }
    }
    // A stand-in makes no calls, or it would tie the program into one cycle.
    let called = shares.of_row.values().filter(|_| stand_ins.charge == Charge::Object);
    for (&sink, share) in called.chain([&shares.without_caller]).flat_map(Load::shares) {
        if let Sink::Library(stand_in) = sink
            && share.costs.iter().any(|&cost| cost > 0)
        {
            builder.enter(&part, stand_in)?;
            builder.add_cost(Position::default(), &share.costs)?;
        }
    }
    Ok(())
}

fn replace(
    call: &Call,
    load: &Load,
    stand_ins: &StandIns,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let called = stand_ins.of(call.callee, &builder.symbols);
    // Even without cost, the line stays the function's, so that it is judged alike next time.
    match stand_ins.charge {
        Charge::Caller => builder.add_cost(call.site, &[])?,
        _ => builder.add_call(
            Call { marks: call.marks, ..Call::new(call.site, called, call.count) },
            &[],
        )?,
    }
    for (&sink, share) in load.shares() {
        let mut direct = sink.call(call.site, share);
        match sink {
            Sink::Library(_) if stand_ins.charge == Charge::Caller => {
                builder.add_cost(call.site, &share.costs)?;
                continue;
            }
            Sink::Library(stand_in) if stand_in != called => {
                direct.count = call.count;
                direct.marks |= Marks::THROUGH_REMOVED | Marks::ESTIMATED_COUNT;
            }
            _ => {}
        }
        builder.add_call(direct, &share.costs)?;
    }
    Ok(())
}
