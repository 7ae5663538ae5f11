//! The profilers of V8, in Node.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::{Command, ExitStatus};

use bstr::ByteSlice;
use rustix::process::{Pid, Signal};

use super::error::RecordError;
use super::profiler::{Measure, Profiler, Request, is_built_in, option};
use super::session::{Session, spawn};
use super::target::Language;

pub(super) static V8: Profiler = Profiler {
    name: "V8",
    language: Some(Language::Node),
    measures: &[Measure::Time, Measure::Memory],
    samples: true,
    gives_up_on_short_runs: false,
    events_of: &[],
    check: is_built_in,
    start,
    attach: None,
};

/// It takes its orders from the files `memory` and `signal` in the session's folder.
const PRELOAD: &str = include_str!("../../launchers/preload.cjs");

fn start(
    Request { target, measure }: &Request,
    session: &Session,
) -> Result<ExitStatus, RecordError> {
    let preload = session.write_scratch("node_modules/callgrind-record/preload.cjs", PRELOAD)?;
    let flag = match measure {
        Measure::Memory => session.write_scratch("memory", "").map(|_| "--heap-prof")?,
        _ => "--cpu-prof",
    };
    let quoted = preload.as_os_str().as_bytes().replace("\\", "\\\\").replace("\"", "\\\"");
    let theirs = env::var_os("NODE_OPTIONS").unwrap_or_default();
    let options = [b"--require \"", &quoted[..], b"\" ", theirs.as_bytes()].concat();

    let mut command = Command::new(&target.program);
    command.env("NODE_OPTIONS", OsString::from_vec(options.trim_ascii_end().into()));
    command.arg(flag).arg(option(&format!("{flag}-dir="), session.recordings_folder()));
    session.show(command.args(&target.arguments));
    let mut node = spawn(&mut command)?;
    let program = Pid::from_child(&node);
    let tell = |signal: Signal| _ = session.write_scratch("signal", &signal.as_raw().to_string());
    session.wait(&mut node, || program, tell)
}
