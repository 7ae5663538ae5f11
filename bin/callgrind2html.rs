//! The `callgrind2html` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, commands::ToHtml};

fn main() -> ExitCode {
    cli::run(ToHtml::run)
}
