//! The records of one function at their full size, in which they can be changed.

use smallvec::SmallVec;

use super::rows::Rows;
use crate::model::{Call, FileId, Jump, Overflow, Position};

#[derive(Clone, Debug, Default)]
pub(in crate::model) struct OpenBody {
    pub costs: Rows<Position>,
    pub calls: Rows<Call>,
    /// Few profiles have any.
    pub jumps: Option<Box<Rows<Jump>>>,
}

impl OpenBody {
    pub(super) fn jumps(&self) -> &Rows<Jump> {
        static NONE: Rows<Jump> = Rows::EMPTY;
        self.jumps.as_deref().unwrap_or(&NONE)
    }

    pub(super) fn files(&self) -> SmallVec<[FileId; 4]> {
        let mut files = SmallVec::from_iter(self.costs.runs(|at| at.file));
        files.extend(self.calls.runs(|call| call.site.file));
        files.extend(self.jumps().runs(|jump| jump.source.file));
        files.sort_unstable();
        files.dedup();
        files
    }

    pub(super) fn len(&self) -> usize {
        self.costs.len() + self.calls.len() + self.jumps().len()
    }

    pub(in crate::model) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Moves all records of `block` here, and keeps its capacity for reuse.
    pub(in crate::model) fn take_from(
        &mut self,
        block: &mut Self,
        replaces_calls: bool,
    ) -> Result<(), Overflow> {
        if replaces_calls {
            self.calls = Rows::EMPTY;
        }
        self.costs.take_from(&mut block.costs)?;
        self.calls.take_from(&mut block.calls)?;
        let jumps = block.jumps.as_mut().filter(|it| !it.is_empty());
        jumps.map_or(Ok(()), |jumps| self.jumps.get_or_insert_default().take_from(jumps))
    }

    /// Changes every record, and adds up those that become equal.
    pub(in crate::model) fn rewrite(
        &mut self,
        cost: impl Fn(&mut Position),
        call: impl Fn(&mut Call),
        jump: impl Fn(&mut Jump),
    ) -> Result<(), Overflow> {
        self.costs.rewrite(cost)?;
        self.calls.rewrite(call)?;
        self.jumps.as_mut().map_or(Ok(()), |jumps| jumps.rewrite(jump))
    }

    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        self.costs.settle()?;
        self.calls.settle()?;
        self.jumps.as_mut().map_or(Ok(()), |jumps| jumps.settle())
    }
}
