//! The `callgrind2vcg` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::ToVcg};

fn main() -> ExitCode {
    cli::run(ToVcg::run)
}
