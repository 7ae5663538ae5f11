//! The `any2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Converter, Demangling, Loader};
use clap::Parser;

/// Convert a profile of any supported format to the callgrind format
#[derive(Parser)]
#[command(name = "any2callgrind")]
#[command(after_help = "Example:\n  any2callgrind cpu.pprof > callgrind.out.app")]
struct Options {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    loader: Loader,
    /// Keep threads, CPUs and dumps as parts
    #[arg(long)]
    keep_parts: bool,
    /// Select one program, or name it where the input does not
    #[arg(long, value_name = "NAME")]
    program: Option<std::ffi::OsString>,
    /// For perf: keep N callers in each name, as Callgrind does: f'g'main
    #[arg(long, value_name = "N", default_value_t = 0)]
    separate_callers: u8,
    /// Leave inlined code in the function that holds it
    #[arg(long)]
    no_inline: bool,
    #[command(flatten)]
    demangling: Demangling,
}

fn main() -> ExitCode {
    cli::run(|options: Options, console| {
        let mut reading = options.demangling.options(options.keep_parts);
        reading.separate_callers = options.separate_callers.into();
        reading.program = options.program.map(|name| name.into_encoded_bytes().into());
        reading.ignore_inlining = options.no_inline;
        options.converter.convert_any(&options.loader, reading, console)
    })
}
