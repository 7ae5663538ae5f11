//! `callgrind-merge`.

use std::path::PathBuf;

use clap::Parser;

use crate::cli::{
    Console, Destination, Extent, FilterFolding, Folding, Inputs, Outcome, Pipeline, SelectArgs,
};
use crate::formats::ReadOptions;
use crate::model::{Grouping, SampleDetail};
use crate::transform::renumber;

/// Add up profiles of any format into one callgrind file
#[derive(Parser)]
#[command(name = "callgrind-merge")]
#[command(after_help = "Example:\n  callgrind-merge callgrind.out.* -o sum.callgrind")]
pub struct Merge {
    /// Also read the files that FILE lists, one on each line
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Keep the parts, renumbered, with their times and threads
    #[arg(long)]
    keep_parts: bool,
    #[command(flatten)]
    folding: FilterFolding,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    destination: Destination,
}

impl Merge {
    pub fn run(mut self, console: &mut Console) -> Outcome {
        if let Some(list) = &self.files_from {
            self.inputs.add_listed(list, console)?;
        }
        let grouping = match self.keep_parts {
            true => Grouping::Parts,
            false if self.destination.is_per_program() => Grouping::Programs,
            false => Grouping::Sum,
        };
        let samples = Some(if self.keep_parts { SampleDetail::ALL } else { SampleDetail::LABELS });
        let mut reading = ReadOptions { grouping, samples, ..ReadOptions::default() };
        Folding::apply(&self.folding.fold, &mut reading);
        let pipeline = Pipeline::selecting(self.select.options());
        let extent = pipeline.extent(Extent::NamedFiles);
        let read = |options, console: &mut _| self.inputs.load(extent, options, console);
        let mut profile = pipeline.run(reading, console, read)?;
        if self.keep_parts {
            renumber(&mut profile);
        }
        self.destination.write(profile, console)
    }
}
