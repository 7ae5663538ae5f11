//! The text of a script, by the lines and columns that V8 and source maps count.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

/// Both count from 0. A column counts UTF-16 units.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::formats) struct Point {
    pub line: u32,
    pub column: u32,
}

/// Stands for any UTF-16 unit beyond ASCII.
const OTHER_UNIT: u8 = 0x80;

pub(in crate::formats) struct Script {
    /// A byte for each UTF-16 unit, so that a column is an index. Each line ends in `\n`.
    units: Vec<u8>,
    /// The start of each line, and the end of the last.
    starts: Vec<usize>,
}

impl Script {
    pub(super) fn new(text: &[u8]) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let units = [&narrowed(&text.replace("\r\n", "\n"))[..], b"\n"].concat();
        let starts = [0].into_iter().chain(units.find_iter("\n").map(|end| end + 1)).collect();
        Self { units, starts }
    }

    pub(in crate::formats) fn line(&self, line: u32) -> Option<&[u8]> {
        let &[start, end] = self.starts.get(line as usize..)?.first_chunk()?;
        Some(&self.units[start..end - 1])
    }

    /// All text before a point and after it, unless the point lies outside.
    pub(super) fn split_at(&self, Point { line, column }: Point) -> Option<(&[u8], &[u8])> {
        (column as usize <= self.line(line)?.len())
            .then(|| self.units.split_at(self.starts[line as usize] + column as usize))
    }

    /// The point with so many units before it.
    pub(super) fn point(&self, offset: usize) -> Point {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Point { line: line as u32, column: (offset - self.starts[line]) as u32 }
    }

    /// The lines of the function that starts on a line, judged by their indentation.
    pub(in crate::formats) fn function_lines(&self, first: u32) -> RangeInclusive<u32> {
        let indentation = |line: &[u8]| line.len() - line.trim_ascii_start().len();
        let outer = self.line(first).map_or(0, indentation);
        let mut last = first;
        while let Some(line) = self.line(last + 1) {
            match line.trim_ascii() {
                _ if indentation(line) > outer => {}
                // The body may open on a line of its own, or after parameters on several lines.
                [] | [b'{'] | [b')' | b'}', .., b'{'] => {}
                [b'}' | b')', ..] => return first..=last + 1,
                _ => break,
            }
            last += 1;
        }
        first..=last
    }
}

/// A text in the form of a [`Script`].
pub(super) fn narrowed(text: &[u8]) -> Vec<u8> {
    let mut units = Vec::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\r' | '\u{2028}' | '\u{2029}' => units.push(b'\n'),
            _ if character.is_ascii() => units.push(character as u8),
            _ => units.resize(units.len() + character.len_utf16(), OTHER_UNIT),
        }
    }
    units
}

pub(super) fn is_in_word(unit: &u8) -> bool {
    unit.is_ascii_alphanumeric() || b"_$#".contains(unit) || *unit == OTHER_UNIT
}

/// The word that a text starts with, which may be empty, and the rest.
pub(super) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|unit| is_in_word(unit)).count())
}

/// The text before its last word, and that word, which may be empty. Blanks after it are dropped.
pub(super) fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(text.len() - text.iter().rev().take_while(|unit| is_in_word(unit)).count())
}
