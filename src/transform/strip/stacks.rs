//! Stripping whole stacks, which leaves nothing to estimate.

use super::Charge;
use super::part::PartToStrip;
use crate::model::{
    Builder, Frame, FunctionId, Header, Overflow, Position, StackId, StackMap, Stacks,
};

/// What has become of a stack.
#[derive(Clone, Copy, Default)]
struct StrippedStack {
    /// Its kept frames, if it has any.
    kept: Option<StackId>,
    /// The stand-in for its last frame, if that was removed.
    stand_in: Option<FunctionId>,
}

pub(super) fn strip(
    job: &PartToStrip,
    stacks: &Stacks,
    header: Header,
    builder: &mut Builder,
) -> Result<StackMap, Overflow> {
    let mut stripped = Stacks::like(stacks);
    // By stack: the one that has its cost now.
    let mut charged = vec![None; stacks.len()];
    let mut outcomes: Vec<StrippedStack> = Vec::with_capacity(stacks.len());
    for stack in stacks.all() {
        let above = stacks.parent(stack).map(|parent| outcomes[parent]).unwrap_or_default();
        let (mut frame, tally) = (stacks.frame(stack), stacks.tally(stack));
        if !job.removes(frame.function) {
            let follows_removed = above.stand_in.is_some();
            frame.through_removed =
                (frame.through_removed || follows_removed) && above.kept.is_some();
            frame.is_inlined &= !follows_removed;
            let kept = stripped.push(above.kept, frame);
            stripped.tally_mut(kept).absorb(tally)?;
            charged[stack] = Some(kept);
            outcomes.push(StrippedStack { kept: Some(kept), stand_in: None });
            continue;
        }
        let stand_in = job.stand_ins.of(frame.function, &builder.symbols);
        let mut kept = above.kept;
        if let Some((caller, (file, line))) =
            kept.zip(job.users_line(frame.function, frame.position))
        {
            let frame = stripped.frame(caller);
            let position = Position { file, line, ..frame.position };
            kept = Some(stripped.push(stripped.parent(caller), Frame { position, ..frame }));
        }
        outcomes.push(StrippedStack { stand_in: Some(stand_in), kept });
        let sum = match (job.stand_ins.charge, kept) {
            (Charge::Discard, _) => continue,
            (Charge::Caller, Some(caller)) => caller,
            _ => {
                let library = stripped.push(above.kept, Frame::new(stand_in, Position::default()));
                let enters_library = above.kept.is_some() && above.stand_in != Some(stand_in);
                stripped.tally_mut(library).add_calls(if enters_library {
                    tally.calls
                } else {
                    0
                })?;
                library
            }
        };
        stripped.tally_mut(sum).add_samples(tally.samples)?;
        stripped.tally_mut(sum).add_costs(&tally.costs)?;
        charged[stack] = Some(sum);
    }
    stripped.take_samples(stacks, |stack| charged[stack])?;
    let part = builder.open_part(header);
    let added = builder.add_stacks(&part, &stripped)?;
    Ok(charged.into_iter().map(|stack| added[stack?]).collect())
}
