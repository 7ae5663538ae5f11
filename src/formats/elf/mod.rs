//! What an ELF file says about an address: its function, source lines and inlined frames.

mod calls;
mod homes;
mod links;
mod plt;
mod scopes;
mod source;
mod symbol;
mod symbols;

pub(super) use calls::{Code, Destination};
pub(super) use source::{Sections, SourceMap};
pub(super) use symbol::Symbol;
pub(super) use symbols::{Binding, Candidate, SymbolTable};

use super::Cause;

pub(super) fn parse(bytes: &[u8]) -> Result<object::File<'_>, Cause> {
    object::File::parse(bytes)
        .map_err(|error| Cause::invalid(format!("the executable is damaged: {error}")))
}
