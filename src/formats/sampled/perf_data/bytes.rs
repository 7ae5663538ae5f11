//! perf's strings and record headers, and writing numbers in the byte order of the recording.

use bstr::ByteSlice;

use crate::formats::input::cursor::ByteCursor;

impl<'a> ByteCursor<'a> {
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
