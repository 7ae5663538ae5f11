//! A byte stream whose first bytes, the *head*, can be examined before it is read.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::{ThreadedDecoder, sniff, unpacked};
use super::problem::Cause;
use super::temporary::TemporaryCopy;

/// How many bytes of an input are examined to detect its format.
const HEAD: u64 = 128 << 10;

/// The limit for an input that is read whole, once it is unpacked.
const LARGEST_DOCUMENT: u64 = 1 << 30;

const CUT_SHORT: &str = "the input is cut short: its compressed stream has no end";

pub(in crate::formats) type Source<'a> = Box<dyn Read + 'a>;

pub(in crate::formats) struct Stream<'a> {
    head: Vec<u8>,
    /// The whole stream, including the head.
    source: Source<'a>,
    /// The file behind the stream, if that is known and is not compressed.
    file: Option<File>,
}

impl<'a> Stream<'a> {
    pub(in crate::formats) fn open(source: impl Read + 'a) -> io::Result<Self> {
        let (head, source) =
            unpacked(source).and_then(peek).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => io::Error::other(CUT_SHORT),
                _ => error,
            })?;
        Ok(Self { head, source, file: None })
    }

    /// Unpacks on another thread. `file` is where the stream comes from, if that is known.
    pub(in crate::formats) fn open_owned(
        source: impl Read + Send + 'static,
        file: Option<File>,
    ) -> io::Result<Self> {
        match sniff(source)? {
            (Some(compression), source) => Self::open(ThreadedDecoder::new(compression, source)),
            (None, source) => Ok(Self { file, ..Self::open(source)? }),
        }
    }

    pub(in crate::formats) fn head(&self) -> &[u8] {
        &self.head
    }

    pub(in crate::formats) fn head_is_all(&self) -> bool {
        (self.head.len() as u64) < HEAD
    }

    pub(in crate::formats) fn head_as_text(&self) -> io::Result<Vec<u8>> {
        Ok(peek(decoded(Box::new(self.head())))?.0)
    }

    /// When its file was written.
    pub(in crate::formats) fn modified(&self) -> Option<SystemTime> {
        self.file.as_ref()?.metadata().ok().filter(Metadata::is_file)?.modified().ok()
    }

    /// The same text in UTF-8.
    pub(in crate::formats) fn decoded(self) -> Self {
        Self { source: decoded(self.source), ..self }
    }

    pub(in crate::formats) fn into_source(self) -> Source<'a> {
        self.source
    }

    /// Its file, or else a temporary one, for a format that cannot be read in order.
    pub(in crate::formats) fn into_file(mut self) -> io::Result<File> {
        if let Some(mut file) =
            self.file.filter(|file| file.metadata().is_ok_and(|it| it.is_file()))
        {
            // The stream shares the file's position, and may have started after its first byte.
            let (position, mut start) = (file.stream_position()?, Vec::new());
            file.rewind()?;
            (&file).take(self.head.len() as u64).read_to_end(&mut start)?;
            file.seek(SeekFrom::Start(position))?;
            if start == self.head {
                return Ok(file);
            }
        }
        let mut copy = TemporaryCopy::new()?;
        match io::copy(&mut self.source, &mut copy) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
            _ => Ok(copy.0),
        }
    }

    /// All of it, whatever its size.
    pub(in crate::formats) fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.source.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// All of a profile that is read whole.
    pub(in crate::formats) fn into_document(self) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::new();
        match self.source.take(LARGEST_DOCUMENT + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 > LARGEST_DOCUMENT => {
                Err(Cause::invalid("the profile is larger than the limit of 1 GiB for its format"))
            }
            Ok(_) => {
                bytes.shrink_to_fit();
                Ok(bytes)
            }
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(Cause::invalid(CUT_SHORT))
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
