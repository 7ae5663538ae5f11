//! `callgrind-merge`.

use std::path::PathBuf;

use clap::Parser;

use crate::cli::{Console, Destination, Extent, Folding, Inputs, Outcome, Pipeline, SelectArgs};
use crate::formats::ReadOptions;
use crate::model::Grouping;
use crate::transform::renumber;

/// Add up profiles of any format into one callgrind file
#[derive(Parser)]
#[command(name = "callgrind-merge")]
#[command(after_help = "Example:\n  callgrind-merge callgrind.out.* -o sum.callgrind")]
pub struct Merge {
    /// Also read the files that FILE lists, one on each line
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Keep the parts, renumbered, instead of adding them up
    #[arg(long)]
    keep_parts: bool,
    /// Join recursion (f'2 with f), contexts (f'g with f), templates (instances of one) or
    /// addresses (of one line); or drop stacks [default: none]
    #[arg(long, value_name = "LIST", value_delimiter = ',', hide_possible_values = true)]
    fold: Vec<Folding>,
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
        let mut reading = ReadOptions { grouping, ..ReadOptions::default() };
        Folding::apply(&self.fold, &mut reading);
        let read =
            |options, console: &mut _| self.inputs.load(Extent::NamedFiles, options, console);
        let mut profile = Pipeline::selecting(self.select.options()).run(reading, console, read)?;
        if self.keep_parts {
            renumber(&mut profile);
        }
        self.destination.write(profile, console)
    }
}
