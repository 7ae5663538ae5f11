//! Writing data to standard output, or to the file that `-o` names.

use std::io::{self, IsTerminal, LineWriter, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::Args;

use super::files::STANDARD_STREAM;
use super::replacing::Guard;
use super::staged::{Content, Staged, asks_for_gzip, buffered, gzipped, unless_pipe_closed};
use super::{Console, Failure, Outcome};
use crate::formats::Format;
use crate::names::printable;
use crate::render::Look;

#[derive(Args)]
pub struct Output {
    /// Write to FILE, gzipped if it ends in .gz; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Whether text goes there, because standard output is that of a recorded program.
    #[arg(skip)]
    is_standard_error: bool,
}

impl Output {
    pub(super) const STANDARD: Self = Self { output: None, is_standard_error: false };
    pub(super) const STANDARD_ERROR: Self = Self { output: None, is_standard_error: true };

    pub(super) fn to_file(path: &Path) -> Self {
        Self { output: Some(path.into()), ..Self::STANDARD }
    }

    pub fn is_given(&self) -> bool {
        self.output.is_some()
    }

    pub(super) fn file(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| *path != STANDARD_STREAM)
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal()
    }

    pub(super) fn look(&self) -> Look {
        let colors = match self.is_standard_error {
            true if io::stderr().is_terminal() => anstream::AutoStream::choice(&io::stderr()),
            false if self.is_terminal() => anstream::AutoStream::choice(&io::stdout()),
            _ => return Look::default(),
        };
        Look {
            width: terminal_size::terminal_size().map(|(width, _)| width.0.into()),
            has_color: colors != anstream::ColorChoice::Never,
            scrolls: false,
        }
    }

    pub(super) fn print(&self, text: &str, console: &mut Console) -> Outcome {
        self.write(console, |out| out.write_all(text.as_bytes()))
    }

    /// Writes text in which all names are printable already.
    pub fn write(
        &self,
        console: &mut Console,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome {
        self.write_as(None, console, Box::new(write))
    }

    /// As [`write`](Self::write). The `format` decides which files may be replaced.
    pub(super) fn write_as(
        &self,
        format: Option<Format>,
        console: &mut Console,
        write: Content,
    ) -> Outcome {
        console.flush()?;
        match self.file() {
            Some(path) => {
                Guard::new(&console.files_read, format).check_given(path)?;
                Staged::publish([Staged::write(path, write)?])
            }
            None if self.is_standard_error => {
                // If standard error is gone, there is nowhere left to say so.
                _ = buffered(&mut io::stderr().lock(), write);
                Ok(())
            }
            None => unless_pipe_closed(buffered(&mut io::stdout().lock(), write))
                .map_err(|error| Failure::new(format!("standard output: {error}"))),
        }
    }

    /// Writes data that is gzipped once, whatever the name of its file.
    pub(super) fn write_gzipped(
        &self,
        console: &mut Console,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome {
        self.write(console, |out| match self.file().is_some_and(|path| asks_for_gzip(path)) {
            true => write(out),
            false => gzipped(out, Box::new(write)),
        })
    }

    /// Writes a callgrind file, which holds names as they are. A terminal gets their control bytes
    /// spelled out.
    pub(super) fn write_callgrind(
        &self,
        console: &mut Console,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome {
        let write = |out: &mut dyn Write| match self.is_terminal() {
            true => write(&mut LineWriter::new(Printable(out))),
            false => write(out),
        };
        self.write_as(Some(Format::CALLGRIND), console, Box::new(write))
    }
}

struct Printable<'a>(&'a mut dyn Write);

impl Write for Printable<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        for (index, line) in text.split_str("\n").enumerate() {
            write!(self.0, "{}{}", if index > 0 { "\n" } else { "" }, printable(line))?;
        }
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
