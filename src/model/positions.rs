//! The coordinates that a part keeps, and dropping the others from a record.

use super::{Call, Jump, Position};

/// Which coordinates the positions of a part have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Positions {
    /// Instruction addresses.
    pub address: bool,
    /// Source lines.
    pub line: bool,
}

impl Positions {
    /// Lines only, which is the format's default.
    pub const LINE: Self = Self { address: false, line: true };
    /// Addresses and lines.
    pub const BOTH: Self = Self { address: true, line: true };

    pub(super) fn common(self, other: Self) -> Self {
        Self { address: self.address && other.address, line: self.line && other.line }
    }

    #[inline]
    pub(super) fn trimmed(self, Position { file, address, line }: Position) -> Position {
        Position {
            file,
            address: address * u64::from(self.address),
            line: line * u32::from(self.line),
        }
    }

    #[inline]
    pub(super) fn trim_call(self, call: &mut Call) {
        call.site = self.trimmed(call.site);
        call.target_address *= u64::from(self.address);
        call.target_line *= u32::from(self.line);
    }

    pub(super) fn trim_jump(self, jump: &mut Jump) {
        jump.source = self.trimmed(jump.source);
        jump.target = self.trimmed(jump.target);
    }
}

impl Default for Positions {
    fn default() -> Self {
        Self::LINE
    }
}
