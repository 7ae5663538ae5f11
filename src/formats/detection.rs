//! Detects the format of a stream. An [`Input`] holds the stream and the [`Content`] that its first
//! bytes show.

use std::fs::File;
use std::io::Read;

use bstr::ByteSlice;

use super::input::compression::unpacked;
use super::input::json::json_in;
use super::input::lines::without_colors;
use super::input::stream::Stream;
use super::reports::gmon;
use super::sampled::pprof;
use super::{Error, Format, callgrind, foreign};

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
    /// A profile in a binary format.
    Binary(Format),
}

impl Content {
    /// The format of a profile that can be read on its own.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Text(format) | Self::Binary(format) => Some(format),
            _ => None,
        }
    }
}

/// A stream that is ready for a [`Reader`](super::Reader).
///
/// It may be compressed with gzip or zstd. Text may carry a UTF-8 or UTF-16 byte order mark, and end its lines in any way.
pub struct Input<'a> {
    pub(super) content: Content,
    /// What to do about unknown content that is known to be another tool's.
    pub(super) advice: Option<&'static str>,
    pub(super) stream: Stream<'a>,
}

impl<'a> Input<'a> {
    /// Reads enough of `source` to tell what it holds. It needs no buffering.
    pub fn open(source: impl Read + 'a) -> Result<Self, Error> {
        Self::of(Stream::open(source)?)
    }

    /// As [`open`](Self::open), for a stream that another thread may unpack. `file` is where it
    /// comes from, if that is known.
    pub(crate) fn open_owned(
        source: impl Read + Send + 'static,
        file: Option<File>,
    ) -> Result<Self, Error> {
        Self::of(Stream::open_owned(source, file)?)
    }

    fn of(stream: Stream<'a>) -> Result<Self, Error> {
        let head = stream.head();
        if let Some(content) = binary_content(head) {
            let advice = foreign::binary(head).filter(|_| content.format().is_none());
            return Ok(Self { content, advice, stream });
        }
        let text = stream.head_as_text()?;
        let advice = foreign::binary(head).or_else(|| foreign::text(&text));
        let content = match advice {
            Some(_) => Content::UnknownText,
            None => text_content(&text, stream.head_is_all()),
        };
        Ok(Self { content, advice, stream })
    }

    /// Whether a file, which may be compressed, is an ELF executable. It must then be read together
    /// with the files after it.
    pub(crate) fn may_need_others(file: File) -> bool {
        let mut start = [0; 4];
        unpacked(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"\x7fELF"
    }

    /// What it holds.
    pub fn content(&self) -> Content {
        self.content
    }

    /// Makes the reader treat it as `format`, whatever it looks like. A text format applies only to
    /// text.
    pub fn assume(&mut self, format: Format) {
        self.content = match self.content {
            Content::Empty | Content::Executable | Content::Gmon => return,
            _ if format.is_binary() => Content::Binary(format),
            Content::Text(_) | Content::UnknownText => Content::Text(format),
            _ => return,
        };
        self.advice = None;
    }

    /// What it is and what to do, if another tool wrote it in a format that is not read.
    pub(crate) fn advice(&self) -> Option<&'static str> {
        self.advice
    }

    /// Whether it names this crate as its writer.
    pub(crate) fn is_ours(&self) -> bool {
        match self.content.format() {
            Some(format) if format == Format::CALLGRIND => callgrind::is_ours(self.stream.head()),
            Some(format) if format == Format::PPROF => pprof::is_ours(self.stream.head()),
            _ => false,
        }
    }

    /// Whether it is a program or a library for any system, or a script.
    pub(crate) fn is_executable(&self) -> bool {
        self.content == Content::Executable
            || self.stream.head().starts_with(b"#!")
            || foreign::is_executable(self.stream.head())
    }

    /// Whether it holds bytes that no text in UTF-8 has.
    pub(crate) fn is_binary(&self) -> bool {
        self.stream.head().contains(&0)
    }

    /// The stream, in UTF-8 if it is text.
    pub(super) fn into_stream(self) -> Stream<'a> {
        match self.content {
            Content::Text(_) => self.stream.decoded(),
            _ => self.stream,
        }
    }
}

fn binary_content(head: &[u8]) -> Option<Content> {
    match head {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => None,
        [0x7f, b'E', b'L', b'F', ..] => Some(Content::Executable),
        _ if head.starts_with(b"PERFILE2") || head.starts_with(b"2ELIFREP") => {
            Some(Content::PerfData)
        }
        _ if gmon::is_data(head) => Some(Content::Gmon),
        // A later NUL is damage in a text, which its reader reports with the line.
        _ => Format::of_bytes(head).map(Content::Binary).or(head
            .iter()
            .take(32)
            .any(|&byte| byte == 0)
            .then_some(Content::UnknownBinary)),
    }
}

fn text_content(head: &[u8], is_whole: bool) -> Content {
    if is_whole && head.trim_ascii().is_empty() {
        return Content::Empty;
    }
    let format = match (json_in(head), head.rfind_byteset(b"\r\n")) {
        (Some(json), _) => Format::of_json(json),
        (_, Some(end)) if !is_whole => {
            Format::of_lines(&without_colors(&head[..end]).replace("\r", "\n"))
        }
        // Only a deep stack makes a first line so long.
        (_, None) if !is_whole => Some(Format::FOLDED),
        _ => Format::of_lines(&without_colors(head).replace("\r", "\n")),
    };
    format.map_or(Content::UnknownText, Content::Text)
}
