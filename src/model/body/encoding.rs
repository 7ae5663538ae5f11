//! Records as LEB128 numbers. A position is given by the steps from the one before it.

use crate::model::records::Record;
use crate::model::{Call, FileId, FunctionId, Jump, Marks, Position, leb128};

pub(super) trait Encoded: Record {
    fn site(&self) -> Position;

    /// Writes all but its site.
    fn put(&self, bytes: &mut Vec<u8>);

    fn take(site: Position, bytes: &mut &[u8]) -> Self;
}

/// The bit beside those of [`Marks`].
const REENTERS: u8 = 1 << 6;

impl Encoded for Call {
    fn site(&self) -> Position {
        self.site
    }

    #[inline]
    fn put(&self, bytes: &mut Vec<u8>) {
        let flags = self.marks.bits() | if self.reenters { REENTERS } else { 0 };
        put(flags.into(), bytes);
        put(self.callee.index() as u64, bytes);
        put(self.target_address, bytes);
        put(self.target_line.into(), bytes);
        put(self.count, bytes);
    }

    #[inline(always)]
    fn take(site: Position, bytes: &mut &[u8]) -> Self {
        let flags = take(bytes) as u8;
        Self {
            site,
            marks: Marks::from_bits_truncate(flags),
            reenters: flags & REENTERS != 0,
            callee: FunctionId::from_index(take(bytes) as u32),
            target_address: take(bytes),
            target_line: take(bytes) as u32,
            count: take(bytes),
        }
    }
}

impl Encoded for Jump {
    fn site(&self) -> Position {
        self.source
    }

    #[inline]
    fn put(&self, bytes: &mut Vec<u8>) {
        put_position(self.target, self.source, bytes);
        put(self.taken, bytes);
        put(self.executed.is_some().into(), bytes);
        if let Some(executed) = self.executed {
            put(executed, bytes);
        }
    }

    #[inline]
    fn take(source: Position, bytes: &mut &[u8]) -> Self {
        let (target, taken) = (take_position(source, bytes), take(bytes));
        Self { source, target, taken, executed: (take(bytes) > 0).then(|| take(bytes)) }
    }
}

#[inline(always)]
pub(super) fn put(number: u64, bytes: &mut Vec<u8>) {
    leb128::write(number, bytes);
}

#[inline(always)]
pub(super) fn take(bytes: &mut &[u8]) -> u64 {
    leb128::take(bytes).expect("the packer writes whole numbers")
}

/// Writes the address and the line of `at`.
#[inline(always)]
pub(super) fn put_steps(at: Position, before: Position, bytes: &mut Vec<u8>) {
    put_step(at.address, before.address, bytes);
    put_step(at.line.into(), before.line.into(), bytes);
}

#[inline(always)]
pub(super) fn take_steps(before: Position, bytes: &mut &[u8]) -> Position {
    let address = take_step(before.address, bytes);
    Position { file: before.file, address, line: take_step(before.line.into(), bytes) as u32 }
}

#[inline(always)]
pub(super) fn put_position(at: Position, before: Position, bytes: &mut Vec<u8>) {
    put_step(at.file.index() as u64, before.file.index() as u64, bytes);
    put_steps(at, before, bytes);
}

#[inline(always)]
pub(super) fn take_position(before: Position, bytes: &mut &[u8]) -> Position {
    let file = FileId::from_index(take_step(before.file.index() as u64, bytes) as u32);
    take_steps(Position { file, ..before }, bytes)
}

/// The sign goes into the lowest bit, which keeps a step back short.
#[inline(always)]
fn put_step(to: u64, from: u64, bytes: &mut Vec<u8>) {
    let step = to.wrapping_sub(from).cast_signed();
    put((step << 1 ^ step >> 63).cast_unsigned(), bytes);
}

#[inline(always)]
fn take_step(from: u64, bytes: &mut &[u8]) -> u64 {
    let step = take(bytes);
    from.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg())
}

/// Writes the number of their bytes first, so that they can be skipped.
#[inline(always)]
pub(super) fn put_costs(costs: &[u64], bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.push(0);
    costs.iter().for_each(|&cost| put(cost, bytes));
    match bytes.len() - start - 1 {
        length if length < leb128::MORE.into() => bytes[start] = length as u8,
        length => put_long_length(length, start, bytes),
    }
}

#[cold]
fn put_long_length(length: usize, place: usize, bytes: &mut Vec<u8>) {
    let mut encoded = Vec::new();
    put(length as u64, &mut encoded);
    bytes.splice(place..=place, encoded);
}

/// The bytes of the costs that follow.
#[inline(always)]
pub(super) fn skip_costs<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let (length, costs) = (take(bytes) as usize, *bytes);
    *bytes = &costs[length..];
    &costs[..length]
}

/// For the costs of one row after another.
#[derive(Default)]
pub(super) struct Room {
    few: [u64; 32],
    many: Vec<u64>,
}

#[inline(always)]
pub(super) fn take_costs<'a>(bytes: &mut &[u8], room: &'a mut Room) -> &'a [u64] {
    let mut bytes = skip_costs(bytes);
    let costs = room.few.get_mut(..bytes.len()).unwrap_or_else(|| {
        room.many.resize(room.many.len().max(bytes.len()), 0);
        &mut room.many
    });
    let mut count = 0;
    while !bytes.is_empty() {
        costs[count] = take(&mut bytes);
        count += 1;
    }
    &costs[..count]
}
