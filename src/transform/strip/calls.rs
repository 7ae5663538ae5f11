//! The kept functions, with each call into removed code replaced by what it led to.

use super::Charge;
use super::doubts::Doubts;
use super::hand_up::Shares;
use super::removals::Removals;
use super::removed_cost::{CallShares, Destination};
use super::stand_ins::StandIns;
use crate::model::{
    Builder, Call, Caveat, Correction, Evidence, FunctionId, Header, Marks, Overflow, Part,
    Position, add_costs,
};

/// Most functions call no removed code, and their records are not touched.
pub(super) fn strip(
    old: Part,
    removals: &Removals,
    shares: &Shares,
    doubts: &Doubts,
    stand_ins: &StandIns,
    header: Header,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let (mut callers, mut next_row) = (Vec::new(), 0);
    for (function, body) in old.bodies() {
        let rows = next_row..next_row + body.calls().len();
        next_row = rows.end;
        if rows.clone().any(|row| shares.of_row.contains_key(&row))
            || doubts.concern(function) && removals.reason(function).is_none()
        {
            callers.push((function, rows));
        }
    }
    let is_any_cost_shared = header.has(Caveat::SelectionShared);
    let has_levels = old.evidence() == Evidence::Levels;
    let keeps_totals = old.evidence() > Evidence::Pairs;
    let mut total = vec![0; old.totals().len()];
    let part = builder.reopen_part(old, header, |function| removals.reason(function).is_none());
    for (function, rows) in callers {
        builder.enter(&part, function)?;
        let calls = builder.take_calls();
        for ((&call, costs), row) in calls.calls().zip(rows) {
            match shares.of_row.get(&row) {
                Some(load) => {
                    let head = |function| removals.head(function);
                    // A guess may give a function its own first call, which is then no entry.
                    let must_reenter =
                        |it| has_levels && load.is_guess() && head(it) == head(function);
                    let marks_of = |callee| doubts.marks(function, callee);
                    if stand_ins.charge == Charge::Caller && load.has_estimates(&call) {
                        builder.correct_total(&Correction::shared_self());
                    }
                    replace(&call, load, stand_ins, must_reenter, marks_of, builder)?;
                }
                None => {
                    let marks = call.marks | doubts.marks(function, call.callee);
                    builder.add_call(Call { marks, ..call }, costs)?;
                }
            }
        }
        // The total stays that of the measured calls, even if the shares do not add up to it.
        total.fill(0);
        if keeps_totals && calls.calls().try_for_each(|(_, it)| add_costs(&mut total, it)).is_ok() {
            builder.state_total(&total);
        }
        if doubts.has_guessed_pairs(function) {
            builder.correct_total(&Correction::guessed_pairs());
        }
    }
    // A stand-in makes no calls, or it would tie the program into one cycle.
    let called = shares.of_row.values().filter(|_| stand_ins.charge == Charge::Object);
    for &(destination, ref share) in
        called.chain([&shares.without_caller]).flat_map(|it| &it.shares)
    {
        if let Destination::Library { stand_in, .. } = destination
            && share.costs.iter().any(|&cost| cost > 0)
        {
            builder.enter(&part, stand_in)?;
            builder.add_cost(destination.position(Position::default()), &share.costs)?;
            if is_any_cost_shared {
                builder.correct_total(&Correction::shared_self());
                builder.correct_total(&Correction::estimate());
            }
            if stand_ins.charge == Charge::Caller && shares.without_caller.is_guess() {
                builder.correct_total(&Correction::estimate());
            }
        }
    }
    Ok(())
}

fn replace(
    call: &Call,
    load: &CallShares,
    stand_ins: &StandIns,
    must_reenter: impl Fn(FunctionId) -> bool,
    marks_of: impl Fn(FunctionId) -> Marks,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let is_estimate = load.marks.contains(Marks::ESTIMATED_COST);
    let marks = call.marks | Marks::ESTIMATED_COST.when(is_estimate);
    let called = stand_ins.of(call.callee, &builder.symbols);
    // The line stays even without cost, since a later strip judges the function's owner by its lines.
    match stand_ins.charge {
        Charge::Caller => builder.add_cost(call.site, &[])?,
        _ => builder.add_call(Call { marks, ..Call::new(call.site, called, call.count) }, &[])?,
    }
    for &(destination, ref share) in &load.shares {
        let mut direct = destination.call(call.site, share);
        match destination {
            Destination::Library { .. } if stand_ins.charge == Charge::Caller => {
                builder.add_cost(direct.site, &share.costs)?;
                continue;
            }
            Destination::Library { stand_in, .. } if stand_in != called => {
                direct.count = call.count;
                direct.marks |= Marks::THROUGH_REMOVED | Marks::ESTIMATED_COUNT;
            }
            Destination::Library { .. } => {}
            Destination::Callback { callee, .. } => {
                direct.reenters |= must_reenter(callee);
                direct.marks |= marks_of(callee);
            }
        }
        builder.add_call(direct, &share.costs)?;
    }
    Ok(())
}
