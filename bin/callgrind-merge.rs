//! The `callgrind-merge` command.

use std::path::PathBuf;
use std::process::ExitCode;

use callgrind_tools::cli::{self, Destination, Extent, Folding, Inputs};
use callgrind_tools::formats::ReadOptions;
use callgrind_tools::model::Grouping;
use callgrind_tools::transform::renumber;
use clap::Parser;

/// Add up profiles of any format into one callgrind file
#[derive(Parser)]
#[command(name = "callgrind-merge")]
#[command(after_help = "Example:\n  callgrind-merge callgrind.out.* -o sum.callgrind")]
struct Options {
    /// Also read the files that FILE lists, one on each line
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Keep the parts, renumbered, instead of adding them up
    #[arg(long)]
    keep_parts: bool,
    /// Join recursion (f'2 with f), contexts (f'g with f), templates (instances of one) or
    /// addresses (of one line); or drop stacks [default: none]
    #[arg(long, value_name = "LIST", value_delimiter = ',', hide_possible_values = true)]
    fold: Vec<Folding>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    destination: Destination,
}

fn main() -> ExitCode {
    cli::run(|mut options: Options, console| {
        if let Some(list) = &options.files_from {
            options.inputs.add_listed(list, console)?;
        }
        let mut reading = ReadOptions::default();
        reading.grouping = match options.keep_parts {
            true => Grouping::Parts,
            false if options.destination.is_per_program() => Grouping::Programs,
            false => Grouping::Sum,
        };
        Folding::apply(&options.fold, &mut reading);
        let mut profile = options.inputs.load(Extent::NamedFiles, reading, console)?;
        if options.keep_parts {
            renumber(&mut profile);
        }
        options.destination.write(profile, console)
    })
}
