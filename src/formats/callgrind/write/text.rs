//! Fast formatting of names and numbers. `write!` would take several times as long.

use std::io::{self, Write};

use crate::model::Positions;

/// The numbers below 1000, each after a blank. Most are these, and a table spares a branch on their length.
static SHORT_NUMBERS: [[u8; 4]; 1000] = {
    let (mut table, mut number) = ([[0; 4]; 1000], 0);
    while number < table.len() {
        let digits = [number / 100, number / 10 % 10, number % 10];
        let [a, b, c] = [b'0' + digits[0] as u8, b'0' + digits[1] as u8, b'0' + digits[2] as u8];
        table[number] = match number {
            ..10 => [b' ', c, 0, 0],
            10..100 => [b' ', b, c, 0],
            _ => [b' ', a, b, c],
        };
        number += 1;
    }
    table
};

/// Text on its way to a file.
#[derive(Default)]
pub(super) struct Text(Vec<u8>);

impl Text {
    #[inline(always)]
    pub(super) fn add(&mut self, text: &str) -> &mut Self {
        self.add_bytes(text.as_bytes())
    }

    #[inline(always)]
    pub(super) fn add_bytes(&mut self, text: &[u8]) -> &mut Self {
        self.0.extend_from_slice(text);
        self
    }

    pub(super) fn reserve(&mut self, bytes: usize) {
        self.0.reserve(bytes);
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The format cannot escape a line end, so one within a name becomes a space.
    pub(super) fn name(&mut self, name: &[u8]) -> &mut Self {
        let start = self.0.len();
        self.0.extend_from_slice(name);
        for end in memchr::memchr2_iter(b'\n', b'\r', name) {
            self.0[start + end] = b' ';
        }
        self
    }

    #[inline(always)]
    pub(super) fn number(&mut self, number: u64) -> &mut Self {
        self.short_or_long(number, 1)
    }

    /// Writes a blank before it.
    #[inline(always)]
    fn next_number(&mut self, number: u64) -> &mut Self {
        self.short_or_long(number, 0)
    }

    /// Writes a blank and the number, without the first `skipped` bytes.
    #[inline(always)]
    fn short_or_long(&mut self, number: u64, skipped: usize) -> &mut Self {
        let Some(&text) = usize::try_from(number).ok().and_then(|it| SHORT_NUMBERS.get(it)) else {
            return self.add(&" "[skipped..]).long_number(number);
        };
        let end = self.0.len() + 2 + usize::from(number >= 10) + usize::from(number >= 100);
        self.0.extend_from_slice(&text[skipped..]);
        self.0.truncate(end - skipped);
        self
    }

    #[inline(never)]
    fn long_number(&mut self, number: u64) -> &mut Self {
        self.add(itoa::Buffer::new().format(number))
    }

    #[inline(always)]
    pub(super) fn id(&mut self, id: u64) -> &mut Self {
        self.add("(").number(id).add(")")
    }

    pub(super) fn in_radix(&mut self, number: u64, radix: u32) -> &mut Self {
        let (start, base) = (self.0.len(), u64::from(radix));
        let rests =
            std::iter::successors(Some(number), |rest| Some(rest / base).filter(|&it| it > 0));
        let digits = rests.filter_map(|rest| char::from_digit((rest % base) as u32, radix));
        self.0.extend(digits.map(|digit| digit as u8));
        self.0[start..].reverse();
        self
    }

    #[inline(always)]
    pub(super) fn position(&mut self, columns: Positions, address: u64, line: u32) -> &mut Self {
        if !columns.address {
            return self.number(line.into());
        }
        self.add("0x");
        match (address >> 32) as u32 {
            0 => self.digits(nibbles(address as u32)),
            high => self.digits(nibbles(high)).padded_digits(nibbles(address as u32), 0),
        };
        if columns.line { self.next_number(line.into()) } else { self }
    }

    /// Writes a number that is given as one digit in each byte, without leading zeros.
    #[inline(always)]
    fn digits(&mut self, digits: u64) -> &mut Self {
        self.padded_digits(digits, (digits | 1).leading_zeros() / 8)
    }

    /// Copying all eight bytes and cutting some off is faster than copying a varying number.
    #[inline(always)]
    fn padded_digits(&mut self, digits: u64, skipped: u32) -> &mut Self {
        const EACH: u64 = u64::from_ne_bytes([1; 8]);
        let letters = ((digits + 6 * EACH) >> 4) & EACH;
        let text = digits + u64::from(b'0') * EACH + u64::from(b'a' - b'9' - 1) * letters;
        self.0.extend_from_slice(&(text << (8 * skipped)).to_be_bytes());
        self.0.truncate(self.0.len() - skipped as usize);
        self
    }

    /// Ends a line with its costs. Some readers want one at least.
    #[inline(always)]
    pub(super) fn costs(&mut self, costs: &[u64]) {
        for &cost in if costs.is_empty() { &[0] } else { costs } {
            self.next_number(cost);
        }
        self.add("\n");
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn pass_on_if_long(&mut self, output: &mut dyn Write) -> io::Result<()> {
        if self.0.len() >= 128 << 10 { self.pass_on(output) } else { Ok(()) }
    }

    pub(super) fn pass_on(&mut self, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(&self.0)?;
        self.clear();
        Ok(())
    }
}

/// Each hexadecimal digit in a byte of its own.
#[inline(always)]
fn nibbles(number: u32) -> u64 {
    let halves = (u64::from(number) << 16 | u64::from(number)) & 0x0000_ffff_0000_ffff;
    let bytes = (halves << 8 | halves) & 0x00ff_00ff_00ff_00ff;
    (bytes << 4 | bytes) & 0x0f0f_0f0f_0f0f_0f0f
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_as_the_standard_library_does() {
        let large = (0..64).map(|shift| 0xfedc_ba90_0765_4321_u64 >> shift);
        for number in (0..11_000).chain(large).chain([1 << 32, u64::MAX]) {
            let mut text = Text::default();
            text.position(Positions::BOTH, number, 0).costs(&[number]);
            assert_eq!(text.0, format!("{number:#x} 0 {number}\n").as_bytes());
        }
    }
}
