//! What all commands share. Only this module prints or exits, and it is no stable interface.

pub mod commands;
mod comparing;
mod console;
#[cfg(target_os = "linux")]
mod cores;
mod destination;
mod failure;
mod file_names;
mod files;
mod hidden;
mod invocation;
mod load;
mod machine_code;
mod mine;
mod nearby;
mod options;
mod output;
mod parted;
mod pipeline;
mod replacing;
mod select;
mod siblings;
mod sources;
mod staged;
mod tools;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, Args, FromArgMatches, Parser, ValueEnum};
use clap_complete::Shell;

pub use console::Console;
use destination::Destination;
pub use failure::Failure;
use invocation::as_invoked;
use load::{Extent, Inputs, Loader};
use mine::Mine;
use options::{FilterFolding, Folding, choice, group, group_key, pattern, percentage};
use output::Output;
use pipeline::Pipeline;
use select::SelectArgs;
pub use tools::main;
use view::{Limit, Title, ViewArgs};

/// What a command comes to.
pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Args)]
struct Common {
    /// Print no warnings, summaries or progress
    #[arg(short, long)]
    quiet: bool,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
    /// Print `man`, or completions: bash, zsh, fish
    #[arg(long, value_name = "WHAT", exclusive = true, hide_possible_values = true)]
    generate: Option<Generated>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Generated {
    Man,
    Bash,
    Zsh,
    Fish,
}

/// Parses the command line, runs `main`, and turns its outcome into messages and an exit status.
pub fn run<O: Parser>(main: fn(O, &mut Console) -> Outcome) -> ExitCode {
    run_with(std::env::args_os().collect(), main)
}

fn run_with<O: Parser>(words: Vec<OsString>, main: fn(O, &mut Console) -> Outcome) -> ExitCode {
    run_command(words, O::command(), &|matches, console| {
        main(O::from_arg_matches(matches).unwrap_or_else(|error| error.exit()), console)
    })
}

fn run_command(
    words: Vec<OsString>,
    command: clap::Command,
    main: &dyn Fn(&ArgMatches, &mut Console) -> Outcome,
) -> ExitCode {
    let mut command = with_common_options(command);
    let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
    let common = Common::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    #[cfg(target_os = "linux")]
    cores::fit_address_space();
    let mut console = Console::new(command.get_name(), common.quiet, common.strict);
    let outcome = match common.generate {
        // `--help` must fit a screen, so it names some options only in the line of another.
        Some(what) => generate(what, command.clone().mut_args(|arg| arg.hide(false)), &mut console),
        None => main(&matches, &mut console),
    };
    finish(outcome, command, console)
}

fn with_common_options(command: clap::Command) -> clap::Command {
    Common::augment_args(command).version(env!("CARGO_PKG_VERSION"))
}

fn finish(outcome: Outcome, mut command: clap::Command, mut console: Console) -> ExitCode {
    let flushed = console.flush();
    match outcome.and(flushed) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Regression(lines)) => {
            lines.iter().for_each(|line| console.error(line));
            return ExitCode::from(1);
        }
        Err(Failure::Error(text)) => console.error(&text),
        Err(Failure::NoInput) => {
            console.answer(&format!("{}\n", command.render_help()));
            console.error(&format!("no file is named; {}", nearby::advice("./app")));
        }
        #[cfg(target_os = "linux")]
        Err(Failure::Program(status)) => return crate::record::end_like(status),
    }
    ExitCode::from(2)
}

fn generate(what: Generated, mut command: clap::Command, console: &mut Console) -> Outcome {
    let name = command.get_name().to_owned();
    let shell = match what {
        Generated::Man => {
            return Output::STANDARD
                .write(console, |out| clap_mangen::Man::new(command).render(out));
        }
        Generated::Bash => Shell::Bash,
        Generated::Zsh => Shell::Zsh,
        Generated::Fish => Shell::Fish,
    };
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    Output::STANDARD.write(console, |out| out.write_all(&script))
}
