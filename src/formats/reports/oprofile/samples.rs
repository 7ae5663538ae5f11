//! Turning the rows of a table into self costs and calls.

use super::calls::add_calls;
use super::parts::{PartColumns, Parts};
use super::preamble::Preamble;
use super::symbols::Symbols;
use super::table::{Role, Table};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{Overflow, Positions};

pub(super) fn add_records(
    table: &Table,
    preamble: &Preamble,
    end: u64,
    state: &mut ReadState,
) -> Result<(), Cause> {
    if table.margin.is_some() && table.is_within_block {
        state.warnings.cut_short(end, "its last block has no closing rule");
    } else if let Some(row) = table.rows.iter().find(|row| row.role == Role::Orphan) {
        state.warnings.lost(row.line, "skipped a block that has no unindented row");
    }
    let layout = table.layout;
    let positions = if layout.has_address { Positions::BOTH } else { Positions::LINE };
    let has_calls = table.rows.iter().any(|row| row.role != Role::Symbol);
    let mut parts = Parts::new(preamble.groups(layout.groups, state)?, positions, has_calls);
    let symbols = Symbols::new(table, &parts, state);
    for columns in parts.column_sets() {
        for (index, row) in table.rows.iter().enumerate() {
            if row.role == Role::Symbol && columns.has_samples(table.counts(index)) {
                symbols.enter(index, columns, &mut parts, state)?;
                add_samples(table, index, columns, state)?;
            }
        }
    }
    Ok(add_calls(&symbols, &mut parts, state)?)
}

/// Detail rows repeat their symbol's samples, so the symbol's own row adds only the remainder.
fn add_samples(
    table: &Table,
    index: usize,
    columns: PartColumns,
    state: &mut ReadState,
) -> Result<(), Overflow> {
    let row = &table.rows[index];
    let mut unplaced = columns.of(table.counts(index)).to_vec();
    for (position, counts) in table.details(row).filter(|(_, counts)| columns.has_samples(counts)) {
        for (left, count) in unplaced.iter_mut().zip(columns.of(counts)) {
            *left -= count;
        }
        state.builder.add_cost(position, columns.of(counts))?;
    }
    if unplaced.iter().any(|&left| left > 0) {
        if table.has_details() && index + 1 == table.rows.len() {
            state.warnings.cut_short(
                row.line,
                "the detail rows fall short of their symbol's count, which is kept",
            );
        } else if table.has_details() {
            let text =
                "the detail rows fall short of their symbol's count; the symbol's count is kept";
            state.warnings.warn(row.line, text);
        }
        state.builder.add_cost(row.position, &unplaced)?;
    }
    Ok(())
}
