//! The `callgrind-split` command.

use std::path::PathBuf;
use std::process::ExitCode;

use callgrind_tools::cli::{self, Inputs, Output};
use callgrind_tools::formats::ReadOptions;
use callgrind_tools::transform::{SplitBy, split};
use clap::{Parser, ValueEnum};

/// Take a profile apart into files such as callgrind.out.part-001
#[derive(Parser)]
#[command(name = "callgrind-split")]
#[command(after_help = "Example:\n  callgrind-split --by thread callgrind.out.* -d threads")]
struct Options {
    /// What each file holds
    #[arg(long, value_name = "WHAT", default_value = "part")]
    by: By,
    /// Print the keys with their totals, and write no files
    #[arg(long)]
    list: bool,
    /// Send this one piece to standard output
    #[arg(long, value_name = "KEY", conflicts_with = "list")]
    only: Option<String>,
    /// Write the files into DIR [default: .]
    #[arg(short, long, value_name = "DIR", conflicts_with_all = ["list", "only", "output"])]
    directory: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Part,
    Thread,
    Program,
    Object,
}

fn main() -> ExitCode {
    cli::run(|options: Options, console| {
        let (by, kind) = match options.by {
            By::Part => (SplitBy::Part, "part"),
            By::Thread => (SplitBy::Thread, "thread"),
            By::Program => (SplitBy::Program, "program"),
            By::Object => (SplitBy::Object, "object"),
        };
        let split = split(options.inputs.load(ReadOptions::default(), console)?, by)?;
        match &options.only {
            Some(key) => cli::write_piece(&split, kind, key, &options.output, console),
            None if options.list => cli::list_pieces(&split, kind, &options.output, console),
            None if options.output.is_given() => {
                cli::write_as_parts(split, &options.output, console)
            }
            None => cli::write_split(&split, kind, &options.directory.unwrap_or_default(), console),
        }
    })
}
