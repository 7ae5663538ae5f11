//! Turning the rows of a table into functions.

use rustc_hash::FxHashMap;

use super::names::{Names, Splitter};
use super::parts::{PartColumns, Parts};
use super::programs::{ProgramCandidates, name_programs};
use super::table::{Role, Table};
use crate::formats::input::state::ReadState;
use crate::model::{Function, FunctionId, Namesakes, Overflow, Position};

/// A table with the function of each row.
pub(super) struct Symbols<'a> {
    pub table: &'a Table,
    /// For each row, unless it has too few columns.
    names: Vec<Option<Names<'a>>>,
    pub functions: Vec<FunctionId>,
    /// For each row, whether the report has other functions that look exactly like its own.
    pub is_ambiguous: Vec<bool>,
    /// For each class of samples, the program of the rows that name none.
    unnamed_programs: Vec<Vec<u8>>,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(table: &'a Table, parts: &Parts, state: &mut ReadState) -> Self {
        let texts = table.rows.iter().map(|row| table.names(row));
        let splitter = Splitter::new(table.layout.names, table.layout.is_padded, texts.clone());
        let mut symbols = Self {
            table,
            names: texts.map(|text| splitter.split(text).map(with_stand_in_image)).collect(),
            functions: Vec::new(),
            is_ambiguous: Vec::new(),
            unnamed_programs: Vec::new(),
        };
        for (row, _) in table.rows.iter().zip(&symbols.names).filter(|(_, names)| names.is_none()) {
            let text = "a row lacks its names, as in a report that is cut short; its samples are kept as `???`";
            state.warnings.lost(row.line, text);
        }
        symbols.name_programs(parts, state);
        symbols.identify(state);
        symbols
    }

    /// Makes the function of a row the builder's current one.
    pub(super) fn enter(
        &self,
        row: usize,
        columns: PartColumns,
        parts: &mut Parts,
        state: &mut ReadState,
    ) -> Result<(), Overflow> {
        let named = self.names[row].and_then(|names| names.program);
        let program = named.unwrap_or_else(|| &self.unnamed_programs[columns.class]);
        parts.enter(columns, program, self.functions[row], &mut state.builder)
    }

    /// All that a row says about its function, which is the same wherever that is listed.
    pub(super) fn appearance(&self, row: usize) -> (Option<Names<'a>>, Position) {
        (self.names[row], self.table.rows[row].position)
    }

    fn name_programs(&mut self, parts: &Parts, state: &mut ReadState) {
        if self.names.iter().all(|names| names.is_some_and(|names| names.program.is_some())) {
            return;
        }
        let candidates_of = |columns: PartColumns| {
            let mut candidates = ProgramCandidates::default();
            for (row, names) in self.names.iter().enumerate() {
                // Without full paths, only its stand-in symbol `/ext4` shows `ext4` to be a module.
                let is_module = |names: &Names| names.symbol.strip_prefix(b"/") == names.image;
                let names = names.filter(|names| names.program.is_none() && !is_module(names));
                let image = names.and_then(|names| names.image);
                if let Some(image) = image.filter(|_| columns.has_samples(self.table.counts(row))) {
                    candidates.add(image);
                }
            }
            candidates
        };
        let candidates: Vec<_> = parts.column_sets().map(candidates_of).collect();
        self.unnamed_programs = name_programs(&candidates, state);
    }

    /// Static functions may share a name. They are numbered by address, so that runs agree,
    /// and where nothing tells them apart, in the order of their rows.
    fn identify(&mut self, state: &mut ReadState) {
        let rows = &self.table.rows;
        let mut repeats: FxHashMap<_, u32> = FxHashMap::default();
        let mut identities: Vec<(Function, u64, u32, u32, usize)> = Vec::with_capacity(rows.len());
        for (index, (row, names)) in rows.iter().zip(&self.names).enumerate() {
            let (image, symbol) = names.map_or_else(Default::default, |names| {
                (names.image.unwrap_or_default(), names.symbol)
            });
            let function =
                Function { file: row.position.file, ..state.unfolded_function(image, b"", symbol) };
            let mut repeat = 0;
            if row.role == Role::Symbol && !self.table.layout.has_address {
                repeat = *repeats
                    .entry(self.appearance(index))
                    .and_modify(|seen| *seen += 1)
                    .or_default();
            }
            identities.push((function, row.position.address, row.position.line, repeat, index));
        }
        identities.sort_unstable_by_key(|&(function, address, line, repeat, _)| {
            (function.name, function.object, function.file, address, line, repeat)
        });

        self.functions = vec![FunctionId::UNKNOWN; rows.len()];
        let mut namesakes = Namesakes::default();
        for same in identities.chunk_by(|a, b| (a.0, a.1, a.2, a.3) == (b.0, b.1, b.2, b.3)) {
            let function = state.add_namesake(same[0].0, &mut namesakes);
            for &(.., row) in same {
                self.functions[row] = function;
            }
        }
        let is_repeated =
            |row| repeats.get(&self.appearance(row)).is_some_and(|&repeat| repeat > 0);
        self.is_ambiguous = (0..rows.len()).map(is_repeated).collect();
    }
}

/// An image without symbols has its path as the symbol. That path names the image if no column
/// does.
fn with_stand_in_image(names: Names) -> Names {
    Names { image: names.image.or(names.symbol.starts_with(b"/").then_some(names.symbol)), ..names }
}
