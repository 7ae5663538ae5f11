//! The records of a function as they come in, and packing them.

use std::cmp::Reverse;

use super::cost_bytes::{CostBytes, EncodedRows};
use super::encoding::{Encoded, put, put_costs, put_position};
use super::open::OpenBody;
use super::packed::{Head, PackedBody};
use super::rows::Rows;
use crate::model::costs::{checked_sum, without_trailing_zeros};
use crate::model::{FileId, Overflow, Position, leb128};

/// Gathers one block of records after another in the same buffers, so that a body is allocated
/// once, at its size.
#[derive(Default)]
pub(in crate::model) struct Block {
    /// The self costs that came in their order, as nearly all do. They are in their final form.
    ascending: CostBytes,
    /// All other records.
    pub rest: OpenBody,
    /// Whether its calls take the place of the function's earlier ones.
    pub replaces_calls: bool,
    /// Whether the block before was not the first of its function. This one then will hardly be.
    expects_repeat: bool,
    merged: CostBytes,
    /// Each file with the end of its self costs, or with 0 for that of a call or a jump.
    files: Vec<(FileId, usize)>,
    /// The calls and the jumps.
    records: Vec<u8>,
    /// The head, the sum and the files.
    start: Vec<u8>,
}

impl Block {
    #[inline(always)]
    pub(in crate::model) fn add_cost(
        &mut self,
        at: Position,
        costs: &[u64],
    ) -> Result<(), Overflow> {
        if self.expects_repeat || !self.ascending.may_push(at) {
            return self.rest.costs.add(at, costs);
        }
        self.ascending.push(at, without_trailing_zeros(costs));
        Ok(())
    }

    /// Whether it would change nothing.
    pub(in crate::model) fn is_empty(&self) -> bool {
        self.ascending.rows == 0 && self.rest.is_empty() && !self.replaces_calls
    }

    /// Takes all records out, as the first of their function. The self costs add up to `sum`.
    pub(super) fn pack(&mut self, sum: &[u64]) -> Result<PackedBody, Overflow> {
        if !self.rest.costs.is_empty() {
            self.merged.merge(
                self.ascending.by_file(),
                self.ascending.rows,
                &mut self.rest.costs,
            )?;
            std::mem::swap(&mut self.ascending, &mut self.merged);
        }
        let head = self.put_calls()?;
        if let Some(jumps) = &mut self.rest.jumps {
            put_rows(jumps, &mut self.files, &mut self.records)?;
        }
        self.expects_repeat = false;
        Ok(self.finish(head, sum))
    }

    /// Puts all records into `rest`, for a function that has some already.
    pub(super) fn open(&mut self) -> Result<&mut OpenBody, Overflow> {
        for (file, bytes) in self.ascending.by_file() {
            EncodedRows::new(file, bytes).visit(|at, costs| self.rest.costs.add(at, costs))?;
        }
        self.ascending.clear();
        self.expects_repeat = true;
        Ok(&mut self.rest)
    }

    /// Like [`pack`](Self::pack), with the records of `old` added. The block is open, and has no jumps.
    pub(super) fn amend(&mut self, old: &PackedBody, sum: &[u64]) -> Result<PackedBody, Overflow> {
        let files = old.files();
        let encoded = files.iter().map(|&file| (file, old.cost_bytes(file)));
        self.ascending.merge(encoded, old.head().costs, &mut self.rest.costs)?;
        if !self.replaces_calls {
            old.visit_calls(|&call, costs| self.rest.calls.add(call, costs))?;
        }
        let head = Head { is_amended: true, ..self.put_calls()? };
        self.records.extend_from_slice(old.jump_bytes());
        self.files.extend(files.into_iter().map(|file| (file, 0)));
        Ok(self.finish(head, &checked_sum([&old.sum(), sum])?))
    }

    fn put_calls(&mut self) -> Result<Head, Overflow> {
        self.files.clear();
        self.files.extend(self.ascending.ends());
        self.records.clear();
        let calls = put_rows(&mut self.rest.calls, &mut self.files, &mut self.records)?;
        Ok(Head { calls, call_bytes: self.records.len(), ..Head::default() })
    }

    fn finish(&mut self, head: Head, sum: &[u64]) -> PackedBody {
        let Self { ascending, files, records, start, .. } = self;
        if files.len() > 1 {
            files.sort_unstable_by_key(|&(file, end)| (file, Reverse(end)));
            files.dedup_by_key(|&mut (file, _)| file);
        }
        let head = Head {
            costs: ascending.rows,
            sum_bytes: sum.iter().copied().map(leb128::length).sum(),
            files: files.len(),
            jump_bytes: records.len() - head.call_bytes,
            ..head
        };
        start.clear();
        head.put(start);
        sum.iter().for_each(|&cost| put(cost, start));
        let mut end = 0;
        for &(file, own_end) in &*files {
            end = own_end.max(end);
            let end = u32::try_from(end).expect("memory runs out before a function packs to 4 GB");
            start.extend([file.index() as u32, end].map(u32::to_le_bytes).as_flattened());
        }
        let packed = PackedBody::new([&start[..], records, &ascending.bytes].concat().into());
        ascending.clear();
        packed
    }
}

/// Takes all rows out, and returns their number.
fn put_rows<R: Encoded>(
    rows: &mut Rows<R>,
    files: &mut Vec<(FileId, usize)>,
    bytes: &mut Vec<u8>,
) -> Result<usize, Overflow> {
    if rows.is_empty() {
        return Ok(0);
    }
    let (mut before, mut count) = (Position::default(), 0);
    rows.drain(|record, costs| {
        let site = record.site();
        if files.last().is_none_or(|&(file, _)| file != site.file) {
            files.push((site.file, 0));
        }
        put_position(site, before, bytes);
        record.put(bytes);
        put_costs(costs, bytes);
        (before, count) = (site, count + 1);
        Ok(())
    })?;
    Ok(count)
}
