//! Opening a stream of bytes, and telling what it holds.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::lines::Lines;
use super::{Error, Format, gmon};

/// What an [`Input`] holds, judged by its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A profile as text.
    Text(Format),
    /// Nothing but white space.
    Empty,
    /// An ELF file, which goes with gprof's data.
    Executable,
    /// gprof's `gmon.out`.
    Gmon,
    /// `perf.data`.
    PerfData,
    /// Other text.
    UnknownText,
    /// Other binary data.
    UnknownBinary,
}

pub(super) enum Stream<'a> {
    Text(Lines<'a>),
    Binary(Box<dyn Read + 'a>),
}

/// A stream that is ready for a [`Reader`](super::Reader).
///
/// It may be gzipped, carry a UTF-8 or UTF-16 byte order mark, and end its lines in any way.
pub struct Input<'a> {
    pub(super) content: Content,
    pub(super) stream: Stream<'a>,
}

impl<'a> Input<'a> {
    /// Reads enough of `source` to tell what it holds. It needs no buffering.
    pub fn open(source: impl Read + 'a) -> Result<Self, Error> {
        let (mut start, mut source) = peek(Box::new(source))?;
        if start.starts_with(b"\x1f\x8b") {
            (start, source) = peek(Box::new(MultiGzDecoder::new(source)))?;
        }
        if let Some(content) = binary_content(&start) {
            return Ok(Self { content, stream: Stream::Binary(source) });
        }
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut lines = Lines::new(Box::new(text));
        let content = match lines.head() {
            Ok(head) if head.trim_ascii().is_empty() => Content::Empty,
            Ok(head) => Format::detect(head).map_or(Content::UnknownText, Content::Text),
            Err(cause) => return Err(Error { line: Some(1), cause }),
        };
        Ok(Self { content, stream: Stream::Text(lines) })
    }

    /// What it holds.
    pub fn content(&self) -> Content {
        self.content
    }

    /// Has text read as `format`, whatever it looks like.
    pub fn assume(&mut self, format: Format) {
        if matches!(self.content, Content::Text(_) | Content::UnknownText) {
            self.content = Content::Text(format);
        }
    }

    /// All of a binary input. Text has lost its original bytes, and gives none.
    pub(crate) fn into_bytes(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Stream::Binary(mut source) = self.stream {
            source.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }
}

/// The first bytes, and a stream that still has them.
fn peek<'a>(mut source: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    source.by_ref().take(32).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(source))))
}

fn binary_content(start: &[u8]) -> Option<Content> {
    match start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => None,
        [0x7f, b'E', b'L', b'F', ..] => Some(Content::Executable),
        _ if start.starts_with(b"PERFILE2") || start.starts_with(b"2ELIFREP") => {
            Some(Content::PerfData)
        }
        _ if gmon::is_data(start) => Some(Content::Gmon),
        _ => start.contains(&0).then_some(Content::UnknownBinary),
    }
}
