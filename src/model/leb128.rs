//! LEB128: seven bits of a number in each byte, the lowest first. The high bit says that more follow.

pub(crate) const MORE: u8 = 0x80;

#[inline(always)]
pub(super) fn write(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(super) fn length(number: u64) -> usize {
    (number | 1).ilog2() as usize / 7 + 1
}

/// Nothing if the bytes end first, or if the number has more than 64 bits.
#[inline(always)]
pub(crate) fn read(mut next_byte: impl FnMut() -> Option<u8>) -> Option<u64> {
    let mut byte = next_byte()?;
    let (mut number, mut shift) = (u64::from(byte & !MORE), 0);
    while byte >= MORE {
        (byte, shift) = (next_byte()?, shift + 7);
        number |= u64::from(byte & !MORE).checked_shl(shift)?;
    }
    Some(number)
}

/// Reads a number from the start of `bytes`.
#[inline(always)]
pub(crate) fn take(bytes: &mut &[u8]) -> Option<u64> {
    read(|| bytes.split_off_first().copied())
}
