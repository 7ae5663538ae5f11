//! `callgrind2html`: reading the runs of a page, and choosing its events.

mod run;
mod scope;
mod sources;
mod tables;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::Parser;

use crate::analysis::Sum;
use crate::analysis::page::Catalog;
use crate::cli::comparing::{metrics, refuse_two_streams};
use crate::cli::mine::tell_about;
use crate::cli::pipeline::folding;
use crate::cli::sources::{Search, profile_date};
use crate::cli::view::{default_metric, event_names, metric};
use crate::cli::{Console, Extent, Inputs, Outcome, Output, Pipeline, Title, ViewArgs};
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{ColdSort, Detail, Event, Grouping, Metric, SampleDetail};
use crate::render::{Index, WebPage};
use run::{Run, run_names};
use scope::Maker;

/// Each takes a graph, and without stacks a table of all functions.
const MOST_UNASKED_EVENTS: usize = 16;

/// Write a profile as one web page, which works offline
#[derive(Parser)]
#[command(name = "callgrind2html")]
#[command(after_help = "Example:\n  callgrind2html --mine --source perf.data > profile.html")]
#[command(mut_arg("mine", |it| it.help("Start with only your code; the page can switch")))]
pub struct ToHtml {
    /// Compare with this earlier profile
    #[arg(long, value_name = "OLD")]
    base: Option<PathBuf>,
    /// Put the text of your source files into the page
    #[arg(long)]
    source: bool,
    /// Look for source files in DIR first
    #[arg(long, value_name = "DIR", requires = "source")]
    source_dir: Vec<PathBuf>,
    /// The events to offer [default: the first 16]
    #[arg(long, value_name = "LIST")]
    event: Vec<String>,
    #[command(flatten)]
    title: Title,
    #[command(flatten)]
    view_args: ViewArgs,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

impl ToHtml {
    pub fn run(self, console: &mut Console) -> Outcome {
        refuse_two_streams(self.inputs.files().chain(self.base.as_deref()))?;
        let mut options = self.view_args.options_with(Detail::Line, SampleDetail::ALL);
        options.inlined = Some(InlinedCode::ALL);
        options.fold.clones = self.base.is_some();
        let (runs, date) = self.load(&options, console)?;

        let (folding, samples) = (folding(&options), options.sample_detail());
        let sums = Run::sums(&runs, folding, samples)?;
        let files: Vec<&Path> = self.inputs.files().collect();
        let names = run_names(&files, self.base.as_deref(), self.title.text().is_some());
        let mut index = Index::new(self.title.text(), sums[0].part().header(), names);
        (index.starts_with_mine, index.has_source) = (self.view_args.mine.is_on(), self.source);
        let mut maker = Maker {
            metrics: self.metrics(&sums, &mut index.notes, console)?,
            page: WebPage::new(index),
            catalog: Catalog::default(),
            folding,
            samples,
            full_names: self.view_args.full_names,
        };
        let mut holdings = maker.add_all_code(&runs, &sums, |page, view, numbering| {
            if self.source {
                sources::add(
                    page,
                    view,
                    numbering,
                    Search {
                        folders: &self.source_dir,
                        symfs: self.inputs.symfs(),
                        profile_date: date,
                    },
                    console,
                );
            }
        })?;
        drop(sums);

        let mut tell = |stripped: &_| {
            if self.view_args.mine.is_on() {
                tell_about(stripped, console);
            }
        };
        let runs =
            runs.into_iter().map(|run| run.stripped(&mut tell)).collect::<Outcome<Vec<_>>>()?;
        maker.add_my_code(&runs, &mut holdings)?;
        let page = maker.finish();
        page.index.notes.iter().for_each(|note| console.note(note));
        // The end of the process frees them faster.
        std::mem::forget(runs);
        self.output.write(console, |out| page.write(out))
    }

    /// The profile and its base, and when the first was recorded.
    fn load(
        &self,
        options: &ReadOptions,
        console: &mut Console,
    ) -> Outcome<(Vec<Run>, Option<SystemTime>)> {
        // The page switches between all code and the user's, so it always strips.
        let strip = Some(self.view_args.mine.options());
        let pipeline = Pipeline { strip, ..self.view_args.pipeline() };
        // Samples name their threads, so those need no parts of their own. Several files do.
        let is_summed = self.inputs.files().count() == 1 && !options.drop_stacks;
        let sampled_grouping = is_summed.then_some(Grouping::Sum);
        let grouping = Grouping::Parts;
        let unfolded =
            pipeline.unfolded(&ReadOptions { grouping, sampled_grouping, ..options.clone() });

        let profile = self.inputs.load(Extent::WholeRuns, unfolded.clone(), console)?;
        let date = profile_date(&console.files_read);
        let (run, mut misses) = Run::new(profile, &pipeline)?;
        let mut runs = vec![run];
        if let Some(path) = &self.base {
            let files = std::slice::from_ref(path);
            let profile = self.inputs.loader.load(files, Extent::WholeRuns, unfolded, console)?;
            let (base, of_base) = Run::new(profile, &pipeline)?;
            misses = misses.shared_with(&of_base);
            runs.push(base);
        }
        misses.warn(console);
        Ok((runs, date))
    }

    /// By run and event.
    fn metrics(
        &self,
        sums: &[Sum],
        notes: &mut Vec<String>,
        console: &mut Console,
    ) -> Outcome<Vec<Vec<Metric>>> {
        let part = sums[0].part();
        let by_run = |name: &[u8]| match sums.get(1) {
            Some(base) => metrics(Some(name), base.part(), part).map(|[old, new]| vec![new, old]),
            None => Ok(vec![metric(part, name)?]),
        };
        let chosen = self.event.iter().flat_map(|list| event_names(&[part], list));
        let mut events = chosen.map(by_run).collect::<Outcome<Vec<_>>>()?;
        if events.is_empty() {
            let names =
                part.header().event_names().filter(|name| Event::without_core(name).is_none());
            events.extend(names.filter_map(|name| by_run(name).ok()));
            if sums.len() == 1 {
                // The page opens on its first event.
                let default = default_metric(&[part], console);
                events.cold_sort_by_key(|by_run| by_run[0].name() != default.name());
            }
            let count = events.len();
            if count > MOST_UNASKED_EVENTS {
                notes.push(format!(
                    "the page has the first {MOST_UNASKED_EVENTS} of {count} events; choose others with --event"
                ));
                events.truncate(MOST_UNASKED_EVENTS);
            }
        }
        if events.is_empty() {
            events.push(by_run(&part.header().events[0].name)?);
        }
        Ok((0..sums.len()).map(|run| events.iter().map(|it| it[run].clone()).collect()).collect())
    }
}
