//! Opening a stream of bytes, and telling what it holds.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::time::SystemTime;

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::{self, Gunzip, Inflating};
use super::lines::without_colors;
use super::{Cause, Error, Format, callgrind, foreign, gmon, pprof};

/// How much of an input its format is told by.
const HEAD: u64 = 128 << 10;

/// The limit for an input that is read whole, once it is unpacked.
const LARGEST_DOCUMENT: u64 = 1 << 30;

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

type Source<'a> = Box<dyn Read + 'a>;

/// A stream that is ready for a [`Reader`](super::Reader).
///
/// It may be gzipped. Text may carry a UTF-8 or UTF-16 byte order mark, and end its lines in any way.
pub struct Input<'a> {
    pub(super) content: Content,
    /// What to do about unknown content that is known to be another tool's.
    pub(super) advice: Option<&'static str>,
    head: Vec<u8>,
    source: Source<'a>,
    /// The file that holds these very bytes, if that is known.
    file: Option<File>,
    modified: Option<SystemTime>,
}

impl<'a> Input<'a> {
    /// Reads enough of `source` to tell what it holds. It needs no buffering.
    pub fn open(source: impl Read + 'a) -> Result<Self, Error> {
        let (mut head, mut source) = peek(Box::new(source))?;
        if head.starts_with(gzip::MAGIC) {
            (head, source) = peek(Box::new(Gunzip::new(source)))?;
        }
        if let Some(content) = binary_content(&head) {
            let advice = foreign::binary(&head).filter(|_| content.format().is_none());
            return Ok(Self { content, advice, head, source, file: None, modified: None });
        }
        let is_whole = (head.len() as u64) < HEAD;
        let (text, _) = peek(decoded(Box::new(&head[..])))?;
        let advice = foreign::binary(&head).or_else(|| foreign::text(&text));
        let content =
            if advice.is_some() { Content::UnknownText } else { text_content(&text, is_whole) };
        Ok(Self { content, advice, head, source, file: None, modified: None })
    }

    /// As [`open`](Self::open), for a stream that another thread may unpack. `file` is where it
    /// comes from, if that is known.
    pub(crate) fn open_owned(
        mut source: impl Read + Send + 'static,
        file: Option<File>,
    ) -> Result<Self, Error> {
        let mut start = Vec::new();
        source.by_ref().take(gzip::MAGIC.len() as u64).read_to_end(&mut start)?;
        let (is_packed, source) = (start == gzip::MAGIC, Cursor::new(start).chain(source));
        if is_packed {
            return Self::open(Inflating::new(source));
        }
        let mut input = Self::open(source)?;
        file.map_or(Ok(()), |file| input.backed_by(file))?;
        Ok(input)
    }

    /// Whether a file, which may be gzipped, is an executable, and so goes with those after it.
    pub(crate) fn may_need_others(mut file: File) -> bool {
        let mut start = [0; 4];
        if file.read_exact(&mut start).is_ok() && start.starts_with(gzip::MAGIC) {
            _ = Gunzip::new(Cursor::new(start).chain(file)).read_exact(&mut start);
        }
        start == *b"\x7fELF"
    }

    /// Says which file the stream comes from. `perf.data` is then read without a copy.
    fn backed_by(&mut self, mut file: File) -> io::Result<()> {
        let metadata = file.metadata()?;
        if self.content == Content::PerfData && metadata.is_file() {
            self.modified = metadata.modified().ok();
            // The stream shares the file's position, and goes on from there.
            let (position, mut start) = (file.stream_position()?, Vec::new());
            file.rewind()?;
            (&file).take(self.head.len() as u64).read_to_end(&mut start)?;
            file.seek(io::SeekFrom::Start(position))?;
            self.file = (start == self.head).then_some(file);
        }
        Ok(())
    }

    pub(super) fn head(&self) -> &[u8] {
        &self.head
    }

    pub(super) fn modified(&self) -> Option<SystemTime> {
        self.modified
    }

    /// Its file, or else a temporary one, for a format that cannot be read in order.
    pub(super) fn into_file(mut self) -> io::Result<File> {
        if let Some(file) = self.file {
            return Ok(file);
        }
        let mut file = tempfile::tempfile()?;
        match io::copy(&mut self.source, &mut file) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
            _ => Ok(file),
        }
    }

    /// What it holds.
    pub fn content(&self) -> Content {
        self.content
    }

    /// Has it read as `format`, whatever it looks like. A format of text applies to text only.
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
            Some(format) if format == Format::CALLGRIND => callgrind::is_ours(&self.head),
            Some(format) if format == Format::PPROF => pprof::is_ours(&self.head),
            _ => false,
        }
    }

    /// Whether it is a program or a library for any system, or a script.
    pub(crate) fn is_executable(&self) -> bool {
        self.content == Content::Executable
            || self.head.starts_with(b"#!")
            || foreign::is_executable(&self.head)
    }

    /// Whether it holds bytes that no text in UTF-8 has.
    pub(crate) fn is_binary(&self) -> bool {
        self.head.contains(&0)
    }

    /// The stream, in UTF-8 if it is text.
    pub(super) fn into_stream(self) -> Source<'a> {
        match self.content {
            Content::Text(_) => decoded(self.source),
            _ => self.source,
        }
    }

    /// All of it, whatever its size.
    pub(super) fn into_bytes(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.into_stream().read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// All of a profile that is read whole.
    pub(super) fn into_document(self) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::new();
        match self.into_stream().take(LARGEST_DOCUMENT + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 > LARGEST_DOCUMENT => {
                Err(Cause::invalid("the profile is larger than the limit of 1 GiB for its format"))
            }
            Ok(_) => Ok(bytes),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(Cause::invalid("the input is cut short: its gzip stream has no end"))
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn decoded<'a>(source: Source<'a>) -> Source<'a> {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source))
}

/// The first bytes, and a stream that still has them.
fn peek(mut source: Source) -> io::Result<(Vec<u8>, Source)> {
    let mut head = Vec::new();
    let rest: Source = match source.by_ref().take(HEAD).read_to_end(&mut head) {
        Ok(_) => source,
        // What comes before the cut is still worth reading.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof && !head.is_empty() => {
            Box::new(CutShort)
        }
        Err(error) => return Err(error),
    };
    Ok((head.clone(), Box::new(Cursor::new(head).chain(rest))))
}

struct CutShort;

impl Read for CutShort {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::UnexpectedEof.into())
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

/// A text from where its JSON object starts, below a prompt or a title.
pub(super) fn json_in(mut text: &[u8]) -> Option<&[u8]> {
    const LONGEST_TITLE: usize = 8;
    for _ in 0..=LONGEST_TITLE {
        text = text.trim_ascii_start();
        // A folded stack may start with `{main}`.
        if text.strip_prefix(b"{").is_some_and(|it| it.trim_ascii_start().starts_with(b"\"")) {
            return Some(text);
        }
        text = &text[text.find_byteset(b"\r\n")?..];
    }
    None
}
