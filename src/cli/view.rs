//! What the views share: reading all inputs as one part, and choosing events and functions.

use std::mem::ManuallyDrop;

use bstr::ByteSlice;
use clap::Args;

use super::{
    Console, Extent, Failure, Folding, Inputs, Mine, Outcome, Output, Pipeline, SelectArgs,
};
use crate::analysis::View;
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{
    Builder, Detail, Event, Grouping, Header, IndexSet, Metric, Part, Profile, SampleDetail,
};
use crate::names::{Fold, Pattern, printable};

#[derive(Args)]
pub struct ViewArgs {
    #[command(flatten)]
    pub(super) select: SelectArgs,
    #[command(flatten)]
    pub(super) mine: Mine,
    /// Show names in full
    #[arg(long)]
    pub(super) full_names: bool,
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "recursion,contexts")]
    #[arg(help = Folding::HELP, hide_default_value = true, hide_possible_values = true)]
    fold: Vec<Folding>,
}

impl ViewArgs {
    pub(super) fn options(&self, detail: Detail) -> ReadOptions {
        self.options_with(detail, SampleDetail::NONE)
    }

    /// The same for a view that names the user's lines.
    pub(super) fn options_for_blame(&self, inlined: InlinedCode) -> ReadOptions {
        ReadOptions { inlined: Some(inlined), ..self.options(Detail::Line) }
    }

    /// The options for a view that wants this much of samples, unless `--fold` drops it.
    pub(super) fn options_with(&self, detail: Detail, samples: SampleDetail) -> ReadOptions {
        let (grouping, samples) = (Grouping::Sum, Some(samples));
        let mut options = ReadOptions { detail, grouping, samples, ..ReadOptions::default() };
        Folding::apply(&self.fold, &mut options);
        options
    }

    pub(super) fn load(
        &self,
        inputs: &Inputs,
        extent: Extent,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<ManuallyDrop<Profile>> {
        let pipeline = self.pipeline();
        let read =
            |options, console: &mut _| inputs.load(pipeline.extent(extent), options, console);
        with_a_part(pipeline.run(options, console, read)?)
    }

    pub(super) fn pipeline(&self) -> Pipeline {
        Pipeline {
            select: self.select.options(),
            strip: self.mine.is_on().then(|| self.mine.options()),
        }
    }

    /// A view of these events, or of the [default](default_metric) if none is named.
    pub(super) fn view<'a>(
        &self,
        profile: &'a Profile,
        events: &[String],
        console: &mut Console,
    ) -> Outcome<View<'a>> {
        let part = &profile.parts[0];
        let names = events.iter().flat_map(|list| event_names(&[part], list));
        let mut metrics: Vec<_> = names.map(|name| metric(part, name)).collect::<Outcome<_>>()?;
        if metrics.is_empty() {
            metrics.push(default_metric(&[part], console));
        }
        Ok(View::new(&profile.symbols, part, metrics, self.full_names))
    }

    /// Scripts must get the same event from every profile, even where it has no cost.
    pub(super) fn view_of_first_event<'a>(&self, profile: &'a Profile) -> View<'a> {
        let part = &profile.parts[0];
        View::new(
            &profile.symbols,
            part,
            vec![Metric::of_column(part.header(), 0)],
            self.full_names,
        )
    }

    /// A view that has room for one event.
    pub(super) fn view_of_one<'a>(
        &self,
        profile: &'a Profile,
        events: &[String],
        console: &mut Console,
    ) -> Outcome<View<'a>> {
        let mut view = self.view(profile, events, console)?;
        if view.measures.len() > 1 {
            console.warn("this view has room for one event, and shows the first");
            view.measures.truncate(1);
        }
        Ok(view)
    }
}

// For an output that is made to be shared.
#[derive(Args)]
pub struct Title {
    /// Show TEXT in place of the program's name
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

impl Title {
    pub(super) fn text(&self) -> Option<&str> {
        self.title.as_deref()
    }
}

#[derive(Args)]
pub struct Limit {
    /// Show N rows [default: 30, and all in JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show all rows
    #[arg(long, conflicts_with = "top")]
    pub(super) all: bool,
}

impl Limit {
    pub(super) fn is_default(&self) -> bool {
        self.top.is_none() && !self.all
    }

    pub(super) fn rows(&self, is_json: bool) -> usize {
        self.top.unwrap_or(if self.all || is_json { usize::MAX } else { 30 })
    }
}

// The options of a view that shows one event.
#[derive(Args)]
pub struct OneEventArgs {
    #[command(flatten)]
    pub(super) inputs: Inputs,
    #[command(flatten)]
    pub(super) output: Output,
    /// The event to show [default: the first]
    #[arg(long, value_name = "NAME")]
    pub(super) event: Option<String>,
    #[command(flatten)]
    pub(super) view_args: ViewArgs,
}

/// A report without rows has no part, and is shown as an empty one.
/// The profile is never dropped, because the end of the process frees it faster.
pub(super) fn with_a_part(mut profile: Profile) -> Outcome<ManuallyDrop<Profile>> {
    if profile.parts.is_empty() {
        profile = empty_profile()?;
    }
    Ok(ManuallyDrop::new(profile))
}

pub(super) fn empty_profile() -> Outcome<Profile> {
    let mut builder = Builder::default();
    builder.open_part(Header::new([Event::new("Samples")]));
    Ok(builder.finish()?)
}

/// The first event, or the first with any cost if that has none. A selection does not change it.
pub(super) fn default_metric(parts: &[&Part], console: &mut Console) -> Metric {
    let header = parts[0].header();
    let first = Metric::of_column(header, 0);
    let has_cost =
        |metric: &Metric| parts.iter().any(|it| it.whole(&metric.for_part(it.header())) > 0);
    let Some(other) = header.metrics().find(has_cost).filter(|it| *it != first) else {
        return first;
    };
    let [empty, shown] = [&first, &other].map(|metric| described(metric.event()));
    console.note(format_args!("the event {empty} has no cost, so this shows {shown}"));
    other
}

fn described(event: &Event) -> String {
    match event.description() {
        Some(description) => format!("{} ({})", printable(&event.name), printable(description)),
        None => printable(&event.name).into(),
    }
}

/// The names in a list with commas. A name that any of the parts has may hold commas itself.
pub(super) fn event_names<'a>(parts: &[&Part], list: &'a str) -> Vec<&'a [u8]> {
    let (mut names, mut rest) = (Vec::new(), list.as_bytes());
    loop {
        let mut ends: Vec<usize> = rest.find_iter(",").chain([rest.len()]).collect();
        let is_known =
            |&end: &usize| parts.iter().any(|it| it.header().metric(&rest[..end]).is_some());
        let end = ends.iter().copied().rfind(is_known).unwrap_or_else(|| ends.swap_remove(0));
        names.push(&rest[..end]);
        let Some(after) = rest.get(end + 1..) else { return names };
        rest = after.trim_ascii_start();
    }
}

pub(super) fn event_list(part: &Part) -> String {
    let Header { events, derived, .. } = part.header();
    Vec::from_iter(events.iter().chain(derived.iter().map(|it| &it.event)).map(described))
        .join(", ")
}

pub(super) fn metric(part: &Part, name: &[u8]) -> Outcome<Metric> {
    let metric = part.header().metric(name).ok_or_else(|| {
        let (name, events) = (printable(name), event_list(part));
        let advice = match &*name {
            "L1m" | "LLm" | "Bm" | "CEst" => {
                "; record with Callgrind's --cache-sim=yes --branch-sim=yes"
            }
            _ if name.contains('+') => "; the events of a sum must all be there, in one unit",
            _ => "",
        };
        Failure::new(format!("there is no event `{name}`; the profile has {events}{advice}"))
    })?;
    fitting(metric, part)
}

pub(super) fn fitting(metric: Metric, part: &Part) -> Outcome<Metric> {
    if metric.overflows(part.totals()) {
        let name = printable(metric.name());
        return Err(Failure::new(format!("the total of the event `{name}` overflows 64 bits")));
    }
    Ok(metric)
}

/// The nodes that any of the patterns match, with a warning for each that matches none.
pub(super) fn matching(view: &View, patterns: &[Pattern], console: &mut Console) -> Vec<usize> {
    let mut nodes = IndexSet::default();
    for pattern in patterns {
        let matches = view.matching(pattern);
        if matches.is_empty() {
            console.warn_not_shown(pattern, &view.closest(pattern));
        }
        nodes.extend(matches);
    }
    nodes.into_iter().collect()
}

pub(super) const SHARES_NOTE: &str = "the profile holds pairs of caller and callee, not stacks, so \
    paths through a cycle or a function with several callers are estimated shares";

/// Takes out of `options` what may be folded only once the paths are known.
pub(super) fn postpone_folding(options: &mut ReadOptions) -> Fold {
    let (before, after) = options.fold.around_paths();
    options.fold = before;
    after
}
