//! A place in the code.

use super::FileId;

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
