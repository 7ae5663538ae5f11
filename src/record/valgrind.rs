//! Valgrind's Callgrind and DHAT, which need no permission.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use bstr::ByteSlice;

use super::error::RecordError;
use super::profiler::{Measure, Profiler, Request, installed, option};
use super::session::Session;

pub(super) static CALLGRIND: Profiler = Profiler {
    name: "Callgrind",
    language: None,
    measures: &[Measure::Time],
    samples: false,
    gives_up_on_short_runs: false,
    events_of: &[],
    check,
    start: start_callgrind,
    attach: None,
};

pub(super) static DHAT: Profiler =
    Profiler { name: "DHAT", measures: &[Measure::Memory], start: start_dhat, ..CALLGRIND };

fn check(_: &Request, _: &Session) -> Result<(), RecordError> {
    installed("valgrind", "valgrind").map(drop)
}

fn start_callgrind(request: &Request, session: &Session) -> Result<ExitStatus, RecordError> {
    let mut command = valgrind("callgrind", session);
    // Callers make callbacks exact, addresses place inlined code, and mangled names keep generics apart.
    command.args(["--separate-callers=4", "--dump-instr=yes", "--demangle=no"]);
    // A forked child would count again all that its parent has done so far.
    command.args(["--trace-children=yes", "--dump-before=fork"]);
    let mut output = option("--callgrind-out-file=", literal(&session.recording("callgrind.out")));
    output.push(".%p");
    session.run(command.arg(output).arg("--").args(request.target.words()))
}

fn start_dhat(request: &Request, session: &Session) -> Result<ExitStatus, RecordError> {
    let mut command = valgrind("dhat", session);
    command.args(["--num-callers=100", "--fullpath-after="]);
    command.arg(option("--dhat-out-file=", literal(&session.recording("dhat.json"))));
    session.run(command.arg("--").args(request.target.words()))
}

/// Its messages stay out of the program's own.
fn valgrind(tool: &str, session: &Session) -> Command {
    let mut command = Command::new("valgrind");
    command.arg(format!("--tool={tool}")).arg("--vgdb=no");
    command.arg(option("--log-file=", literal(&session.scratch("log"))));
    command
}

/// Valgrind expands `%` in the names of its files.
fn literal(path: &Path) -> OsString {
    OsString::from_vec(path.as_os_str().as_bytes().replace("%", "%%"))
}
