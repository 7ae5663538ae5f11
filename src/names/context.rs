//! The recursion level and the callers that Callgrind appends to a name.

use bstr::ByteSlice;

use super::tokens::{Token, tokens};

/// A name as Callgrind extends it: `ping'2'pong'main`.
pub(crate) struct Context<'a> {
    pub function: &'a [u8],
    /// The recursion level with its quote, or nothing.
    pub level: &'a [u8],
    /// The callers, nearest first and each after a quote, or nothing.
    pub callers: &'a [u8],
}

impl<'a> Context<'a> {
    /// Whether a name is that of a function while it runs inside itself.
    pub(crate) fn is_inner_level(name: &[u8]) -> bool {
        // Without an early exit, this is compiled to vector instructions.
        let pairs = name.iter().zip(name.get(1..).unwrap_or_default());
        let may_be_level =
            |(&quote, next): (&u8, &u8)| (quote == b'\'') & matches!(next, b'1'..=b'9');
        pairs.fold(false, |found, pair| found | may_be_level(pair))
            && !Context::parse(name).level.is_empty()
    }

    pub(crate) fn parse(name: &'a [u8]) -> Self {
        let (function, rest) = name.split_at(first_separator(name).unwrap_or(name.len()));
        let digits = rest.iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
        let has_level =
            digits > 0 && rest[1] != b'0' && matches!(rest.get(digits + 1), None | Some(b'\''));
        let (level, callers) = rest.split_at(if has_level { digits + 1 } else { 0 });
        Self { function, level, callers }
    }
}

/// The position of the first quote that is not part of the function's name. Quotes that are part of
/// it occur in Rust's `&'a T`, Clang's `::'lambda'`, MSVC's `` `anonymous namespace' ``,
/// Haskell's `go'` and PHP's `require::/it's.php`.
fn first_separator(name: &[u8]) -> Option<usize> {
    name.find_byte(b'\'')?;
    let mut is_quoting = false;
    for (token, range) in tokens(name) {
        let (before, rest) = name.split_at(range.start);
        if token == Token::Scope && rest.starts_with(b"::/") {
            break;
        }
        is_quoting |= rest[0] == b'`';
        if rest[0] == b'\'' {
            let is_lifetime = before.ends_with(b"&")
                && !before.ends_with(b" &")
                && !before.ends_with(b"&&")
                && !before.ends_with(b"operator&");
            if is_quoting || before.is_empty() || before.ends_with(b"::") || before.ends_with(b" ")
            {
                is_quoting = !is_quoting;
            } else if !is_lifetime && !matches!(rest.get(1), None | Some(b'\'' | b' ')) {
                return Some(range.start);
            }
        }
    }
    None
}
