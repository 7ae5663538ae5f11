//! Whole records, one at a time, from plain and packed data and from the files of a folder.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::PathBuf;

use super::damaged;
use super::inflate::Inflater;
use crate::formats::Cause;
use crate::formats::input::cursor::ByteCursor;

pub(super) const ATTRIBUTE: u32 = 64;
const TRACING_DATA: u32 = 66;
const END_OF_ROUND: u32 = 68;
const TRACE_INFO: u32 = 70;
const TRACE: u32 = 71;
pub(super) const FEATURE: u32 = 80;
const PACKED: u32 = 81;
/// It states the length of its data, and is padded.
const PACKED_WITH_LENGTH: u32 = 83;

/// In both orders of bytes.
pub(super) const MAGIC: [&[u8]; 2] = [b"PERFILE2", b"2ELIFREP"];

pub(super) const RECORD_HEADER: usize = 8;

const INCOMPLETE: Ending = Ending::Cut("its last record is incomplete");

pub(super) enum Ending {
    Whole,
    Cut(&'static str),
    Refused(Cause),
}

impl From<io::Error> for Ending {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => INCOMPLETE,
            _ => Self::Refused(error.into()),
        }
    }
}

pub(super) fn joined() -> Cause {
    Cause::invalid("a second recording follows the first, as after `cat`; name each file instead")
}

pub(super) struct Records<'a> {
    /// `None` after the end.
    source: Option<Source<'a>>,
    later_files: std::vec::IntoIter<PathBuf>,
    /// A round promises that no earlier record will come. That does not hold for the next file.
    skips_rounds: bool,
    is_big_endian: bool,
    record: Cursor<Vec<u8>>,
    ending: &'a RefCell<Ending>,
}

impl<'a> Records<'a> {
    pub(super) fn new(
        source: Box<dyn Read + 'a>,
        later_files: Vec<PathBuf>,
        is_big_endian: bool,
        ending: &'a RefCell<Ending>,
    ) -> Self {
        Self {
            source: Some(Source::new(source)),
            skips_rounds: !later_files.is_empty(),
            later_files: later_files.into_iter(),
            is_big_endian,
            record: Cursor::default(),
            ending,
        }
    }

    /// That of the latest record.
    pub(super) fn body(&self) -> ByteCursor<'_> {
        ByteCursor {
            rest: &self.record.get_ref()[RECORD_HEADER..],
            is_big_endian: self.is_big_endian,
        }
    }

    /// Reads the next record and returns its type, or `None` if no more can be read.
    pub(super) fn advance(&mut self) -> Result<Option<u32>, Cause> {
        self.record.set_position(0);
        while let Some(source) = &mut self.source {
            match source.next(self.record.get_mut(), self.is_big_endian) {
                Ok(kind) => return Ok(Some(kind)),
                Err(Ending::Whole) => {}
                Err(Ending::Refused(cause)) => return Err(cause),
                Err(cut) => _ = self.ending.replace(cut),
            }
            let file = self.later_files.next().map(File::open).transpose()?;
            self.source = file.map(|file| Source::new(Box::new(file)));
        }
        self.record.get_mut().clear();
        Ok(None)
    }
}

impl Read for Records<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.source.is_some() && self.record.position() == self.record.get_ref().len() as u64
        {
            let is_skipped = match self.advance() {
                // `linux-perf-data` has the events from the header, and does not need the features.
                Ok(Some(ATTRIBUTE | FEATURE)) => true,
                Ok(kind) => self.skips_rounds && kind == Some(END_OF_ROUND),
                Err(cause) => {
                    (self.source, _) = (None, self.ending.replace(Ending::Refused(cause)));
                    true
                }
            };
            if is_skipped {
                self.record = Cursor::default();
            }
        }
        self.record.read(buffer)
    }
}

/// One file or pipe.
struct Source<'a> {
    bytes: BufReader<Box<dyn Read + 'a>>,
    inflater: Inflater,
}

impl<'a> Source<'a> {
    fn new(bytes: Box<dyn Read + 'a>) -> Self {
        Self { bytes: BufReader::with_capacity(256 << 10, bytes), inflater: Inflater::default() }
    }

    /// Fills `record`, and returns its type.
    fn next(&mut self, record: &mut Vec<u8>, is_big_endian: bool) -> Result<u32, Ending> {
        loop {
            record.clear();
            if let Some((kind, size)) = header(self.inflater.rest(), is_big_endian)?
                && let Some(bytes) = self.inflater.take(size)
            {
                if matches!(kind, PACKED | PACKED_WITH_LENGTH) {
                    return Err(Ending::Refused(damaged("a compressed record holds another")));
                }
                record.extend(bytes);
                return Ok(kind);
            }
            if self.bytes.by_ref().take(RECORD_HEADER as u64).read_to_end(record)? == 0 {
                return Err(if self.inflater.rest().is_empty() {
                    Ending::Whole
                } else {
                    INCOMPLETE
                });
            }
            let (kind, size) = header(record, is_big_endian)?.ok_or(INCOMPLETE)?;
            record.resize(size, 0);
            self.bytes.read_exact(&mut record[RECORD_HEADER..])?;
            let mut body = ByteCursor { rest: &record[RECORD_HEADER..], is_big_endian };
            let packed = match kind {
                PACKED => body.rest,
                PACKED_WITH_LENGTH => {
                    body.number(8).and_then(|it| body.take(it)).ok_or(INCOMPLETE)?
                }
                TRACING_DATA => {
                    let mut data = self.bytes.by_ref().take(body.number(4).unwrap_or(0));
                    io::copy(&mut data, &mut io::sink())?;
                    return Ok(kind);
                }
                _ => return Ok(kind),
            };
            self.inflater.add(packed).map_err(Ending::Refused)?;
        }
    }
}

/// The type and the size of the record that starts here, if there are enough bytes to tell.
fn header(rest: &[u8], is_big_endian: bool) -> Result<Option<(u32, usize)>, Ending> {
    match (ByteCursor { rest, is_big_endian }).record_header() {
        _ if MAGIC.iter().any(|magic| rest.starts_with(magic)) => Err(Ending::Refused(joined())),
        Some((_, _, ..RECORD_HEADER)) => {
            Err(Ending::Cut("a record is damaged, and what follows it cannot be found"))
        }
        Some((TRACE_INFO | TRACE, ..)) => Err(Ending::Refused(Cause::invalid(
            "this is a hardware trace, such as Intel PT or Arm SPE, which is not read; \
             run: perf script --itrace=i100usg | perf2callgrind",
        ))),
        header => Ok(header.map(|(kind, _, size)| (kind, size))),
    }
}
