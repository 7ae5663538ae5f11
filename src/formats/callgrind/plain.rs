//! A line of numbers as Callgrind and this crate write it, which is nearly all of a large file.
//!
//! This takes a third of the instructions that [`Numbers`](super::numbers::Numbers) does. It leaves
//! to that all other spellings, all errors, and the last bytes of a text.

use super::header::Columns;
use super::numbers::Coordinates;

/// The bytes of the longest number that cannot overflow, and of the one after it.
const FIELD: usize = 20;

pub(super) struct ParsedLine<'t> {
    pub coordinates: Coordinates,
    /// How many it has stored.
    pub costs: usize,
    pub next_lines: &'t [u8],
}

#[inline(always)]
pub(super) fn plain_line<'t>(
    mut text: &'t [u8],
    columns: Columns,
    base: Coordinates,
    costs: &mut [u64],
) -> Option<ParsedLine<'t>> {
    let (mut coordinates, mut after) = (Coordinates::default(), b' ');
    if columns.has_address {
        (coordinates.address, after) = coordinate(&mut text, base.address)?;
    }
    if columns.has_block || after != b' ' {
        return None;
    } else if columns.has_line {
        (coordinates.line, after) = coordinate(&mut text, base.line)?;
    }
    let mut count = 0;
    while after == b' ' {
        match decimal(&mut text) {
            Some(cost) => (*costs.get_mut(count)?, after) = cost,
            // Callgrind ends the second line of a jump with a blank.
            None => return finished(coordinates, count, text.strip_prefix(b"\n")),
        }
        count += 1;
    }
    finished(coordinates, count, (after == b'\n').then_some(text))
}

#[inline(always)]
fn finished(coordinates: Coordinates, costs: usize, rest: Option<&[u8]>) -> Option<ParsedLine<'_>> {
    Some(ParsedLine { coordinates, costs, next_lines: rest? })
}

/// Like the others, it takes and gives the byte after the number too.
#[inline(always)]
fn coordinate(text: &mut &[u8], base: u64) -> Option<(u64, u8)> {
    match **text {
        [sign @ (b'+' | b'-'), ref rest @ ..] => {
            *text = rest;
            let (step, after) = decimal(text)?;
            let moved = if sign == b'+' { base.checked_add(step) } else { base.checked_sub(step) };
            Some((moved?, after))
        }
        [b'*', after, ref rest @ ..] => {
            *text = rest;
            Some((base, after))
        }
        [b'0', b'x', ref rest @ ..] => {
            *text = rest;
            digits::<16, 17>(text)
        }
        _ => decimal(text),
    }
}

#[inline(always)]
fn decimal(text: &mut &[u8]) -> Option<(u64, u8)> {
    digits::<10, FIELD>(text)
}

/// One check of the length serves for all digits. It takes nothing unless it succeeds.
#[inline(always)]
fn digits<const RADIX: u32, const BYTES: usize>(text: &mut &[u8]) -> Option<(u64, u8)> {
    let field = text.first_chunk::<BYTES>()?;
    let mut number = u64::from(char::from(field[0]).to_digit(RADIX)?);
    for (index, &byte) in field.iter().enumerate().skip(1) {
        let Some(digit) = char::from(byte).to_digit(RADIX) else {
            *text = &text[index + 1..];
            return Some((number, byte));
        };
        number = number.wrapping_mul(RADIX.into()).wrapping_add(digit.into());
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::numbers::Numbers;
    use super::*;

    const POSITION: &str = r"([-+]?[0-9]{1,21}|\*|0x[0-9a-fA-F]{1,17})";

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]

        #[test]
        fn it_reads_a_line_as_the_general_reader_does_or_not_at_all(
            line in proptest::string::string_regex(&format!("{POSITION}( {POSITION})?( [0-9]{{1,21}}){{0,4}}[ -~]?")).unwrap(),
            (has_address, has_block, has_line) in any::<(bool, bool, bool)>(),
            (address, line_before) in any::<(u64, u16)>(),
        ) {
            let text = format!("{line}\nfn={}\n", "f".repeat(FIELD));
            let columns = Columns { has_address, has_block, has_line: has_line || !has_address };
            let base = Coordinates { address, line: line_before.into() };
            let (mut costs, mut expected) = ([0; 3], [0; 3]);
            if let Some(plain) = plain_line(text.as_bytes(), columns, base, &mut costs) {
                let mut numbers = Numbers::new(text.as_bytes());
                let at = numbers.position(columns, base).unwrap();
                prop_assert_eq!((plain.coordinates.address, plain.coordinates.line), (at.address, at.line));
                prop_assert_eq!(&costs[..plain.costs], numbers.costs(&mut expected).unwrap());
                prop_assert_eq!(plain.next_lines, numbers.next_lines());
                prop_assert!(!numbers.has_negative_position);
            }
        }
    }

    #[test]
    fn it_reads_what_callgrind_writes() {
        let columns = Columns { has_address: true, has_block: false, has_line: true };
        let base = Coordinates { address: 100, line: 10 };
        let read = |line: &str| {
            let (text, mut costs) = (format!("{line}\n{:FIELD$}", ""), [0; 2]);
            let plain = plain_line(text.as_bytes(), columns, base, &mut costs).unwrap();
            (plain.coordinates.address, plain.coordinates.line, costs[..plain.costs].to_vec())
        };
        assert_eq!(read("+4 -3 250 7"), (104, 7, vec![250, 7]));
        assert_eq!(read("0xffffffffffffffff 12 1"), (u64::MAX, 12, vec![1]));
        assert_eq!(read("* * "), (100, 10, vec![]));
    }
}
