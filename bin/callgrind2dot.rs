//! The `callgrind2dot` command.

use std::process::ExitCode;

use callgrind_tools::analysis::GroupBy;
use callgrind_tools::cli::{self, Drawn};
use callgrind_tools::render::{Glyphs, dot};
use clap::Parser;

/// Draw the call graph of a profile for Graphviz
#[derive(Parser)]
#[command(name = "callgrind2dot")]
#[command(
    after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind2dot | dot -Tsvg > app.svg"
)]
struct Options {
    /// Group nodes by package, object, file or class
    #[arg(long, value_name = "WHAT", value_parser = cli::group(), hide_possible_values = true)]
    cluster: Option<GroupBy>,
    #[command(flatten)]
    drawn: Drawn,
}

fn main() -> ExitCode {
    cli::run(|Options { cluster, drawn }, console| {
        drawn.draw(cluster, &Glyphs::UNICODE, dot, console)
    })
}
