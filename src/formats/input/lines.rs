//! Splits input into lines for every text reader. [`Lines`] lends one [`Line`] at a time, or a
//! [`Block`] of many.

use std::borrow::Cow;
use std::io::{self, Read};

use bstr::ByteSlice;
use memchr::{memchr, memchr3, memrchr};

use crate::formats::Cause;

const LONGEST_LINE: usize = 16 << 20;

/// Small enough to stay in the processor's cache.
const BUFFER_SIZE: usize = 256 << 10;

const ESCAPE: u8 = 0x1b;

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// Replaces no-break spaces by plain ones. A report that is copied from a web page has them for all
/// its blanks, or in each run of blanks. A single one among plain spaces is part of a name, and
/// stays.
pub(in crate::formats) fn with_plain_spaces(line: &[u8]) -> Cow<'_, [u8]> {
    let is_in_run = |at: usize| {
        let (before, after) = (&line[..at], &line[at + NO_BREAK_SPACE.len()..]);
        before.last().is_none_or(u8::is_ascii_whitespace)
            || after.first().is_none_or(u8::is_ascii_whitespace)
            || after.starts_with(NO_BREAK_SPACE)
    };
    let is_copied = memchr(NO_BREAK_SPACE[0], line).is_some()
        && (!line.trim_ascii().contains(&b' ') || line.find_iter(NO_BREAK_SPACE).any(is_in_run));
    if is_copied { line.replace(NO_BREAK_SPACE, " ").into() } else { line.into() }
}

/// Removes colour codes such as `ESC [ 1;31 m`, which a report has if it passed through
/// `grep --color` or was saved from a terminal.
pub(in crate::formats) fn without_colors(line: &[u8]) -> Vec<u8> {
    // The crates that strip all escapes also drop bytes that are no UTF-8, which names may hold.
    let mut pieces = line.split_str(&[ESCAPE]);
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        match after_color(piece) {
            Some(text) => plain.extend(text),
            None => plain.extend([&[ESCAPE], piece].concat()),
        }
    }
    plain
}

/// What follows `[1;31m` or `[K`, if the text starts so.
fn after_color(text: &[u8]) -> Option<&[u8]> {
    let code = text.strip_prefix(b"[")?;
    let end = code.find_not_byteset("0123456789;")?;
    b"mK".contains(&code[end]).then(|| &code[end + 1..])
}

/// A line, without its end and without trailing white space.
pub(in crate::formats) struct Line<'a> {
    pub text: &'a [u8],
    pub number: u64,
    /// Whether the input ends here without a line end, as a cut one usually does.
    pub is_unterminated: bool,
}

impl Line<'_> {
    pub(in crate::formats) fn indentation(&self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
    }
}

/// Many whole lines, each ending in LF, for a reader that finds the ends as it parses.
pub(in crate::formats) struct Block<'a> {
    pub text: &'a [u8],
    /// The number of the latest line, which the reader raises as it goes.
    pub number: &'a mut u64,
    /// Whether the last of them is [unterminated](Line::is_unterminated).
    pub is_unterminated: bool,
}

/// Splits a stream at LF, CRLF and CR, in constant memory.
pub(in crate::formats) struct Lines<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// `buffer[start..whole]` holds unread whole lines, and `buffer[whole..end]` a line's start.
    start: usize,
    whole: usize,
    end: usize,
    number: u64,
    follows_carriage_return: bool,
    /// Whether [`next`](Self::next) leaves out colour codes. In other formats they are part of a name.
    pub drops_colors: bool,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Clean,
    Unterminated,
    /// The compressed stream stops before its end.
    Broken,
}

impl<'a> Lines<'a> {
    pub(in crate::formats) fn new(source: Box<dyn Read + 'a>) -> Self {
        Self {
            source,
            buffer: vec![0; BUFFER_SIZE],
            start: 0,
            whole: 0,
            end: 0,
            number: 0,
            follows_carriage_return: false,
            drops_colors: false,
            ending: None,
        }
    }

    /// The next line that is not blank.
    #[inline]
    pub(in crate::formats) fn next(&mut self) -> Result<Option<Line<'_>>, Cause> {
        while self.start < self.whole || self.fill()? {
            let start = self.start;
            let rest = &self.buffer[start..self.whole];
            let mut end =
                memchr3(b'\n', NO_BREAK_SPACE[0], ESCAPE, rest).expect("whole lines end in LF");
            let mut length = end;
            if rest[end] != b'\n' {
                end = memchr(b'\n', rest).expect("whole lines end in LF");
                let text = if self.drops_colors {
                    without_colors(&rest[..end])
                } else {
                    rest[..end].into()
                };
                let spaced = with_plain_spaces(&text).into_owned();
                length = spaced.len();
                self.buffer[start..][..length].copy_from_slice(&spaced);
            }
            let length = self.buffer[start..][..length].trim_ascii_end().len();
            self.start += end + 1;
            self.number += 1;
            if length > 0 {
                let is_last = self.start == self.whole;
                return Ok(Some(Line {
                    text: &self.buffer[start..][..length],
                    number: self.number,
                    is_unterminated: is_last && self.ending == Some(Ending::Unterminated),
                }));
            }
        }
        Ok(None)
    }

    /// All whole lines that are in the buffer.
    pub(in crate::formats) fn next_block(&mut self) -> Result<Option<Block<'_>>, Cause> {
        if !self.fill()? {
            return Ok(None);
        }
        let text = &self.buffer[std::mem::replace(&mut self.start, self.whole)..self.whole];
        let is_unterminated = self.ending == Some(Ending::Unterminated);
        Ok(Some(Block { text, number: &mut self.number, is_unterminated }))
    }

    /// The number of the latest line.
    pub(in crate::formats) fn number(&self) -> u64 {
        self.number
    }

    /// Makes an earlier line the one that an error is about.
    pub(in crate::formats) fn go_back_to(&mut self, number: u64) {
        self.number = number;
    }

    /// Whether the input has ended without a line end.
    pub(in crate::formats) fn is_unterminated(&self) -> bool {
        self.ending == Some(Ending::Unterminated)
    }

    /// Whether the input was compressed and has lost its end.
    pub(in crate::formats) fn is_broken(&self) -> bool {
        self.ending == Some(Ending::Broken)
    }

    /// Reads until the buffer has a whole line. Returns whether it has one.
    fn fill(&mut self) -> Result<bool, Cause> {
        if self.start == self.whole {
            self.buffer.copy_within(self.whole..self.end, 0);
            (self.start, self.whole, self.end) = (0, 0, self.end - self.whole);
        }
        while self.start == self.whole && self.ending.is_none() {
            self.read_more()?;
        }
        Ok(self.start < self.whole)
    }

    fn read_more(&mut self) -> Result<(), Cause> {
        if self.end == self.buffer.len() {
            if self.end > LONGEST_LINE {
                self.number += 1;
                return Err(Cause::invalid("the line is longer than the limit of 16 MiB"));
            }
            self.buffer.resize((2 * self.end).min(LONGEST_LINE + 1), 0);
        }
        match self.source.read(&mut self.buffer[self.end..]) {
            Ok(0) if self.end == self.whole => self.ending = Some(Ending::Clean),
            Ok(0) => {
                self.ending = Some(Ending::Unterminated);
                self.buffer[self.end] = b'\n';
                self.end += 1;
                self.whole = self.end;
            }
            Ok(length) => self.accept(length),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.ending = Some(Ending::Broken);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Takes in the bytes that were just read, with every line end turned into LF.
    fn accept(&mut self, mut length: usize) {
        let fresh = &mut self.buffer[self.end..][..length];
        if self.follows_carriage_return || memchr(b'\r', fresh).is_some() {
            length = 0;
            for index in 0..fresh.len() {
                let byte = fresh[index];
                fresh[length] = if byte == b'\r' { b'\n' } else { byte };
                length += usize::from(!(self.follows_carriage_return && byte == b'\n'));
                self.follows_carriage_return = byte == b'\r';
            }
        }
        if let Some(last) = memrchr(b'\n', &fresh[..length]) {
            self.whole = self.end + last + 1;
        }
        self.end += length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_split_between_two_reads_counts_once() {
        let source = b"a \r".chain(&b"\nb\r\rc\n"[..]).chain(&b"d"[..]);
        let mut lines = Lines::new(Box::new(source));
        let mut seen = Vec::new();
        while let Some(line) = lines.next().unwrap() {
            seen.push((line.text[0], line.text.len(), line.number, line.is_unterminated));
        }
        let expected =
            [(b'a', 1, 1, false), (b'b', 1, 2, false), (b'c', 1, 4, false), (b'd', 1, 5, true)];
        assert_eq!(seen, expected);
    }

    #[test]
    fn a_line_may_be_as_long_as_the_limit_and_no_longer() {
        let read = |length: usize| {
            let source = io::repeat(b'x').take(length as u64).chain(&b"\n"[..]);
            Lines::new(Box::new(source)).next().map(|line| line.unwrap().text.len())
        };
        assert_eq!(read(LONGEST_LINE).unwrap(), LONGEST_LINE);
        assert!(read(LONGEST_LINE + 1).is_err());
    }
}
