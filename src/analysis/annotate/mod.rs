//! Cost by source line and by instruction.

pub(super) mod files;
pub(super) mod instructions;
pub(super) mod lines;
pub(super) mod source;
