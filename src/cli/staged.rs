//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::files::folder_of;
use super::hidden::{HiddenFile, uninterrupted};
use super::{Failure, Outcome};

/// What writes the data. It is boxed so that the code around it is compiled once.
pub(super) type Content<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// A file that is complete, but not yet under its name. Dropping it leaves no trace.
pub(super) struct Staged {
    path: PathBuf,
    /// The hidden file and its final place, unless the data has gone straight to a device.
    pending: Option<(HiddenFile, PathBuf)>,
}

impl Staged {
    pub(super) fn write(path: &Path, write: Content) -> Outcome<Self> {
        let fill = |mut file: &File| match asks_for_gzip(path) {
            true => gzipped(&mut file, write),
            false => buffered(&mut file, write),
        };
        let stage = || {
            let Some(target) = replaceable_target(path)? else {
                let device = File::options().append(true).open(path)?;
                return unless_pipe_closed(fill(&device)).map(|()| None);
            };
            let old = fs::metadata(&target).ok();
            let (hidden, file) = match HiddenFile::create_in(folder_of(&target)) {
                Err(error) if old.is_some() && is_denied(&error) => {
                    HiddenFile::create_in(&std::env::temp_dir())?
                }
                beside => beside?,
            };
            if let Some(old) = old {
                file.set_permissions(old.permissions())?;
            }
            fill(&file)?;
            io::Result::Ok(Some((hidden, target)))
        };
        let pending = stage().map_err(|error| cannot_write(path, &error))?;
        Ok(Self { path: path.into(), pending })
    }

    /// Gives each file its name. Ctrl-C waits until all have theirs.
    pub(super) fn publish(files: impl IntoIterator<Item = Self>) -> Outcome {
        uninterrupted(|| {
            for Self { path, pending } in files {
                let Some((hidden, target)) = pending else { continue };
                let published = match fs::rename(hidden.path(), &target) {
                    Err(error) if is_denied(&error) && !target.is_symlink() => {
                        overwrite(&target, hidden.path())
                    }
                    renamed => renamed,
                };
                published.map_err(|error| cannot_write(&path, &error))?;
            }
            Ok(())
        })
    }
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::in_file(path, format_args!("cannot write: {error}"))
}

/// Whether the folder refuses a new name, while the file in it may still be writable: the folder is
/// read-only, or sticky like `/tmp`, or the file is a mount point.
fn is_denied(error: &io::Error) -> bool {
    use ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | CrossesDevices)
}

/// Copies `source` into `target`. What makes it longer goes first, so a full disk loses nothing.
fn overwrite(target: &Path, source: &Path) -> io::Result<()> {
    let (mut target, mut source) = (File::options().write(true).open(target)?, File::open(source)?);
    let old_length = target.seek(SeekFrom::End(0))?;
    source.seek(SeekFrom::Start(old_length))?;
    if let Err(error) = io::copy(&mut source, &mut target) {
        return target.set_len(old_length).and(Err(error));
    }
    source.rewind()?;
    target.rewind()?;
    io::copy(&mut (&source).take(old_length), &mut target)?;
    target.set_len(source.metadata()?.len())
}

/// The file that `path` leads to through any links, unless that is a device, a pipe or an open
/// descriptor such as `/dev/stdout`, none of which may be replaced.
pub(super) fn replaceable_target(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        // This also rules out a loop of links.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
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

pub(super) fn buffered(output: &mut dyn Write, write: Content) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    write(&mut output)?;
    output.flush()
}

pub(super) fn asks_for_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

pub(super) fn gzipped(output: &mut dyn Write, write: Content) -> io::Result<()> {
    let mut encoder = GzEncoder::new(output, Compression::default());
    buffered(&mut encoder, write).and_then(|()| encoder.try_finish())
}

pub(super) fn unless_pipe_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| match error.kind() {
        ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    })
}
