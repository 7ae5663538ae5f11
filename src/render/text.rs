//! Fitting text into a width.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The text with its middle left out, if it is wider than `width` columns.
pub(super) fn elided(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let room = width.saturating_sub(1);
    let start = fitting(text.chars(), room / 2);
    let end = fitting(text.chars().rev(), room - room / 2);
    format!("{}…{}", &text[..start], &text[text.len() - end..]).into()
}

/// How many bytes of these characters fit into `width` columns.
fn fitting(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// Lines of at most `width` columns, broken after a space, `::` or `/` where there is one near.
pub(super) fn wrapped(mut text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let mut end = fitting(text.chars(), width.max(2));
        if end < text.len() {
            let after =
                |separator: &str| text[..end].rfind(separator).map(|at| at + separator.len());
            end = after(" ")
                .max(after("::"))
                .max(after("/"))
                .filter(|&at| at > end / 2)
                .unwrap_or(end);
        }
        lines.push(text[..end].trim_end());
        text = &text[end..];
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_is_counted_in_columns() {
        assert_eq!(elided("abcdefghij", 7), "abc…hij");
        assert_eq!(elided("日本語の関数", 7), "日…数");
        assert_eq!(wrapped("outer::inner::name", 15), ["outer::inner::", "name"]);
    }
}
