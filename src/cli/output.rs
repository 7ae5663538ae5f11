//! Writing data to standard output, or to files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, LineWriter, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::Args;
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use super::load::STANDARD_STREAM;
use super::siblings::folder_of;
use super::{Console, Failure, Outcome};
use crate::names::printable;
use crate::render::Look;

#[derive(Args)]
pub struct Output {
    /// Write to FILE, gzipped if it ends in .gz; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub(super) const STANDARD: Self = Self { output: None };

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
        if !self.is_terminal() {
            return Look::default();
        }
        Look {
            width: terminal_size::terminal_size().map(|(width, _)| width.0.into()),
            has_color: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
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
        console.flush()?;
        match self.file() {
            Some(path) => Staged::write(path, write)?.publish(),
            None => unless_pipe_closed(buffered(io::stdout().lock(), write))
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
            false => gzipped(out, write),
        })
    }

    /// Writes text that holds names as they are. A terminal gets their control bytes spelled out.
    pub(super) fn write_raw(
        &self,
        console: &mut Console,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome {
        self.write(console, |out| match self.is_terminal() {
            true => write(&mut LineWriter::new(Printable(out))),
            false => write(out),
        })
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

/// A file that is complete, but not yet under its name. Dropping it leaves no trace.
pub(super) struct Staged {
    path: PathBuf,
    /// The hidden file and its final place, unless the data has gone straight to a device.
    rename: Option<(TempPath, PathBuf)>,
}

impl Staged {
    pub(super) fn write(
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome<Self> {
        let fill = |file: &File| match asks_for_gzip(path) {
            true => gzipped(file, write),
            false => buffered(file, write),
        };
        let stage = || {
            let Some(target) = replaceable_target(path)? else {
                return unless_pipe_closed(fill(&File::options().append(true).open(path)?))
                    .map(|()| None);
            };
            // Created like any other file, it gets the mode that the umask allows.
            let create = |path: &Path| File::create_new(path);
            let hidden = tempfile::Builder::new().make_in(folder_of(&target), create)?;
            if let Ok(old) = fs::metadata(&target) {
                hidden.as_file().set_permissions(old.permissions())?;
            }
            fill(hidden.as_file())?;
            io::Result::Ok(Some((hidden.into_temp_path(), target)))
        };
        let rename = stage().map_err(|error| cannot_write(path, &error))?;
        Ok(Self { path: path.into(), rename })
    }

    pub(super) fn publish(self) -> Outcome {
        let Some((hidden, target)) = self.rename else { return Ok(()) };
        hidden.persist(target).map_err(|error| cannot_write(&self.path, &error.error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::in_file(path, format_args!("cannot write: {error}"))
}

/// The file that `path` leads to through any links, unless that is a device, a pipe or an open
/// descriptor such as `/dev/stdout`, none of which may be replaced.
fn replaceable_target(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        // This also rules out a loop of links.
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut target = path.to_owned();
    loop {
        let folder = fs::canonicalize(folder_of(&target))?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&target) {
            Ok(link) => target = folder.join(link),
            Err(_) => return Ok(Some(target)),
        }
    }
}

fn buffered(
    output: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    write(&mut output)?;
    output.flush()
}

fn asks_for_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

fn gzipped(
    output: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut encoder = GzEncoder::new(output, Compression::default());
    buffered(&mut encoder, write).and_then(|()| encoder.try_finish())
}

fn unless_pipe_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    })
}
