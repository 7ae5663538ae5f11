//! Stripping whole stacks, which leaves nothing to estimate.

use super::{Charge, Job};
use crate::model::{Builder, FileId, Frame, Header, Overflow, Stacks};

pub(super) fn strip(
    job: &Job,
    stacks: &Stacks,
    header: Header,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let part = builder.open_part(header);
    let mut kept: Vec<Frame> = Vec::new();
    for (frames, tallies) in stacks.iter() {
        kept.clear();
        let mut removed = None;
        for &frame in frames {
            if job.removes(frame.function) {
                removed = Some(frame.function);
            } else {
                let through_removed = removed.take().is_some() || frame.through_removed;
                kept.push(Frame { through_removed: through_removed && !kept.is_empty(), ..frame });
            }
        }
        match (removed, job.stand_ins.charge) {
            (Some(_), Charge::Discard) => continue,
            (Some(leaf), charge) if charge == Charge::Object || kept.is_empty() => {
                kept.push(Frame::new(job.stand_ins.of(leaf, &builder.symbols), FileId::UNKNOWN, 0));
            }
            _ => {}
        }
        for (event, &tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.samples > 0) {
            builder.add_stack(&part, &mut kept, event, tally)?;
        }
    }
    Ok(())
}
