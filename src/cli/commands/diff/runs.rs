//! Reading the runs of both sides of a benchmark alike.

use std::path::Path;

use bstr::BString;

use super::Compare;
use super::folders::Entry;
use super::likeness::Likeness;
use crate::analysis::{Repeats, RunFigures, View, run_figure};
use crate::cli::comparing::metrics;
use crate::cli::failure::place;
use crate::cli::load::Recording;
use crate::cli::parted::Parted;
use crate::cli::pipeline::folding;
use crate::cli::select::Misses;
use crate::cli::view::event_names;
use crate::cli::{Console, Failure, Outcome};
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{Caveat, Metric, Part, SampleDetail};
use crate::names::{Pattern, printable};
use crate::transform::{RunSum, hide_arguments};

const GO_HARNESS: &str = "testing.(*B).launch";

/// One run, or the sum of all runs of a side.
pub(super) struct Side {
    pub profile: Parted,
    pub repeats: Repeats,
    /// Those of all runs.
    pub misses: Misses,
    /// With the arguments, which the profile may have lost.
    command: Option<BString>,
    /// By event, then by [subject](Compare::subjects), then by run. It is empty for a single run.
    figures: Vec<Vec<Vec<f64>>>,
}

/// Both sides, and the events that are compared.
pub(super) struct Sides<'a> {
    pub sides: [Side; 2],
    /// There is at least one. None stands for the first that both sides have.
    pub events: Vec<Option<&'a [u8]>>,
}

impl Side {
    pub(super) fn part(&self) -> &Part {
        &self.profile.sum().parts[0]
    }

    fn likeness<'a>(&self, metric: &Metric, path: &'a Path) -> Likeness<'a> {
        let header = self.part().header();
        let (program, command) = (header.program().map(Into::into), self.command.clone());
        Likeness { path, program, command, total: self.part().whole(&metric.for_part(header)) }
    }

    pub(super) fn view(&self, metric: Metric, full_names: bool) -> View<'_> {
        let mut view =
            View::new(&self.profile.sum().symbols, self.part(), vec![metric], full_names);
        view.repeats = self.repeats;
        view
    }
}

impl Sides<'_> {
    pub(super) fn views(&self, event: usize, full_names: bool) -> Outcome<[View<'_>; 2]> {
        let [old, new] = &self.sides;
        let [in_old, in_new] = metrics(self.events[event], old.part(), new.part())?;
        Ok([old.view(in_old, full_names), new.view(in_new, full_names)])
    }

    pub(super) fn shared_misses(&self) -> Misses {
        let [old, new] = &self.sides;
        old.misses.clone().shared_with(&new.misses)
    }

    pub(super) fn figures(&self, event: usize, subject: usize) -> RunFigures {
        let of_side = |side: &Side| Some(side.figures.get(event)?.get(subject)?.clone());
        self.sides.each_ref().map(|side| of_side(side).unwrap_or_default())
    }
}

impl Compare {
    /// The total, and then what each percentage limit is on.
    fn subjects(&self) -> impl Iterator<Item = Option<&Pattern>> {
        [None].into_iter().chain(self.fail_above.iter().map(|limit| limit.pattern.as_ref()))
    }

    pub(super) fn read_sides(
        &self,
        entries: [&Entry; 2],
        console: &mut Console,
    ) -> Outcome<Sides<'_>> {
        let old = self.read_run(entries[0], &entries[0].runs[0], console)?;
        let new = self.read_run(entries[1], &entries[1].runs[0], console)?;
        let parts = [old.part(), new.part()];
        let names = self.event.iter().flat_map(|list| event_names(&parts, list));
        let mut events = Vec::from_iter(names.map(Some));
        events.extend(events.is_empty().then_some(None));

        let (mut in_old, mut in_new) = (Vec::new(), Vec::new());
        for &event in &events {
            let [old, new] =
                metrics(event, parts[0], parts[1]).map_err(|it| about(entries[1], it))?;
            in_old.push(old);
            in_new.push(new);
        }
        let repeats = Repeats::balanced(entries.map(|entry| entry.runs.len() as u64));
        let old = self.add_other_runs(entries[0], old, &in_old, repeats[0], console)?;
        let new = self.add_other_runs(entries[1], new, &in_new, repeats[1], console)?;
        Ok(Sides { sides: [old, new], events })
    }

    /// A benchmark that is new or gone, with the event to show.
    pub(super) fn read_alone(
        &self,
        entry: &Entry,
        console: &mut Console,
    ) -> Outcome<(Side, Metric)> {
        let first = self.read_run(entry, &entry.runs[0], console)?;
        let (part, header) = (first.part(), first.part().header());
        let named =
            self.event.first().and_then(|list| header.metric(event_names(&[part], list)[0]));
        let metric = named.unwrap_or_else(|| Metric::of_column(header, 0));
        let repeats = Repeats { runs: entry.runs.len() as u64, weight: 1 };
        let side =
            self.add_other_runs(entry, first, std::slice::from_ref(&metric), repeats, console)?;
        let metric = metric.for_part(side.part().header());
        Ok((side, metric))
    }

    fn read_options(&self) -> ReadOptions {
        let mut options = self.view_args.options_for_blame(InlinedCode::ALL);
        options.fold.clones = true;
        if let Some(key) = &self.group {
            Parted::ask_for(key.detail(), &mut options);
        }
        options
    }

    fn read_run(&self, entry: &Entry, run: &Recording, console: &mut Console) -> Outcome<Side> {
        let load = |options, console: &mut _| self.loader.load_recording(run, options, console);
        let read = self.view_args.pipeline().run_with_misses(self.read_options(), console, load);
        let (mut profile, misses) = read.map_err(|failure| about(entry, failure))?;
        let command = profile.parts.first().and_then(|part| part.header().command.clone());
        let symbols = &profile.symbols;
        if !self.fail_above.is_empty() && symbols.names().any(|it| symbols.name(it) == GO_HARNESS) {
            console.note(
                "Go repeats a benchmark until a second is over, which hides any growth, unless it is given a count such as -benchtime=1000x",
            );
        }
        if self.markdown {
            hide_arguments(&mut profile);
        }
        let profile = Parted::new(profile, SampleDetail::NONE)?;
        let side = Side { profile, repeats: Repeats::ONE, misses, command, figures: Vec::new() };
        if entry.is_found {
            require_sound(&run.path, &side)?;
        }
        Ok(side)
    }

    fn add_other_runs(
        &self,
        entry: &Entry,
        first: Side,
        metrics: &[Metric],
        repeats: Repeats,
        console: &mut Console,
    ) -> Outcome<Side> {
        if repeats.runs == 1 {
            return Ok(Side { profile: first.profile.weighted(repeats.weight)?, repeats, ..first });
        }
        let model = first.likeness(&metrics[0], &entry.runs[0].path);
        let mut figures = vec![vec![Vec::new(); self.subjects().count()]; metrics.len()];
        let (mut sum, mut first, mut misses) =
            (RunSum::new(folding(&self.read_options())), Some(first), None::<Misses>);
        for recording in &entry.runs {
            let run = first.take().map_or_else(|| self.read_run(entry, recording, console), Ok)?;
            for (metric, figures) in metrics.iter().zip(&mut figures) {
                let view = run.view(in_run(metric, &run, &recording.path)?, false);
                for (pattern, figures) in self.subjects().zip(figures) {
                    figures.push(run_figure(&view, pattern, self.normalize));
                }
            }
            model.require_repeat(&run.likeness(&metrics[0], &recording.path), console)?;
            sum.add(run.profile.whole())?;
            misses = Some(match misses {
                Some(earlier) => earlier.shared_with(&run.misses),
                None => run.misses,
            });
        }
        let profile = Parted::new(sum.finish()?, SampleDetail::NONE)?.weighted(repeats.weight)?;
        Ok(Side { profile, repeats, misses: misses.unwrap_or_default(), command: None, figures })
    }
}

/// In a suite, a message must say which benchmark it is about.
fn about(entry: &Entry, failure: Failure) -> Failure {
    match failure {
        Failure::Error(text) if entry.is_found && !text.starts_with(&place(&entry.path, None)) => {
            Failure::in_file(&entry.path, text)
        }
        failure => failure,
    }
}

fn require_sound(path: &Path, run: &Side) -> Outcome {
    let (part, header) = (run.part(), run.part().header());
    if header.has(Caveat::Incomplete) {
        let text = "this run is incomplete: it was cut short, or has lost some of its cost";
        Err(Failure::in_file(path, text))
    } else if !part.has_cost() && header.unselected.iter().all(|&cost| cost == 0) {
        Err(Failure::in_file(
            path,
            "this run is empty; if it was too short to sample, give it more work",
        ))
    } else {
        Ok(())
    }
}

fn in_run(metric: &Metric, run: &Side, path: &Path) -> Outcome<Metric> {
    let found = metric.for_part(run.part().header());
    if found == Metric::nothing(metric.name()) || found.event().unit() != metric.event().unit() {
        let name = printable(metric.name());
        let text = format!("it does not count `{name}` as the first run of its folder does");
        return Err(Failure::in_file(path, text));
    }
    Ok(found)
}
