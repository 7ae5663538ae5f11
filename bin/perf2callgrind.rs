//! The `perf2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::PerfToCallgrind};

fn main() -> ExitCode {
    cli::run(PerfToCallgrind::run)
}
