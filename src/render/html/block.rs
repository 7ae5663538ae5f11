//! Data as `web/data/blocks.js` reads it: JSON and columns of numbers, in gzip, in base 85.
//!
//! The bytes are the length of the JSON, the JSON, and then each column. A column holds the lowest
//! byte of all its numbers, then the next, and so on, since equal bytes together compress best.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

#[derive(Default)]
pub(super) struct Block {
    columns: Vec<Column>,
    bytes: Vec<u8>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Column {
    name: &'static str,
    length: usize,
    /// The bytes of each number.
    width: u32,
    /// All numbers were divided by it.
    factor: u64,
    /// Whether it holds the step from each number to the next: 0, -1, 1, -2 as 0, 1, 2, 3.
    has_steps: bool,
}

#[derive(Serialize)]
struct Head<'a, T> {
    columns: &'a [Column],
    values: T,
}

impl Block {
    pub(super) fn column(self, name: &'static str, numbers: impl Numbers) -> Self {
        self.with(name, numbers.collect_numbers(), false)
    }

    /// For numbers of which each is close to the one before.
    pub(super) fn steps(self, name: &'static str, numbers: impl Numbers) -> Self {
        self.with(name, numbers.collect_numbers(), true)
    }

    fn with(mut self, name: &'static str, mut numbers: Vec<u64>, has_steps: bool) -> Self {
        let factor = common_factor(&numbers);
        let mut before = 0;
        for number in &mut numbers {
            *number /= factor;
            if has_steps {
                let step = number.wrapping_sub(std::mem::replace(&mut before, *number)) as i64;
                *number = (step << 1 ^ step >> 63) as u64;
            }
        }
        let width = numbers.iter().max().and_then(|it| it.checked_ilog(256)).map_or(0, |it| it + 1);
        for byte in 0..width {
            self.bytes.extend(numbers.iter().map(|number| (number >> (8 * byte)) as u8));
        }
        self.columns.push(Column { name, length: numbers.len(), width, factor, has_steps });
        self
    }

    pub(super) fn finish(self, values: impl Serialize) -> String {
        let head = Head { columns: &self.columns, values };
        let head = serde_json::to_vec(&head).expect("all keys are numbers or text");
        let length = u32::try_from(head.len()).expect("no browser reads a text of 4 GiB");
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let pieces = [&length.to_le_bytes()[..], &head, &self.bytes];
        let written = pieces.iter().try_for_each(|piece| encoder.write_all(piece));
        base85(&written.and(encoder.finish()).expect("a vector takes all"))
    }
}

/// A digit that says how many bytes pad the end, and then five letters for each four bytes. That is
/// 6% shorter than base64. The letters are `#` to `x` without `<`, which could end the element.
fn base85(bytes: &[u8]) -> String {
    let mut text = (bytes.len().next_multiple_of(4) - bytes.len()).to_string();
    for chunk in bytes.chunks(4) {
        let word = u32::from_be_bytes(std::array::from_fn(|at| *chunk.get(at).unwrap_or(&0)));
        let letters = [4, 3, 2, 1, 0].map(|power| b'#' + (word / 85_u32.pow(power) % 85) as u8);
        text.extend(letters.map(|letter| char::from(letter + u8::from(letter >= b'<'))));
    }
    text
}

pub(super) trait Numbers {
    fn collect_numbers(self) -> Vec<u64>;
}

impl<I: IntoIterator<Item: TryInto<u64>>> Numbers for I {
    fn collect_numbers(self) -> Vec<u64> {
        self.into_iter().map(|number| number.try_into().unwrap_or(u64::MAX)).collect()
    }
}

/// The samples of a clock all cost a multiple of its period.
fn common_factor(numbers: &[u64]) -> u64 {
    let mut factor = 0;
    for &number in numbers {
        let mut rest = number;
        while factor != 1 && rest > 0 {
            (factor, rest) = (rest, factor % rest);
        }
    }
    factor.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_takes_only_the_bytes_that_tell_its_numbers_apart() {
        let block = Block::default().column("costs", [250_000, 0, 750_000]).column("none", [0, 0]);
        assert_eq!((block.columns[0].factor, &block.bytes[..]), (250_000, &[1, 0, 3][..]));
        assert_eq!(Block::default().steps("times", [1, 300, 299]).bytes, [2, 86, 1, 0, 2, 0]);
    }
}
