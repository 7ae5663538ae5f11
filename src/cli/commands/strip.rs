//! `callgrind-strip`.

use clap::Parser;

use crate::cli::mine::tell_about;
use crate::cli::pipeline::folding;
use crate::cli::{
    Console, Destination, Extent, FilterFolding, Folding, Inputs, Outcome, Pipeline, SelectArgs,
    choice, pattern,
};
use crate::formats::ReadOptions;
use crate::names::Pattern;
use crate::render;
use crate::transform::{Charge, Patterns, StripOptions, fold};

const CHARGES: &[(&str, Charge)] =
    &[("caller", Charge::Caller), ("object", Charge::Object), ("discard", Charge::Discard)];

/// Remove code from a profile and keep its cost; by default, the system's code
#[derive(Parser)]
#[command(name = "callgrind-strip")]
#[command(
    after_help = "Patterns take * and ?, and can be repeated. Several --keep options add up.\n\
    A --keep or --drop option replaces the default rule. Add --system to apply that too.\n\n\
    Example:\n  callgrind-strip callgrind.out.1234 | callgrind2dot | dot -Tsvg > app.svg"
)]
pub struct Strip {
    /// Remove third-party packages too, or all but what PATTERN names
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), num_args = 0..=1, require_equals = true)]
    mine: Option<Vec<Pattern>>,
    /// Keep only functions in matching objects
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    keep_object: Vec<Pattern>,
    /// Keep only functions in matching files
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    keep_file: Vec<Pattern>,
    /// Keep only matching functions
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    keep_function: Vec<Pattern>,
    /// Remove functions in matching objects
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    drop_object: Vec<Pattern>,
    /// Remove functions in matching files
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    drop_file: Vec<Pattern>,
    /// Remove matching functions
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    drop_function: Vec<Pattern>,
    /// Keep these functions, files, objects or packages in any case
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    except: Vec<Pattern>,
    /// Remove the system's code even with --keep or --drop options
    #[arg(long)]
    system: bool,
    /// Give removed cost to caller or object, or discard it
    #[arg(long, value_name = "WHERE", default_value = "caller", hide_possible_values = true)]
    #[arg(value_parser = choice(CHARGES))]
    cost: Charge,
    /// Sum up the removed code by rule, on standard error
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    folding: FilterFolding,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    destination: Destination,
}

impl Strip {
    pub fn run(self, console: &mut Console) -> Outcome {
        let options = StripOptions {
            keep: Patterns {
                objects: self.keep_object,
                files: self.keep_file,
                functions: self.keep_function,
            },
            drop: Patterns {
                objects: self.drop_object,
                files: self.drop_file,
                functions: self.drop_function,
            },
            except: self.except,
            system: self.system,
            mine: self.mine.is_some(),
            owned: self.mine.unwrap_or_default(),
            charge: self.cost,
        };
        let pipeline = Pipeline { select: self.select.options(), strip: Some(options) };
        let profile = self.inputs.load(
            pipeline.extent(Extent::NamedFiles),
            ReadOptions { inlined: pipeline.inlined_code(), ..ReadOptions::default() },
            console,
        )?;
        let stripped = pipeline.select(profile)?.warned(console).strip()?;
        tell_about(&stripped, console);
        if self.explain {
            console.answer(&render::removals(&stripped.profile.symbols, &stripped.removed));
        }
        if self.folding.fold.is_empty() {
            return self.destination.write(stripped.profile, console);
        }
        let mut coarser = ReadOptions::default();
        Folding::apply(&self.folding.fold, &mut coarser);
        self.destination.write(fold(&stripped.profile, &folding(&coarser))?, console)
    }
}
