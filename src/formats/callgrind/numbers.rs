//! The positions and costs on a line, in all their spellings.
//!
//! Most numbers have a digit or two, so plain loops over bytes beat parsing a word at a time.

use std::hint::cold_path;

use super::header::Columns;
use crate::model::{FileId, Position};

/// A position as the file has it. A basic block's address is not kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Coordinates {
    pub address: u64,
    pub line: u64,
}

impl Coordinates {
    /// A line number beyond 32 bits is no real one, and counts as unknown.
    #[inline]
    pub(super) fn in_file(self, file: FileId) -> Position {
        Position { file, address: self.address, line: self.line.try_into().unwrap_or(0) }
    }
}

/// Why a line of numbers could not be read.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Malformed {
    #[error("a position is missing or no number")]
    Position,
    #[error("a cost or count is no whole number")]
    Number,
    #[error("a number overflows 64 bits")]
    TooLarge,
    #[error("there are more costs than events")]
    TooManyCosts,
}

/// Reads along a line. It finds the line's end as it goes, so the text may hold more lines.
pub(super) struct Numbers<'a> {
    rest: &'a [u8],
    /// Whether a cost or a position below zero was raised to zero.
    pub has_negative_cost: bool,
    pub has_negative_position: bool,
}

impl<'a> Numbers<'a> {
    #[inline]
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { rest: text, has_negative_cost: false, has_negative_position: false }
    }

    /// The text after the line, once its costs have been read.
    #[inline]
    pub(super) fn next_lines(&self) -> &'a [u8] {
        self.rest.get(1..).unwrap_or_default()
    }

    /// The text that has not been read.
    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// One coordinate per column, each absolute or relative to `base`.
    #[inline]
    pub(super) fn position(
        &mut self,
        columns: Columns,
        base: Coordinates,
    ) -> Result<Coordinates, Malformed> {
        let address = if columns.has_address { self.coordinate(base.address)? } else { 0 };
        if columns.has_block {
            self.coordinate(u64::MAX / 2)?;
        }
        let line = if columns.has_line { self.coordinate(base.line)? } else { 0 };
        Ok(Coordinates { address, line })
    }

    /// The target of a call or jump. Writers give it too few columns, too many, or nonsense.
    #[inline]
    pub(super) fn target(&mut self, columns: Columns, base: Coordinates) -> Coordinates {
        self.position(columns, base).unwrap_or_default()
    }

    /// A count, and whether a slash follows it.
    #[inline]
    pub(super) fn count(&mut self) -> Result<(u64, bool), Malformed> {
        self.skip_blanks();
        let count = self.number()?;
        let has_slash = self.take(b'/');
        if has_slash || self.end_field() { Ok((count, has_slash)) } else { Err(Malformed::Number) }
    }

    /// The costs up to the end of the line, which are stored in `costs`.
    #[inline]
    pub(super) fn costs<'c>(&mut self, costs: &'c mut [u64]) -> Result<&'c [u64], Malformed> {
        let mut count = 0;
        loop {
            let cost = match self.peek() {
                b'0'..=b'9' => self.number()?,
                b'\n' => return Ok(&costs[..count]),
                _ => {
                    cold_path();
                    if self.skip_blanks() {
                        continue;
                    }
                    self.odd_cost()?
                }
            };
            if !self.end_field() {
                return Err(Malformed::Number);
            }
            *costs.get_mut(count).ok_or(Malformed::TooManyCosts)? = cost;
            count += 1;
        }
    }

    /// Cachegrind may write `.` for 0, and Xdebug a negative cost.
    #[inline]
    fn odd_cost(&mut self) -> Result<u64, Malformed> {
        if self.take(b'-') {
            self.has_negative_cost |= self.number()? > 0;
        } else if !self.take(b'.') {
            return Err(Malformed::Number);
        }
        Ok(0)
    }

    #[inline]
    fn coordinate(&mut self, base: u64) -> Result<u64, Malformed> {
        let coordinate = loop {
            if self.take(b'+') {
                break base.checked_add(self.number()?).ok_or(Malformed::TooLarge)?;
            } else if self.take(b'*') {
                break base;
            } else if self.take(b'-') {
                let distance = self.number()?;
                if distance > base {
                    cold_path();
                    self.has_negative_position = true;
                }
                break base.saturating_sub(distance);
            } else if self.peek().is_ascii_digit() {
                break self.number()?;
            } else if !self.skip_blanks() {
                return Err(Malformed::Position);
            }
        };
        if self.end_field() {
            return Ok(coordinate);
        }
        cold_path();
        // The range `10-12` or `10+2` counts as its start.
        let is_range = self.take(b'-') || self.take(b'+') || self.take(b':');
        if is_range && self.number().is_ok() && self.end_field() {
            Ok(coordinate)
        } else {
            Err(Malformed::Position)
        }
    }

    /// A decimal or hexadecimal number.
    #[inline]
    fn number(&mut self) -> Result<u64, Malformed> {
        let Some(digits) = self.rest.strip_prefix(b"0x") else { return self.digits(10) };
        self.rest = digits;
        self.digits(16)
    }

    #[inline]
    fn digits(&mut self, radix: u32) -> Result<u64, Malformed> {
        let mut number = self.digit(radix).ok_or(Malformed::Number)?;
        while let Some(digit) = self.digit(radix) {
            let longer = number.checked_mul(radix.into()).and_then(|it| it.checked_add(digit));
            number = longer.ok_or(Malformed::TooLarge)?;
        }
        Ok(number)
    }

    #[inline]
    fn digit(&mut self, radix: u32) -> Option<u64> {
        let (&first, rest) = self.rest.split_first()?;
        let digit = char::from(first).to_digit(radix)?;
        self.rest = rest;
        Some(digit.into())
    }

    /// Whether a field may end here. It takes the blank that follows.
    #[inline]
    fn end_field(&mut self) -> bool {
        self.take(b' ') || self.peek() == b'\n' || self.take(b'\t')
    }

    /// Whether there were any.
    #[inline]
    fn skip_blanks(&mut self) -> bool {
        let before = self.rest.len();
        while self.take(b' ') || self.take(b'\t') {}
        self.rest.len() < before
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.rest.first().copied().unwrap_or(b'\n')
    }
}

#[inline]
pub(super) fn starts_numbers(first: u8) -> bool {
    matches!(first, b'0'..=b'9' | b'*' | b'+' | b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_of_every_length_are_read_with_any_byte_after_them() {
        for length in 1..=19 {
            let digits = &"9876543210123456789"[..length];
            for next in 0..=u8::MAX {
                let text = [digits.as_bytes(), &[next], b"\n        "].concat();
                let cost = Numbers::new(&text).costs(&mut [0; 2]).map(|costs| costs[0]).ok();
                let expected =
                    str::from_utf8(&text).ok().and_then(|it| it.trim_ascii().parse().ok());
                if !matches!(next, b'\r' | b'\x0c') {
                    assert_eq!(cost, expected, "{digits} before {next:#x}");
                }
            }
        }
    }
}
