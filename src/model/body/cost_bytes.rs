//! Self costs on their way into a packed body: encoded, in the order of their positions.

use super::encoding::{Room, put_costs, put_steps, skip_costs, take_costs, take_steps};
use super::rows::Rows;
use crate::model::costs::checked_sum;
use crate::model::{FileId, Overflow, Position};

#[derive(Default)]
pub(super) struct CostBytes {
    pub bytes: Vec<u8>,
    /// Each with the start of its rows.
    files: Vec<(FileId, usize)>,
    /// Of the latest row.
    position: Position,
    pub rows: usize,
}

impl CostBytes {
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.files.clear();
        self.rows = 0;
    }

    /// Each file with the end of its rows.
    pub(super) fn ends(&self) -> impl Iterator<Item = (FileId, usize)> {
        let ends = self.files.iter().skip(1).map(|&(_, start)| start).chain([self.bytes.len()]);
        self.files.iter().map(|&(file, _)| file).zip(ends)
    }

    pub(super) fn by_file(&self) -> impl Iterator<Item = (FileId, &[u8])> {
        let rows = |(&(_, start), (file, end))| (file, &self.bytes[start..end]);
        self.files.iter().zip(self.ends()).map(rows)
    }

    #[inline(always)]
    pub(super) fn may_push(&self, at: Position) -> bool {
        at > self.position || self.files.is_empty()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, at: Position, costs: &[u64]) {
        self.step_to(at);
        put_costs(costs, &mut self.bytes);
        self.rows += 1;
    }

    #[inline(always)]
    fn step_to(&mut self, at: Position) {
        if at.file != self.position.file || self.files.is_empty() {
            self.files.push((at.file, self.bytes.len()));
            self.position = Position::default();
        }
        put_steps(at, self.position, &mut self.bytes);
        self.position = at;
    }

    /// Becomes the sum of `rows` encoded rows and those that it takes out of `more`. Most of the
    /// former are only copied.
    pub(super) fn merge<'a>(
        &mut self,
        encoded: impl Iterator<Item = (FileId, &'a [u8])>,
        rows: usize,
        more: &mut Rows<Position>,
    ) -> Result<(), Overflow> {
        self.clear();
        self.rows = rows;
        let mut files = encoded.map(|(file, bytes)| EncodedRows::new(file, bytes)).peekable();
        let mut room = Room::default();
        more.drain(|at, costs| {
            while let Some(earlier) = files.next_if(|old| old.position.file < at.file) {
                self.copy_all(&earlier);
            }
            let old = files.peek_mut().filter(|old| old.position.file == at.file);
            let same = old.and_then(|old| {
                self.copy_before(at, old);
                old.take_if_at(at, &mut room)
            });
            match same {
                Some(same) => {
                    self.step_to(at);
                    put_costs(&checked_sum([same, costs])?, &mut self.bytes);
                }
                None => self.push(at, costs),
            }
            Ok(())
        })?;
        files.for_each(|later| self.copy_all(&later));
        Ok(())
    }

    /// Only the first row needs other steps. No row of its file may follow.
    fn copy_all(&mut self, old: &EncodedRows) {
        if let Some((first, bytes)) = old.peek() {
            self.step_to(first);
            self.bytes.extend_from_slice(bytes);
        }
    }

    fn copy_before(&mut self, end: Position, old: &mut EncodedRows) {
        let Some((first, start)) = old.peek().filter(|&(at, _)| at < end) else { return };
        self.step_to(first);
        while let Some((position, mut bytes)) = old.peek().filter(|&(at, _)| at < end) {
            skip_costs(&mut bytes);
            *old = EncodedRows { bytes, position };
        }
        self.bytes.extend_from_slice(&start[..start.len() - old.bytes.len()]);
        self.position = old.position;
    }
}

/// The encoded rows of one file that are yet to be read.
pub(super) struct EncodedRows<'a> {
    bytes: &'a [u8],
    /// Of the row before them.
    position: Position,
}

impl<'a> EncodedRows<'a> {
    #[inline(always)]
    pub(super) fn new(file: FileId, bytes: &'a [u8]) -> Self {
        Self { bytes, position: Position::at_line(file, 0) }
    }

    #[inline(always)]
    pub(super) fn visit<E>(
        mut self,
        mut visit: impl FnMut(Position, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut room = Room::default();
        while let Some(next) = self.peek() {
            (self.position, self.bytes) = next;
            visit(self.position, take_costs(&mut self.bytes, &mut room))?;
        }
        Ok(())
    }

    /// The position of the next row, and the bytes from its costs on.
    #[inline(always)]
    fn peek(&self) -> Option<(Position, &'a [u8])> {
        let mut bytes = Some(self.bytes).filter(|bytes| !bytes.is_empty())?;
        Some((take_steps(self.position, &mut bytes), bytes))
    }

    fn take_if_at<'r>(&mut self, at: Position, room: &'r mut Room) -> Option<&'r [u64]> {
        (self.position, self.bytes) = self.peek().filter(|&(next, _)| next == at)?;
        Some(take_costs(&mut self.bytes, room))
    }
}
