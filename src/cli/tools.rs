//! `callgrind-tools`, the one executable that holds every command.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, CommandFactory, value_parser};

#[cfg(target_os = "linux")]
use super::commands::Record;
use super::commands::{
    AnyToCallgrind, Browse, Compare, FnccheckToCallgrind, GprofToCallgrind, Merge, OpToCallgrind,
    PerfToCallgrind, PoseToCallgrind, Report, SplitUp, Strip, ToDot, ToFolded, ToHtml, ToMap,
    ToPprof, ToVcg,
};
use super::invocation::{NAME, is_invoked_as, short_name};
use super::{Console, Generated, finish, generate, run_with, with_common_options};

struct Tool {
    name: &'static str,
    options: fn() -> clap::Command,
    run: fn(Vec<OsString>) -> ExitCode,
}

macro_rules! tool {
    ($name:literal, $command:ty) => {
        Tool {
            name: $name,
            options: <$command>::command,
            run: |words| run_with(words, <$command>::run),
        }
    };
}

const TOOLS: &[Tool] = &[
    #[cfg(target_os = "linux")]
    tool!("callgrind-record", Record),
    tool!("callgrind-report", Report),
    tool!("callgrind-browse", Browse),
    tool!("callgrind2html", ToHtml),
    tool!("callgrind-diff", Compare),
    tool!("callgrind2dot", ToDot),
    tool!("callgrind2vcg", ToVcg),
    tool!("callgrind2map", ToMap),
    tool!("callgrind2folded", ToFolded),
    tool!("callgrind2pprof", ToPprof),
    tool!("callgrind-merge", Merge),
    tool!("callgrind-split", SplitUp),
    tool!("callgrind-strip", Strip),
    tool!("any2callgrind", AnyToCallgrind),
    tool!("op2callgrind", OpToCallgrind),
    tool!("perf2callgrind", PerfToCallgrind),
    tool!("gprof2callgrind", GprofToCallgrind),
    tool!("fnccheck2callgrind", FnccheckToCallgrind),
    tool!("pose2callgrind", PoseToCallgrind),
];

const MAP: &str = "\
Find out where your code spends its time and memory, with any profiler

Usage: callgrind-tools COMMAND [OPTIONS] [FILE]...

  record               Run a program under the profiler that suits it
  report               Print functions, lines, a tree or a timeline, or why a count is so high
  browse               Browse all views in the terminal
  html                 Write one web page with all views
  diff                 Name the lines that caused a change, and fail a CI job
Draw and export:
  dot, vcg, map        The call graph, or a treemap
  folded, pprof        Stacks for flame graphs, or a file for pprof
Filter:
  merge, split, strip  Add profiles up, take them apart, or remove code
Convert for KCachegrind:
  any2callgrind        Any format; the commands above read all of them too
  op2callgrind, perf2callgrind, gprof2callgrind, fnccheck2callgrind, pose2callgrind

Each has --help, and a name of its own, such as callgrind-report or callgrind2html.
--generate prints `man`, or completions: bash, zsh, fish.

Example:
  callgrind-tools record ./app
";

/// Runs the command that the executable is named after, or else that of the first argument.
pub fn main() -> ExitCode {
    let words = Vec::from_iter(std::env::args_os());
    if let Some(tool) = TOOLS.iter().find(|tool| is_invoked_as(tool.name)) {
        return (tool.run)(words);
    }
    let is_named = |word: &OsString, name: &str| word == name || word == short_name(name);
    if let [_, first, rest @ ..] = &words[..]
        && let Some(tool) = TOOLS.iter().find(|tool| is_named(first, tool.name))
    {
        return (tool.run)([tool.name.into()].into_iter().chain(rest.iter().cloned()).collect());
    }
    // Only help, the version, `--generate` and mistakes are left.
    let mut command = options();
    let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|it| it.exit());
    let mut console = Console::new(NAME, false, false);
    let what = matches.get_one("generate").copied().unwrap_or(Generated::Man);
    finish(generate(what, command.clone(), &mut console), command, console)
}

fn options() -> clap::Command {
    let tools =
        TOOLS.iter().map(|tool| with_common_options((tool.options)()).name(short_name(tool.name)));
    let generate = Arg::new("generate").long("generate").value_name("WHAT").exclusive(true);
    clap::Command::new(NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .about(MAP.lines().next())
        .override_help(MAP)
        .arg_required_else_help(true)
        .args_conflicts_with_subcommands(true)
        .arg(generate.value_parser(value_parser!(Generated)).help("Print `man`, or completions"))
        .subcommands(tools)
}
