//! Adding up the parts of a profile, or putting them in order.

use std::borrow::Borrow;

use crate::model::{
    Body, Builder, ColdSort, Detail, FunctionId, Grouping, IndexSet, OpenPart, Overflow, Part,
    Profile, SampleDetail, Symbols,
};

/// Adds all parts into one. No cost is lost, and the order of the parts changes none.
///
/// A [`Reader`](crate::formats::Reader) with [`Grouping::Sum`] does the same while it reads,
/// in less memory. The sum has whole stacks if all parts do. Of their samples it keeps the labels,
/// but neither times nor threads.
pub fn merge(profile: Profile) -> Result<Profile, Overflow> {
    sum(profile.symbols, profile.parts, Grouping::Sum.sample_detail())
}

/// The same with more or less of the samples. All ids stay as they are.
pub(crate) fn sum(
    symbols: Symbols,
    parts: impl IntoIterator<Item = impl Borrow<Part>>,
    samples: SampleDetail,
) -> Result<Profile, Overflow> {
    coarsened(symbols, parts, (Detail::Instruction, Grouping::Sum), samples)
}

/// What reading them with this detail and grouping would have given: unlike a fold, it keeps all
/// ids and the order of the functions.
pub(crate) fn coarsened(
    symbols: Symbols,
    parts: impl IntoIterator<Item = impl Borrow<Part>>,
    (detail, grouping): (Detail, Grouping),
    samples: SampleDetail,
) -> Result<Profile, Overflow> {
    let mut builder = Builder::new(detail, grouping);
    (builder.symbols, builder.sample_detail) = (symbols, samples);
    for part in parts {
        let part = part.borrow();
        let open = builder.open_part(part.header().clone());
        copy(part, part.bodies(), &open, &mut builder)?;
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

pub(crate) fn sort_by_time(parts: &mut Vec<Part>) {
    let order = time_order(parts);
    *parts = order.into_iter().map(|index| std::mem::take(&mut parts[index])).collect();
}

/// The indexes of the parts by run, dump and thread. A shell lists `X.10` before `X.2`, and the
/// last dump, `X`, before both.
pub(super) fn time_order(parts: &[Part]) -> Vec<usize> {
    let run = |part: &Part| (part.header().process, part.header().command.clone());
    let runs: IndexSet<_> = parts.iter().map(run).collect();
    let mut order: Vec<usize> = (0..parts.len()).collect();
    // Parts without a process may be of different runs, so their order stands.
    if parts.iter().all(|part| part.header().process.is_some()) {
        order.cold_sort_by_key(|&index| {
            let part = &parts[index];
            (runs.get_index_of(&run(part)), part.header().dump, part.header().thread)
        });
    }
    order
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
        body.try_visit_costs(|position, costs| builder.add_cost(position, costs))?;
        body.try_visit_calls(|&call, costs| builder.add_call(call, costs))?;
        body.try_visit_jumps(|&jump| builder.add_jump(jump))?;
    }
    Ok(())
}
