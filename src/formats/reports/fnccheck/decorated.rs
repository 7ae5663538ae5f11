//! The default output of `fncdump`: a table between bars, and a call graph with `[index]` references.

use bstr::ByteSlice;

use super::report::{FunctionRow, Report};
use super::second_report;
use crate::formats::Cause;
use crate::formats::input::fields::decimal;
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;

pub(super) fn is_start(line: &[u8]) -> bool {
    line.starts_with(b"|-----")
}

pub(super) fn read(
    lines: &mut Lines,
    report: &mut Report,
    state: &mut ReadState,
) -> Result<(), Cause> {
    let (mut is_in_table, mut is_in_graph) = (true, false);
    let mut head = None;
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        is_in_table &= text.starts_with(b"|");
        if is_in_graph && is_start(text) {
            return Err(second_report());
        } else if is_in_table {
            let is_row = text[1..].trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
            match parse_row(text) {
                Some(row) => report.rows.push(row),
                None if line.is_unterminated => state.warnings.unreadable(&line),
                // Rows are known by their position, so a lost one would shift all calls after it.
                None if is_row => {
                    return Err(Cause::invalid("a row lacks some of its seven columns"));
                }
                None => {}
            }
        } else if text.starts_with(b"Call-graph:") {
            is_in_graph = true;
        } else if is_in_graph && text.starts_with(b"'") {
            head = references(text).last().map(|row| (row, text.contains_str("called by:")));
            if head.is_none() || !text.ends_with(b":") && line.is_unterminated {
                state.warnings.unreadable(&line);
            }
        } else if let Some((head, are_callers)) = head.filter(|_| references(text).next().is_some())
        {
            for other in references(text) {
                report.relate(head, other, are_callers);
            }
        } else if text.ends_with(b":") {
            head = None;
        }
    }
    if is_in_graph && head.is_some_and(|(row, _)| row + 1 < report.rows.len()) {
        state.warnings.cut_short(lines.number(), "the call graph lacks its last functions");
    }
    Ok(())
}

/// The name comes last, and may hold bars of its own.
fn parse_row(text: &[u8]) -> Option<FunctionRow> {
    let fields: Vec<_> = text[1..].splitn_str(7, "|").collect();
    let [own, _, inclusive, _, calls, _, name] = fields[..] else { return None };
    let unbarred = name
        .strip_suffix(b"|")
        .filter(|name| !name.ends_with(b"operator") && !name.ends_with(b"operator|"));
    FunctionRow::parse(unbarred.unwrap_or(name), own, inclusive, calls)
}

/// Each `[index]`, but not the bound of an array in a name: `f(int (&) [4])`.
fn references(text: &[u8]) -> impl Iterator<Item = usize> {
    text.find_iter("[").filter_map(|start| {
        let (before, rest) = (&text[..start], &text[start + 1..]);
        let (digits, after) = rest.split_at(rest.find_not_byteset(b"0123456789")?);
        let is_in_name = ["(*) ", "(&) "].iter().any(|prefix| before.ends_with_str(prefix))
            || matches!(after.strip_prefix(b"]")?, [b')' | b'>' | b'[', ..]);
        decimal(digits).filter(|_| !is_in_name)?.try_into().ok()
    })
}
