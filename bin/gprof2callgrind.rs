//! The `gprof2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::GprofToCallgrind};

fn main() -> ExitCode {
    cli::run(GprofToCallgrind::run)
}
