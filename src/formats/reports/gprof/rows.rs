//! The shapes of rows. Large figures shift the columns, so rows are split at blanks.

use bstr::ByteSlice;
use nom::Parser;
use nom::bytes::complete::take_till1;
use nom::character::complete::{char, space1, u64 as number};
use nom::combinator::{opt, rest};
use nom::sequence::{delimited, preceded, terminated};

use crate::formats::input::fields::{decimal, file_and_line, fixed_point, hexadecimal, last_word};

type Failure<'a> = nom::error::Error<&'a [u8]>;

pub(super) enum GraphRow<'a> {
    Flat(FlatRow<'a>),
    /// The row that a call graph's entry is about.
    Primary {
        function: Reference<'a>,
        own: u64,
    },
    /// A caller above it, or a callee below.
    Arc {
        function: Reference<'a>,
        count: u64,
    },
    /// `<spontaneous>`.
    NoCaller,
}

pub(super) struct FlatRow<'a> {
    pub hundredths_of_percent: u64,
    pub cumulative: u64,
    pub own: u64,
    pub label: &'a [u8],
    /// Only the BSD style has it here.
    pub index: Option<u64>,
}

/// A function as the call graph names it: `ping (walk.c:26) <cycle 1> [5]`.
pub(super) struct Reference<'a> {
    /// The name and location. Empty for a cycle as a whole.
    pub label: &'a [u8],
    /// What identifies it.
    pub index: u64,
    /// Whether its own entry was left out, which round brackets show.
    pub is_suppressed: bool,
}

impl<'a> GraphRow<'a> {
    /// Figures are scaled by `places` decimal places.
    pub(super) fn parse(line: &'a [u8], places: usize) -> Option<Self> {
        let count = || terminated(number, space1);
        let figure = || fraction(places);
        // sprof has one figure for each call, which may run into the count before it.
        let per_call = (opt(count()), figure(), opt(figure()));
        let flat = (fraction(2), figure(), figure(), opt(per_call), rest).map(
            |(hundredths_of_percent, cumulative, own, _, text)| {
                let (label, index) = Reference::parse(text)
                    .map_or((text, None), |reference| (reference.label, Some(reference.index)));
                Self::Flat(FlatRow { hundredths_of_percent, cumulative, own, label, index })
            },
        );
        // From 10000 on, the leading index loses its closing bracket.
        let index = (delimited(char('['), number, opt(char(']'))), opt(space1));
        let calls = || terminated(number, (opt(preceded(char('/').or(char('+')), number)), space1));
        let primary = (index, fraction(1), figure(), figure(), opt(calls()), rest).map_opt(
            |(_, _, own, _, _, text)| {
                Some(Self::Primary { function: Reference::parse(text)?, own })
            },
        );
        let arc = (opt((figure(), figure())), calls(), rest).map_opt(|(_, count, text)| {
            Some(Self::Arc { function: Reference::parse(text)?, count })
        });
        let is_bracketed = line.starts_with(b"<") && line.ends_with(b">");
        let row = flat.or(primary).or(arc).parse(line).ok().map(|(_, row)| row);
        row.or(is_bracketed.then_some(Self::NoCaller))
    }
}

/// A figure with a decimal point, and the blanks after it.
fn fraction<'a>(places: usize) -> impl Parser<&'a [u8], Output = u64, Error = Failure<'a>> {
    terminated(take_till1(|byte| byte == b' ' || byte == b'\t'), space1).map_opt(
        move |word: &[u8]| word.find_byteset(b".,").and_then(|_| fixed_point(word, places)),
    )
}

impl<'a> Reference<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        let (label, index) = last_word(text);
        let (index, is_suppressed) = match index {
            [b'[', digits @ .., b']'] => (decimal(digits)?, false),
            [b'(', digits @ .., b')'] => (decimal(digits)?, true),
            _ => return None,
        };
        (!label.is_empty()).then(|| Self { label: without_cycle(label), index, is_suppressed })
    }
}

/// The word for a cycle is translated, so this looks for words and a number in angle brackets,
/// set off from the name. That rules out `Grid<long, 3>` and `operator< <int, 3>`.
fn without_cycle(label: &[u8]) -> &[u8] {
    let bracketed = label.strip_suffix(b">").and_then(|label| label.rsplit_once_str("<"));
    let Some((before, inside)) = bracketed else { return label };
    let is_set_off = before.is_empty() || before.ends_with(b" ") && !before.ends_with(b"< ");
    let is_cycle =
        is_set_off && inside.iter().any(u8::is_ascii_digit) && inside.find_byteset(b",>").is_none();
    if is_cycle { before.trim_ascii_end() } else { label }
}

/// A label taken apart: `name`, `name (file:line)` or, in line mode, `name (file:line @ address)`.
pub(super) struct Label<'a> {
    pub name: &'a [u8],
    pub file: &'a [u8],
    pub line: u32,
    pub address: Option<u64>,
}

impl<'a> Label<'a> {
    pub(super) fn parse(label: &'a [u8]) -> Self {
        let located = || {
            let inside = label.strip_suffix(b")")?;
            let with_address = inside
                .rsplit_once_str(" @ ")
                .and_then(|(text, address)| Some((text, hexadecimal(address)?)));
            let (text, line) = file_and_line(with_address.map_or(inside, |(text, _)| text))?;
            // A path may hold brackets too, so the one that opens the location is the unmatched one.
            let mut depth = 0;
            let opening = text.iter().rposition(|&byte| {
                depth += i32::from(byte == b')') - i32::from(byte == b'(');
                depth < 0
            })?;
            let (name, file) = (text[..opening].strip_suffix(b" ")?, &text[opening + 1..]);
            Some(Self { name, file, line, address: with_address.map(|(_, address)| address) })
        };
        located().unwrap_or(Self { name: label, file: b"", line: 0, address: None })
    }
}
