//! Layouts whose samples lack a time and an event, such as `-F ip,sym`. No line of theirs is
//! unmistakably the start of a sample, so only perf's padding tells the fields apart.
//!
//! A sample is one line that ends in its frame. With stacks, the frames follow on indented lines,
//! and a blank line ends them.

use bstr::ByteSlice;

use super::heading::{ADDRESS_WIDTH, Sample, ambiguous};
use super::syntax::{SourceLine, Symbol, split_address};
use crate::formats::Cause;
use crate::formats::input::fields::{decimal, first_word, hexadecimal};

/// Whether most lines end in an address and a symbol. Numbers and words alone could be any table.
pub(super) fn is_signature(lines: &[&[u8]]) -> bool {
    let address = |line: &&[u8]| {
        let (before, name) = Symbol::parse(line).name.rsplit_once_str(" ")?;
        let word = before.rsplit_str(" ").next().filter(|it| it.len() > 2 && it[0] != b'0')?;
        hexadecimal(word).filter(|_| decimal(name).is_none()).map(|_| decimal(word).is_none())
    };
    let has_letters = Vec::from_iter(lines.iter().filter_map(address));
    let is_source = |line: &&&[u8]| address(line).is_none() && SourceLine::parse(line).is_some();
    let sources = lines.iter().filter(is_source).count().min(has_letters.len());
    2 * has_letters.len() > lines.len() - sources && has_letters.contains(&true)
}

pub(super) enum Entry<'a> {
    Sample(Sample<'a>),
    /// A frame of a stack. The first has the other fields of its sample, which may be none.
    Frame {
        address: u64,
        text: &'a [u8],
        fields: Option<Vec<u8>>,
    },
    Source(SourceLine<'a>),
    /// It is known only on the next line whether these are the fields of a sample.
    Undecided,
    Unreadable,
}

#[derive(Default)]
pub(super) struct Layout {
    /// The number of the latest line.
    latest: Option<u64>,
    undecided: Option<Vec<u8>>,
    has_samples: bool,
    has_blank_lines: bool,
    has_lost_padding: bool,
    /// How many lines among the samples stood where fields do, and had no frames below them.
    pub without_frames: u64,
}

impl Layout {
    pub(super) fn entry<'a>(&mut self, line: &'a [u8], number: u64) -> Result<Entry<'a>, Cause> {
        let follows_blank = self.latest.replace(number).is_some_and(|latest| number > latest + 1);
        let may_start = follows_blank || !self.has_samples;
        let mut undecided = self.undecided.take();
        let text = line.trim_ascii_start();
        let width = line.len() - text.len() + first_word(text).0.len();
        let frame = split_address(text).filter(|(_, symbol)| !symbol.is_empty());
        let entry = match (frame, padded_address(line)) {
            (Some((address, text)), _) if line[0] == b'\t' || width > ADDRESS_WIDTH => {
                let fields = undecided.take_if(|_| !follows_blank).or(may_start.then(Vec::new));
                Entry::Frame { address, text, fields }
            }
            (_, Some(start)) => Entry::Sample(Sample::of_fields(&line[..start], &line[start..])),
            (Some((_, symbol)), None) if !starts_with_field(symbol) => {
                self.has_lost_padding = true;
                Entry::Sample(Sample::of_fields(b"", text))
            }
            _ if may_start => {
                self.undecided = Some(line.into());
                Entry::Undecided
            }
            _ => SourceLine::parse(text).map_or(Entry::Unreadable, Entry::Source),
        };
        self.without_frames += u64::from(undecided.is_some() && self.has_samples);
        self.has_blank_lines |= follows_blank && self.has_samples;
        self.has_samples |= matches!(entry, Entry::Sample(_) | Entry::Frame { .. });
        // Without padding, samples of one frame look like the frames of one sample.
        if self.has_lost_padding && self.has_blank_lines { Err(ambiguous()) } else { Ok(entry) }
    }
}

/// Where the last address starts that has its full width and a symbol after it.
fn padded_address(line: &[u8]) -> Option<usize> {
    let starts = (0..line.len()).filter(|&at| at == 0 || line[at] == b' ' && line[at - 1] != b' ');
    let is_address = |&at: &usize| {
        let text = line[at..].trim_ascii_start();
        let (word, symbol) = first_word(text);
        let has_one_blank = !symbol.is_empty() && text.len() == word.len() + 1 + symbol.len();
        line.len() - at - text.len() + word.len() >= ADDRESS_WIDTH
            && has_one_blank
            && hexadecimal(word).is_some()
    };
    starts.rev().find(is_address)
}

/// Whether what should be a symbol is another number, an address or an event.
fn starts_with_field(text: &[u8]) -> bool {
    let word = first_word(text).0;
    word[0].is_ascii_digit()
        || word.ends_with(b":")
        || word.len() > 8 && hexadecimal(word).is_some()
}
