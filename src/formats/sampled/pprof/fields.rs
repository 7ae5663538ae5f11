//! The fields of the outermost message, one at a time and borrowed.
//!
//! Decoding it whole would keep every sample in memory, and could not detect the format from the
//! start of a file.

use prost::Message;

use crate::formats::Cause;
use crate::model::leb128;

/// A message is decoded whole, into some eight times its size.
const LARGEST_MESSAGE: usize = 16 << 20;

/// Messages come undecoded, and numbers are indexes into the table of strings.
pub(super) enum Field<'a> {
    SampleType(&'a [u8]),
    Sample(&'a [u8]),
    Mapping(&'a [u8]),
    Location(&'a [u8]),
    Function(&'a [u8]),
    String(&'a [u8]),
    DropFrames(u64),
    PeriodType(&'a [u8]),
    Period(u64),
    Comment(u64),
    PackedComments(&'a [u8]),
    DefaultSampleType(u64),
    Other,
}

pub(super) enum FieldError {
    CutShort,
    Malformed,
}

impl From<FieldError> for Cause {
    fn from(error: FieldError) -> Self {
        match error {
            FieldError::CutShort => {
                Cause::invalid("the input is cut short: its last field has no end")
            }
            FieldError::Malformed => damaged("it is no protocol buffer with pprof's fields"),
        }
    }
}

pub(super) fn damaged(sign: impl std::fmt::Display) -> Cause {
    Cause::invalid(format_args!("the pprof profile is damaged: {sign}"))
}

/// Decodes into `message`, whose memory is used again.
pub(super) fn decode_into(message: &mut impl Message, bytes: &[u8]) -> Result<(), Cause> {
    if bytes.len() > LARGEST_MESSAGE {
        return Err(Cause::invalid("a sample or other record is larger than the limit of 16 MiB"));
    }
    message.clear();
    message.merge(bytes).map_err(damaged)
}

pub(super) fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Cause> {
    let mut message = M::default();
    decode_into(&mut message, bytes).map(|()| message)
}

/// Takes a number off the start of `bytes`.
pub(super) fn varint(bytes: &mut &[u8]) -> Result<u64, FieldError> {
    leb128::take(bytes).ok_or(if bytes.is_empty() {
        FieldError::CutShort
    } else {
        FieldError::Malformed
    })
}

pub(super) struct Fields<'a> {
    length: usize,
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { length: bytes.len(), rest: bytes }
    }

    /// Where the next field starts.
    pub(super) fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    fn field(&mut self) -> Result<Field<'a>, FieldError> {
        const VARINT: u64 = 0;
        const FIXED_64: u64 = 1;
        const DELIMITED: u64 = 2;
        const FIXED_32: u64 = 5;
        let key = varint(&mut self.rest)?;
        Ok(match (key >> 3, key & 7) {
            (1, DELIMITED) => Field::SampleType(self.delimited()?),
            (2, DELIMITED) => Field::Sample(self.delimited()?),
            (3, DELIMITED) => Field::Mapping(self.delimited()?),
            (4, DELIMITED) => Field::Location(self.delimited()?),
            (5, DELIMITED) => Field::Function(self.delimited()?),
            (6, DELIMITED) => Field::String(self.delimited()?),
            (7, VARINT) => Field::DropFrames(varint(&mut self.rest)?),
            (11, DELIMITED) => Field::PeriodType(self.delimited()?),
            (12, VARINT) => Field::Period(varint(&mut self.rest)?),
            (13, VARINT) => Field::Comment(varint(&mut self.rest)?),
            (13, DELIMITED) => Field::PackedComments(self.delimited()?),
            (14, VARINT) => Field::DefaultSampleType(varint(&mut self.rest)?),
            (8..=10 | 15.., VARINT) => varint(&mut self.rest).map(|_| Field::Other)?,
            (15.., DELIMITED) => self.delimited().map(|_| Field::Other)?,
            (15.., FIXED_64) => self.bytes(8).map(|_| Field::Other)?,
            (15.., FIXED_32) => self.bytes(4).map(|_| Field::Other)?,
            _ => return Err(FieldError::Malformed),
        })
    }

    fn delimited(&mut self) -> Result<&'a [u8], FieldError> {
        let length = varint(&mut self.rest)?;
        self.bytes(length.try_into().unwrap_or(usize::MAX))
    }

    fn bytes(&mut self, length: usize) -> Result<&'a [u8], FieldError> {
        self.rest.split_off(..length).ok_or(FieldError::CutShort)
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Result<Field<'a>, FieldError>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.field().inspect_err(|_| self.rest = &[]))
    }
}
