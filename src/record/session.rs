//! One run of a program: its private folder, and the processes that are started for it.

use std::cell::Cell;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::error::{RecordError, complaint};
use super::signals::Signals;
use crate::model::ColdSort;

const POLL: Duration = Duration::from_millis(5);

/// A signal may have gone to the program's whole group. It is passed on only if the program lives on
/// for this long, since a second one can cut its cleaning up short.
const GRACE: Duration = Duration::from_millis(300);

pub(crate) struct Session<'a> {
    folder: PathBuf,
    signals: &'a Signals,
    /// Shows the command line of the profiler.
    show: &'a dyn Fn(&Command),
    is_interrupted: Cell<bool>,
}

impl<'a> Session<'a> {
    /// `folder` is made, and must lie in one that only this user can read.
    pub(crate) fn new(
        folder: PathBuf,
        signals: &'a Signals,
        show: &'a dyn Fn(&Command),
    ) -> Result<Self, RecordError> {
        let session = Self { folder, signals, show, is_interrupted: Cell::new(false) };
        fs::create_dir_all(session.recordings_folder()).map_err(RecordError::of_temporary_file)?;
        Ok(session)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.is_interrupted.get()
    }

    /// What the profiler has written, in the order of the names.
    pub(crate) fn recordings(&self) -> Result<Vec<PathBuf>, RecordError> {
        let entries =
            fs::read_dir(self.recordings_folder()).map_err(RecordError::of_temporary_file)?;
        let has_content = |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() > 0);
        let mut paths = Vec::from_iter(entries.flatten().map(|it| it.path()).filter(has_content));
        paths.cold_sort();
        Ok(paths)
    }

    pub(super) fn recordings_folder(&self) -> PathBuf {
        self.folder.join("recordings")
    }

    /// Where a profiler is to write.
    pub(super) fn recording(&self, name: &str) -> PathBuf {
        self.recordings_folder().join(name)
    }

    /// A place for any other file.
    pub(super) fn scratch(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(super) fn write_scratch(&self, name: &str, text: &str) -> Result<PathBuf, RecordError> {
        let path = self.scratch(name);
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| fs::write(&path, text)).map_err(RecordError::of_temporary_file)?;
        Ok(path)
    }

    pub(super) fn show(&self, command: &Command) {
        (self.show)(command);
    }

    /// Shows a command, and runs it with this process's input and output.
    pub(super) fn run(&self, command: &mut Command) -> Result<ExitStatus, RecordError> {
        self.show(command);
        let mut child = spawn(command)?;
        let program = Pid::from_child(&child);
        self.wait(&mut child, || program, |_| {})
    }

    /// A signal that arrives meanwhile goes to `on_signal` at once, and is passed on to the `program`.
    pub(super) fn wait(
        &self,
        child: &mut Child,
        program: impl Fn() -> Pid,
        on_signal: impl Fn(Signal),
    ) -> Result<ExitStatus, RecordError> {
        let mut pending: Option<(Instant, Signal)> = None;
        loop {
            let ended = child.try_wait().map_err(|error| RecordError::new(error.to_string()))?;
            if let Some(arrival) = self.signals.next_within(POLL) {
                self.is_interrupted.set(true);
                on_signal(arrival.signal);
                pending = pending
                    .or((!arrival.is_from_terminal).then(|| (Instant::now(), arrival.signal)));
            }
            if let Some(status) = ended {
                return Ok(status);
            } else if let Some((_, signal)) = pending.take_if(|(since, _)| since.elapsed() > GRACE)
            {
                _ = kill_process(program(), signal);
            }
        }
    }

    /// Waits for a signal, or until a process ends that is no child of this one.
    pub(super) fn wait_for_process(&self, process: Pid) {
        let executable = format!("/proc/{}/exe", process.as_raw_nonzero());
        while !self.is_interrupted() && Path::new(&executable).read_link().is_ok() {
            self.is_interrupted.set(self.signals.next_within(10 * POLL).is_some());
        }
    }
}

pub(super) fn spawn(command: &mut Command) -> Result<Child, RecordError> {
    command.spawn().map_err(|error| RecordError::of_program(command.get_program(), error))
}

/// Keeps a helper from the program's input and output, and from Ctrl-C.
pub(super) fn aside(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0)
}

/// Runs a helper to its end. The error is what it has complained of.
pub(super) fn run_helper(command: &mut Command) -> Result<Output, String> {
    let output = aside(command).output().map_err(|error| error.to_string())?;
    if output.status.success() { Ok(output) } else { Err(complaint(&output)) }
}
