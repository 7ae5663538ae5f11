//! A function's instructions, with all that was measured at each.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::source::LineCall;
use crate::analysis::{LineCosts, View};
use crate::formats::{Instruction, Recorded};
use crate::model::{Caveat, FileId, Jump, Position};

pub(crate) struct AnnotatedInstruction {
    pub instruction: Instruction,
    pub costs: LineCosts,
    pub jumps: Vec<Jump>,
}

/// What the profile says about the code of a function, to find it and to check that it is the same.
pub(crate) fn recorded_code<'a>(view: &View<'a>, node: usize) -> Recorded<'a> {
    let function = view.graph.function(node);
    let positions = view.graph.body(node).into_iter().flat_map(|body| {
        body.costs().map(|(at, _)| at).chain(body.calls().map(|(call, _)| &call.site))
    });
    let line = |at: &Position| (at.address, (view.symbols.file(at.file), at.line));
    let mut frames = view.part.stacks().into_iter().flat_map(|stacks| stacks.frames());
    Recorded {
        name: view.name(node),
        lines: positions.filter(|at| at.address > 0).map(line).collect(),
        is_ever_inlined: frames.any(|frame| frame.function == function && frame.is_inlined),
        // gprof's histogram has bins.
        has_exact_addresses: !view.part.header().has(Caveat::CallCostsFromCounts),
    }
}

/// Inlined functions have costs of their own at the addresses of their host, so all count here.
pub(crate) fn annotate(
    view: &View,
    node: usize,
    instructions: Vec<Instruction>,
) -> Vec<AnnotatedInstruction> {
    let object = |function| view.symbols.function(function).object;
    let annotated = |instruction: Instruction| {
        (
            instruction.address,
            AnnotatedInstruction { instruction, costs: LineCosts::default(), jumps: Vec::new() },
        )
    };
    let mut rows: BTreeMap<u64, _> = instructions.into_iter().map(annotated).collect();
    let frames = view.part.stacks().into_iter().flat_map(|stacks| stacks.frames());
    let inlined: FxHashSet<_> =
        frames.filter(|it| it.is_inlined).map(|it| (it.function, it.position.address)).collect();

    let bodies = view.part.bodies().enumerate();
    for (caller, (_, body)) in
        bodies.filter(|(_, it)| object(it.0) == object(view.graph.function(node)))
    {
        for (at, costs) in body.costs() {
            let Some(row) = row_at(&mut rows, at.address) else { continue };
            row.costs.add_own(view, caller, costs);
            if row.instruction.line == 0 && at.file != FileId::UNKNOWN {
                (row.instruction.file, row.instruction.line) =
                    (view.symbols.file(at.file).into(), at.line);
            }
        }
        for (call, costs) in
            body.calls().filter(|(it, _)| !inlined.contains(&(it.callee, it.site.address)))
        {
            if let Some((row, callee)) =
                row_at(&mut rows, call.site.address).zip(view.graph.node(call.callee))
            {
                row.costs.add_call(callee, LineCall::of_record(view, caller, callee, call, costs));
            }
        }
        for jump in body.jumps() {
            if let Some(row) = row_at(&mut rows, jump.source.address) {
                row.jumps.push(*jump);
            }
        }
    }
    rows.into_values().collect()
}

fn row_at(
    rows: &mut BTreeMap<u64, AnnotatedInstruction>,
    address: u64,
) -> Option<&mut AnnotatedInstruction> {
    rows.range_mut(..=address)
        .next_back()
        .map(|(_, row)| row)
        .filter(|row| address < row.instruction.end)
}
