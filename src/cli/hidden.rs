//! Hidden files that are removed again, also when a signal such as Ctrl-C ends the command.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// The hidden files that exist.
static EXISTING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A signal waits while this is held.
static UNINTERRUPTED: Mutex<()> = Mutex::new(());

/// A file under a random hidden name. Dropping it removes the file, unless that was renamed.
pub(super) struct HiddenFile(PathBuf);

impl HiddenFile {
    pub(super) fn create_in(folder: &Path) -> io::Result<(Self, File)> {
        static WATCH: Once = Once::new();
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

/// Runs `work` to its end, even if a signal arrives meanwhile.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _held = lock(&UNINTERRUPTED);
    work()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn remove_all_on_signal() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    let ignored = ignored_signals();
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
    let fatal = fatal.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    // Without the handler, only the cleaning up is lost.
    let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            // Both stay locked, so no file is made or renamed before the process ends.
            let (_held, existing) = (lock(&UNINTERRUPTED), lock(&EXISTING));
            for path in existing.iter() {
                _ = fs::remove_file(path);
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
