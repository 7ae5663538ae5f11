//! The folder of `perf record --threads`: `data` has the headers, and `data.0`, `data.1` and so on
//! the records that each of perf's threads has read.

use std::fs;
use std::path::{Path, PathBuf};

use crate::formats::Cause;
use crate::formats::input::fields::decimal;

/// The numbered files beside the `data` at this path.
pub(super) fn record_files(data: Option<&Path>) -> Result<Vec<PathBuf>, Cause> {
    let incomplete = |what: &str| {
        Cause::invalid(format!(
            "this recording was made with --threads, and {what}; name the whole folder"
        ))
    };
    let data = data
        .filter(|path| path.is_file())
        .ok_or_else(|| incomplete("its samples are in other files"))?;
    let number =
        |entry: fs::DirEntry| decimal(entry.file_name().as_encoded_bytes().strip_prefix(b"data.")?);
    let last = fs::read_dir(data.with_file_name("."))?.flatten().filter_map(number).max();
    let file = |number| {
        let name = format!("data.{number}");
        let path = Some(data.with_file_name(&name)).filter(|path| path.is_file());
        path.ok_or_else(|| incomplete(&format!("its file {name} is missing")))
    };
    (0..=last.unwrap_or(0)).map(file).collect()
}
