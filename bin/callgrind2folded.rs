//! The `callgrind2folded` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Traced};
use clap::Parser;

/// Print a profile as folded stacks, for flame graphs
#[derive(Parser)]
#[command(name = "callgrind2folded")]
#[command(
    after_help = "Example:\n  callgrind2folded callgrind.out.1234 | flamegraph.pl > flames.svg"
)]
struct Options {
    #[command(flatten)]
    traced: Traced,
}

fn main() -> ExitCode {
    cli::run(|Options { traced }, console| traced.write_folded(console))
}
