//! A copy of an input that can be read only once.

use std::fs::File;
use std::io::{self, Write};

use crate::names::printable;

/// A file without a name. Its errors name the temporary folder, so that none is blamed on the input.
pub(crate) struct TemporaryCopy(pub File);

impl TemporaryCopy {
    pub(crate) fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self).map_err(explained)
    }
}

impl Write for TemporaryCopy {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(explained)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn explained(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let folder = printable(folder.as_os_str().as_encoded_bytes());
    // The crate adds the random name that it has tried.
    let cause = io::Error::from(error.kind());
    let cause = if error.raw_os_error().is_some() { &error } else { &cause };
    let text =
        format!("cannot write a temporary copy in {folder}: {cause}; set TMPDIR to another folder");
    io::Error::new(error.kind(), text)
}
