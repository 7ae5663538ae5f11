//! The words and numbers that the rows of reports are made of.

use bstr::ByteSlice;

/// A whole text as an unsigned decimal number.
#[inline]
pub(super) fn decimal(text: &[u8]) -> Option<u64> {
    in_radix(text, 10)
}

/// A whole text as hexadecimal digits, without `0x`.
#[inline]
pub(super) fn hexadecimal(text: &[u8]) -> Option<u64> {
    in_radix(text, 16)
}

#[inline]
fn in_radix(text: &[u8], radix: u32) -> Option<u64> {
    let add_digit = |number: u64, &digit: &u8| {
        number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    text.iter().try_fold(0, add_digit).filter(|_| !text.is_empty())
}

/// A decimal fraction in millionths, rounded, and never through floating point.
pub(super) fn millionths(text: &[u8]) -> Option<u64> {
    let (whole, fraction) = match text.find_byteset(b".,") {
        Some(point) => (&text[..point], &text[point + 1..]),
        None => (text, &[][..]),
    };
    if !fraction.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = fraction.iter().chain(&[b'0'; 7]).take(7);
    let tenths = digits.fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
    decimal(whole)?.checked_mul(1_000_000)?.checked_add((tenths + 5) / 10)
}

/// The first word of a text, and the rest from the second word on.
#[inline]
pub(super) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) =
        text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The text before its last word, and that word.
#[inline]
pub(super) fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let start = text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
    (text[..start].trim_ascii_end(), &text[start..])
}

pub(super) fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// `file:line`, where the file may hold colons of its own.
#[inline]
pub(super) fn file_and_line(text: &[u8]) -> Option<(&[u8], u32)> {
    let colon = text.iter().rposition(|&byte| byte == b':')?;
    Some((&text[..colon], decimal(&text[colon + 1..])?.try_into().ok()?))
}

/// Whether a line is a rule of hyphens.
pub(super) fn is_rule(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    text.len() >= 5 && text.iter().all(|&byte| byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_are_exact() {
        assert_eq!(millionths(b"0.29"), Some(290_000));
        assert_eq!(millionths(b"12,5"), Some(12_500_000));
        assert_eq!(millionths(b"0.0000015"), Some(2));
        assert_eq!(millionths(b"1.2x"), None);
        assert_eq!(millionths(b"18446744073710"), None);
    }
}
