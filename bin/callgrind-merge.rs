//! The `callgrind-merge` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::Merge};

fn main() -> ExitCode {
    cli::run(Merge::run)
}
