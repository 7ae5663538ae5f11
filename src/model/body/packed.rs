//! The records of one function in one small allocation.
//!
//! Its bytes hold a [`Head`], the sum of the self costs, a table of files, the calls, the jumps, and
//! the self costs of one file after another.

use std::convert::Infallible;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::cost_bytes::EncodedRows;
use super::encoding::{Encoded, Room, put, take, take_costs, take_position};
use super::open::OpenBody;
use super::rows::Rows;
use crate::model::costs::Sum;
use crate::model::{Call, FileId, Jump, Position};

/// It has no bytes if it has no records.
#[derive(Clone, Debug, Default)]
pub(super) struct PackedBody {
    bytes: Box<[u8]>,
    unpacked: OnceLock<Box<Unpacked>>,
}

/// The rows that a caller has asked to borrow.
#[derive(Clone, Debug, Default)]
struct Unpacked {
    costs: OnceLock<Rows<Position>>,
    calls: OnceLock<Rows<Call>>,
    jumps: OnceLock<Rows<Jump>>,
}

/// The sizes of the sections, and the numbers of rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    pub calls: usize,
    pub costs: usize,
    /// Whether records were added after it was first packed.
    pub is_amended: bool,
    pub sum_bytes: usize,
    pub files: usize,
    pub call_bytes: usize,
    pub jump_bytes: usize,
}

/// A file, and where its self costs end. Its size is fixed, so that the table can be searched.
type FileRow = [[u8; 4]; 2];

struct Sections<'a> {
    sum: &'a [u8],
    files: &'a [FileRow],
    calls: &'a [u8],
    jumps: &'a [u8],
    costs: &'a [u8],
}

impl Head {
    pub(super) fn put(&self, bytes: &mut Vec<u8>) {
        let &Self { calls, costs, is_amended, sum_bytes, files, call_bytes, jump_bytes } = self;
        for number in [calls, costs, is_amended.into(), sum_bytes, files, call_bytes, jump_bytes] {
            put(number as u64, bytes);
        }
    }

    #[inline(always)]
    fn take(bytes: &mut &[u8]) -> Self {
        if bytes.is_empty() {
            return Self::default();
        }
        Self {
            calls: take(bytes) as usize,
            costs: take(bytes) as usize,
            is_amended: take(bytes) > 0,
            sum_bytes: take(bytes) as usize,
            files: take(bytes) as usize,
            call_bytes: take(bytes) as usize,
            jump_bytes: take(bytes) as usize,
        }
    }
}

impl PackedBody {
    pub(super) fn new(bytes: Box<[u8]>) -> Self {
        Self { bytes, unpacked: OnceLock::new() }
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Reads a byte of each of its first cache lines.
    #[inline]
    pub(super) fn some_first_bytes(&self) -> u8 {
        let Some(last) = self.bytes.len().checked_sub(1) else { return 0 };
        self.bytes[0] ^ self.bytes[last.min(64)] ^ self.bytes[last.min(128)]
    }

    #[inline]
    pub(super) fn head(&self) -> Head {
        Head::take(&mut &self.bytes[..])
    }

    #[inline(always)]
    fn sections(&self) -> Sections<'_> {
        let mut rest = &self.bytes[..];
        let head = Head::take(&mut rest);
        let (sum, rest) = rest.split_at(head.sum_bytes);
        let (files, rest) = rest.split_at(head.files * size_of::<FileRow>());
        let (calls, rest) = rest.split_at(head.call_bytes);
        let (jumps, costs) = rest.split_at(head.jump_bytes);
        Sections { sum, files: files.as_chunks().0.as_chunks().0, calls, jumps, costs }
    }

    #[inline]
    pub(super) fn sum(&self) -> Sum {
        let (mut bytes, mut sum) = (self.sections().sum, Sum::new());
        while !bytes.is_empty() {
            sum.push(take(&mut bytes));
        }
        sum
    }

    pub(super) fn files(&self) -> SmallVec<[FileId; 4]> {
        self.sections().files.iter().map(file_of).collect()
    }

    #[inline]
    pub(super) fn cost_bytes(&self, file: FileId) -> &[u8] {
        let Sections { files, costs, .. } = self.sections();
        let Ok(index) = files.binary_search_by_key(&file, file_of) else { return &[] };
        let end = |index: usize| u32::from_le_bytes(files[index][1]) as usize;
        &costs[index.checked_sub(1).map_or(0, end)..end(index)]
    }

    pub(super) fn jump_bytes(&self) -> &[u8] {
        self.sections().jumps
    }

    #[inline]
    pub(super) fn visit_costs<E>(
        &self,
        file: FileId,
        visit: impl FnMut(Position, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        EncodedRows::new(file, self.cost_bytes(file)).visit(visit)
    }

    #[inline]
    pub(super) fn visit_calls<E>(
        &self,
        visit: impl FnMut(&Call, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        visit_rows(self.sections().calls, visit)
    }

    #[inline]
    pub(super) fn visit_jumps<E>(
        &self,
        visit: impl FnMut(&Jump, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        visit_rows(self.sections().jumps, visit)
    }

    pub(super) fn cost_rows(&self) -> &Rows<Position> {
        self.unpacked().costs.get_or_init(|| self.unpack_costs())
    }

    pub(super) fn call_rows(&self) -> &Rows<Call> {
        self.unpacked().calls.get_or_init(|| unpack(self.sections().calls, self.head().calls))
    }

    pub(super) fn jump_rows(&self) -> &Rows<Jump> {
        self.unpacked().jumps.get_or_init(|| unpack(self.sections().jumps, 0))
    }

    pub(super) fn unpack(&self) -> OpenBody {
        let Sections { calls, jumps, .. } = self.sections();
        OpenBody {
            costs: self.unpack_costs(),
            calls: unpack(calls, self.head().calls),
            jumps: (!jumps.is_empty()).then(|| Box::new(unpack(jumps, 0))),
        }
    }

    fn unpacked(&self) -> &Unpacked {
        self.unpacked.get_or_init(Box::default)
    }

    fn unpack_costs(&self) -> Rows<Position> {
        let mut rows = Rows::with_capacity(self.head().costs);
        for file in self.files() {
            let Ok(()) = self.visit_costs(file, |at, costs| {
                rows.push_settled(at, costs);
                Ok::<_, Infallible>(())
            });
        }
        rows
    }
}

fn file_of([file, _]: &FileRow) -> FileId {
    FileId::from_index(u32::from_le_bytes(*file))
}

#[inline]
fn visit_rows<R: Encoded, E>(
    mut bytes: &[u8],
    mut visit: impl FnMut(&R, &[u64]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut site, mut room) = (Position::default(), Room::default());
    while !bytes.is_empty() {
        site = take_position(site, &mut bytes);
        let record = R::take(site, &mut bytes);
        visit(&record, take_costs(&mut bytes, &mut room))?;
    }
    Ok(())
}

fn unpack<R: Encoded>(bytes: &[u8], capacity: usize) -> Rows<R> {
    let mut rows = Rows::with_capacity(capacity);
    let Ok(()) = visit_rows(bytes, |&record, costs| {
        rows.push_settled(record, costs);
        Ok::<_, Infallible>(())
    });
    rows
}
