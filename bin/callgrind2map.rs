//! The `callgrind2map` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::ToMap};

fn main() -> ExitCode {
    cli::run(ToMap::run)
}
