//! This executable as the step between a profiler and the program, which it then turns into.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use bstr::ByteSlice;
use rustix::process::{PTracer, Pid, getpgid, set_ptracer, setpgid};

use super::error::RecordError;

/// The hidden option of `callgrind-record` that leads to [`launch`].
pub(crate) const LAUNCH_FOR: &str = "launch-for";

/// The command that launches a program for this process.
pub(super) fn launcher<'a>(
    words: impl IntoIterator<Item = &'a OsString>,
) -> Result<Command, RecordError> {
    let own_path = env::current_exe().map_err(|error| RecordError::new(error.to_string()))?;
    let mut command = Command::new(&own_path);
    // A profiler cannot pass on the name of a link.
    command.args((own_path.file_name() != Some("callgrind-record".as_ref())).then_some("record"));
    command.arg(format!("--{LAUNCH_FOR}={}", std::process::id())).arg("--").args(words);
    Ok(command)
}

/// Turns into the program, as if the process `recorder` had started it. It returns only if that fails.
pub(crate) fn launch(recorder: i32, program: &OsStr, arguments: &[OsString]) -> RecordError {
    let mut command = Command::new(program);
    // perf changes `PATH` and `PREFIX`, among others.
    if let Ok(environment) = fs::read(format!("/proc/{recorder}/environ")) {
        let settings = environment.split_str("\0").filter_map(|it| it.split_once_str("="));
        command.env_clear().envs(
            settings.map(|(name, value)| (OsStr::from_bytes(name), OsStr::from_bytes(value))),
        );
    }
    if let Some(recorder) = Pid::from_raw(recorder) {
        // The terminal and its Ctrl-C belong to that group.
        _ = getpgid(Some(recorder)).and_then(|group| setpgid(None, Some(group)));
        // Ubuntu lets only its ancestors read a process, and py-spy is a sibling. Elsewhere this fails.
        _ = set_ptracer(PTracer::ProcessID(recorder));
    }
    RecordError::of_program(program, command.args(arguments).exec())
}
