//! The `pose2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Converter, Demangling};
use callgrind_tools::formats::Format;
use clap::Parser;

/// Convert a profile of the Palm OS Emulator to the callgrind format
#[derive(Parser)]
#[command(name = "pose2callgrind")]
#[command(after_help = "Example:\n  pose2callgrind 'Profile Results.txt' > callgrind.out.app")]
struct Options {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    demangling: Demangling,
}

fn main() -> ExitCode {
    cli::run(|Options { converter, demangling }, console| {
        converter.convert(Format::POSE, demangling.options(false), console)
    })
}
