//! Fast formatting of names and numbers. `write!` would take several times as long.

use std::io::{self, Write};

use crate::model::Positions;

/// Text on its way to a file.
#[derive(Default)]
pub(super) struct Text(Vec<u8>);

impl Text {
    #[inline]
    pub(super) fn add(&mut self, text: &str) -> &mut Self {
        self.add_bytes(text.as_bytes())
    }

    #[inline]
    pub(super) fn add_bytes(&mut self, text: &[u8]) -> &mut Self {
        self.0.extend_from_slice(text);
        self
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
        if number < 10 {
            self.0.push(b'0' + number as u8);
            return self;
        } else if number >= 10_000 {
            return self.add(itoa::Buffer::new().format(number));
        }
        let number = number as u32;
        let digits = [number / 1000, number / 100 % 10, number / 10 % 10, number % 10];
        self.digits(u32::from_be_bytes(digits.map(|digit| digit as u8)).into())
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

    #[inline]
    pub(super) fn position(&mut self, columns: Positions, address: u64, line: u32) -> &mut Self {
        if !columns.address {
            return self.number(line.into());
        }
        self.add("0x");
        match (address >> 32) as u32 {
            0 => self.digits(nibbles(address as u32)),
            high => self.digits(nibbles(high)).padded_digits(nibbles(address as u32), 0),
        };
        if columns.line { self.add(" ").number(line.into()) } else { self }
    }

    /// Writes a number that is given as one digit in each byte, without leading zeros.
    #[inline]
    fn digits(&mut self, digits: u64) -> &mut Self {
        self.padded_digits(digits, (digits | 1).leading_zeros() / 8)
    }

    /// Copying all eight bytes and cutting some off is faster than copying a varying number.
    #[inline]
    fn padded_digits(&mut self, digits: u64, skipped: u32) -> &mut Self {
        const EACH: u64 = u64::from_ne_bytes([1; 8]);
        let letters = ((digits + 6 * EACH) >> 4) & EACH;
        let text = digits + u64::from(b'0') * EACH + u64::from(b'a' - b'9' - 1) * letters;
        self.0.extend_from_slice(&(text << (8 * skipped)).to_be_bytes());
        self.0.truncate(self.0.len() - skipped as usize);
        self
    }

    /// Ends a line with its costs. Some readers want one at least.
    #[inline]
    pub(super) fn costs(&mut self, costs: &[u64]) {
        for &cost in if costs.is_empty() { &[0] } else { costs } {
            self.add(" ").number(cost);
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
#[inline]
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
