//! The figures of records: positions, costs, and the counts of calls and jumps.
//!
//! They need no names, so they can be read on another core than the lines around them.

use super::header::Columns;
use super::numbers::{Coordinates, Malformed, Numbers, starts_numbers};
use super::plain::{ParsedLine, plain_line};
use super::writers::{Dialect, Quirks};
use crate::formats::Cause;
use crate::formats::input::fields::words;
use crate::formats::input::lines::Line;
use crate::formats::input::problem::{Warnings, quoted};
use crate::model::{Builder, Call, Caveat, FileId, FunctionId, Jump, Marks, Overflow, Position};

/// Where the records of the current function go.
pub(super) trait Sink {
    fn add_cost(&mut self, at: Position, costs: &[u64]) -> Result<(), Overflow>;
    fn add_call(&mut self, call: Call, costs: &[u64]) -> Result<(), Overflow>;
    fn add_jump(&mut self, jump: Jump) -> Result<(), Overflow>;
}

impl Sink for Builder {
    #[inline(always)]
    fn add_cost(&mut self, at: Position, costs: &[u64]) -> Result<(), Overflow> {
        self.add_cost(at, costs)
    }

    fn add_call(&mut self, call: Call, costs: &[u64]) -> Result<(), Overflow> {
        self.add_call(call, costs)
    }

    fn add_jump(&mut self, jump: Jump) -> Result<(), Overflow> {
        self.add_jump(jump)
    }
}

/// What the lines with names have said about the record that starts.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Call {
        callee: FunctionId,
        marks: Marks,
        reenters: bool,
    },
    /// A call of the stand-in for no caller.
    IgnoredCall,
    Jump {
        target_file: FileId,
        is_conditional: bool,
    },
}

/// The first line of a record, which the next line of numbers completes.
#[derive(Clone, Copy)]
enum Started {
    Call(Call),
    Jump(Jump),
    Ignored,
}

impl Started {
    #[inline(never)]
    fn complete(&self, at: Position, costs: &[u64], sink: &mut impl Sink) -> Result<(), Overflow> {
        match *self {
            Self::Call(call) => sink.add_call(Call { site: at, ..call }, costs),
            Self::Jump(jump) => {
                sink.add_jump(Jump { source: at, ..jump })?;
                if costs.is_empty() { Ok(()) } else { sink.add_cost(at, costs) }
            }
            Self::Ignored => Ok(()),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Figures {
    columns: Columns,
    dialect: Dialect,
    /// What relative positions count from, and the one before that.
    position: Coordinates,
    position_before: Coordinates,
    started: Option<Started>,
    /// Room for the costs of one line.
    costs: Vec<u64>,
}

impl Figures {
    /// The position stays, as it does in Callgrind's files.
    pub(super) fn open_part(&mut self, columns: Columns, dialect: Dialect, events: usize) {
        *self = Self { columns, dialect, started: None, costs: vec![0; events], ..*self };
    }

    pub(super) fn is_within_record(&self) -> bool {
        self.started.is_some()
    }

    /// Tells whether a record lacks its second line.
    pub(super) fn abandon_record(&mut self) -> bool {
        self.started.take().is_some()
    }

    /// Whether a line of numbers can be read without the lines before it.
    pub(super) fn is_absolute(&self, text: &[u8]) -> bool {
        words(text).take(self.columns.count()).all(|word| word[0].is_ascii_digit())
    }

    pub(super) fn costs(&mut self, text: &[u8]) -> Option<&[u64]> {
        Numbers::new(text).costs(&mut self.costs).ok()
    }

    /// Takes what follows `calls=`, `jump=` or `jcnd=`.
    #[inline]
    pub(super) fn start_record(&mut self, start: Start, text: &[u8]) -> Result<(), Malformed> {
        let mut numbers = Numbers::new(text);
        let (count, has_slash) = numbers.count()?;
        self.started = Some(match start {
            Start::IgnoredCall => Started::Ignored,
            Start::Call { callee, marks, reenters } => {
                let base = match self.dialect.has(Quirks::TARGET_FROM_EARLIER_LINE) {
                    true => self.position_before,
                    false => self.position,
                };
                let Position { address: target_address, line: target_line, .. } =
                    numbers.target(self.columns, base).in_file(FileId::UNKNOWN);
                let site = Position::default();
                Started::Call(Call {
                    site,
                    callee,
                    target_address,
                    target_line,
                    count,
                    marks,
                    reenters,
                })
            }
            Start::Jump { target_file, is_conditional } => {
                // Callgrind writes `taken/executed`, and the specification `executed taken`.
                let (taken, executed) = match (is_conditional, has_slash) {
                    (false, _) => (count, None),
                    (true, true) => (count, Some(numbers.count()?.0)),
                    (true, false) => (numbers.count()?.0, Some(count)),
                };
                let target = numbers.target(self.columns, self.position).in_file(target_file);
                Started::Jump(Jump { source: Position::default(), target, taken, executed })
            }
        });
        Ok(())
    }

    /// Takes the well-formed lines of numbers that `text` starts with, raises `line` for each,
    /// and gives the rest with what is wrong with its first line, if that is one of numbers too.
    #[inline(never)]
    pub(super) fn add_numbers<'t>(
        &mut self,
        mut text: &'t [u8],
        file: FileId,
        line: &mut u64,
        sink: &mut impl Sink,
        warnings: &mut Warnings,
    ) -> Result<(&'t [u8], Option<Malformed>), Overflow> {
        while text.first().is_some_and(|&first| starts_numbers(first)) {
            let plain = plain_line(text, self.columns, self.position, &mut self.costs);
            let ParsedLine { coordinates, costs, next_lines } = match plain {
                Some(plain) => plain,
                None => match self.any_line(text, *line + 1, warnings) {
                    Ok(read) => read,
                    Err(problem) => return Ok((text, Some(problem))),
                },
            };
            let costs = &self.costs[..costs];
            *line += 1;
            let at = coordinates.in_file(file);
            if let Some(started) = &self.started {
                started.complete(at, costs, sink)?;
                self.started = None;
                if !self.dialect.has(Quirks::SECOND_LINE_STAYS) {
                    self.position = coordinates;
                }
            } else {
                sink.add_cost(at, costs)?;
                (self.position_before, self.position) = (self.position, coordinates);
            }
            text = next_lines;
        }
        Ok((text, None))
    }

    #[inline(never)]
    fn any_line<'t>(
        &mut self,
        text: &'t [u8],
        line: u64,
        warnings: &mut Warnings,
    ) -> Result<ParsedLine<'t>, Malformed> {
        let mut numbers = Numbers::new(text);
        let coordinates = numbers.position(self.columns, self.position)?;
        let costs = numbers.costs(&mut self.costs)?.len();
        if numbers.has_negative_cost {
            warnings.warn_with(Caveat::NegativeCosts, line, "a negative cost counts as 0");
        }
        if numbers.has_negative_position {
            warnings.warn(line, "a position below 0 counts as unknown");
        }
        Ok(ParsedLine { coordinates, costs, next_lines: numbers.next_lines() })
    }

    /// Takes one line of numbers, without white space at either end.
    pub(super) fn add_line(
        &mut self,
        &Line { text, number, .. }: &Line,
        file: FileId,
        sink: &mut impl Sink,
        warnings: &mut Warnings,
    ) -> Result<(), Cause> {
        match self.add_numbers(text, file, &mut (number - 1), sink, warnings)? {
            (_, Some(problem)) => Err(Cause::invalid(format!("{problem}: {}", quoted(text)))),
            (_, None) => Ok(()),
        }
    }
}
