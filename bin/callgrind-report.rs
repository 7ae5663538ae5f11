//! The `callgrind-report` command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use callgrind_tools::analysis::{GroupBy, Order};
use callgrind_tools::cli::{self, Listed, Question, Reported, pattern, percentage};
use callgrind_tools::names::Pattern;
use clap::{ArgGroup, Parser};

/// Show where the time goes, and why
#[derive(Parser)]
#[command(name = "callgrind-report")]
#[command(
    after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind-report --why lookup"
)]
#[command(group = ArgGroup::new("question").args(["tree", "function", "why", "source"]))]
#[command(group = ArgGroup::new("table").args(["sort", "filter", "group", "json"]).multiple(true).conflicts_with_all(["question", "root", "list_parts"]))]
struct Options {
    /// Sort by self, total, calls or name [default: self]
    #[arg(long, value_name = "KEY", hide_possible_values = true)]
    sort: Option<Order>,
    /// List only names that contain TEXT
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Add up self cost by object, file or class
    #[arg(long, value_name = "WHAT", hide_possible_values = true)]
    group: Option<GroupBy>,
    /// Print the table as JSON
    #[arg(long)]
    json: bool,
    /// Print the call tree
    #[arg(long)]
    tree: bool,
    /// Start the tree at these functions
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), conflicts_with_all = ["function", "why", "source"])]
    root: Vec<Pattern>,
    /// Prune the tree below this share
    #[arg(long, value_name = "PERCENT", default_value = "0.5", value_parser = percentage)]
    threshold: f64,
    /// Cut the tree at this depth
    #[arg(long, value_name = "N", default_value_t = 100)]
    depth: usize,
    /// Show a function's callers and callees
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    function: Option<Pattern>,
    /// Explain why a function is called so often
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    why: Option<Pattern>,
    /// Print your source lines, or those of a function or file
    #[arg(long, value_name = "PATTERN")]
    source: Option<Option<OsString>>,
    /// Look for source files in DIR too
    #[arg(long, value_name = "DIR", requires = "source")]
    source_dir: Vec<PathBuf>,
    /// List dumps and threads; with --function, its cost in each
    #[arg(long, conflicts_with_all = ["tree", "root", "why", "source"])]
    list_parts: bool,
    #[command(flatten)]
    reported: Reported,
}

fn main() -> ExitCode {
    cli::run(|options: Options, console| {
        let Options { mut reported, root: roots, threshold, depth, group, filter, .. } = options;
        let question = if options.list_parts {
            return reported.list_parts(options.function.as_ref(), console);
        } else if options.tree || !roots.is_empty() {
            Question::Tree { roots, threshold, depth }
        } else if let Some(pattern) = options.function {
            Question::Function(pattern)
        } else if let Some(pattern) = options.why {
            Question::Why(pattern)
        } else if let Some(value) = options.source {
            let pattern = value.and_then(|value| reported.pattern_unless_input(&value));
            Question::Source { pattern, folders: options.source_dir }
        } else {
            let order = options.sort.unwrap_or(Order::Own);
            return reported.list(&Listed { group, order, filter, is_json: options.json }, console);
        };
        reported.answer(question, console)
    })
}
