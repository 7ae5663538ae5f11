//! The self costs of one function by position. They are most of a profile, so they are packed.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::costs::{Overflow, Sum, checked_sum};
use super::rows::Rows;
use super::{FileId, Position, leb128};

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
    pub(super) fn pack(&mut self, block: &mut Rows<Position>, sum: &[u64]) -> Result<(), Overflow> {
        *self = Self::Packed(match self {
            Self::Open(rows) if rows.is_empty() => PackedRows::new(block, sum)?,
            // Strip adds a few rows, once. Merge adds as many again and again, which open rows do faster.
            Self::Packed(packed) if !packed.is_amended && block.len() < packed.len as usize => {
                packed.amended(block, sum)?
            }
            _ => return self.open().take_from(block),
        });
        Ok(())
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
        match self {
            Self::Open(rows) => sum_of(rows.iter().map(|(_, costs)| costs)),
            Self::Packed(packed) => packed.sum(),
        }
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

/// Numbers in LEB128. A row has the steps in address and line from
/// the row before it in its file, the number of its costs, and those. The sum of all comes last.
#[derive(Clone, Debug)]
pub(super) struct PackedRows {
    bytes: Box<[u8]>,
    /// Each with the end of its rows.
    files: SmallVec<[(FileId, u32); 2]>,
    len: u32,
    is_amended: bool,
    unpacked: OnceLock<Box<Rows<Position>>>,
}

impl PackedRows {
    fn new(block: &mut Rows<Position>, sum: &[u64]) -> Result<Self, Overflow> {
        let mut packer = Packer::with_capacity(8 * block.len());
        block.drain(|at, costs| {
            packer.add(at, costs);
            Ok(())
        })?;
        Ok(packer.finish(sum))
    }

    /// These rows and those that it takes out of `block`, which add up to `sum`.
    fn amended(&self, block: &mut Rows<Position>, sum: &[u64]) -> Result<Self, Overflow> {
        let mut packer = Packer::with_capacity(self.bytes.len() + 8 * block.len());
        let mut block = std::mem::take(block);
        block.settle()?;
        let mut more = block.iter().peekable();
        for &(file, _) in &self.files {
            self.visit(file, |at, costs| {
                while let Some((&before, costs)) = more.next_if(|it| *it.0 < at) {
                    packer.add(before, costs);
                }
                match more.next_if(|it| *it.0 == at) {
                    Some((_, more)) => packer.add(at, &sum_of([costs, more])),
                    None => packer.add(at, costs),
                }
            });
        }
        more.for_each(|(&at, costs)| packer.add(at, costs));
        Ok(Self { is_amended: true, ..packer.finish(&sum_of([&self.sum(), sum])) })
    }

    fn sum(&self) -> Sum {
        let start = self.files.last().map_or(0, |&(_, end)| end as usize);
        let mut sum = Sum::new();
        take_costs(&mut &self.bytes[start..], &mut sum);
        sum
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

/// Takes rows in their order.
struct Packer {
    bytes: Vec<u8>,
    files: SmallVec<[(FileId, u32); 2]>,
    before: Position,
    len: u32,
}

impl Packer {
    fn with_capacity(bytes: usize) -> Self {
        let bytes = Vec::with_capacity(bytes + 32);
        Self { bytes, files: SmallVec::new(), before: Position::default(), len: 0 }
    }

    #[inline(always)]
    fn add(&mut self, at: Position, costs: &[u64]) {
        if at.file != self.before.file {
            self.end_file();
        }
        // The sign goes into the lowest bit, which keeps a step back short.
        let lines = i64::from(at.line) - i64::from(self.before.line);
        leb128::write(at.address - self.before.address, &mut self.bytes);
        leb128::write((lines << 1 ^ lines >> 63) as u64, &mut self.bytes);
        put_costs(costs, &mut self.bytes);
        (self.before, self.len) = (at, self.len + 1);
    }

    fn end_file(&mut self) {
        let end = self.bytes.len().try_into();
        let end = end.expect("memory runs out before one function packs to 4 GB");
        self.files.extend((self.len > 0).then_some((self.before.file, end)));
        self.before = Position::default();
    }

    fn finish(mut self, sum: &[u64]) -> PackedRows {
        self.end_file();
        put_costs(sum, &mut self.bytes);
        let Self { bytes, files, len, .. } = self;
        // A copy leaves no hole in the heap, as shrinking would.
        let bytes = bytes[..].into();
        PackedRows { bytes, files, len, is_amended: false, unpacked: OnceLock::new() }
    }
}

fn sum_of<'a>(rows: impl IntoIterator<Item = &'a [u64]>) -> Sum {
    checked_sum(rows).expect("it is a part of the total, which fits")
}

#[inline]
fn take(bytes: &mut &[u8]) -> u64 {
    leb128::take(bytes).expect("the packer writes whole numbers")
}

#[inline(always)]
fn put_costs(costs: &[u64], bytes: &mut Vec<u8>) {
    leb128::write(costs.len() as u64, bytes);
    costs.iter().for_each(|&cost| leb128::write(cost, bytes));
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
        let mut packed = SelfCosts::default();
        packed.pack(&mut block, &sum).unwrap();
        assert!(packed.rows().iter().map(|(at, costs)| (at.address, at.line, costs)).eq(rows));
        assert_eq!(packed.sum()[..], sum);
    }

    #[test]
    fn later_blocks_add_to_packed_rows_before_between_and_after_them() {
        let mut all = SelfCosts::default();
        for (lines, cost) in
            [(&[2, 4, 6, 7, 8][..], &[1][..]), (&[9, 4, 3, 1], &[10, 20]), (&[2], &[100])]
        {
            let mut block = Rows::EMPTY;
            for &line in lines {
                block.add(Position::at_line(FileId::UNKNOWN, line), cost).unwrap();
            }
            all.pack(&mut block, &sum_of(lines.iter().map(|_| cost))).unwrap();
            assert!(block.is_empty());
            assert_eq!(all.sum(), sum_of(all.rows().iter().map(|(_, costs)| costs)));
        }
        let expected = [
            (1, &[10, 20][..]),
            (2, &[101]),
            (3, &[10, 20]),
            (4, &[11, 20]),
            (6, &[1]),
            (7, &[1]),
            (8, &[1]),
            (9, &[10, 20]),
        ];
        assert!(all.rows().iter().map(|(at, costs)| (at.line, costs)).eq(expected));
    }
}
