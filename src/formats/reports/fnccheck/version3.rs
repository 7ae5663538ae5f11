//! The output of `fcdump`: a table, and for each of its rows a list of callees or callers by name.

use bstr::ByteSlice;

use super::namesakes::{ListedCall, resolve};
use super::report::{FunctionRow, Report};
use super::second_report;
use crate::formats::Cause;
use crate::formats::input::fields::decimal;
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;

pub(super) fn is_start(line: &[u8]) -> bool {
    line.starts_with(b"-------|")
}

/// `bars` is how many separate the columns of the table.
pub(super) fn read(
    bars: usize,
    lines: &mut Lines,
    report: &mut Report,
    state: &mut ReadState,
) -> Result<(), Cause> {
    let mut items = Vec::new();
    let (mut is_in_table, mut is_in_graph) = (true, false);
    let (mut head, mut heads, mut awaits_list) = (None, 0, false);
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        is_in_table &= text[0].is_ascii_digit() || text.contains(&b'|');
        if is_start(text) {
            return Err(second_report());
        } else if is_in_table {
            match parse_row(text, bars) {
                Some(row) => report.rows.push(row),
                None => state.warnings.unreadable(&line),
            }
        } else if text.starts_with(b"Call-graph:") || text.starts_with(b"Detected cycle") {
            is_in_graph = text.starts_with(b"Call-graph:");
        } else if !is_in_graph {
            continue;
        } else if let Some((name, lists_callers)) = parse_head(text) {
            // Heads come in the order of the table, which tells functions of one name apart.
            let mut rows = (heads..report.rows.len()).chain(0..heads.min(report.rows.len()));
            head = rows.find(|&row| report.rows[row].name == name).map(|row| (row, lists_callers));
            heads = head.map_or(heads, |(row, _)| row + 1);
            awaits_list = true;
            if head.is_none() {
                state.warnings.unreadable(&line);
            }
        } else if let Some((head, is_caller)) = head {
            awaits_list = false;
            let listed = parse_items(text);
            items.extend(listed.map(|(count, name)| ListedCall {
                head,
                is_caller,
                count,
                name: name.into(),
            }));
        }
    }
    if is_in_graph && (awaits_list || heads < report.rows.len()) {
        state.warnings.cut_short(lines.number(), "the call graph lacks its last functions");
    }
    resolve(&items, report);
    Ok(())
}

/// Total time comes first. The name comes last, and may hold bars of its own.
fn parse_row(text: &[u8], bars: usize) -> Option<FunctionRow> {
    let fields: Vec<_> = text.splitn_str(bars + 1, "|").collect();
    let [inclusive, _, own, .., calls, name] = fields[..] else { return None };
    FunctionRow::parse(name, own, inclusive, calls).filter(|_| fields.len() == bars + 1)
}

fn parse_head(text: &[u8]) -> Option<(&[u8], bool)> {
    let text = text.strip_prefix(b"'")?;
    let callees = text.strip_suffix(b"' calls:").map(|name| (name, false));
    callees.or(text.strip_suffix(b"' called by:").map(|name| (name, true)))
}

/// `(3) name (1) other name`. Names hold spaces and brackets too.
fn parse_items(text: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    let item_at = |start: usize| {
        let rest = &text[start + 1..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_set_off =
            (start == 0 || text[start - 1] == b' ') && rest[digits..].starts_with(b") ");
        decimal(&rest[..digits])
            .filter(|_| is_set_off)
            .map(|count| (start, count, start + digits + 3))
    };
    let mut starts = text.find_iter("(").filter_map(item_at).peekable();
    std::iter::from_fn(move || {
        let (_, count, name) = starts.next()?;
        let end = starts.peek().map_or(text.len(), |&(next, ..)| next);
        Some((count, text[name..end].trim_ascii()))
    })
}
