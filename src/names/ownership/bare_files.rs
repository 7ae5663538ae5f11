//! Inlined functions that have neither a namespace nor a folder, as Valgrind reports them by default.
//!
//! `allocate (allocator.h:198)` or `grow (mod.rs:285)` may be anyone's. Taken for a library's, it is
//! charged to the line that it was inlined at, which is never a wrong answer.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::by_name::is_in_rust_library;
use super::by_path::Origin;
use super::lines::LineOwners;
use super::rules::{located, native};
use crate::model::{FileId, Symbols};
use crate::names::FunctionFamilies;

pub(super) struct BareFiles {
    has_cxx: bool,
    /// The bare files of Rust with a function of their own that is not the library's.
    pub of_crates: FxHashSet<FileId>,
}

impl BareFiles {
    pub(super) fn new(
        symbols: &Symbols,
        files: &[Origin],
        families: &FunctionFamilies,
        lines: &[LineOwners],
    ) -> Self {
        let heads = families.heads().iter().zip(lines);
        let whole = heads.filter(|(_, lines)| !lines.is_only_inlined());
        let of_crates = whole.map(|(&head, _)| symbols.function(head)).filter(|function| {
            files[function.file.index()] == Origin::Unknown
                && symbols.file(function.file).ends_with(b".rs")
                && !is_in_rust_library(symbols.name(function.name))
        });
        let is_cxx = |file: FileId| {
            files[file.index()] == Origin::Generic(native::CXX)
                || [".cc", ".cpp", ".cxx"].iter().any(|end| symbols.file(file).ends_with_str(end))
        };
        let of_crates = of_crates.map(|function| function.file).collect();
        Self { has_cxx: symbols.files().any(is_cxx), of_crates }
    }

    /// The rule for an inlined function whose path says nothing.
    pub(super) fn rule(&self, file: FileId, symbols: &Symbols) -> Option<&'static str> {
        let path = symbols.file(file);
        if path.ends_with(b".rs") {
            return (path == "mod.rs" || !self.of_crates.contains(&file))
                .then_some(native::BARE_INLINED);
        }
        let lacks_suffix = file != FileId::UNKNOWN && !path.contains(&b'.');
        (self.has_cxx && (lacks_suffix || located(&[native::COMMON_HEADER_NAMES], path).is_some()))
            .then_some(native::CXX)
            .or_else(|| located(&[native::C_HEADER_NAMES], path))
    }
}
