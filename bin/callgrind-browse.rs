//! The `callgrind-browse` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::Browse};

fn main() -> ExitCode {
    cli::run(Browse::run)
}
