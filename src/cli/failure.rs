//! The ways a command ends other than well.

use std::fmt::Display;
use std::path::Path;

use crate::formats::FileError;
use crate::model::Overflow;
use crate::names::printable;

#[derive(Clone, Debug)]
pub enum Failure {
    Error(String),
    /// No file is named, and standard input is a terminal.
    NoInput,
    /// `callgrind-diff` found these limits broken.
    Regression(Vec<String>),
    /// A recorded program has ended so, and `callgrind-record` does the same.
    #[cfg(target_os = "linux")]
    Program(std::process::ExitStatus),
}

impl Failure {
    pub(super) fn new(text: impl Display) -> Self {
        Self::Error(text.to_string())
    }

    pub(super) fn in_file(path: &Path, text: impl Display) -> Self {
        Self::Error(format!("{}: {text}", place(path, None)))
    }

    /// For a failure that does not end the command.
    pub(super) fn into_text(self) -> String {
        match self {
            Self::Error(text) => text,
            other => format!("{other:?}"),
        }
    }
}

impl From<FileError> for Failure {
    fn from(FileError(path, error): FileError) -> Self {
        Self::Error(format!("{}: {}", place(&path, error.line), error.cause))
    }
}

impl From<Overflow> for Failure {
    fn from(overflow: Overflow) -> Self {
        Self::new(overflow)
    }
}

/// `file` or `file:line`.
pub(super) fn place(path: &Path, line: Option<u64>) -> String {
    let name = match path.as_os_str().as_encoded_bytes() {
        b"-" => "<stdin>".into(),
        name => printable(name),
    };
    line.map_or_else(|| name.to_string(), |line| format!("{name}:{line}"))
}
