//! The two names of each command: its own, and its word after `callgrind-tools`.

use std::ffi::OsStr;
use std::path::Path;

pub(super) const NAME: &str = "callgrind-tools";

/// `report` for `callgrind-report`, and `html` for `callgrind2html`.
pub(super) fn short_name(name: &str) -> &str {
    name.strip_prefix("callgrind").map_or(name, |rest| &rest[1..])
}

pub(super) fn is_invoked_as(name: &str) -> bool {
    let own_path = std::env::args_os().next().unwrap_or_default();
    Path::new(&own_path).file_stem() == Some(OsStr::new(name))
}

/// How to name a command in advice. Who has typed `callgrind-tools` may not have the other names.
pub(super) fn as_invoked(name: &str) -> String {
    if is_invoked_as(NAME) { format!("{NAME} {}", short_name(name)) } else { name.into() }
}
