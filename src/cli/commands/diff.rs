//! `callgrind-diff`: reading two profiles alike, and judging the change.

use std::path::PathBuf;

use bstr::BStr;
use clap::Parser;

use crate::analysis::{Diff, View};
use crate::cli::load::STANDARD_STREAM;
use crate::cli::siblings::warn_of_unread_dumps;
use crate::cli::view::{event_list, fitting, metric, with_a_part};
use crate::cli::{Console, Failure, Limit, Loader, Naming, Outcome, Output, percentage};
use crate::model::{Detail, Metric, Part};
use crate::render;

/// Show what changed between two profiles, function by function
#[derive(Parser)]
#[command(name = "callgrind-diff")]
#[command(after_help = "Example:\n  callgrind-diff --fail-above 2 main.callgrind branch.callgrind")]
pub struct Compare {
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

impl Compare {
    pub fn run(self, console: &mut Console) -> Outcome {
        let (comparison, output) = (&self, &self.output);
        let Self { loader, naming, .. } = &self;
        let files = &[self.old.clone(), self.new.clone()];
        if files.iter().all(|file| file == STANDARD_STREAM) {
            return Err(Failure::new("only one of the two profiles can come from standard input"));
        }
        warn_of_unread_dumps(files, Some("callgrind-merge"), console);
        let mut options = naming.options(Detail::Function);
        options.fold.clones = true;
        let mut load = |side: usize| {
            with_a_part(naming.mine.load(options.clone(), console, |options, console| {
                loader.load(&files[side..=side], options, console)
            })?)
        };
        let (old, new) = (load(0)?, load(1)?);

        let [in_old, in_new] = metrics(comparison.event.as_deref(), &old.parts[0], &new.parts[0])?;
        let [old, new] = [(&old, in_old), (&new, in_new)].map(|(profile, metric)| {
            View::new(&profile.symbols, &profile.parts[0], vec![metric], naming.full_names)
        });
        let diff = Diff::new(&old, &new, self.sort == "total");
        let rows = comparison.limit.rows(self.json);
        match self.json {
            true => output.write(console, |out| render::diff_json(&diff, rows, out))?,
            false => output.print(&render::diff(&diff, rows, output.look()), console)?,
        }
        match (diff.growth_in_percent(), comparison.fail_above) {
            (growth, Some(limit)) if growth > limit => {
                Err(Failure::Regression(match growth.is_finite() {
                    true => format!("the total grew by {growth:.2}%, which is more than {limit}%"),
                    false => "the total grew from nothing".into(),
                }))
            }
            _ => Ok(()),
        }
    }
}

/// The event in both parts, in the finer of their units. The default is the first that both have.
fn metrics(event: Option<&str>, old: &Part, new: &Part) -> Outcome<[Metric; 2]> {
    let counterpart = |name: &[u8], from: &Part, to: &Part| {
        let column = from.header().event_names().position(|it| it == name);
        let column = column.filter(|&it| it < from.header().events.len());
        let converted = column.and_then(|it| to.header().counterpart(from.header(), it));
        converted.map(|it| Metric::of_column(to.header(), it)).or(to.header().metric(name))
    };
    let [in_old, in_new] = match event.map(str::as_bytes) {
        Some(name) => [
            counterpart(name, new, old).map_or_else(|| metric(old, name), Ok)?,
            counterpart(name, old, new).map_or_else(|| metric(new, name), Ok)?,
        ],
        None => {
            let pair =
                |name: &BStr| Some([old.header().metric(name)?, counterpart(name, old, new)?]);
            old.header().event_names().find_map(pair).ok_or_else(|| {
                let (old, new) = (event_list(old), event_list(new));
                Failure::new(format!(
                    "the profiles have no event in common: the old has {old}, the new {new}"
                ))
            })?
        }
    };
    Ok([fitting(in_old.in_unit_of(&in_new), old)?, fitting(in_new.in_unit_of(&in_old), new)?])
}
