//! What an ELF file says about an address: its function, source lines and inlined frames.
//!
//! [`SymbolTable`] finds the function, [`SourceMap`] the lines and inlined frames, and [`Code`] the
//! call and jump instructions.

mod calls;
mod homes;
mod links;
mod plt;
mod scopes;
mod source;
mod symbol;
mod symbols;

pub(in crate::formats) use calls::{Code, Destination};
pub(in crate::formats) use source::{Sections, SourceMap};
pub(in crate::formats) use symbol::Symbol;
pub(in crate::formats) use symbols::{Binding, SymbolCandidate, SymbolTable};

use std::fs::File;
use std::path::Path;

use object::{FileKind, ReadCache};

use crate::formats::Cause;

/// A profile may name anything, and a device or a pipe would never end.
pub(in crate::formats) fn is_elf(path: &Path) -> bool {
    let kind = || FileKind::parse(&ReadCache::new(File::open(path).ok()?)).ok();
    path.is_file() && matches!(kind(), Some(FileKind::Elf32 | FileKind::Elf64))
}

pub(in crate::formats) fn parse(bytes: &[u8]) -> Result<object::File<'_>, Cause> {
    object::File::parse(bytes)
        .map_err(|error| Cause::invalid(format!("the executable is damaged: {error}")))
}
