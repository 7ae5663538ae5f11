//! The `callgrind2vcg` command.

use std::process::ExitCode;

use callgrind_tools::cli::{self, Drawn};
use callgrind_tools::render::{Glyphs, vcg};
use clap::Parser;

/// Draw the call graph of a profile in the VCG language
#[derive(Parser)]
#[command(name = "callgrind2vcg")]
#[command(after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind2vcg > app.vcg")]
struct Options {
    #[command(flatten)]
    drawn: Drawn,
}

fn main() -> ExitCode {
    cli::run(|Options { drawn }, console| drawn.draw(None, &Glyphs::ASCII, vcg, console))
}
