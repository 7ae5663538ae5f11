//! Working with names: demangling, folding, shortening, matching and showing them.

mod demangle;
mod fold;
mod labels;
mod pattern;
mod printable;
mod syntax;

pub(crate) use demangle::demangle;
pub use fold::Fold;
pub(crate) use fold::{Context, without_build_suffixes};
pub(crate) use labels::labels;
pub use pattern::Pattern;
pub(crate) use pattern::{Subject, closest};
pub(crate) use printable::printable;
pub(crate) use syntax::{Keep, Signature};

/// The last component of a path, in Unix or Windows style.
pub(crate) fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|byte| matches!(byte, b'/' | b'\\')).find(|name| !name.is_empty()).unwrap_or(path)
}

/// A function's name without parameters, template arguments, return type, ABI tags or hash.
pub(crate) fn short_name(name: &[u8]) -> Vec<u8> {
    Signature::parse(name).render(Keep::NAME)
}
