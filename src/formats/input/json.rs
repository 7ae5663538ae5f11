//! What the JSON formats share: searching text that is not parsed yet, and error messages.

use std::borrow::Cow;

use bstr::ByteSlice;
use percent_encoding::percent_decode;
use serde::de::DeserializeOwned;

use crate::formats::Cause;

/// Whether the text starts as an object does, or an array of objects. `{main};run 3` does not.
fn is_start(text: &[u8]) -> bool {
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace()).peekable();
    marks.next_if_eq(&&b'[');
    marks.take(2).eq(b"{\"")
}

/// Whether any of the paths of keys leads to a value. See [`value_at`].
pub(in crate::formats) fn has_any(head: &[u8], paths: &[&str]) -> bool {
    paths.iter().any(|path| value_at(head, path).is_some())
}

/// The text from the first value that a path such as `nodes.id` leads to, through any arrays.
/// `head` may end anywhere, which a parser would not accept.
pub(in crate::formats) fn value_at<'a>(head: &'a [u8], path: &str) -> Option<&'a [u8]> {
    let keys: Vec<_> = path.split('.').map(str::as_bytes).collect();
    // How many objects are open, and how many of their latest keys are those of the path.
    let (mut depth, mut matched) = (0_usize, 0);
    for token in tokens(head) {
        match token {
            Token::Open(b'{') => depth += 1,
            Token::Close(b'}') => depth = depth.checked_sub(1).filter(|&depth| depth > 0)?,
            Token::Key { name, rest } if depth <= matched + 1 => {
                let level = depth.checked_sub(1)?;
                matched = level + usize::from(keys[level] == name);
                if matched == keys.len() {
                    return Some(rest.trim_ascii_start());
                }
            }
            _ => {}
        }
    }
    None
}

enum Token<'a> {
    Open(u8),
    Close(u8),
    Key { name: &'a [u8], rest: &'a [u8] },
}

fn tokens(mut text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            match *text.split_off_first()? {
                bracket @ (b'{' | b'[') => return Some(Token::Open(bracket)),
                bracket @ (b'}' | b']') => return Some(Token::Close(bracket)),
                b'"' => {
                    let name;
                    (name, text) = split_string(text)?;
                    if let Some(rest) = text.trim_ascii_start().strip_prefix(b":") {
                        return Some(Token::Key { name, rest });
                    }
                }
                _ => {}
            }
        }
    })
}

/// What comes before and after the quote that ends a string.
fn split_string(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = 0;
    loop {
        end += memchr::memchr2(b'"', b'\\', text.get(end..)?)?;
        if text[end] == b'"' {
            return Some((&text[..end], &text[end + 1..]));
        }
        end += 2;
    }
}

/// Parses the document. `description` names the expected format in an error message.
pub(in crate::formats) fn parse<T: DeserializeOwned>(
    text: &[u8],
    description: &str,
) -> Result<T, Cause> {
    serde_json::from_slice(text).map_err(|error| fault(&error, description))
}

pub(in crate::formats) fn fault(error: &serde_json::Error, description: &str) -> Cause {
    if error.is_eof() {
        return Cause::invalid("the input is cut short: its JSON has no end");
    }
    // The error quotes a misplaced string, however long, and then says where it is.
    let mut text = error.to_string();
    if text.len() > 200 {
        text = format!("a wrong value at line {} column {}", error.line(), error.column());
    }
    let text = crate::names::printable(text.as_bytes());
    Cause::invalid(format_args!("this cannot be read as {description}: {text}"))
}

/// The path that a `file://` URL stands for. Anything else stays as it is.
pub(in crate::formats) fn path_of(url: &[u8]) -> Cow<'_, [u8]> {
    let Some(rest) = url.strip_prefix(b"file://") else { return url.into() };
    let path = match rest.strip_prefix(b"localhost").filter(|it| it.starts_with(b"/")) {
        Some(path) => path,
        None if rest.starts_with(b"/") => rest,
        // A share on another machine.
        None => &url[b"file:".len()..],
    };
    let path = match path {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &path[1..],
        _ => path,
    };
    percent_decode(&path[..path.find_byteset(b"?#").unwrap_or(path.len())]).into()
}

/// A text from where its JSON starts, below a prompt or a title.
pub(in crate::formats) fn json_in(mut text: &[u8]) -> Option<&[u8]> {
    const LONGEST_TITLE: usize = 8;
    for _ in 0..=LONGEST_TITLE {
        text = text.trim_ascii_start();
        if is_start(text) {
            return Some(text);
        }
        text = &text[text.find_byteset(b"\r\n")?..];
    }
    None
}
