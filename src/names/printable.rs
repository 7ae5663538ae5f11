//! Names as text that is safe to show.

use std::borrow::Cow;
use std::fmt::Write;

/// The name with control characters and invalid UTF-8 spelled out, as in `\x1b`.
pub(crate) fn printable(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(name)
        && !text.contains(is_unsafe)
    {
        return text.into();
    }
    let mut text = String::new();
    let escape = |text: &mut String, bytes: &[u8]| {
        for byte in bytes {
            write!(text, "\\x{byte:02x}").expect("a string takes any text");
        }
    };
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            if is_unsafe(character) {
                escape(&mut text, character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(character);
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text.into()
}

/// Controls, the marks that reorder or break the text around them, and the two that XML forbids.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_controls_and_invalid_bytes_but_not_accents() {
        assert_eq!(printable(b"caf\xc3\xa9\x1b[2J\xff\xc2\x9b"), r"café\x1b[2J\xff\xc2\x9b");
    }
}
