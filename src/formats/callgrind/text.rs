//! The spelling of names and numbers. `write!` would take several times as long.

use std::io::{self, Write};

use crate::model::Positions;

/// Text on its way to a file.
#[derive(Default)]
pub(super) struct Text(Vec<u8>);

impl Text {
    #[inline]
    pub(super) fn add(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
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

    #[inline]
    pub(super) fn number(&mut self, number: u64) -> &mut Self {
        if number < 10 {
            self.0.push(b'0' + number as u8);
            return self;
        }
        self.add(itoa::Buffer::new().format(number))
    }

    #[inline]
    pub(super) fn position(&mut self, columns: Positions, address: u64, line: u32) -> &mut Self {
        if !columns.address {
            return self.number(line.into());
        }
        self.add("0x");
        let digits = (0..=address.max(1).ilog2() / 4).rev();
        self.0.extend(
            digits.map(|digit| b"0123456789abcdef"[(address >> (4 * digit) & 15) as usize]),
        );
        if columns.line { self.add(" ").number(line.into()) } else { self }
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
