//! The `gprof2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Converter, Demangling};
use callgrind_tools::formats::Format;
use clap::Parser;

/// Convert an executable with its gmon.out, or gprof's report, to the callgrind format
#[derive(Parser)]
#[command(name = "gprof2callgrind")]
#[command(
    after_help = "Examples:\n  gprof -b ./app | gprof2callgrind > callgrind.out.app\n  gprof2callgrind ./app gmon.out > callgrind.out.app"
)]
struct Options {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    demangling: Demangling,
}

fn main() -> ExitCode {
    cli::run(|Options { converter, demangling }, console| {
        converter.convert(Format::GPROF, demangling.options(false), console)
    })
}
