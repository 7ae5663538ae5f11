//! The `callgrind2folded` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::ToFolded};

fn main() -> ExitCode {
    cli::run(ToFolded::run)
}
