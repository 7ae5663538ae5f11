//! Which columns a symbol table has, and the figures at the start of its rows.

use bstr::ByteSlice;

use crate::formats::Cause;
use crate::formats::input::fields::{decimal, file_and_line, first_word, hexadecimal, words};

const NO_LOCATION: &[u8] = b"(no location information)";
const LOCATION_WIDTH: usize = 28;

/// The columns between the location and the symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameColumns {
    None,
    Image,
    Program,
    Both,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub has_address: bool,
    pub groups: usize,
    /// Running totals and, in the call graphs of 0.8, the cost of callees double a group's width.
    words_per_group: usize,
    pub has_callee_totals: bool,
    pub has_location: bool,
    /// Unknown without a title.
    pub names: Option<NameColumns>,
    /// Whether columns are still filled to their width. A web page collapses the spaces.
    pub is_padded: bool,
}

/// A source location.
pub(super) type Location<'a> = (&'a [u8], u32);

impl Layout {
    pub(super) fn is_title(line: &[u8]) -> bool {
        line.ends_with(b"symbol name")
            && matches!(first_word(line).0, b"vma" | b"samples" | b"self")
    }

    pub(super) fn of_title(title: &[u8]) -> Result<Self, Cause> {
        let count = |word: &str| words(title).filter(|heading| *heading == word.as_bytes()).count();
        refuse_comparison(title)?;
        let is_accumulated = count("cum.") > 0;
        let groups =
            count("samples") - usize::from(is_accumulated) * (count("samples") / 2) + count("self");
        if groups == 0 {
            return Err(Cause::invalid("the title row has no `samples` column"));
        }
        let names = match (count("image") > 0, count("app") > 0) {
            (false, false) => NameColumns::None,
            (true, false) => NameColumns::Image,
            (false, true) => NameColumns::Program,
            (true, true) => NameColumns::Both,
        };
        Ok(Self {
            has_address: count("vma") > 0,
            groups,
            words_per_group: if is_accumulated || count("child") > 0 { 4 } else { 2 },
            has_callee_totals: count("child") > 0,
            has_location: count("linenr") > 0,
            names: Some(names),
            is_padded: title.trim_ascii().contains_str("  "),
        })
    }

    /// The layout that a row of a report without titles (`--no-header`) must have.
    pub(super) fn of_untitled_row(row: &[u8]) -> Option<Self> {
        let is_figure = |word: &&[u8]| decimal(word).is_some() || is_percentage(word);
        let mut figures: Vec<_> = words(row).skip(1).take_while(is_figure).collect();
        // A number after the last percentage is a name.
        while figures.pop_if(|word| *word != b"0" && !is_percentage(word)).is_some() {}
        if !figures.iter().any(|word| is_percentage(word)) {
            return None;
        }
        // Figures come in pairs, so an odd word before them is an address.
        let has_address = figures.len() % 2 == 0;
        let mut seconds_of_pairs = figures.iter().skip(has_address.into()).step_by(2);
        let is_accumulated = seconds_of_pairs.any(|word| decimal(word).is_some_and(|sum| sum > 0));
        let words_per_group = if is_accumulated { 4 } else { 2 };
        let mut layout = Self {
            has_address,
            groups: (figures.len() + 1) / words_per_group,
            words_per_group,
            has_callee_totals: false,
            has_location: false,
            names: None,
            is_padded: true,
        };
        let (_, text) = layout.figures(row, &mut Vec::new())?;
        layout.has_location = layout.location(text).is_some();
        (layout.groups > 0 && !text.is_empty()).then_some(layout)
    }

    /// The address of a row and the text after its figures. Its counts are appended to `counts`.
    #[inline]
    pub(super) fn figures<'a>(
        &self,
        row: &'a [u8],
        counts: &mut Vec<u64>,
    ) -> Option<(u64, &'a [u8])> {
        let mut rest = row;
        let mut next = || {
            let word;
            (word, rest) = first_word(rest);
            word
        };
        let address = if self.has_address { hexadecimal(next())? } else { 0 };
        for _ in 0..self.groups {
            counts.push(decimal(next())?);
            for _ in 1..self.words_per_group {
                next().first().filter(|first| first.is_ascii_digit())?;
            }
        }
        Some((address, rest))
    }

    /// The location that `text` starts with, and the text after it.
    #[inline]
    pub(super) fn location<'a>(&self, text: &'a [u8]) -> Option<(Location<'a>, &'a [u8])> {
        if let Some(rest) = text.strip_prefix(NO_LOCATION) {
            return Some(((b"", 0), rest.trim_ascii_start()));
        }
        let width = if self.is_padded { LOCATION_WIDTH } else { 0 };
        let mut ends = column_starts(text, width).chain([text.len()]);
        ends.find_map(|end| Some((file_and_line(text[..end].trim_ascii_end())?, &text[end..])))
    }
}

/// Where the next column may start. A value that fills its column is followed by one space only,
/// so a space within a long value looks the same.
#[inline]
pub(super) fn column_starts(text: &[u8], width: usize) -> impl Iterator<Item = usize> {
    let first = width.saturating_sub(1).min(text.len());
    let after_spaces =
        memchr::memchr_iter(b' ', &text[first..]).map(move |space| first + space + 1);
    after_spaces.filter(|&start| text.get(start).is_some_and(|&byte| byte != b' '))
}

/// Fails if the report compares two profiles. `line` is the title, or the first row if there is
/// none.
pub(super) fn refuse_comparison(line: &[u8]) -> Result<(), Cause> {
    let is_change = |word: &[u8]| match word {
        b"+++" | b"---" => true,
        [b'+' | b'-', share @ ..] => is_percentage(share),
        _ => false,
    };
    if line.contains_str("diff %") || words(line).any(is_change) {
        return Err(Cause::invalid(
            "this compares two profiles; run `opreport -gdf` on each, and compare with callgrind-diff",
        ));
    }
    Ok(())
}

/// `4.5556`, `100.000` or `2.7e-04`.
fn is_percentage(word: &[u8]) -> bool {
    let is_digits = |text: &[u8]| decimal(text).is_some();
    match word.split_once_str(".") {
        Some((b"100", b"000")) => true,
        Some((whole, [tenths, b'e', b'-', exponent @ ..])) => {
            is_digits(whole) && tenths.is_ascii_digit() && is_digits(exponent)
        }
        Some((whole, fraction)) => {
            whole.len() <= 2 && is_digits(whole) && fraction.len() == 4 && is_digits(fraction)
        }
        None => false,
    }
}
