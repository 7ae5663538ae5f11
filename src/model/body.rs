//! What one function holds: self costs, calls and jumps, by position.

use std::ops::{BitOr, BitOrAssign};

use super::rows::{Overflow, Record, Rows};
use super::{FileId, FunctionId};

/// A place in the code. A line or an address of 0 is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The source file, which differs from the function's for inlined code.
    pub file: FileId,
    /// The address of the instruction.
    pub address: u64,
    /// The line in `file`.
    pub line: u32,
}

impl Position {
    /// A line of a file, at no known address.
    pub fn at_line(file: FileId, line: u32) -> Self {
        Self { file, address: 0, line }
    }
}

impl Record for Position {
    fn key(&self) -> impl Ord + use<> {
        *self
    }

    fn absorb(&mut self, _: &Self) -> Result<(), Overflow> {
        Ok(())
    }
}

/// What the callgrind format cannot say about a call. Adding calls unites their marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    /// A direct call whose count and cost were measured.
    pub const NONE: Self = Self(0);
    /// The cost is a share that was worked out, not measured.
    pub const ESTIMATED_COST: Self = Self(1);
    /// The count is a share that was worked out, not measured.
    pub const ESTIMATED_COUNT: Self = Self(2);
    /// The call passes through code that was removed from the profile.
    pub const THROUGH_REMOVED: Self = Self(4);

    /// Whether all of `marks` are set.
    pub fn contains(self, marks: Self) -> bool {
        self.0 & marks.0 == marks.0
    }

    /// These marks if `condition` holds, and none otherwise.
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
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
    pub(super) costs: Rows<Position>,
    pub(super) calls: Rows<Call>,
    pub(super) jumps: Rows<Jump>,
}

impl Body {
    /// The self cost of each position.
    pub fn costs(&self) -> impl ExactSizeIterator<Item = (&Position, &[u64])> + Clone {
        self.costs.iter()
    }

    /// The calls, each with its inclusive cost.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = (&Call, &[u64])> + Clone {
        self.calls.iter()
    }

    /// The costs of all its positions and calls.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u64]> {
        self.costs().map(|(_, costs)| costs).chain(self.calls().map(|(_, costs)| costs))
    }

    /// The jumps.
    pub fn jumps(&self) -> impl ExactSizeIterator<Item = &Jump> + Clone {
        self.jumps.iter().map(|(jump, _)| jump)
    }

    /// The files that its costs, calls and jumps lie in, each up to three times.
    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> {
        let of_calls = self.calls.runs(|call| call.site.file);
        self.costs.runs(|it| it.file).chain(of_calls).chain(self.jumps.runs(|it| it.source.file))
    }

    pub(crate) fn costs_in(&self, file: FileId) -> impl Iterator<Item = (&Position, &[u64])> {
        self.costs.after(move |it| it.file < file).take_while(move |(it, _)| it.file == file)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.costs.is_empty() && self.calls.is_empty() && self.jumps.is_empty()
    }

    pub(super) fn take_from(&mut self, other: &mut Self) -> Result<(), Overflow> {
        self.costs.take_from(&mut other.costs)?;
        self.calls.take_from(&mut other.calls)?;
        self.jumps.take_from(&mut other.jumps)
    }

    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        self.costs.settle()?;
        self.calls.settle()?;
        self.jumps.settle()
    }
}
