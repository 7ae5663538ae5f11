//! Numbers and strings in the byte order of the recording.

use bstr::ByteSlice;

/// What is left to read. Reading past its end gives nothing.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Bytes<'a> {
    pub(super) fn take(&mut self, length: impl TryInto<usize>) -> Option<&'a [u8]> {
        self.rest.split_off(..length.try_into().ok()?)
    }

    /// An unsigned number of up to 8 bytes.
    pub(super) fn number(&mut self, width: usize) -> Option<u64> {
        let (bytes, append) = (self.take(width)?.iter(), |sum, &byte| sum << 8 | u64::from(byte));
        Some(if self.is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    }

    /// A string after its length.
    pub(super) fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.number(4)?;
        self.take(length).map(until_nul)
    }

    /// The type, flags and whole size that a record starts with.
    pub(super) fn record_header(&mut self) -> Option<(u32, u16, usize)> {
        Some((self.number(4)? as u32, self.number(2)? as u16, self.number(2)? as usize))
    }
}

pub(super) fn until_nul(text: &[u8]) -> &[u8] {
    &text[..text.find_byte(0).unwrap_or(text.len())]
}

pub(super) fn append(out: &mut Vec<u8>, number: u64, width: usize, is_big_endian: bool) {
    match is_big_endian {
        true => out.extend(&number.to_be_bytes()[8 - width..]),
        false => out.extend(&number.to_le_bytes()[..width]),
    }
}
