//! Cutting a name into words, scopes and bracketed groups.

use std::ops::Range;

/// Longest first, so that `<<=` is not taken for `<`.
const OPERATORS: [&str; 16] = [
    "->*", "<=>", "<<=", ">>=", "()", "[]", "->", "<<", ">>", "<=", ">=", "<", ">", "\"\" ",
    "new[]", "delete[]",
];

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// The pieces of a name outside any brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// A word, an operator's name, or any single byte.
    Text,
    /// Brackets with all they hold, known by the opening one.
    Group(u8),
    /// `::`
    Scope,
    Space,
}

pub(super) fn tokens(name: &[u8]) -> impl Iterator<Item = (Token, Range<usize>)> {
    let mut start = 0;
    // After one bracket that never closes, searching again for each would take quadratic time.
    let mut is_balanced = true;
    std::iter::from_fn(move || {
        let rest = &name[start..];
        let (token, length) = match *rest {
            [] => return None,
            [b':', b':', ..] => (Token::Scope, 2),
            [b' ', ..] => (Token::Space, 1),
            [opening @ (b'(' | b'<' | b'[' | b'{'), ..] if is_balanced => {
                let length = group_length(rest);
                is_balanced = length.is_some();
                length.map_or((Token::Text, 1), |length| (Token::Group(opening), length))
            }
            _ => (Token::Text, word_length(rest)),
        };
        start += length;
        Some((token, start - length..start))
    })
}

/// The length of the word that `text` starts with. An operator's brackets are part of its name.
fn word_length(text: &[u8]) -> usize {
    let length = text.iter().take_while(|&&byte| is_word(byte)).count();
    if &text[..length] != b"operator" {
        return length.max(1);
    }
    let space = usize::from(text.get(length) == Some(&b' '));
    let rest = &text[length + space..];
    let symbol = OPERATORS.iter().find(|operator| rest.starts_with(operator.as_bytes()));
    let signs = || rest.iter().take_while(|byte| b"+-*/%^&|~!=,".contains(byte)).count();
    length + space + symbol.map_or_else(signs, |symbol| symbol.len())
}

fn group_length(text: &[u8]) -> Option<usize> {
    // Within other brackets, `<` and `>` may be comparisons, so they count only outside them.
    let (mut angles, mut others) = (0_usize, 0_usize);
    let mut index = 0;
    while index < text.len() {
        match text[index] {
            b'(' | b'[' | b'{' => others += 1,
            b')' | b']' | b'}' => others = others.checked_sub(1)?,
            b'<' if others == 0 => angles += 1,
            b'>' if others == 0 && text[index - 1] != b'-' => angles -= 1,
            _ => index += word_length(&text[index..]) - 1,
        }
        index += 1;
        if angles + others == 0 {
            return Some(index);
        }
    }
    None
}
