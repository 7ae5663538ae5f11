//! LEB128: seven bits of a number in each byte, the lowest first. The high bit says that more follow.

pub(crate) const MORE: u8 = 0x80;

#[inline]
pub(super) fn write(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Nothing if the bytes end first, or if the number has more than 64 bits.
#[inline]
pub(crate) fn read(mut next_byte: impl FnMut() -> Option<u8>) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = next_byte()?;
        number |= u64::from(byte & !MORE).checked_shl(shift)?;
        if byte < MORE {
            return Some(number);
        }
        shift += 7;
    }
}

/// Reads a number from the start of `bytes`.
#[inline]
pub(crate) fn take(bytes: &mut &[u8]) -> Option<u64> {
    read(|| bytes.split_off_first().copied())
}
