//! The `perf2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Converter, Demangling};
use callgrind_tools::formats::Format;
use clap::Parser;

/// Convert perf.data, or the output of `perf script`, to the callgrind format
#[derive(Parser)]
#[command(name = "perf2callgrind")]
#[command(after_help = "Example:\n  perf2callgrind perf.data > callgrind.out.app")]
struct Options {
    #[command(flatten)]
    converter: Converter,
    /// Keep threads as parts
    #[arg(long)]
    keep_parts: bool,
    /// Keep N callers in each name, as Callgrind does: f'g'main
    #[arg(long, value_name = "N", default_value_t = 0)]
    separate_callers: u8,
    /// Leave inlined code in the function that holds it
    #[arg(long)]
    no_inline: bool,
    /// Look for the recorded files in DIR first
    #[arg(long, value_name = "DIR")]
    symfs: Option<std::path::PathBuf>,
    #[command(flatten)]
    demangling: Demangling,
}

fn main() -> ExitCode {
    cli::run(|options: Options, console| {
        let mut reading = options.demangling.options(options.keep_parts);
        reading.separate_callers = options.separate_callers.into();
        reading.ignore_inlining = options.no_inline;
        reading.symfs = options.symfs;
        options.converter.convert(Format::PERF, reading, console)
    })
}
