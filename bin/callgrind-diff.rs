//! The `callgrind-diff` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::Compare};

fn main() -> ExitCode {
    cli::run(Compare::run)
}
