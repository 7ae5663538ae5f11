//! Working with names: demangling, folding, shortening, matching and showing them.

mod demangle;
mod fold;
mod labels;
mod paths;
mod pattern;
mod printable;
mod syntax;
mod tokens;

pub(crate) use demangle::demangle;
pub use fold::Fold;
pub(crate) use fold::{Context, without_build_suffixes};
pub(crate) use labels::labels;
pub(crate) use paths::{base_name, is_kernel, is_shared_library, path_tail};
pub use pattern::Pattern;
pub(crate) use pattern::{Subject, closest};
pub(crate) use printable::printable;
pub(crate) use syntax::{Keep, Signature};

/// A function's name without parameters, template arguments, return type, ABI tags or hash.
pub(crate) fn short_name(name: &[u8]) -> Vec<u8> {
    Signature::parse(name).render(Keep::NAME)
}
