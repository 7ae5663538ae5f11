//! The `callgrind-tools` command, which holds all others.

use std::process::ExitCode;

fn main() -> ExitCode {
    callgrind_tools::cli::main()
}
