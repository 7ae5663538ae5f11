//! Why a program was not recorded.

use std::ffi::OsStr;
use std::io;
use std::process::Output;

use bstr::ByteSlice;

use crate::names::printable;

/// The cause, and its cure if there is one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct RecordError(String);

impl RecordError {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub(super) fn of_program(program: &OsStr, error: impl std::fmt::Display) -> Self {
        Self(format!("cannot run {}: {error}", printable(program.as_encoded_bytes())))
    }

    pub(super) fn of_temporary_file(error: io::Error) -> Self {
        Self(format!("cannot use the temporary folder: {error}; set TMPDIR to another"))
    }
}

/// The first words of a helper that failed.
pub(super) fn complaint(output: &Output) -> String {
    let lines = output.stderr.lines().chain(output.stdout.lines()).map(<[u8]>::trim_ascii);
    let line = lines.filter(|line| !line.is_empty() && *line != b"Error:").map(printable).next();
    line.map_or_else(|| output.status.to_string(), String::from)
}
