//! The kept functions, with each call into removed code replaced by what it led to.

use super::hand_up::Shares;
use super::load::{Load, Sink};
use super::{Charge, Job};
use crate::model::{Builder, Call, Header, Marks, Overflow, Position};

pub(super) fn strip(
    job: &Job,
    shares: &Shares,
    header: Header,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let part = builder.open_part(header);
    let mut rows = 0..;
    for (node, (function, body)) in job.part.bodies().enumerate() {
        let calls = body.calls().zip(rows.by_ref());
        if job.is_removed[node] {
            calls.for_each(drop);
            continue;
        }
        builder.enter(&part, function)?;
        body.costs().try_for_each(|(&position, costs)| builder.add_cost(position, costs))?;
        body.jumps().try_for_each(|&jump| builder.add_jump(jump))?;
        for ((call, costs), row) in calls {
            match shares.of_row.get(&row) {
                Some(load) => replace(call, load, job, builder)?,
                None => builder.add_call(*call, costs)?,
            }
        }
    }
    // A stand-in makes no calls, or it would tie the program into one cycle.
    for (&sink, share) in shares.without_caller.shares() {
        if let Sink::Library(stand_in) = sink
            && share.costs.iter().any(|&cost| cost > 0)
        {
            builder.enter(&part, stand_in)?;
            builder.add_cost(Position::default(), &share.costs)?;
        }
    }
    Ok(())
}

fn replace(call: &Call, load: &Load, job: &Job, builder: &mut Builder) -> Result<(), Overflow> {
    let called = job.stand_ins.of(call.callee, &builder.symbols);
    // Even without cost, the line stays the function's, so that it is judged alike next time.
    match job.charge {
        Charge::Caller => builder.add_cost(call.site, &[])?,
        _ => builder.add_call(
            Call { marks: call.marks, ..Call::new(call.site, called, call.count) },
            &[],
        )?,
    }
    for (&sink, share) in load.shares() {
        let mut direct = sink.call(call.site, share);
        match sink {
            Sink::Library(_) if job.charge == Charge::Caller => {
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
