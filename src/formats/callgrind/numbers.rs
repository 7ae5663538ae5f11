//! The positions and costs on a line. Nearly all of a callgrind file passes through here.
//!
//! The lengths and signs of numbers follow no pattern that a processor could predict, so the
//! common cases take no branch on them. The rare ones are out of line and take no reference,
//! which lets the cursor stay in registers.

use super::header::Columns;
use crate::formats::fields::{decimal, hexadecimal};

/// A position as the file has it. A basic block's address is not kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Coordinates {
    pub address: u64,
    pub line: u64,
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
    text: &'a [u8],
    at: usize,
    /// Whether a cost or a position below zero was raised to zero.
    pub has_negative_cost: bool,
    pub has_negative_position: bool,
}

impl<'a> Numbers<'a> {
    #[inline]
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, has_negative_cost: false, has_negative_position: false }
    }

    /// How many bytes have been read.
    #[inline]
    pub(super) fn length(&self) -> usize {
        self.at
    }

    /// One coordinate per column, each absolute or relative to `base`.
    #[inline(always)]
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

    /// A count, and the slash after it if there is one.
    #[inline]
    pub(super) fn count(&mut self) -> Result<(u64, bool), Malformed> {
        self.skip_blanks();
        let count;
        (count, self.at) = any_number(self.text, self.at)?;
        let has_slash = self.peek() == b'/';
        if !has_slash && !self.peek().is_ascii_whitespace() {
            return Err(Malformed::Number);
        }
        self.at += usize::from(has_slash);
        Ok((count, has_slash))
    }

    /// The costs up to the end of the line, which are stored in `costs`.
    #[inline(always)]
    pub(super) fn costs<'c>(&mut self, costs: &'c mut [u64]) -> Result<&'c [u64], Malformed> {
        let mut count = 0;
        while self.peek() != b'\n' {
            let start = self.at + usize::from(self.peek() == b' ');
            let (mut cost, digits, next) = short_number(self.text, start);
            if digits > 0 && is_end_of_field(next) {
                self.at = start + digits;
            } else if self.skip_blanks() == b'\n' {
                break;
            } else {
                let is_negative;
                (cost, is_negative, self.at) = any_cost(self.text, self.at)?;
                self.has_negative_cost |= is_negative;
            }
            *costs.get_mut(count).ok_or(Malformed::TooManyCosts)? = cost;
            count += 1;
        }
        Ok(&costs[..count])
    }

    #[inline(always)]
    fn coordinate(&mut self, base: u64) -> Result<u64, Malformed> {
        self.at += usize::from(self.peek() == b' ');
        let sign = self.peek();
        let is_relative = (sign == b'*') | (sign == b'+') | (sign == b'-');
        let start = self.at + usize::from(is_relative);
        let (number, digits, next) = short_number(self.text, start);
        let step = if sign == b'-' { -(number as i64) } else { number as i64 };
        let (coordinate, overflows) = (base * u64::from(is_relative)).overflowing_add_signed(step);
        if is_end_of_field(next) & ((digits == 0) == (sign == b'*')) & !overflows {
            self.at = start + digits;
            return Ok(coordinate);
        }
        self.skip_blanks();
        let coordinate;
        (coordinate, self.at) = any_coordinate(self.text, self.at, base)?;
        self.has_negative_position |= coordinate.is_none();
        Ok(coordinate.unwrap_or(0))
    }

    #[inline(always)]
    fn skip_blanks(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\t') {
            self.at += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        byte_at(self.text, self.at)
    }
}

#[inline(always)]
pub(super) fn starts_numbers(first: u8) -> bool {
    first.is_ascii_digit() | (first == b'*') | (first == b'+') | (first == b'-')
}

#[inline(always)]
fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

#[inline(always)]
fn is_end_of_field(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\n')
}

/// The value of up to seven decimal digits at `at`, their number, and the byte after them.
/// Within eight bytes of the end of the text, it finds no digits and no end of a field.
#[inline(always)]
fn short_number(text: &[u8], at: usize) -> (u64, usize, u8) {
    const EACH: u64 = u64::from_ne_bytes([1; 8]);
    let Some(&bytes) = text.get(at..).and_then(<[u8]>::first_chunk) else { return (0, 0, 0) };
    let word = u64::from_le_bytes(bytes);
    let values = word ^ (EACH * u64::from(b'0'));
    // A byte of 10 or more gets its top bit set. A carry can only reach the bytes after it.
    let others = (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80);
    let digits = (others | 1 << 63).trailing_zeros() / 8;
    // With leading zeros for the missing digits, neighbours are joined into pairs, fours and eight.
    let ones = values << (56 - 8 * digits) << 8;
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let number = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
    (number, digits as usize, (word >> (8 * digits)) as u8)
}

/// A decimal or hexadecimal number of any length, and where it ends.
fn any_number(text: &[u8], at: usize) -> Result<(u64, usize), Malformed> {
    let rest = text.get(at..).unwrap_or_default();
    let count =
        |text: &[u8], is_digit: fn(&u8) -> bool| text.iter().take_while(|it| is_digit(it)).count();
    let (number, digits, start) = match rest.strip_prefix(b"0x") {
        Some(rest) => {
            let digits = count(rest, u8::is_ascii_hexdigit);
            (hexadecimal(&rest[..digits]), digits, at + 2)
        }
        None => {
            let digits = count(rest, u8::is_ascii_digit);
            (decimal(&rest[..digits]), digits, at)
        }
    };
    let problem = if digits == 0 { Malformed::Number } else { Malformed::TooLarge };
    Ok((number.ok_or(problem)?, start + digits))
}

/// A cost, whether it was below zero, and where it ends. Cachegrind may write `.` for 0.
#[cold]
fn any_cost(text: &[u8], at: usize) -> Result<(u64, bool, usize), Malformed> {
    let (cost, is_negative, end) = match byte_at(text, at) {
        b'.' => (0, false, at + 1),
        b'-' => any_number(text, at + 1).map(|(number, end)| (0, number > 0, end))?,
        _ => any_number(text, at).map(|(number, end)| (number, false, end))?,
    };
    if byte_at(text, end).is_ascii_whitespace() {
        Ok((cost, is_negative, end))
    } else {
        Err(Malformed::Number)
    }
}

/// A coordinate, unless it is below zero, and where it ends.
#[inline(never)]
fn any_coordinate(text: &[u8], at: usize, base: u64) -> Result<(Option<u64>, usize), Malformed> {
    let (coordinate, mut end) = match byte_at(text, at) {
        b'*' => (Some(base), at + 1),
        b'+' => {
            let (distance, end) = any_number(text, at + 1)?;
            (Some(base.checked_add(distance).ok_or(Malformed::TooLarge)?), end)
        }
        b'-' => {
            any_number(text, at + 1).map(|(distance, end)| (base.checked_sub(distance), end))?
        }
        b'0'..=b'9' => any_number(text, at).map(|(number, end)| (Some(number), end))?,
        _ => return Err(Malformed::Position),
    };
    // The range `10-12` or `10+2` counts as its start.
    if matches!(byte_at(text, end), b'-' | b'+' | b':') {
        (_, end) = any_number(text, end + 1).map_err(|_| Malformed::Position)?;
    }
    if byte_at(text, end).is_ascii_whitespace() {
        Ok((coordinate, end))
    } else {
        Err(Malformed::Position)
    }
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
