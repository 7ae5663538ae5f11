//! The `callgrind-diff` command.

use std::path::PathBuf;
use std::process::ExitCode;

use callgrind_tools::cli::{self, Comparison, Limit, Loader, Naming, Output, percentage};
use clap::Parser;

/// Show what changed between two profiles, function by function
#[derive(Parser)]
#[command(name = "callgrind-diff")]
#[command(after_help = "Example:\n  callgrind-diff --fail-above 2 main.callgrind branch.callgrind")]
struct Options {
    /// The earlier profile, in any format; - is standard input
    old: PathBuf,
    /// The later profile
    new: PathBuf,
    /// Compare self or total cost
    #[arg(long, value_name = "KEY", default_value = "self", value_parser = ["self", "total"], hide_possible_values = true)]
    sort: String,
    /// Exit with 1 if the total grew by more
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_above: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limit: Limit,
    /// The event to compare [default: the first that both have]
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    loader: Loader,
    #[command(flatten)]
    output: Output,
}

fn main() -> ExitCode {
    cli::run(|options: Options, console| {
        let comparison = Comparison {
            files: [options.old, options.new],
            loader: options.loader,
            naming: options.naming,
            event: options.event,
            compares_inclusive: options.sort == "total",
            limit: options.limit,
            is_json: options.json,
            fail_above: options.fail_above,
        };
        cli::diff(&comparison, &options.output, console)
    })
}
