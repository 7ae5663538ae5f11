//! The `callgrind-strip` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Destination, Inputs, pattern};
use callgrind_tools::formats::ReadOptions;
use callgrind_tools::names::Pattern;
use callgrind_tools::transform::{Charge, StripOptions, strip};
use clap::{Parser, ValueEnum};

/// Remove code from a profile and keep its cost; with no pattern, the system's code
#[derive(Parser)]
#[command(name = "callgrind-strip")]
#[command(after_help = "Patterns take * and ?, and all can be repeated.\n\n\
    Example:\n  callgrind-strip callgrind.out.1234 | callgrind2dot | dot -Tsvg > app.svg")]
struct Options {
    /// Keep only these objects, and what other --keep options name
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    keep_object: Vec<Pattern>,
    /// Keep only the functions of these files, likewise
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    keep_file: Vec<Pattern>,
    /// Keep only these functions, likewise
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    keep_function: Vec<Pattern>,
    /// Remove these objects
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    drop_object: Vec<Pattern>,
    /// Remove the functions of these files
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    drop_file: Vec<Pattern>,
    /// Remove these functions
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    drop_function: Vec<Pattern>,
    /// Rescue these functions, files or objects
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    except: Vec<Pattern>,
    /// Remove the system's code as well as what patterns select
    #[arg(long)]
    system: bool,
    /// Removed cost goes to: caller, object or discard
    #[arg(long, value_name = "WHERE", default_value = "caller", hide_possible_values = true)]
    cost: Cost,
    /// List what went, and by which rule, on standard error
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cost {
    Caller,
    Object,
    Discard,
}

fn main() -> ExitCode {
    cli::run(|options: Options, console| {
        let mut rules = StripOptions::default();
        rules.keep.objects = options.keep_object;
        rules.keep.files = options.keep_file;
        rules.keep.functions = options.keep_function;
        rules.drop.objects = options.drop_object;
        rules.drop.files = options.drop_file;
        rules.drop.functions = options.drop_function;
        rules.except = options.except;
        rules.system = options.system;
        rules.charge = match options.cost {
            Cost::Caller => Charge::Caller,
            Cost::Object => Charge::Object,
            Cost::Discard => Charge::Discard,
        };
        let stripped = strip(options.inputs.load(ReadOptions::default(), console)?, &rules)?;
        cli::write_stripped(stripped, options.explain, &options.destination, console)
    })
}
