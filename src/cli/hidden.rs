//! Hidden files and temporary folders that are removed again, also when a signal such as Ctrl-C ends the command.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::TempDir;

use super::{Failure, Outcome};

/// The hidden files and the temporary folders that exist.
static EXISTING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

static WATCH: Once = Once::new();

/// A signal waits while this is held.
static UNINTERRUPTED: Mutex<()> = Mutex::new(());

/// A file under a random hidden name. Dropping it removes the file, unless that was renamed.
pub(super) struct HiddenFile(PathBuf);

impl HiddenFile {
    pub(super) fn create_in(folder: &Path) -> io::Result<(Self, File)> {
        WATCH.call_once(remove_all_on_signal);
        let mut existing = lock(&EXISTING);
        // Created like any other file, it gets the mode that the umask allows.
        let create = |path: &Path| File::create_new(path);
        let (file, path) = tempfile::Builder::new().make_in(folder, create)?.keep()?;
        existing.insert(path.clone());
        Ok((Self(path), file))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for HiddenFile {
    fn drop(&mut self) {
        let mut existing = lock(&EXISTING);
        // After a rename, nothing has this name.
        _ = fs::remove_file(&self.0);
        existing.remove(&self.0);
    }
}

/// A temporary folder that only this user can read. Dropping it removes all that it holds.
pub(super) struct PrivateFolder(TempDir);

impl PrivateFolder {
    pub(super) fn create() -> Outcome<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("record-").tempdir().map_err(|error| {
            Failure::new(format!("cannot make a temporary folder: {error}; set TMPDIR to another"))
        })?;
        Ok(Self(folder))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    /// From now on, a signal ends the command.
    pub(super) fn remove_on_signal(&self) {
        lock(&EXISTING).insert(self.path().into());
        WATCH.call_once(remove_all_on_signal);
    }

    pub(super) fn keep(self) {
        lock(&EXISTING).remove(&self.0.keep());
    }
}

/// Runs `work` to its end, even if a signal arrives meanwhile.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _held = lock(&UNINTERRUPTED);
    work()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Those that would end this process.
#[cfg(unix)]
pub(super) fn fatal_signals() -> impl Iterator<Item = i32> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    let ignored = ignored_signals();
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
    fatal.into_iter().filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}

#[cfg(not(unix))]
pub(super) fn fatal_signals() -> impl Iterator<Item = i32> {
    std::iter::empty()
}

#[cfg(unix)]
fn remove_all_on_signal() {
    // Without the handler, only the cleaning up is lost.
    let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal_signals()) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            // Both stay locked, so no file is made or renamed before the process ends.
            let (_held, existing) = (lock(&UNINTERRUPTED), lock(&EXISTING));
            for path in existing.iter() {
                _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
            }
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(not(unix))]
fn remove_all_on_signal() {}

/// A bit for each signal that is ignored, as under `nohup`. A handler would make it fatal again.
#[cfg(unix)]
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
