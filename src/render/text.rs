//! Fitting text into a width.

use std::borrow::Cow;

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

/// The text with its middle left out, if it is wider than `width` columns.
pub fn elided(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let room = width.saturating_sub(1);
    let (start, _) = text.unicode_truncate(room / 2);
    let (end, _) = text.unicode_truncate_start(room - room / 2);
    format!("{start}…{end}").into()
}

/// Lines of at most `width` columns, broken after a space, `::` or `/` where there is one.
pub fn wrapped(text: &str, width: usize) -> Vec<Cow<'_, str>> {
    let options = Options::new(width.max(2))
        .word_separator(WordSeparator::Custom(words))
        .word_splitter(WordSplitter::NoHyphenation);
    if text.is_empty() { Vec::new() } else { textwrap::wrap(text, options) }
}

fn words(text: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let pieces = text.split_inclusive([' ', '/']).flat_map(|piece| piece.split_inclusive("::"));
    Box::new(pieces.map(Word::from))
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
