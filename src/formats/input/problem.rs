//! What can be wrong with an input: errors that stop the reading, and warnings that do not.

use std::panic::Location;
use std::{fmt, io};

use crate::model::{Caveat, Overflow, TooManyEvents};
use crate::names::printable;

/// Why an input could not be read, and where.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The line that was being read, counted from 1.
    pub line: Option<u64>,
    /// What went wrong.
    pub cause: Cause,
}

impl<C: Into<Cause>> From<C> for Error {
    fn from(cause: C) -> Self {
        Self { line: None, cause: cause.into() }
    }
}

/// What an [`Error`] is about.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A sum is too large.
    #[error(transparent)]
    Overflow(#[from] Overflow),
    /// There is nothing but white space.
    #[error("the input is empty")]
    Empty,
    /// The content is in none of the [formats](crate::formats::Format::ALL).
    #[error("this is no profile in a known format")]
    Unrecognised,
    /// The content breaks the rules of its format, or is a form of it that cannot be read.
    #[error("{0}")]
    Invalid(String),
}

impl Cause {
    pub(in crate::formats) fn invalid(text: impl fmt::Display) -> Self {
        Self::Invalid(text.to_string())
    }
}

impl From<TooManyEvents> for Cause {
    fn from(problem: TooManyEvents) -> Self {
        Self::invalid(problem)
    }
}

/// Something about an input that its user should know. Repeats are counted, not listed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Warning {
    /// Where it first occurred.
    pub line: Option<u64>,
    /// How often it occurred.
    pub count: u64,
    /// Whether it only tells of a limit of the format, so that the input itself is sound.
    pub is_note: bool,
    /// Whether it says that the input is cut short.
    pub is_cut: bool,
    /// The caveat to record in the input's parts. It is stored in the profile, so it reaches the
    /// next command in a pipe, which a warning does not.
    pub(in crate::formats) caveat: Option<Caveat>,
    text: String,
    /// The place in the code that raised it, which is what makes two warnings the same kind.
    origin: &'static Location<'static>,
}

impl Warning {
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.origin == other.origin
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.count {
            count if count == 1 || self.is_note => formatter.write_str(&self.text),
            count => write!(formatter, "{} (and {} more like it)", self.text, count - 1),
        }
    }
}

/// The warnings about one input.
#[derive(Default)]
pub(in crate::formats) struct Warnings(Vec<Warning>);

impl Warnings {
    #[track_caller]
    pub(in crate::formats) fn warn(
        &mut self,
        line: impl Into<Option<u64>>,
        text: impl fmt::Display,
    ) {
        self.add(Location::caller(), line.into(), &text);
    }

    #[track_caller]
    pub(in crate::formats) fn note(&mut self, text: impl fmt::Display) {
        self.add(Location::caller(), None, &text).is_note = true;
    }

    /// A warning that changes how the figures are to be read.
    #[track_caller]
    pub(in crate::formats) fn warn_with(
        &mut self,
        caveat: Caveat,
        line: impl Into<Option<u64>>,
        text: impl fmt::Display,
    ) {
        self.add(Location::caller(), line.into(), &text).caveat = Some(caveat);
    }

    /// Some cost or calls of the run are missing.
    #[track_caller]
    pub(in crate::formats) fn lost(
        &mut self,
        line: impl Into<Option<u64>>,
        text: impl fmt::Display,
    ) {
        self.warn_with(Caveat::Incomplete, line, text);
    }

    /// The input ends too early. Several signs of that make one warning.
    pub(in crate::formats) fn cut_short(&mut self, line: impl Into<Option<u64>>, sign: &str) {
        if !self.0.iter().any(|warning| warning.is_cut) {
            let text = format_args!("the input is cut short: {sign}");
            let warning = self.add(Location::caller(), line.into(), &text);
            (warning.is_cut, warning.caveat) = (true, Some(Caveat::Incomplete));
        }
    }

    /// For a format whose writers end every line, and that has no other mark at its end.
    pub(in crate::formats) fn expect_line_end(&mut self, lines: &super::lines::Lines) {
        if lines.is_unterminated() {
            self.cut_short(lines.number(), "its last line has no line end");
        }
    }

    /// Warns of a line among the rows of a report that is not a valid row.
    pub(in crate::formats) fn unreadable(&mut self, line: &super::lines::Line) {
        if line.is_unterminated {
            self.cut_short(line.number, "its last line is incomplete");
        } else {
            let text = quoted(line.text);
            let text = format_args!("skipped a line that could not be read: {text}");
            let warning = self.add(Location::caller(), Some(line.number), &text);
            // A line without a figure held no cost.
            if line.text.iter().any(u8::is_ascii_digit) {
                warning.caveat = Some(Caveat::Incomplete);
            }
        }
    }

    /// Adds the warnings about lines that another core has read, each at the place of its line.
    pub(in crate::formats) fn absorb(&mut self, other: Self) {
        for mut warning in other.0 {
            if let Some(index) = self.0.iter().position(|known| known.is_like(&warning)) {
                let known = &mut self.0[index];
                (known.count, known.caveat) =
                    (known.count + warning.count, known.caveat.or(warning.caveat));
                if known.line <= warning.line {
                    continue;
                }
                let Warning { count, caveat, .. } = self.0.remove(index);
                warning = Warning { count, caveat, ..warning };
            }
            let later = self.0.iter().position(|known| known.line > warning.line);
            self.0.insert(later.unwrap_or(self.0.len()), warning);
        }
    }

    pub(in crate::formats) fn take(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.0)
    }

    /// The warning of this `origin`, new or counted once more.
    fn add(
        &mut self,
        origin: &'static Location<'static>,
        line: Option<u64>,
        text: &dyn fmt::Display,
    ) -> &mut Warning {
        let known = self.0.iter().position(|warning| warning.origin == origin);
        let index = known.unwrap_or_else(|| {
            let (text, is_note, is_cut) = (text.to_string(), false, false);
            self.0.push(Warning { line, count: 0, is_note, is_cut, caveat: None, text, origin });
            self.0.len() - 1
        });
        self.0[index].count += 1;
        &mut self.0[index]
    }
}

/// The start of a piece of input, fit for a message.
pub(in crate::formats) fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let text = text.trim_ascii();
    let start = printable(&text[..text.len().min(LONGEST)]);
    format!("`{start}{}`", if text.len() > LONGEST { "…" } else { "" })
}
