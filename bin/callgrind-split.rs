//! The `callgrind-split` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::SplitUp};

fn main() -> ExitCode {
    cli::run(SplitUp::run)
}
