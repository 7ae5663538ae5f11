//! The kept functions, with each call into removed code replaced by what it led to.

use std::ops::Range;

use super::Charge;
use super::doubts::Doubts;
use super::hand_up::Shares;
use super::part::PartToStrip;
use super::removals::Removals;
use super::removed_cost::{CallShares, Destination};
use super::stand_ins::StandIns;
use crate::model::{
    Builder, Call, Caveat, Correction, Evidence, FunctionId, Header, Marks, Overflow, Part,
    Position, add_costs,
};

/// The kept functions whose records change, each with the places of its calls among all.
pub(super) struct Callers(Vec<(FunctionId, Range<usize>)>);

impl Callers {
    /// Most functions call no removed code, and their records are not touched.
    pub(super) fn new(
        PartToStrip { part, graph, is_removed, .. }: &PartToStrip,
        doubts: &Doubts,
    ) -> Self {
        let changes = |&node: &usize| {
            graph.rows_of(node).any(|row| is_removed[graph.edge_of(row).callee])
                || doubts.concern(graph.function(node))
        };
        let callers = (0..part.bodies().len()).filter(|&node| !is_removed[node]).filter(changes);
        Self(callers.map(|node| (graph.function(node), graph.rows_of(node))).collect())
    }
}

/// What takes the place of the calls into removed code.
pub(super) struct Changes<'a> {
    pub callers: Callers,
    pub shares: Shares,
    pub doubts: Doubts<'a>,
}

pub(super) fn strip(
    old: Part,
    removals: &Removals,
    Changes { callers, shares, doubts }: &Changes,
    stand_ins: &StandIns,
    header: Header,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let is_any_cost_shared = header.has(Caveat::SelectionShared);
    let has_levels = old.evidence() == Evidence::Levels;
    let keeps_totals = old.evidence() > Evidence::Pairs;
    let mut total = vec![0; old.totals().len()];
    let part = builder.reopen_part(old, header, |function| removals.reason(function).is_none());
    for (function, mut rows) in callers.0.iter().cloned() {
        builder.enter(&part, function)?;
        total.fill(0);
        let mut has_total = keeps_totals;
        builder.replace_calls(|builder, &call, costs| {
            has_total = has_total && add_costs(&mut total, costs).is_ok();
            match rows.next().and_then(|row| shares.of_row.get(&row)) {
                Some(load) => {
                    let head = |function| removals.head(function);
                    // A guess may give a function its own first call, which is then no entry.
                    let must_reenter =
                        |it| has_levels && load.is_guess() && head(it) == head(function);
                    let marks_of = |callee| doubts.marks(function, callee);
                    if stand_ins.charge == Charge::Caller && load.has_estimates(&call) {
                        builder.correct_total(&Correction::shared_self());
                    }
                    replace(&call, load, stand_ins, must_reenter, marks_of, builder)
                }
                None => {
                    let marks = call.marks | doubts.marks(function, call.callee);
                    builder.add_call(Call { marks, ..call }, costs)
                }
            }
        })?;
        // The total stays that of the measured calls, even if the shares do not add up to it.
        if has_total {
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
