//! A recording without `raw: true`, which has the total of each frame and pairs of caller and callee.

use rustc_hash::FxHashSet;

use super::{Methods, Recording};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::graph::Topology;
use crate::model::{
    Call, Caveat, Correction, Evidence, FunctionId, Header, IndexSet, Marks, Position,
};

pub(super) fn read(
    recording: &Recording,
    methods: &Methods,
    mut header: Header,
    state: &mut ReadState,
) -> Result<(), Cause> {
    state.warnings.note("the profile has no stacks, so paths are shares; record with `raw: true`");
    header.add(Caveat::CallsAreSamples);
    let (part, builder) = (state.open_part(header), &mut state.builder);
    builder.set_evidence(&part, Evidence::Stated);

    let functions = IndexSet::from_iter(methods.0.values().map(|method| method.function));
    let node = |function: FunctionId| functions.get_index_of(&function).expect("it has them all");
    let mut ends = Vec::new();
    for method in methods.0.values() {
        for &callee in method.figures.edges.keys() {
            ends.push((node(method.function), node(methods.get(callee)?.function)));
        }
    }
    let (topology, mut edges) = (Topology::new(functions.len(), ends), 0..);

    let (mut entered, mut rest) = (FxHashSet::default(), recording.samples);
    for method in methods.0.values() {
        builder.enter(&part, method.function)?;
        for (line, samples) in method.figures.self_lines() {
            builder.add_cost(method.at(line).position, &[samples])?;
            rest = rest.saturating_sub(samples);
        }
        let lines = method.figures.call_lines();
        for ((&id, &count), edge) in method.figures.edges.iter().zip(&mut edges) {
            let site = method.at(lines.get(&id).copied().unwrap_or(0)).position;
            // Within a cycle, the count has a sample again for each level.
            let marks = Marks::ESTIMATED_COST.when(topology.is_internal(edge));
            let call = Call { marks, ..Call::new(site, methods.get(id)?.function, count) };
            builder.add_call(call, &[count])?;
        }
        builder.state_total(&[method.figures.total_samples]);
        // An alias is a frame of its own, and may run inside the method that it stands for.
        if !entered.insert(method.function) {
            builder.correct_total(&Correction::doubt());
        }
    }
    if rest > 0 {
        builder.enter(&part, FunctionId::UNKNOWN)?;
        builder.add_cost(Position::default(), &[rest])?;
    }
    Ok(())
}
