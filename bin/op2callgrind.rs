//! The `op2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::OpToCallgrind};

fn main() -> ExitCode {
    cli::run(OpToCallgrind::run)
}
