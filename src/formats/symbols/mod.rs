//! Names, lines and instructions of code: from ELF files, and from runtimes that compile as they go.

pub(super) mod declared;
pub(super) mod disassembly;
pub(super) mod elf;
pub(super) mod jit;
pub(super) mod search;
