//! The words and numbers that the rows of reports are made of.

use bstr::ByteSlice;

/// A whole text as an unsigned decimal number.
#[inline]
pub(in crate::formats) fn decimal(text: &[u8]) -> Option<u64> {
    in_radix(text, 10)
}

/// A whole text as hexadecimal digits, without `0x`.
#[inline]
pub(in crate::formats) fn hexadecimal(text: &[u8]) -> Option<u64> {
    in_radix(text, 16)
}

#[inline]
pub(in crate::formats) fn in_radix(text: &[u8], radix: u32) -> Option<u64> {
    let add_digit = |number: u64, &digit: &u8| {
        number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    text.iter().try_fold(0, add_digit).filter(|_| !text.is_empty())
}

/// A decimal fraction times 10 to the power of `places`, rounded, and never through floating point.
pub(in crate::formats) fn fixed_point(text: &[u8], places: usize) -> Option<u64> {
    let (whole, fraction) = match text.find_byteset(b".,") {
        Some(point) => (&text[..point], &text[point + 1..]),
        None => (text, &[][..]),
    };
    if !fraction.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digit = |place| u64::from(fraction.get(place).map_or(0, |digit| digit - b'0'));
    let shift = |number: u64, place| number.checked_mul(10)?.checked_add(digit(place));
    (0..places).try_fold(decimal(whole)?, shift)?.checked_add((digit(places) >= 5).into())
}

/// A number of seconds, as whole [`MICROSECONDS`].
pub(in crate::formats) fn microseconds(seconds: &[u8]) -> Option<u64> {
    fixed_point(seconds, 6)
}

/// The event of all formats that measure time.
pub(in crate::formats) const MICROSECONDS: &str = "Microseconds";

/// The first word of a text, and the rest from the second word on.
#[inline]
pub(in crate::formats) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) =
        text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The text before its last word, and that word.
#[inline]
pub(in crate::formats) fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let start = text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
    (text[..start].trim_ascii_end(), &text[start..])
}

pub(in crate::formats) fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// `file:line`, where the file may hold colons of its own.
#[inline]
pub(in crate::formats) fn file_and_line(text: &[u8]) -> Option<(&[u8], u32)> {
    let colon = text.iter().rposition(|&byte| byte == b':')?;
    Some((&text[..colon], decimal(&text[colon + 1..])?.try_into().ok()?))
}

/// Whether a line is a separator made of hyphens.
pub(in crate::formats) fn is_rule(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    text.len() >= 5 && text.iter().all(|&byte| byte == b'-')
}

/// `name (place)`, where both may hold parentheses of their own.
pub(in crate::formats) fn name_and_place(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (inside, mut depth) = (text.strip_suffix(b")")?, 1);
    let opening = inside.iter().rposition(|&byte| {
        depth += i64::from(byte == b')') - i64::from(byte == b'(');
        depth == 0
    })?;
    Some((inside[..opening].strip_suffix(b" ")?, &inside[opening + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_are_exact() {
        assert_eq!(microseconds(b"0.29"), Some(290_000));
        assert_eq!(microseconds(b"12,5"), Some(12_500_000));
        assert_eq!(microseconds(b"0.0000015"), Some(2));
        assert_eq!(microseconds(b"1.2x"), None);
        assert_eq!(microseconds(b"18446744073710"), None);
    }
}
