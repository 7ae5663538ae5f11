//! Linux's perf.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;

use bstr::ByteSlice;
use rustix::process::Pid;

use super::error::RecordError;
use super::launcher::launcher;
use super::profiler::{Measure, Profiler, Request, installed};
use super::session::{Session, run_helper, spawn};

pub(super) static PERF: Profiler = Profiler {
    name: "perf",
    language: None,
    measures: &[Measure::Time, Measure::Waiting],
    samples: true,
    gives_up_on_short_runs: false,
    events_of: &[(Measure::Waiting, &["wall"]), (Measure::Waiting, &["off-cpu"])],
    check,
    start,
    attach: Some(attach),
};

fn check(request: &Request, session: &Session) -> Result<(), RecordError> {
    installed("perf", "linux-perf")?;
    if request.measure != Measure::Waiting && allows_call_chains(session) {
        return Ok(());
    }
    // Without the right to see the kernel, perf would silently record no switch.
    let (event, highest_level) = match request.measure {
        Measure::Waiting => ("cpu-clock:k", 1),
        _ => ("cpu-clock", 2),
    };
    let Err(complaint) = probe(&["-e", event], session) else { return Ok(()) };
    let level = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").unwrap_or_default();
    let is_too_high = level.trim().parse::<i32>().is_ok_and(|level| level > highest_level);
    Err(RecordError::new(match is_too_high && !rustix::process::geteuid().is_root() {
        true => format!(
            "perf may not record this; allow it with: sudo sysctl kernel.perf_event_paranoid={highest_level}"
        ),
        false => format!("perf cannot record ({complaint}); a container needs --cap-add PERFMON"),
    }))
}

/// Some kernels refuse an ordinary user their own call chains, even with no samples in the kernel.
/// A probe is slow, so the check and all runs share one.
fn allows_call_chains(session: &Session) -> bool {
    static ALLOWS: OnceLock<bool> = OnceLock::new();
    *ALLOWS.get_or_init(|| probe(&["-e", "cpu-clock", "-g"], session).is_ok())
}

/// Records an instant with these options. The error is perf's complaint.
fn probe(options: &[&str], session: &Session) -> Result<(), String> {
    let mut command = perf_record();
    command.args(options).args(["-B", "-o"]).arg(session.scratch("probe.data"));
    run_helper(command.args(["--", "perf", "--version"])).map(drop)
}

/// perf would answer Ctrl-C by terminating the program, also one that is cleaning up. So it runs in a
/// process group of its own.
fn start(
    Request { target, measure }: &Request,
    session: &Session,
) -> Result<ExitStatus, RecordError> {
    let mut perf = recorder(*measure, session);
    perf.arg("--");
    session.show(Command::new(perf.get_program()).args(perf.get_args()).args(target.words()));
    let launcher = launcher(target.words())?;
    let mut child =
        spawn(perf.arg(launcher.get_program()).args(launcher.get_args()).process_group(0))?;
    let perf = Pid::from_child(&child);
    session.wait(&mut child, || child_of(perf).unwrap_or(perf), |_| {})
}

fn child_of(process: Pid) -> Option<Pid> {
    let children =
        fs::read_to_string(format!("/proc/{0}/task/{0}/children", process.as_raw_nonzero()));
    Pid::from_raw(children.ok()?.split_whitespace().next()?.parse().ok()?)
}

fn attach(process: Pid, measure: Measure, session: &Session) -> Result<(), RecordError> {
    let mut recorder = recorder(measure, session);
    let status = session.run(recorder.args(["-p", &process.as_raw_nonzero().to_string()]))?;
    match status.success() || status.signal().is_some() {
        true => Ok(()),
        false => Err(RecordError::new(format!("perf could not attach ({status})"))),
    }
}

/// Copies of the stack need no frame pointers, and `cpu-clock` no hardware counters. At a higher rate,
/// such samples would overrun the small buffer that an ordinary user gets.
fn recorder(measure: Measure, session: &Session) -> Command {
    let mut command = perf_record();
    command.args(["-q", "-F", "499", "-e", "cpu-clock", "--call-graph", "dwarf,16384"]);
    if !allows_call_chains(session) {
        command.arg("--user-callchains");
    }
    if measure == Measure::Waiting {
        command.args(["-e", "context-switches/period=1/", "--switch-events"]);
    }
    if has_zstd() {
        command.arg("-z");
    }
    command.arg("-o").arg(session.recording("perf.data"));
    command
}

/// It leaves no copies in `~/.debug`, and does not end with a second's wait for events of BPF.
fn perf_record() -> Command {
    let mut command = Command::new("perf");
    command.args(["record", "-N", "--no-bpf-event"]);
    command
}

fn has_zstd() -> bool {
    let options = run_helper(Command::new("perf").args(["version", "--build-options"]));
    options.is_ok_and(|output| output.stdout.contains_str("zstd: [ on"))
}
