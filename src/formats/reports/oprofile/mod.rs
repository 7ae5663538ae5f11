//! The text output of OProfile's `opreport`, from 0.8 to 1.4.
//!
//! A report is a [`Preamble`], which says what the columns count, followed by [`Rows`]: a [`Table`]
//! of symbols or a [`Summary`] of images.

mod calls;
mod layout;
mod names;
mod parts;
mod preamble;
mod programs;
mod samples;
mod summary;
mod symbols;
mod table;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::is_rule;
use crate::formats::input::lines::{Line, Lines};
use crate::formats::input::state::ReadState;
use layout::Layout;
use preamble::Preamble;
use summary::Summary;
use table::Table;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "oprofile",
    description: "the output of `opreport`",
    converter: "op2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(is_signature), read },
};

fn is_signature(line: &[u8]) -> bool {
    preamble::is_signature(line)
        || is_xml(line)
        || Layout::is_title(line)
        || summary::is_title(line)
        || Layout::of_untitled_row(line).is_some()
}

fn is_xml(line: &[u8]) -> bool {
    line.starts_with(b"<profile schemaversion")
}

enum Rows {
    Symbols(Box<Table>),
    Images(Summary),
}

impl Rows {
    /// The rows that start with this line, if it is a title, or the first row of a report without
    /// one. `rule` is the indentation of the line before, if that is a separator, as above a call
    /// graph.
    fn starting_at(
        line: &Line,
        rule: Option<usize>,
        state: &mut ReadState,
    ) -> Result<Option<Self>, Cause> {
        let text = line.text.trim_ascii_start();
        if is_xml(text) {
            return Err(Cause::invalid("XML is not read; run `opreport -gdf`, without --xml"));
        }
        if Layout::is_title(text) {
            return Ok(Some(Self::Symbols(Table::new(Layout::of_title(text)?, None).into())));
        }
        if summary::is_title(text) {
            return Ok(Some(Self::Images(Summary::of_title(text)?)));
        }
        let Some(layout) = Layout::of_untitled_row(line.text) else { return Ok(None) };
        layout::refuse_comparison(text)?;
        let mut rows = match summary::is_row(line.text, layout) {
            true => Self::Images(Summary::new(layout.groups)),
            false => Self::Symbols(Table::new(layout, rule).into()),
        };
        rows.add(line, state)?;
        Ok(Some(rows))
    }

    /// Whether the line was one of them.
    fn add(&mut self, line: &Line, state: &mut ReadState) -> Result<bool, Cause> {
        match self {
            Self::Symbols(table) => table.add(line, state),
            Self::Images(summary) => Ok(summary.add(line)),
        }
    }

    fn add_records(
        self,
        preamble: &Preamble,
        line: u64,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        match self {
            Self::Symbols(table) => samples::add_records(&table, preamble, line, state),
            Self::Images(summary) => summary.add_records(preamble, state),
        }
    }
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    lines.drops_colors = true;
    let mut preamble = Preamble::default();
    let mut rows: Option<Rows> = None;
    let (mut has_report, mut rule) = (false, None);
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        if let Some(current) = &mut rows {
            if current.add(&line, state)? {
                continue;
            }
            if !preamble::is_signature(text) && !Layout::is_title(text) {
                if !preamble::is_message(text) {
                    state.warnings.unreadable(&line);
                }
                continue;
            }
            // Another report follows.
            if let Some(rows) = rows.take() {
                rows.add_records(&preamble, line.number, state)?;
            }
            if !Layout::is_title(text) {
                preamble = Preamble::default();
            }
        }
        if !preamble.add(text) && !is_rule(text) {
            rows = Rows::starting_at(&line, rule, state)?;
            has_report |= rows.is_some();
        }
        rule = is_rule(text).then(|| line.indentation());
    }
    state.warnings.expect_line_end(lines);
    match rows {
        Some(rows) => rows.add_records(&preamble, lines.number(), state),
        None if has_report => {
            state.warnings.cut_short(lines.number(), "its last report has no table");
            Ok(())
        }
        None => Err(Cause::invalid("the input ends before the table that `opreport` prints")),
    }
}
