//! The records of a function: positions with self cost, calls and jumps.

use super::FunctionId;
use super::costs::Overflow;
use super::position::Position;

/// The key of a row of costs. Records with equal keys become one.
pub(super) trait Record: Copy {
    fn key(&self) -> impl Ord + use<Self>;

    /// Takes in what `other` counts, apart from its costs.
    fn absorb(&mut self, other: &Self) -> Result<(), Overflow>;
}

impl Record for Position {
    fn key(&self) -> impl Ord + use<> {
        *self
    }

    fn absorb(&mut self, _: &Self) -> Result<(), Overflow> {
        Ok(())
    }
}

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
