//! Reading numbers in the byte order of the machine that wrote them.

/// The bytes that are left to read. Reading past their end returns `None`.
#[derive(Clone, Copy)]
pub(in crate::formats) struct ByteCursor<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> ByteCursor<'a> {
    pub(in crate::formats) fn take(&mut self, length: impl TryInto<usize>) -> Option<&'a [u8]> {
        self.rest.split_off(..length.try_into().ok()?)
    }

    /// An unsigned number of up to 8 bytes.
    pub(in crate::formats) fn number(&mut self, width: usize) -> Option<u64> {
        let (bytes, append) = (self.take(width)?.iter(), |sum, &byte| sum << 8 | u64::from(byte));
        Some(if self.is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    }
}
