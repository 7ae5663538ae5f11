//! `callgrind2pprof`.

use clap::Parser;

use crate::analysis::WholeStacks;
use crate::cli::view::{SHARES_NOTE, postpone_folding, with_a_part};
use crate::cli::{
    Console, Extent, Failure, Folding, Inputs, Mine, Outcome, Output, Pipeline, SelectArgs,
    percentage,
};
use crate::formats::{PprofEncoder, ReadOptions};
use crate::model::{Detail, Grouping, SampleDetail};
use crate::transform::hide_arguments;

/// Write a profile in pprof's format, gzipped, with all its events
#[derive(Parser)]
#[command(name = "callgrind2pprof")]
#[command(after_help = "Example:\n  callgrind2pprof callgrind.out.1234 -o app.pb.gz")]
#[command(mut_arg("output", |it| it.help("Write to FILE; - is standard output")))]
pub struct ToPprof {
    /// Add paths below this share to their parent
    #[arg(long, value_name = "PERCENT", default_value = "0.01", value_parser = percentage)]
    threshold: f64,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    mine: Mine,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "recursion,contexts")]
    #[arg(help = Folding::HELP, hide_default_value = true, hide_possible_values = true)]
    fold: Vec<Folding>,
}

impl ToPprof {
    pub fn run(self, console: &mut Console) -> Outcome {
        let samples = Some(SampleDetail::THREADS.union(SampleDetail::LABELS));
        let mut options = ReadOptions {
            detail: Detail::Line,
            grouping: Grouping::Sum,
            samples,
            ..ReadOptions::default()
        };
        Folding::apply(&self.fold, &mut options);
        let fold = postpone_folding(&mut options);
        let strip = self.mine.is_on().then(|| self.mine.options());
        let pipeline = Pipeline { select: self.select.options(), strip };
        let extent = pipeline.extent(Extent::NamedFiles);
        let load = |options, console: &mut _| self.inputs.load(extent, options, console);
        let mut profile = with_a_part(pipeline.run(options, console, load)?)?;
        hide_arguments(&mut profile);
        if self.output.is_terminal() {
            return Err(Failure::new(
                "a pprof profile is binary, and is not written to a terminal; add -o app.pb.gz",
            ));
        }
        let WholeStacks { symbols, part, stacks, has_shares } =
            WholeStacks::new(&profile.symbols, &profile.parts[0], fold, self.threshold)?;
        let encoder =
            PprofEncoder::new(&symbols, part, &stacks, has_shares).map_err(Failure::new)?;
        self.output.write_gzipped(console, |out| encoder.write(out))?;
        if has_shares {
            console.note(SHARES_NOTE);
        }
        Ok(())
    }
}
