//! The `callgrind-record` command.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    use callgrind_tools::cli::{self, commands::Record};

    cli::run(Record::run)
}

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    eprintln!("callgrind-record: recording works only on Linux");
    ExitCode::from(2)
}
