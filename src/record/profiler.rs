//! What each profiler says about itself.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitStatus;

use rustix::process::Pid;

use super::error::RecordError;
use super::session::Session;
use super::target::{Language, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Time,
    Memory,
    Waiting,
}

impl Measure {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Waiting => "waiting",
        }
    }
}

pub(crate) struct Request {
    pub target: Target,
    pub measure: Measure,
}

pub(crate) struct Profiler {
    /// As its makers spell it. `--with` takes it in any case.
    pub name: &'static str,
    /// The only language that it can record.
    pub(super) language: Option<Language>,
    pub(super) measures: &'static [Measure],
    /// Whether it measures time by sampling, so that a short run gives too little.
    pub samples: bool,
    /// Whether it writes nothing at all for a very short run.
    pub gives_up_on_short_runs: bool,
    /// The events that hold memory and waiting, where the first does not. The first list that a run
    /// has any of is added up.
    pub events_of: &'static [(Measure, &'static [&'static str])],
    /// Finds out whether it is installed and may run. The error has the cure.
    pub(super) check: fn(&Request, &Session) -> Result<(), RecordError>,
    pub(super) start: fn(&Request, &Session) -> Result<ExitStatus, RecordError>,
    pub(super) attach: Option<Attach>,
}

/// Records until the process ends, or until Ctrl-C.
pub(super) type Attach = fn(Pid, Measure, &Session) -> Result<(), RecordError>;

impl Profiler {
    /// How the program ended. One that was attached to counts as a success.
    pub(crate) fn record(
        &self,
        request: &Request,
        session: &Session,
    ) -> Result<ExitStatus, RecordError> {
        match request.target.process.zip(self.attach) {
            Some((process, attach)) => {
                attach(process, request.measure, session).map(|()| ExitStatus::default())
            }
            None => (self.start)(request, session),
        }
    }
}

/// For a profiler that comes with its language.
pub(super) fn is_built_in(_: &Request, _: &Session) -> Result<(), RecordError> {
    Ok(())
}

/// The path of a profiler's program. `package` is what Debian calls it.
pub(super) fn installed(program: &str, package: &str) -> Result<PathBuf, RecordError> {
    which::which(program).map_err(|_| {
        RecordError::new(format!(
            "{program} is not installed; install it with: sudo apt install {package}"
        ))
    })
}

/// `--name=PATH`.
pub(super) fn option(start: &str, path: impl Into<OsString>) -> OsString {
    OsString::from_iter([start.into(), path.into()])
}
