//! The files that a command names, and those that it has read.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::path::PathBuf;

pub(super) const STANDARD_STREAM: &str = "-";

/// The files that a command has read.
#[derive(Default)]
pub(super) struct FilesRead {
    /// As they were named, with `-` for standard input.
    pub profiles: Vec<PathBuf>,
    /// Lists of files, and source files.
    pub others: Vec<PathBuf>,
    /// Set if a selection has left nothing of the profiles, so that none may be filtered in place.
    pub is_all_left_out: bool,
}

/// A pipe has no real path, and keeps its name.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let path = if path == STANDARD_STREAM { Path::new("/dev/stdin") } else { path };
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

pub(super) fn name_of(path: &Path) -> &[u8] {
    path.file_name().map_or(b"", OsStr::as_encoded_bytes)
}

/// The folder of a file, which can be opened even if the path names none.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
