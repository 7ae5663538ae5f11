//! `fncdump +calls -no-decoration`: sections between `>name` and `<`.

use bstr::ByteSlice;

use super::report::{FunctionRow, Report};
use super::second_report;
use crate::formats::Cause;
use crate::formats::input::fields::{decimal, first_word, words};
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Profile,
    CallGraph,
    Other,
}

impl Section {
    pub(super) fn of(line: &[u8]) -> Self {
        match line {
            _ if line.starts_with(b">profile") => Self::Profile,
            _ if line.starts_with(b">callgraph") => Self::CallGraph,
            _ => Self::Other,
        }
    }
}

pub(super) fn is_start(line: &[u8]) -> bool {
    Section::of(line) != Section::Other
        || line.starts_with(b">minmax")
        || line.starts_with(b">cycles")
}

pub(super) fn read(
    first: Section,
    lines: &mut Lines,
    report: &mut Report,
    state: &mut ReadState,
) -> Result<(), Cause> {
    let mut section = Some(first);
    // The row that the next line's indexes are related to, and whether they are its callers.
    let mut head = None;
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        match (section, text[0]) {
            (_, b'>') if is_start(text) => {
                section = Some(Section::of(text));
                if section == Some(Section::Profile) && !report.rows.is_empty() {
                    return Err(second_report());
                }
            }
            (_, b'<') => section = None,
            // Rows are known by their position, so a lost one would shift all calls after it.
            (Some(Section::Profile), b'0'..=b'9') => match parse_row(text) {
                Some(row) => report.rows.push(row),
                None if line.is_unterminated => state.warnings.unreadable(&line),
                None => {
                    return Err(Cause::invalid(
                        "a row of `>profile` lacks some of its seven fields",
                    ));
                }
            },
            (Some(Section::CallGraph), b'*' | b'>') => {}
            (Some(Section::CallGraph), _) => {
                let indexes: Option<Vec<_>> = words(text).map(index).collect();
                if let (Some(indexes), Some((head, are_callers))) = (indexes, head) {
                    for other in indexes {
                        report.relate(head, other, are_callers);
                    }
                } else {
                    head = parse_head(text);
                    if head.is_none() {
                        state.warnings.unreadable(&line);
                    }
                }
            }
            _ => {}
        }
    }
    if section.is_some() {
        state.warnings.cut_short(lines.number(), "its last section is not closed");
    }
    Ok(())
}

fn index(word: &[u8]) -> Option<usize> {
    decimal(word)?.try_into().ok()
}

fn parse_row(mut text: &[u8]) -> Option<FunctionRow> {
    let [own, _, inclusive, _, calls, _] = [(); 6].map(|()| {
        let word;
        (word, text) = first_word(text);
        word
    });
    let name = match text.strip_prefix(b"\"") {
        Some(quoted) => quoted.rsplit_once_str("\"")?.0,
        None => text,
    };
    FunctionRow::parse(name, own, inclusive, calls)
}

/// `"name" index`, with one more field if callers follow.
fn parse_head(text: &[u8]) -> Option<(usize, bool)> {
    let after_name = match text.strip_prefix(b"\"") {
        Some(quoted) => quoted.split_once_str("\" ").or(quoted.split_once_str("\"\t"))?.1,
        None => first_word(text).1,
    };
    let (row, rest) = first_word(after_name);
    Some((index(row)?, !rest.is_empty()))
}
