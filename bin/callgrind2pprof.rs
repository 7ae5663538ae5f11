//! The `callgrind2pprof` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::ToPprof};

fn main() -> ExitCode {
    cli::run(ToPprof::run)
}
