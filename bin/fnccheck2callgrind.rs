//! The `fnccheck2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Converter, Demangling};
use callgrind_tools::formats::Format;
use clap::Parser;

/// Convert a FunctionCheck report to the callgrind format
#[derive(Parser)]
#[command(name = "fnccheck2callgrind")]
#[command(
    after_help = "Example:\n  fncdump +calls -no-decoration ./app | fnccheck2callgrind > callgrind.out.app"
)]
struct Options {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    demangling: Demangling,
}

fn main() -> ExitCode {
    cli::run(|Options { converter, demangling }, console| {
        converter.convert(Format::FNCCHECK, demangling.options(false), console)
    })
}
