//! The `op2callgrind` command.

use std::ffi::OsString;
use std::process::ExitCode;

use callgrind_tools::cli::{self, Converter, Demangling};
use clap::Parser;

/// Convert an OProfile report into one callgrind file per program: oprof.out.<program>
#[derive(Parser)]
#[command(name = "op2callgrind", after_help = "Example:\n  opreport -gdf | op2callgrind")]
struct Options {
    #[command(flatten)]
    converter: Converter,
    /// Select one program, or name it where the report does not
    #[arg(long, value_name = "NAME")]
    program: Option<OsString>,
    /// Keep CPUs, threads and processes as parts
    #[arg(long)]
    keep_parts: bool,
    #[command(flatten)]
    demangling: Demangling,
}

fn main() -> ExitCode {
    cli::run(|Options { converter, program, keep_parts, demangling }, console| {
        converter.convert_oprofile(program.as_deref(), demangling.options(keep_parts), console)
    })
}
