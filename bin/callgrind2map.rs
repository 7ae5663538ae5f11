//! The `callgrind2map` command.

use std::process::ExitCode;

use callgrind_tools::analysis::GroupBy;
use callgrind_tools::cli::{self, Title, Traced};
use clap::Parser;

/// Draw a profile as a treemap in SVG, with callees inside their callers
#[derive(Parser)]
#[command(name = "callgrind2map")]
#[command(after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind2map > map.svg")]
struct Options {
    /// Nest by package, object, file or class instead
    #[arg(long, value_name = "WHAT", value_parser = cli::group(), hide_possible_values = true)]
    group: Option<GroupBy>,
    #[command(flatten)]
    title: Title,
    #[command(flatten)]
    traced: Traced,
}

fn main() -> ExitCode {
    cli::run(|Options { group, title, traced }, console| traced.write_map(group, &title, console))
}
