//! A stack of numbers in which small ones take little room.

use std::ops::Range;

use crate::model::leb128;
use crate::model::leb128::MORE;

/// LEB128, with the bytes of each number in reverse, so that it is read from the top.
#[derive(Default)]
pub(super) struct PackedStack(Vec<u8>);

impl PackedStack {
    pub(super) fn bytes(&self) -> usize {
        self.0.len()
    }

    /// A copy of the numbers in these bytes.
    pub(super) fn part(&self, bytes: Range<usize>) -> Self {
        Self(self.0[bytes].into())
    }

    pub(super) fn append(&mut self, other: &Self, bytes: Range<usize>) {
        self.0.extend(&other.0[bytes]);
    }

    #[inline]
    pub(super) fn push(&mut self, number: u64) {
        let mut shift = (number | 1).ilog2() / 7 * 7;
        self.0.push((number >> shift) as u8);
        while shift > 0 {
            shift -= 7;
            self.0.push((number >> shift) as u8 | MORE);
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<u64> {
        leb128::read(|| self.0.pop())
    }

    #[inline]
    pub(super) fn push_all<const N: usize>(&mut self, numbers: [usize; N]) {
        for number in numbers {
            self.push(number as u64);
        }
    }

    /// Undoes a [`push_all`](Self::push_all).
    #[inline]
    pub(super) fn pop_all<const N: usize>(&mut self) -> Option<[usize; N]> {
        let mut numbers = [0; N];
        for number in numbers.iter_mut().rev() {
            *number = self.pop()? as usize;
        }
        Some(numbers)
    }
}

#[cfg(test)]
mod tests {
    use super::PackedStack;

    #[test]
    fn numbers_of_every_length_come_back_in_reverse() {
        let numbers = (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, u64::MAX >> bit]);
        let mut packed = PackedStack::default();
        for number in numbers.clone() {
            packed.push(number);
        }
        assert!(std::iter::from_fn(|| packed.pop()).eq(numbers.rev()));
    }
}
