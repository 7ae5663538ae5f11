//! The `callgrind-strip` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::Strip};

fn main() -> ExitCode {
    cli::run(Strip::run)
}
