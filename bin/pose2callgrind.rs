//! The `pose2callgrind` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::PoseToCallgrind};

fn main() -> ExitCode {
    cli::run(PoseToCallgrind::run)
}
