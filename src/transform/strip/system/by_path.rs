//! What the path of an object or a source file says about whose code it is.

use bstr::ByteSlice;

use super::rules::{self, Rule};
use crate::names::{Pattern, base_name, is_kernel, is_shared_library};

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Unknown,
    User,
    /// The source of templates or generics, with its rule.
    Generic(&'static str),
    System(&'static str),
}

pub(crate) fn is_system_file(path: &[u8]) -> bool {
    matches!(origin(path), Origin::Generic(_) | Origin::System(_))
}

pub(super) fn object_rule(path: &[u8], is_program: bool) -> Option<&'static str> {
    let path = path.strip_suffix(b" (deleted)").unwrap_or(path);
    let is_module = path.starts_with(b"[") && path.ends_with(b"]") && !is_memory_region(path);
    // OProfile lists the kernel and daemons' libraries as programs, and they stay what they are.
    let libraries =
        if base_name(path) == path { rules::LIBRARY_NAMES } else { rules::LIBRARY_FOLDERS };
    (is_kernel(path) || is_module)
        .then_some(rules::KERNEL)
        .or_else(|| located(rules::OBJECTS, path))
        .or_else(|| located(&[libraries], path).filter(|_| is_shared_library(path) && !is_program))
}

fn is_memory_region(object: &[u8]) -> bool {
    ["[heap", "[stack", "[anon", "[JIT", "[unknown"]
        .iter()
        .any(|start| object.starts_with_str(start))
}

pub(super) fn origin(path: &[u8]) -> Origin {
    let is_package = || rules::PACKAGE_FILES.iter().any(|it| Pattern::new(it).matches_path(path));
    let is_bare = base_name(path) == path;
    let by_base_name = || located(&[rules::HEADER_NAMES], path).filter(|_| is_bare);
    // A bare `vector.h` or `mod.rs` may be anyone's, but system headers inline no `.c` file.
    let is_source = [".c", ".cc", ".cpp", ".cxx", ".C"].iter().any(|end| path.ends_with_str(end));
    if let Some(rule) = located(rules::GENERIC_FILES, path).or_else(by_base_name) {
        Origin::Generic(rule)
    } else if let Some(rule) = located(rules::FILES, path).filter(|_| !is_package()) {
        Origin::System(rule)
    } else if is_source || !is_bare {
        Origin::User
    } else {
        Origin::Unknown
    }
}

fn located(rules: &[Rule], path: &[u8]) -> Option<&'static str> {
    let fits = |entry: &&str| Pattern::new(entry).matches_path(path);
    rules.iter().find(|(_, entries)| entries.iter().any(fits)).map(|&(description, _)| description)
}
