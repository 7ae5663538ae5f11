//! The profilers of `go test`.

use std::process::{Command, ExitStatus};

use super::error::RecordError;
use super::profiler::{Measure, Profiler, Request, is_built_in, option};
use super::session::Session;
use super::target::Language;

pub(super) static GO: Profiler = Profiler {
    name: "Go",
    language: Some(Language::GoTest),
    measures: &[Measure::Time, Measure::Memory, Measure::Waiting],
    samples: true,
    gives_up_on_short_runs: false,
    events_of: &[(Measure::Memory, &["alloc_space"]), (Measure::Waiting, &["delay"])],
    check: is_built_in,
    start,
    attach: None,
};

fn start(
    Request { target, measure }: &Request,
    session: &Session,
) -> Result<ExitStatus, RecordError> {
    let flag = match measure {
        Measure::Time => "-cpuprofile=",
        Measure::Memory => "-memprofile=",
        Measure::Waiting => "-blockprofile=",
    };
    let mut command = Command::new(&target.program);
    command.arg("test").arg(option(flag, session.recording("go.pb.gz")));
    // With a profile, Go would leave the executable of the test in the current folder.
    command.arg(option("-o=", session.scratch("go.test")));
    session.run(command.args(&target.arguments[1..]))
}
