//! What one function holds: self costs, calls and jumps, by position.

use super::costs::{Overflow, Sum};
use super::position::Position;
use super::rows::{Record, Rows};
use super::self_costs::SelfCosts;
use super::{FileId, FunctionId};

bitflags::bitflags! {
    /// What the callgrind format cannot say about a call. Adding calls unites their marks.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// The cost is a share that was worked out, not measured.
        const ESTIMATED_COST = 1;
        /// The count is a share that was worked out, not measured.
        const ESTIMATED_COUNT = 2;
        /// The call passes through code that was removed from the profile.
        const THROUGH_REMOVED = 4;
    }
}

impl Marks {
    /// A direct call whose count and cost were measured.
    pub const NONE: Self = Self::empty();

    /// These marks if `condition` holds, and none otherwise.
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

/// The calls from one place to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// Where the call is made.
    pub site: Position,
    /// The function that is called.
    pub callee: FunctionId,
    /// The address at which the callee is entered, or 0.
    pub target_address: u64,
    /// The line at which the callee is entered, or 0.
    pub target_line: u32,
    /// How often. It is 0 for a call that began before this dump, and where the profiler does not count.
    pub count: u64,
    /// What is estimated or indirect about it.
    pub marks: Marks,
    /// Whether the callee was running already, so that the cost adds nothing to its total.
    pub(crate) reenters: bool,
}

impl Call {
    /// A measured call that enters `callee` at an unknown position.
    pub fn new(site: Position, callee: FunctionId, count: u64) -> Self {
        let (marks, reenters) = (Marks::NONE, false);
        Self { site, callee, target_address: 0, target_line: 0, count, marks, reenters }
    }
}

impl Record for Call {
    fn key(&self) -> impl Ord + use<> {
        (self.site, self.callee, self.target_address, self.target_line, self.reenters)
    }

    fn absorb(&mut self, other: &Self) -> Result<(), Overflow> {
        self.count = self.count.checked_add(other.count).ok_or(Overflow)?;
        self.marks |= other.marks;
        Ok(())
    }
}

/// The jumps from one place to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    /// The jump instruction.
    pub source: Position,
    /// Where it leads.
    pub target: Position,
    /// How often it was taken.
    pub taken: u64,
    /// How often it was reached, if it is conditional.
    pub executed: Option<u64>,
}

impl Record for Jump {
    fn key(&self) -> impl Ord + use<> {
        (self.source, self.target, self.executed.is_some())
    }

    fn absorb(&mut self, other: &Self) -> Result<(), Overflow> {
        self.taken = self.taken.checked_add(other.taken).ok_or(Overflow)?;
        if let (Some(executed), Some(more)) = (&mut self.executed, other.executed) {
            *executed = executed.checked_add(more).ok_or(Overflow)?;
        }
        Ok(())
    }
}

/// The records of one function in one part.
///
/// Costs follow the order of the header's events, and trailing zeros are left out.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub(super) costs: SelfCosts,
    pub(super) calls: Rows<Call>,
    /// Few profiles have any.
    pub(super) jumps: Option<Box<Rows<Jump>>>,
}

impl Body {
    /// The self cost of each position.
    pub fn costs(&self) -> impl ExactSizeIterator<Item = (&Position, &[u64])> + Clone {
        self.costs.rows().iter()
    }

    /// The sum of its [`costs`](Self::costs), which is quicker to get than those.
    pub(crate) fn self_cost(&self) -> Sum {
        self.costs.sum()
    }

    /// The calls, each with its inclusive cost.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = (&Call, &[u64])> + Clone {
        self.calls.iter()
    }

    /// The jumps.
    pub fn jumps(&self) -> impl ExactSizeIterator<Item = &Jump> + Clone {
        self.jump_rows().iter().map(|(jump, _)| jump)
    }

    /// The files that its costs, calls and jumps lie in, each up to three times.
    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> {
        let of_calls = self.calls.runs(|call| call.site.file);
        let of_jumps = self.jump_rows().runs(|jump| jump.source.file);
        self.costs.files().into_iter().chain(of_calls).chain(of_jumps)
    }

    /// Its [`costs`](Self::costs) in one file, without the memory that those take.
    #[inline]
    pub(crate) fn visit_costs(&self, file: FileId, visit: impl FnMut(Position, &[u64])) {
        self.costs.visit(file, visit);
    }

    /// The number of its records.
    pub(crate) fn len(&self) -> usize {
        self.costs.len() + self.calls.len() + self.jump_rows().len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Moves all records of `block` here, and keeps its capacity for reuse.
    /// With the `sum` of its self costs, those are packed where that pays.
    pub(super) fn take_from(
        &mut self,
        block: &mut Self,
        sum: Option<&[u64]>,
    ) -> Result<(), Overflow> {
        match (block.costs.open(), sum) {
            (costs, _) if costs.is_empty() => {}
            (costs, Some(sum)) => self.costs.pack(costs, sum)?,
            (costs, None) => self.costs.open().take_from(costs)?,
        }
        self.calls.take_from(&mut block.calls)?;
        let jumps = block.jumps.as_mut().filter(|it| !it.is_empty());
        jumps.map_or(Ok(()), |jumps| self.jumps.get_or_insert_default().take_from(jumps))
    }

    /// Changes every record, and adds up those that become equal.
    pub(super) fn rewrite(
        &mut self,
        cost: impl Fn(&mut Position),
        call: impl Fn(&mut Call),
        jump: impl Fn(&mut Jump),
    ) -> Result<(), Overflow> {
        self.costs.open().rewrite(cost)?;
        self.calls.rewrite(call)?;
        self.jumps.as_mut().map_or(Ok(()), |jumps| jumps.rewrite(jump))
    }

    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        self.costs.settle()?;
        self.calls.settle()?;
        self.jumps.as_mut().map_or(Ok(()), |jumps| jumps.settle())
    }

    fn jump_rows(&self) -> &Rows<Jump> {
        static NONE: Rows<Jump> = Rows::EMPTY;
        self.jumps.as_deref().unwrap_or(&NONE)
    }
}
