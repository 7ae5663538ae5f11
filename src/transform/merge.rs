//! Adding up the parts of a profile, or putting them in order.

use crate::model::{
    Body, Builder, Detail, FunctionId, Grouping, IndexSet, OpenPart, Overflow, Part, Profile,
};

/// Adds all parts into one. No cost is lost, and the order of the parts changes none.
///
/// A [`Reader`](crate::formats::Reader) with [`Grouping::Sum`] does the same while it reads,
/// in less memory. The sum has whole stacks if all parts do.
pub fn merge(profile: Profile) -> Result<Profile, Overflow> {
    let mut builder = Builder::new(Detail::Instruction, Grouping::Sum);
    builder.symbols = profile.symbols;
    for part in profile.parts {
        let open = builder.open_part(part.header().clone());
        copy(&part, part.bodies(), &open, &mut builder)?;
        if let Some(stacks) = part.stacks() {
            builder.attach_stacks(&open, stacks)?;
        }
    }
    builder.finish()
}

/// Sorts the parts by run, dump and thread, and numbers them from 1.
pub fn renumber(profile: &mut Profile) {
    sort_by_time(&mut profile.parts);
    profile.parts.iter_mut().zip(1..).for_each(|(part, number)| part.set_dump(number));
}

/// A shell lists `X.10` before `X.2`, and the last dump, `X`, before both.
pub(crate) fn sort_by_time(parts: &mut [Part]) {
    let run = |part: &Part| (part.header().process, part.header().command.clone());
    let runs: IndexSet<_> = parts.iter().map(run).collect();
    // Parts without a process may be of different runs, so their order stands.
    if parts.iter().all(|part| part.header().process.is_some()) {
        parts.sort_by_cached_key(|part| {
            (runs.get_index_of(&run(part)), part.header().dump, part.header().thread)
        });
    }
}

/// Adds some functions of a part, with all that is known of their totals.
pub(super) fn copy<'a>(
    part: &Part,
    bodies: impl IntoIterator<Item = (FunctionId, &'a Body)>,
    into: &OpenPart,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    builder.set_evidence(into, part.evidence());
    for (function, body) in bodies {
        builder.enter(into, function)?;
        if let Some(correction) = part.correction(function) {
            builder.correct_total(correction);
        }
        body.costs().try_for_each(|(&position, costs)| builder.add_cost(position, costs))?;
        body.calls().try_for_each(|(&call, costs)| builder.add_call(call, costs))?;
        body.jumps().try_for_each(|&jump| builder.add_jump(jump))?;
    }
    Ok(())
}
