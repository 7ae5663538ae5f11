//! The `fnccheck2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::FnccheckToCallgrind};

fn main() -> ExitCode {
    cli::run(FnccheckToCallgrind::run)
}
