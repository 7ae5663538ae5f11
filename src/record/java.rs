//! Java Flight Recorder, from JDK 11 on.

use std::process::{Command, ExitStatus};

use rustix::process::Pid;

use super::error::{RecordError, complaint};
use super::profiler::{Measure, Profiler, Request, installed, option};
use super::session::{Session, run_helper};
use super::target::Language;

pub(super) static JFR: Profiler = Profiler {
    name: "JFR",
    language: Some(Language::Java),
    measures: &[Measure::Time, Measure::Memory, Measure::Waiting],
    samples: true,
    gives_up_on_short_runs: false,
    events_of: &[
        (Measure::Memory, &["allocated"]),
        (Measure::Waiting, &["blocked", "parked", "waited", "slept"]),
    ],
    check,
    start,
    attach: Some(attach),
};

fn check(request: &Request, _: &Session) -> Result<(), RecordError> {
    request.target.process.map_or(Ok(()), |_| installed("jcmd", "default-jdk-headless").map(drop))
}

fn start(Request { target, .. }: &Request, session: &Session) -> Result<ExitStatus, RecordError> {
    let mut command = Command::new(&target.program);
    let start = "-XX:StartFlightRecording=settings=profile,dumponexit=true,filename=";
    command.arg(option(start, session.recording("java.jfr")));
    command.arg(option(
        "-XX:FlightRecorderOptions=stackdepth=2048,repository=",
        session.scratch("jfr"),
    ));
    // The first two give the line that runs. The last keeps JFR's greeting out of the program's output.
    command.args(["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", "-Xlog:jfr*=error"]);
    session.run(command.args(&target.arguments))
}

fn attach(process: Pid, _: Measure, session: &Session) -> Result<(), RecordError> {
    let jcmd = |order: &str| {
        let mut command = Command::new("jcmd");
        let name = format!("name=callgrind-record-{}", std::process::id());
        command.args([&process.as_raw_nonzero().to_string(), order, &name]);
        command
    };
    let mut start = jcmd("JFR.start");
    start
        .args(["settings=profile", "dumponexit=true"])
        .arg(option("filename=", session.recording("java.jfr")));
    session.show(&start);
    let failed = |complaint| RecordError::new(format!("jcmd could not start JFR: {complaint}"));
    let started = run_helper(&mut start).map_err(failed)?;
    // jcmd ends with 0 even if the machine refuses.
    if !String::from_utf8_lossy(&started.stdout).contains("Started recording") {
        return Err(failed(complaint(&started)));
    }
    session.wait_for_process(process);
    // A machine that has ended has written the file by itself.
    _ = run_helper(&mut jcmd("JFR.stop"));
    Ok(())
}
