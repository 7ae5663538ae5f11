//! The self costs of one function by position. They are most of a profile, so they are packed.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::rows::{Overflow, Rows};
use super::{FileId, Position, add_costs};

/// By event. Trailing zeros may be left out.
pub(crate) type Sum = SmallVec<[u64; 16]>;

#[derive(Clone, Debug)]
pub(super) enum SelfCosts {
    Open(Rows<Position>),
    Packed(PackedRows),
}

impl Default for SelfCosts {
    fn default() -> Self {
        Self::Open(Rows::EMPTY)
    }
}

impl SelfCosts {
    /// Takes all rows out of `block`. They add up to `sum`.
    pub(super) fn packed(block: &mut Rows<Position>, sum: &[u64]) -> Result<Self, Overflow> {
        PackedRows::new(block, sum).map(Self::Packed)
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Open(rows) => rows.len(),
            Self::Packed(packed) => packed.len as usize,
        }
    }

    /// Packed rows take their full size from now on. The other methods avoid that.
    pub(super) fn rows(&self) -> &Rows<Position> {
        match self {
            Self::Open(rows) => rows,
            Self::Packed(packed) => packed.unpacked.get_or_init(|| Box::new(packed.unpack())),
        }
    }

    #[inline]
    pub(super) fn open(&mut self) -> &mut Rows<Position> {
        if let Self::Packed(packed) = self {
            *self = Self::Open(packed.unpack());
        }
        let Self::Open(rows) = self else { unreachable!("it was just unpacked") };
        rows
    }

    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        if let Self::Open(rows) = self { rows.settle() } else { Ok(()) }
    }

    pub(super) fn sum(&self) -> Sum {
        let mut sum = Sum::new();
        match self {
            Self::Open(rows) => rows.iter().for_each(|(_, costs)| {
                sum.resize(sum.len().max(costs.len()), 0);
                add_costs(&mut sum, costs).expect("it is a part of the total, which fits");
            }),
            Self::Packed(packed) => {
                let start = packed.files.last().map_or(0, |&(_, end)| end as usize);
                take_costs(&mut &packed.bytes[start..], &mut sum);
            }
        }
        sum
    }

    /// In their order.
    pub(super) fn files(&self) -> SmallVec<[FileId; 4]> {
        match self {
            Self::Open(rows) => rows.runs(|it| it.file).collect(),
            Self::Packed(packed) => packed.files.iter().map(|&(file, _)| file).collect(),
        }
    }

    #[inline]
    pub(super) fn visit(&self, file: FileId, mut visit: impl FnMut(Position, &[u64])) {
        match self {
            Self::Open(rows) => (rows.after(|it| it.file < file))
                .take_while(|(it, _)| it.file == file)
                .for_each(|(&at, costs)| visit(at, costs)),
            Self::Packed(packed) => packed.visit(file, visit),
        }
    }
}

/// Numbers of seven bits to a byte, the lowest first. A row has the steps in address and line from
/// the row before it in its file, the number of its costs, and those. The sum of all comes last.
#[derive(Clone, Debug)]
pub(super) struct PackedRows {
    bytes: Box<[u8]>,
    /// Each with the end of its rows.
    files: SmallVec<[(FileId, u32); 2]>,
    len: u32,
    unpacked: OnceLock<Box<Rows<Position>>>,
}

impl PackedRows {
    fn new(block: &mut Rows<Position>, sum: &[u64]) -> Result<Self, Overflow> {
        let mut bytes = Vec::with_capacity(8 * block.len() + 32);
        let mut files = SmallVec::<[(FileId, u32); 2]>::new();
        let (mut before, mut len) = (Position::default(), 0);
        block.drain(|at, costs| {
            if at.file != before.file {
                files.extend((len > 0).then(|| (before.file, end_of(&bytes))));
                before = Position::default();
            }
            // The sign goes into the lowest bit, which keeps a step back short.
            let lines = i64::from(at.line) - i64::from(before.line);
            put(at.address - before.address, &mut bytes);
            put((lines << 1 ^ lines >> 63) as u64, &mut bytes);
            put_costs(costs, &mut bytes);
            (before, len) = (at, len + 1);
            Ok(())
        })?;
        files.push((before.file, end_of(&bytes)));
        put_costs(sum, &mut bytes);
        // A copy leaves no hole in the heap, as shrinking would.
        Ok(Self { bytes: bytes[..].into(), files, len, unpacked: OnceLock::new() })
    }

    #[inline]
    fn visit(&self, file: FileId, mut visit: impl FnMut(Position, &[u64])) {
        let Ok(index) = self.files.binary_search_by_key(&file, |it| it.0) else { return };
        let start = index.checked_sub(1).map_or(0, |before| self.files[before].1);
        let mut bytes = &self.bytes[start as usize..self.files[index].1 as usize];
        let (mut at, mut costs) = (Position::at_line(file, 0), Sum::new());
        while !bytes.is_empty() {
            at.address += take(&mut bytes);
            let lines = take(&mut bytes);
            at.line =
                at.line.wrapping_add((lines >> 1) as u32 ^ ((lines & 1) as u32).wrapping_neg());
            take_costs(&mut bytes, &mut costs);
            visit(at, &costs);
        }
    }

    fn unpack(&self) -> Rows<Position> {
        let mut rows = Rows::with_capacity(self.len as usize);
        for &(file, _) in &self.files {
            self.visit(file, |at, costs| rows.push_settled(at, costs));
        }
        rows
    }
}

fn end_of(bytes: &[u8]) -> u32 {
    bytes.len().try_into().expect("memory runs out before one function packs to 4 GB")
}

const MORE: u8 = 0x80;

#[inline]
fn put(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
fn take(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = bytes.split_off_first() {
        number |= u64::from(byte & !MORE) << shift;
        if byte < MORE {
            break;
        }
        shift += 7;
    }
    number
}

#[inline(always)]
fn put_costs(costs: &[u64], bytes: &mut Vec<u8>) {
    put(costs.len() as u64, bytes);
    costs.iter().for_each(|&cost| put(cost, bytes));
}

#[inline(always)]
fn take_costs(bytes: &mut &[u8], costs: &mut Sum) {
    costs.clear();
    (0..take(bytes)).for_each(|_| costs.push(take(bytes)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_steps_and_costs_survive_packing() {
        let rows = [
            (0, u32::MAX, &[u64::MAX, 0, 128][..]),
            (1, 0, &[]),
            (1, 127, &[0, 1]),
            (u64::MAX, u32::MAX - 1, &[0, 16_384]),
        ];
        let mut block = Rows::EMPTY;
        for &(address, line, costs) in rows.iter().rev() {
            block.add(Position { file: FileId::UNKNOWN, address, line }, costs).unwrap();
        }
        let sum = [u64::MAX, 16_385, 128];
        let packed = SelfCosts::packed(&mut block, &sum).unwrap();
        assert!(packed.rows().iter().map(|(at, costs)| (at.address, at.line, costs)).eq(rows));
        assert_eq!(packed.sum()[..], sum);
    }
}
