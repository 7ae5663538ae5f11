//! The image summary: a row for each program, and below it one for each of its images.

use bstr::{BString, ByteSlice};

use super::layout::{Layout, refuse_comparison};
use super::parts::Parts;
use super::preamble::Preamble;
use crate::formats::Cause;
use crate::formats::input::fields::{decimal, first_word, is_rule};
use crate::formats::input::lines::Line;
use crate::formats::input::state::ReadState;
use crate::model::{Position, Positions};

pub(super) fn is_title(line: &[u8]) -> bool {
    line.starts_with(b"samples|")
}

/// Only a summary aligns its first count to the right, and has a single space before the name.
pub(super) fn is_row(line: &[u8], layout: Layout) -> bool {
    const COUNT_WIDTH: usize = 9;
    let is_close = |(_, name): (_, &[u8])| !line[..line.len() - name.len()].ends_with(b"  ");
    !layout.has_address
        && end_of_first_count(line) >= COUNT_WIDTH
        && layout.figures(line, &mut Vec::new()).is_some_and(is_close)
}

fn end_of_first_count(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len() + first_word(line).0.len()
}

struct Program {
    name: BString,
    line: u64,
    /// The samples that no image row has accounted for.
    unplaced: Vec<u64>,
    images: Vec<(BString, Vec<u64>)>,
    /// Where the first count of its row ends.
    margin: usize,
    /// Whether titles followed its row, and so do image rows.
    has_nested_titles: bool,
    has_indented_images: bool,
}

pub(super) struct Summary {
    groups: usize,
    programs: Vec<Program>,
}

impl Summary {
    pub(super) fn new(groups: usize) -> Self {
        Self { groups, programs: Vec::new() }
    }

    pub(super) fn of_title(title: &[u8]) -> Result<Self, Cause> {
        refuse_comparison(title)?;
        Ok(Self::new(title.find_iter("samples|").count()))
    }

    /// Whether the line was one of the summary.
    pub(super) fn add(&mut self, line: &Line) -> bool {
        if line.text.ends_with(b"|") || is_rule(line.text) {
            if let Some(program) = self.programs.last_mut() {
                program.has_nested_titles = true;
            }
            return true;
        }
        let Some((counts, name)) = self.row(line.text) else { return false };
        let indent = &line.text[..line.indentation()];
        let margin = end_of_first_count(line.text);
        if let Some(program) = self.programs.last_mut() {
            let is_indented =
                indent.contains(&b'\t') || !indent.is_empty() && margin > program.margin;
            // Where the indentation is lost, image rows last until they add up to their program.
            let is_expected = program.has_nested_titles && !program.has_indented_images;
            let fits = program.unplaced.iter().zip(&counts).all(|(left, count)| left >= count);
            if fits && (is_indented || is_expected) {
                program.has_indented_images |= is_indented;
                for (left, count) in program.unplaced.iter_mut().zip(&counts) {
                    *left -= count;
                }
                program.images.push((name.into(), counts));
                return true;
            }
            if is_indented && program.has_nested_titles {
                return false;
            }
        }
        self.programs.push(Program {
            name: name.into(),
            line: line.number,
            unplaced: counts,
            images: Vec::new(),
            margin,
            has_nested_titles: false,
            has_indented_images: false,
        });
        true
    }

    fn row<'a>(&self, mut text: &'a [u8]) -> Option<(Vec<u64>, &'a [u8])> {
        let mut counts = Vec::new();
        for _ in 0..self.groups {
            let (count, rest) = first_word(text);
            counts.push(decimal(count)?);
            rest.first().filter(|first| first.is_ascii_digit())?;
            text = first_word(rest).1;
        }
        (!text.is_empty()).then_some((counts, text))
    }

    /// Each image becomes one function named after it, as `opreport` does for one without symbols.
    pub(super) fn add_records(
        self,
        preamble: &Preamble,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        let mut parts = Parts::new(preamble.groups(self.groups, state)?, Positions::LINE, false);
        for mut program in self.programs {
            let is_whole = program.images.is_empty() && !program.has_nested_titles;
            if !is_whole && program.unplaced.iter().any(|&left| left > 0) {
                let text =
                    "the image rows fall short of their program's count; the rest is kept as `???`";
                state.warnings.warn(program.line, text);
            }
            let rest = if is_whole { program.name.clone() } else { BString::default() };
            program.images.push((rest, program.unplaced));
            for (image, counts) in &program.images {
                for columns in parts.column_sets().filter(|columns| columns.has_samples(counts)) {
                    let function = state.function(image, b"", image);
                    let function = state.builder.symbols.add_function(function);
                    parts.enter(columns, &program.name, function, &mut state.builder)?;
                    state.builder.add_cost(Position::default(), columns.of(counts))?;
                }
            }
        }
        Ok(())
    }
}
