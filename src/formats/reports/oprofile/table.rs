//! The rows of a symbol table or call graph.
//!
//! They are kept until the end, because only all of them together show where names end and which
//! program they belong to.

use std::ops::Range;

use super::layout::Layout;
use crate::formats::Cause;
use crate::formats::input::fields::is_rule;
use crate::formats::input::lines::Line;
use crate::formats::input::state::ReadState;
use crate::model::{FileId, Position};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Symbol,
    /// An indented row of a call graph, with the index of its block's own row.
    CallerOf(usize),
    CalleeOf(usize),
    /// An indented row whose block has no unindented row, or none so far.
    Orphan,
}

pub(super) struct SampleRow {
    pub role: Role,
    pub line: u64,
    pub position: Position,
    /// Its image, program and symbol, in `Table::text`.
    names: Range<usize>,
    /// Its detail rows, in `Table::details`.
    details: Range<usize>,
}

pub(super) struct Table {
    pub layout: Layout,
    pub rows: Vec<SampleRow>,
    /// One for each group of each row.
    counts: Vec<u64>,
    text: Vec<u8>,
    details: Vec<Position>,
    detail_counts: Vec<u64>,
    /// The samples of the latest symbol that no detail row has accounted for.
    unplaced: Vec<u64>,
    /// The counts of the current line.
    figures: Vec<u64>,
    /// The indentation of the latest rule, which is 0 unless the report was pasted.
    /// Only a call graph has rules, and only there does indentation mean anything.
    pub margin: Option<usize>,
    /// The latest symbol row, unless a rule has closed its block.
    symbol: Option<usize>,
    pub is_within_block: bool,
    /// Most rows repeat the file of the row before.
    latest_file: FileId,
}

impl Table {
    pub(super) fn new(layout: Layout, margin: Option<usize>) -> Self {
        Self {
            layout,
            rows: Vec::new(),
            counts: Vec::new(),
            text: Vec::new(),
            details: Vec::new(),
            detail_counts: Vec::new(),
            unplaced: Vec::new(),
            figures: Vec::new(),
            margin,
            symbol: None,
            is_within_block: false,
            latest_file: FileId::UNKNOWN,
        }
    }

    pub(super) fn names(&self, row: &SampleRow) -> &[u8] {
        &self.text[row.names.clone()]
    }

    pub(super) fn counts(&self, row: usize) -> &[u64] {
        &self.counts[row * self.layout.groups..][..self.layout.groups]
    }

    pub(super) fn details(&self, row: &SampleRow) -> impl Iterator<Item = (Position, &[u64])> {
        let counts =
            self.detail_counts[row.details.start * self.layout.groups..].chunks(self.layout.groups);
        self.details[row.details.clone()].iter().copied().zip(counts)
    }

    pub(super) fn has_details(&self) -> bool {
        !self.details.is_empty()
    }

    /// Whether the line was one of the table.
    #[inline]
    pub(super) fn add(&mut self, line: &Line, state: &mut ReadState) -> Result<bool, Cause> {
        let Some((position, names)) = self.parse(line.text, state) else {
            if is_rule(line.text) {
                self.margin = Some(line.indentation());
                (self.is_within_block, self.symbol) = (false, None);
            }
            return Ok(is_rule(line.text));
        };
        if names.is_empty() {
            return Ok(self.layout.has_address && self.add_detail(position, line, state));
        }
        let is_indented = self.margin.is_some_and(|margin| line.indentation() > margin);
        self.is_within_block = true;
        if names.ends_with(b" [self]") {
            let text = "the call graph has lost its indentation or its rules, which tell a function from its callers and callees; use it as `opreport` printed it";
            return if is_indented { Ok(true) } else { Err(Cause::invalid(text)) };
        }
        let role = match self.symbol {
            _ if !is_indented => self.start_symbol(),
            Some(symbol) => Role::CalleeOf(symbol),
            None => Role::Orphan,
        };
        self.rows.push(SampleRow {
            role,
            line: line.number,
            position,
            names: self.text.len()..self.text.len() + names.len(),
            details: self.details.len()..self.details.len(),
        });
        self.text.extend_from_slice(names);
        self.counts.extend_from_slice(&self.figures);
        Ok(true)
    }

    #[inline]
    fn parse<'a>(&mut self, text: &'a [u8], state: &mut ReadState) -> Option<(Position, &'a [u8])> {
        self.figures.clear();
        let (address, text) = self.layout.figures(text, &mut self.figures)?;
        if !self.layout.has_location {
            return Some((Position { address, ..Position::default() }, text));
        }
        let ((file, line), names) = self.layout.location(text)?;
        if state.builder.symbols.file(self.latest_file) != file {
            self.latest_file = state.builder.symbols.add_file(file);
        }
        Some((Position { file: self.latest_file, address, line }, names))
    }

    fn start_symbol(&mut self) -> Role {
        let symbol = self.rows.len();
        let callers = self.rows.iter_mut().rev().take_while(|row| row.role == Role::Orphan);
        for row in callers {
            row.role = Role::CallerOf(symbol);
        }
        self.symbol = Some(symbol);
        self.unplaced.clone_from(&self.figures);
        Role::Symbol
    }

    #[inline]
    fn add_detail(&mut self, position: Position, line: &Line, state: &mut ReadState) -> bool {
        let Some(symbol) = self.symbol.filter(|&symbol| symbol + 1 == self.rows.len()) else {
            return false;
        };
        if self.unplaced.iter().zip(&self.figures).any(|(left, count)| left < count) {
            let text =
                "skipped a detail row that exceeds its symbol's count; is a symbol row missing?";
            if line.is_unterminated {
                return false;
            }
            state.warnings.lost(line.number, text);
            return true;
        }
        for (left, count) in self.unplaced.iter_mut().zip(&self.figures) {
            *left -= count;
        }
        self.details.push(position);
        self.detail_counts.extend_from_slice(&self.figures);
        self.rows[symbol].details.end += 1;
        true
    }
}
