//! Names, lines and instructions of code: from ELF files, and from runtimes that compile as they go.

pub(super) mod cache;
mod debug_files;
pub(super) mod debug_info;
pub(super) mod declared;
pub(super) mod disassembly;
pub(super) mod elf;
pub(super) mod jit;
pub(super) mod object_file;
pub(super) mod search;
pub(super) mod source_maps;
