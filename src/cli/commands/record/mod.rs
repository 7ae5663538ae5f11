//! `callgrind-record`: running a program under a profiler, and saying what came of it.

mod advice;
mod results;
mod run;
mod summary;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use crate::cli::console::shell_word_of;
use crate::cli::hidden::{PrivateFolder, fatal_signals};
use crate::cli::{Console, Failure, Outcome};
use crate::record::{
    LAUNCH_FOR, Measure, PROFILERS, Profiler, RecordError, Request, Session, Signals, Target,
    choose, launch,
};
use results::Results;
use run::Run;

/// Run a program under the profiler that suits it, and show where its time goes
#[derive(Parser)]
#[command(name = "callgrind-record", after_help = AFTER_HELP)]
#[command(override_usage = "callgrind-record [OPTIONS] [--] COMMAND...")]
pub struct Record {
    /// The program and its arguments, which pass through unchanged
    #[arg(trailing_var_arg = true, required_unless_present_any = ["pid", "generate"])]
    command: Vec<OsString>,
    /// Record who allocates and holds memory
    #[arg(long)]
    memory: bool,
    /// Record where the program waits
    #[arg(long, conflicts_with = "memory")]
    waiting: bool,
    /// Use this profiler, such as perf or callgrind
    #[arg(long, value_name = "PROFILER", value_parser = profiler)]
    with: Option<&'static Profiler>,
    /// Attach to a running process, until it ends or until Ctrl-C
    #[arg(long, conflicts_with_all = ["command", "runs"], value_parser = clap::value_parser!(i32).range(1..))]
    pid: Option<i32>,
    /// Write to FILE [default: a new callgrind.out.NUMBER-PROGRAM]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run N times, and write a folder with run-1.callgrind to run-N.callgrind
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    runs: Option<u16>,
    /// Also write the web page, and open it in the browser
    #[arg(long)]
    open: bool,
    #[arg(long = LAUNCH_FOR, value_name = "PID", hide = true, help = "For internal use")]
    recorder: Option<i32>,
}

const AFTER_HELP: &str = "\
The command is  Time                    --memory              --waiting
  Python        py-spy, else cProfile   memray                py-spy
  Node          V8                      V8
  Java          JFR                     JFR                   JFR
  go test       Go                      Go                    Go
  any other     perf, else Callgrind    heaptrack, else DHAT  perf

Example:
  callgrind-record ./app --size 5000";

impl Record {
    pub fn run(self, console: &mut Console) -> Outcome {
        let target = match (self.pid, self.command.split_first()) {
            (_, Some((program, arguments))) if let Some(recorder) = self.recorder => {
                return Err(launch(recorder, program, arguments).into());
            }
            (_, Some((program, arguments))) => Target::of_command(program, arguments)?,
            (pid, None) => Target::of_process(pid.unwrap_or_default())?,
        };
        let request = Request { target, measure: self.measure() };
        // No run should be lost to a name that cannot be written.
        let results =
            Results::plan(self.output.as_deref(), self.runs, &request.target.name, console)?;
        let folder = PrivateFolder::create()?;
        let (profiler, runs) = self.record(&request, folder.path(), console)?;
        let status = runs.iter().map(|run| run.status).find(|it| !it.success()).unwrap_or_default();

        let outcome =
            results.write(&runs, folder, (profiler, &request), console).and_then(|written| {
                written.map_or(Ok(()), |written| summary::show(&written, self.open, console))
            });
        match outcome {
            outcome if status.success() => outcome,
            Err(Failure::Error(text)) => {
                console.error(&text);
                Err(Failure::Program(status))
            }
            _ => Err(Failure::Program(status)),
        }
    }

    fn measure(&self) -> Measure {
        match (self.memory, self.waiting) {
            (true, _) => Measure::Memory,
            (_, true) => Measure::Waiting,
            _ => Measure::Time,
        }
    }

    /// A signal ends the current run, and the others are not started.
    fn record(
        &self,
        request: &Request,
        folder: &Path,
        console: &Console,
    ) -> Outcome<(&'static Profiler, Vec<Run>)> {
        let signals = Signals::catch(fatal_signals()).map_err(Failure::new)?;
        let trial = Session::new(folder.join("trial"), &signals, &|_| {})?;
        let (profiler, passed_over) = choose(request, self.with, &trial)?;
        passed_over.iter().for_each(|reason| {
            console.note(format_args!("using {}, since {reason}", profiler.name))
        });
        if signals.have_arrived() {
            return Err(Failure::new("interrupted before the recording began"));
        } else if self.pid.is_some() {
            console.note("recording until the process ends, or until Ctrl-C");
        }
        let mut runs = Vec::new();
        for number in 1..=self.runs.unwrap_or(1) {
            let show = |command: &Command| match number {
                1 => console.summary(&format!(
                    "{}: {}: {}\n",
                    console.command(),
                    profiler.name,
                    spelled(command)
                )),
                _ => console.summary(&format!("{}: run {number}\n", console.command())),
            };
            let session = Session::new(folder.join(number.to_string()), &signals, &show)?;
            let status = profiler.record(request, &session)?;
            runs.push(Run { recordings: session.recordings()?, status });
            if session.is_interrupted() {
                break;
            }
        }
        Ok((profiler, runs))
    }
}

impl From<RecordError> for Failure {
    fn from(error: RecordError) -> Self {
        Self::new(error)
    }
}

fn profiler(name: &str) -> Result<&'static Profiler, String> {
    PROFILERS.iter().copied().find(|it| it.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = Vec::from_iter(PROFILERS.iter().map(|it| it.name.to_lowercase()));
        format!("expected one of {}", names.join(", "))
    })
}

/// As it would be typed into a shell.
fn spelled(command: &Command) -> String {
    let settings = command
        .get_envs()
        .filter_map(|(name, value)| Some(format!("{}={}", name.display(), shell_word_of(value?))));
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(shell_word_of);
    Vec::from_iter(settings.chain(words)).join(" ")
}
