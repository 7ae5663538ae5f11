//! What an ELF file says about an address: its function, source lines and inlined frames.
//!
//! [`SymbolTable`] finds the function, [`SourceMap`] the lines and inlined frames, [`Code`] the
//! call and jump instructions, and [`CallFrames`] the layout of the stack.

mod branches;
mod call_frames;
mod calls;
mod homes;
mod linkage;
mod links;
mod plt;
mod scopes;
mod source;
mod split;
mod storage;
mod symbol;
mod symbols;

pub(in crate::formats) use branches::{Branch, Destination};
pub(in crate::formats) use call_frames::{CallFrames, FrameLayout, FrameSection};
pub(in crate::formats) use calls::Code;
pub(in crate::formats) use linkage::{Export, Linkage, Slot};
pub(in crate::formats) use plt::STUB_SUFFIX;
pub(in crate::formats) use source::SourceMap;
pub(in crate::formats) use split::SplitUnits;
pub(in crate::formats) use storage::Storage;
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
