//! The positions and costs on a line. Nearly all of a callgrind file passes through here.

use super::header::Columns;
use crate::formats::fields::{decimal, hexadecimal};

/// The coordinates of a position, in the order of its columns.
pub(super) type Coordinates = [u64; Columns::MOST];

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
    #[inline]
    pub(super) fn position(
        &mut self,
        columns: usize,
        base: &Coordinates,
    ) -> Result<Coordinates, Malformed> {
        let mut position = *base;
        for coordinate in &mut position[..columns] {
            *coordinate = self.coordinate(*coordinate)?;
        }
        Ok(position)
    }

    /// The target of a call or jump. Writers give it too few columns, too many, or nonsense.
    #[inline]
    pub(super) fn target(&mut self, columns: usize, base: &Coordinates) -> Coordinates {
        self.position(columns, base).unwrap_or_default()
    }

    /// A count, and the slash after it if there is one.
    #[inline]
    pub(super) fn count(&mut self) -> Result<(u64, bool), Malformed> {
        self.skip_blanks();
        let count = self.number()?;
        let has_slash = self.peek() == b'/';
        if !has_slash && !self.peek().is_ascii_whitespace() {
            return Err(Malformed::Number);
        }
        self.at += usize::from(has_slash);
        Ok((count, has_slash))
    }

    /// The costs up to the end of the line, which are stored in `costs`.
    #[inline]
    pub(super) fn costs<'c>(&mut self, costs: &'c mut [u64]) -> Result<&'c [u64], Malformed> {
        let mut count = 0;
        loop {
            let cost = match self.skip_blanks() {
                b'\n' => return Ok(&costs[..count]),
                b'0'..=b'9' => self.number()?,
                _ => self.unusual_cost()?,
            };
            if !self.peek().is_ascii_whitespace() {
                return Err(Malformed::Number);
            }
            *costs.get_mut(count).ok_or(Malformed::TooManyCosts)? = cost;
            count += 1;
        }
    }

    #[cold]
    fn unusual_cost(&mut self) -> Result<u64, Malformed> {
        let first = self.peek();
        self.at += 1;
        match first {
            b'.' => {}
            b'-' => self.has_negative_cost |= self.number()? > 0,
            _ => return Err(Malformed::Number),
        }
        Ok(0)
    }

    #[inline]
    fn coordinate(&mut self, base: u64) -> Result<u64, Malformed> {
        let first = self.skip_blanks();
        self.at += usize::from(matches!(first, b'*' | b'+' | b'-'));
        let coordinate = match first {
            b'*' => base,
            b'+' => base.checked_add(self.number()?).ok_or(Malformed::TooLarge)?,
            b'-' => {
                let distance = self.number()?;
                self.has_negative_position |= distance > base;
                base.saturating_sub(distance)
            }
            b'0'..=b'9' => self.number()?,
            _ => return Err(Malformed::Position),
        };
        if !self.peek().is_ascii_whitespace() {
            self.skip_range_end()?;
        }
        Ok(coordinate)
    }

    /// The range `10-12` or `10+2` counts as its start.
    #[cold]
    fn skip_range_end(&mut self) -> Result<(), Malformed> {
        let is_range = matches!(self.peek(), b'-' | b'+' | b':');
        self.at += 1;
        if is_range && self.number().is_ok() && self.peek().is_ascii_whitespace() {
            return Ok(());
        }
        Err(Malformed::Position)
    }

    #[inline]
    fn number(&mut self) -> Result<u64, Malformed> {
        /// No number of this many decimal digits overflows.
        const SAFE_DIGITS: usize = 19;
        let start = self.at;
        let mut number = 0_u64;
        while let digit @ b'0'..=b'9' = self.peek() {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        match self.at - start {
            1 if number == 0 && self.peek() == b'x' => self.hexadecimal_digits(),
            1..=SAFE_DIGITS => Ok(number),
            0 => Err(Malformed::Number),
            _ => decimal(&self.text[start..self.at]).ok_or(Malformed::TooLarge),
        }
    }

    fn hexadecimal_digits(&mut self) -> Result<u64, Malformed> {
        let rest = &self.text[self.at + 1..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        self.at += 1 + digits;
        let problem = if digits == 0 { Malformed::Number } else { Malformed::TooLarge };
        hexadecimal(&rest[..digits]).ok_or(problem)
    }

    #[inline]
    fn skip_blanks(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\t') {
            self.at += 1;
        }
        self.peek()
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }
}
