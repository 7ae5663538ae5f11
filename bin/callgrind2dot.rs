//! The `callgrind2dot` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::ToDot};

fn main() -> ExitCode {
    cli::run(ToDot::run)
}
