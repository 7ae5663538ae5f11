//! py-spy. It prints to the output of a program that it starts, and loses its status. So the program
//! is started here, and py-spy attaches to it.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, kill_process};

use super::error::RecordError;
use super::launcher::launcher;
use super::profiler::{Measure, Profiler, Request};
use super::session::{Session, aside, run_helper, spawn};
use super::target::Language;

pub(super) static PY_SPY: Profiler = Profiler {
    name: "py-spy",
    language: Some(Language::Python),
    measures: &[Measure::Time, Measure::Waiting],
    samples: true,
    gives_up_on_short_runs: true,
    events_of: &[],
    check,
    start,
    attach: Some(attach),
};

const OUTPUT: &str = "py-spy.json";

/// Only a trial shows whether it may read a process, and knows this version of Python.
fn check(Request { target, .. }: &Request, _: &Session) -> Result<(), RecordError> {
    which::which("py-spy").map_err(|_| {
        RecordError::new("py-spy is not installed; install it with: pip install py-spy")
    })?;
    let dump =
        |process: Pid| run_helper(Command::new("py-spy").args(["dump", "--pid", &number(process)]));
    let dumped = match target.process {
        Some(process) => dump(process),
        None => {
            let words = [target.program.clone(), "-c".into(), "print(flush=True); input()".into()];
            let mut trial = spawn(aside(&mut launcher(&words)?).stdin(Stdio::piped()))?;
            _ = trial.stdout.as_mut().map(|output| output.read(&mut [0]));
            let dumped = dump(Pid::from_child(&trial));
            _ = trial.kill().and_then(|()| trial.wait());
            dumped
        }
    };
    dumped.map(drop).map_err(|complaint| {
        let cure = match complaint.contains("ermission") {
            true => "allow it with: sudo sysctl kernel.yama.ptrace_scope=0, or in a container with --cap-add SYS_PTRACE",
            false => "a newer one may: pip install --upgrade py-spy",
        };
        RecordError::new(format!("py-spy cannot read this Python ({complaint}); {cure}"))
    })
}

fn start(request: &Request, session: &Session) -> Result<ExitStatus, RecordError> {
    let mut program = spawn(&mut launcher(request.target.words())?)?;
    let process = Pid::from_child(&program);
    wait_until_python(process);
    let recorder = start_recorder(process, request.measure, session);
    let status = session.wait(&mut program, || process, |_| {});
    stop(recorder?, session);
    status
}

fn attach(process: Pid, measure: Measure, session: &Session) -> Result<(), RecordError> {
    let recorder = start_recorder(process, measure, session)?;
    session.wait_for_process(process);
    stop(recorder, session);
    Ok(())
}

/// `python` may be a script that finds the real one, and py-spy gives up on anything else.
fn wait_until_python(process: Pid) {
    const LONGEST: Duration = Duration::from_secs(3);
    let (start, executable) = (Instant::now(), format!("/proc/{}/exe", number(process)));
    let is_other =
        |path: std::path::PathBuf| Language::of_program(path.as_ref()) != Language::Python;
    while fs::read_link(&executable).is_ok_and(is_other) && start.elapsed() < LONGEST {
        thread::sleep(Duration::from_millis(1));
    }
}

fn start_recorder(process: Pid, measure: Measure, session: &Session) -> Result<Child, RecordError> {
    let mut command = Command::new("py-spy");
    command.args(["record", "--format", "speedscope", "--full-filenames", "--subprocesses"]);
    command.args((measure == Measure::Waiting).then_some("--idle"));
    command.args(["--pid", &number(process), "-o"]).arg(session.recording(OUTPUT));
    session.show(&command);
    spawn(aside(&mut command).stdout(Stdio::null()).stderr(Stdio::null()))
}

/// It would go on for as long as a child of the program lives.
fn stop(mut recorder: Child, session: &Session) {
    let stopped = kill_process(Pid::from_child(&recorder), Signal::INT).map_err(io::Error::from);
    _ = stopped.and_then(|()| recorder.wait());
    // Without a sample, what it writes is no profile.
    let output = session.recording(OUTPUT);
    if fs::read(&output).is_ok_and(|json| json.contains_str(r#""profiles":[]"#)) {
        _ = fs::remove_file(output);
    }
}

fn number(process: Pid) -> String {
    process.as_raw_nonzero().to_string()
}
