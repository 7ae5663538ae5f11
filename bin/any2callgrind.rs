//! The `any2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::AnyToCallgrind};

fn main() -> ExitCode {
    cli::run(AnyToCallgrind::run)
}
