//! The report that `gprof` prints, in GNU or BSD style and in any language.
//!
//! Headings are translated and sections optional, so rows are known by their shape alone.

mod report;
mod rows;
mod unit;

use bstr::ByteSlice;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::is_rule;
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
use report::{Entry, Report};
use rows::GraphRow;
use unit::Unit;

pub(super) use unit::{event_of_unit, sampled_header};

pub(super) const NO_SAMPLES: &str = "the run has no samples: it was too short, or it waited or spent \
    its time in shared libraries, which gprof does not see; perf and Callgrind see those";

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "gprof",
    description: "a gprof report",
    converter: "gprof2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(is_signature), read },
};

fn is_signature(line: &[u8]) -> bool {
    ["Flat profile:", "Each sample counts as", "granularity: ", "ngranularity: ", "index % time"]
        .iter()
        .any(|start| line.starts_with_str(start))
        || matches!(GraphRow::parse(line, 2), Some(GraphRow::Flat(_) | GraphRow::Primary { .. }))
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    lines.drops_colors = true;
    let (mut report, mut entry, mut unit) = (Report::default(), Entry::default(), Unit::default());
    let (mut is_in_table, mut has_table) = (false, false);
    let mut ends_in_heading = false;
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        ends_in_heading = ["index %", "granularity:", "Call graph"]
            .iter()
            .any(|heading| text.starts_with_str(heading));
        match GraphRow::parse(text, unit.places()) {
            Some(GraphRow::Flat(row)) => {
                if report.is_restarted_by(&row) {
                    std::mem::take(&mut report).add_records(&unit, line.number, state)?;
                }
                report.add_flat(&row);
            }
            Some(GraphRow::Primary { function, own }) => {
                if report.has_entry(function.index) {
                    std::mem::take(&mut report).add_records(&unit, line.number, state)?;
                }
                if entry.has_primary() {
                    report.add_entry(std::mem::take(&mut entry));
                }
                entry.set_primary(&function, own);
            }
            Some(GraphRow::Arc { function, count }) => entry.add_arc(&function, count),
            Some(GraphRow::NoCaller) => {}
            None if is_rule(text) => report.add_entry(std::mem::take(&mut entry)),
            None => {
                let looks_like_row = matches!(text[0], b'0'..=b'9' | b'[');
                if looks_like_row && is_in_table {
                    state.warnings.unreadable(&line);
                }
                is_in_table = looks_like_row && is_in_table || unit.read_heading(text);
                has_table |= is_in_table;
                continue;
            }
        }
        (is_in_table, has_table) = (true, true);
    }
    if !has_table {
        return Err(Cause::invalid("the input ends before the first table of gprof's report"));
    }
    if !entry.is_empty() {
        state.warnings.cut_short(lines.number(), "its last entry has no closing rule");
        report.add_entry(entry);
    } else if ends_in_heading {
        state.warnings.cut_short(lines.number(), "it ends in the heading of the call graph");
    }
    Ok(report.add_records(&unit, lines.number(), state)?)
}
