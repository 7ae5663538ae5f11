//! The `callgrind-report` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::Report};

fn main() -> ExitCode {
    cli::run(Report::run)
}
