//! The calls of a call graph (`-c`). Its figures are samples, not numbers of calls.

use super::parts::Parts;
use super::symbols::Symbols;
use super::table::Role;
use crate::formats::input::state::ReadState;
use crate::model::{Call, IndexMap, Marks, Overflow};

/// The rows of a call's caller and callee, and which of the two has the call's figures.
#[derive(Clone, Copy)]
struct Arc {
    caller: usize,
    callee: usize,
    figures: usize,
}

/// A call is printed twice: in the block of its caller and in that of its callee. A threshold can
/// drop either copy.
#[derive(Default)]
struct PrintedArcs {
    at_caller: Vec<Arc>,
    at_callee: Vec<Arc>,
}

pub(super) fn add_calls(
    symbols: &Symbols,
    parts: &mut Parts,
    state: &mut ReadState,
) -> Result<(), Overflow> {
    let table = symbols.table;
    let mut calls: IndexMap<_, PrintedArcs> = IndexMap::default();
    for (figures, row) in table.rows.iter().enumerate() {
        let (caller, callee) = match row.role {
            Role::CallerOf(callee) => (figures, callee),
            Role::CalleeOf(caller) => (caller, figures),
            Role::Symbol | Role::Orphan => continue,
        };
        let copies =
            calls.entry((symbols.appearance(caller), symbols.appearance(callee))).or_default();
        let copies = if figures == caller { &mut copies.at_callee } else { &mut copies.at_caller };
        copies.push(Arc { caller, callee, figures });
    }
    if table.layout.has_callee_totals && !calls.is_empty() {
        let text =
            "a call graph of OProfile 0.8 has no figures for calls, so only self costs are kept";
        state.warnings.warn(None, text);
        return Ok(());
    }

    for PrintedArcs { at_caller, at_callee } in calls.values() {
        // If several functions look the same, only a function's own block tells which one is meant.
        let needs_callee_block =
            at_caller.first().is_none_or(|arc| symbols.is_ambiguous[arc.callee]);
        for arc in if needs_callee_block && !at_callee.is_empty() { at_callee } else { at_caller } {
            let is_guess = symbols.is_ambiguous[arc.figures] && arc.caller != arc.callee;
            let (site, target) = (table.rows[arc.caller].position, table.rows[arc.callee].position);
            for columns in parts.column_sets() {
                let counts = columns.of(table.counts(arc.figures));
                let Some(&count) = counts.iter().find(|&&count| count > 0) else { continue };
                let call = Call {
                    target_address: target.address,
                    target_line: target.line,
                    marks: Marks::ESTIMATED_COST.when(is_guess),
                    ..Call::new(site, symbols.functions[arc.callee], count)
                };
                symbols.enter(arc.caller, columns, parts, state)?;
                state.builder.add_call(call, counts)?;
            }
        }
    }
    Ok(())
}
