//! What stands above every view: program, event and total, and how to read the figures.

use super::figures::{Figure, Signs, counted, marked, share_of};
use super::text::elided;
use crate::analysis::{Measure, View};
use crate::graph::Amount;
use crate::model::{Caveat, Event, Header, Metric, Topic, Unit};
use crate::names::printable;

pub(super) fn program(header: &Header) -> Option<String> {
    const LONGEST: usize = 70;
    header.command.as_ref().map(|command| elided(&printable(command), LONGEST).into())
}

impl View<'_> {
    pub(super) fn unit(&self) -> Unit {
        self.metric().event().unit()
    }

    /// A cost as that of one run.
    pub(super) fn show_mean(&self, sum: Amount) -> Figure {
        marked(self.unit().show_mean(sum.value, self.repeats.divisor()), sum)
    }

    pub(super) fn show_mean_change(&self, change: i128) -> String {
        self.unit().show_mean_change(change, self.repeats.divisor())
    }

    pub(super) fn show_mean_count(&self, sum: u64) -> String {
        Unit::Count.show_mean(sum, self.repeats.divisor())
    }
}

/// What an output is called: the user's own `title`, or else the program.
pub(super) fn subject(title: Option<&str>, header: &Header) -> Option<String> {
    title.map(|text| printable(text.as_bytes()).into()).or_else(|| program(header))
}

/// The pieces of the title, with the [`subject`] first. A brief one has `93.4M` for `93,443,067`.
pub(super) fn title(view: &View, given: Option<&str>, is_brief: bool) -> Vec<String> {
    let header = view.part.header();
    let others = other_events(header, view.measures.iter().map(|it| &it.metric));
    subject(given, header)
        .into_iter()
        .chain(totals(view, is_brief))
        .chain(extent(view))
        .chain(stripping(header).map(|(_, text)| text.into()))
        .chain(others)
        .chain(label_keys(view).filter(|_| !is_brief))
        .collect()
}

pub(super) fn totals(view: &View, is_brief: bool) -> Vec<String> {
    let total = |measure @ Measure { metric, costs }: &Measure| {
        let (unit, event) = (metric.event().unit(), printable(metric.event().quantity()));
        let total = if is_brief {
            unit.show_briefly(costs.total() as f64)
        } else {
            unit.show(costs.total())
        };
        let total = marked(total, view.total(measure)).text;
        let described = description(metric.event()).filter(|_| !is_brief);
        match unit {
            Unit::Time(_) | Unit::Memory(_) if event.is_empty() => total,
            Unit::Time(_) | Unit::Memory(_) => match described {
                Some(text) => format!("{total} ({event}: {text})"),
                None => format!("{total} ({event})"),
            },
            Unit::Count if event == "Ir" => format!("{total} instructions (Ir)"),
            // stackprof calls its samples `Instructions`.
            Unit::Count if metric.event().long_name.as_ref().is_some_and(|it| it == "Samples") => {
                format!("{total} Samples")
            }
            Unit::Count | Unit::Fraction(_) => match described {
                Some(text) => format!("{total} {event} ({text})"),
                None => format!("{total} {event}"),
            },
        }
    };
    view.measures.iter().map(total).collect()
}

pub(super) fn stripping(header: &Header) -> impl Iterator<Item = (Caveat, &'static str)> {
    let stripped = [
        (Caveat::ChargedToCallers, "removed code charged to its caller"),
        (Caveat::ChargedToLibraries, "removed code charged to its library"),
        (Caveat::CostDiscarded, "cost of removed code discarded"),
    ];
    stripped.into_iter().filter(|&(caveat, _)| header.has(caveat))
}

pub(super) fn description(event: &Event) -> Option<String> {
    const LONGEST: usize = 50;
    Some(elided(&printable(event.description()?), LONGEST).into())
}

/// How much of the run the figures cover, where that is more or less than the named files suggest.
pub(super) fn extent(view: &View) -> Vec<String> {
    extent_of_run(view).into_iter().chain(selection(view)).collect()
}

/// The same without the selection.
pub(super) fn extent_of_run(view: &View) -> Vec<String> {
    let header = view.part.header();
    let incomplete =
        header.has(Caveat::Incomplete).then(|| "incomplete: some cost is missing".into());
    let last_dump =
        header.dumps_if_only_last().map(|count| format!("only the last of {count} dumps"));
    let last_dump = last_dump.or_else(|| some_dumps(header));
    let run = header.notes(Topic::Run).map(|text| printable(text).into());
    let mean =
        (view.repeats.runs > 1).then(|| format!("mean of {}", counted(view.repeats.runs, "run")));
    // The note on its files is that of one run.
    let run = run.filter(|_| view.repeats.runs == 1);
    let pieces = mean.into_iter().chain(incomplete).chain(last_dump).chain(run);
    pieces.chain(sum_of_peaks(view)).collect()
}

fn sum_of_peaks(view: &View) -> Option<String> {
    let header = view.part.header();
    let largest = header
        .peak()
        .filter(|_| view.repeats.divisor() == 1)
        .filter(|_| view.measures.iter().any(|it| header.adds_peaks_in(&it.metric)))?;
    Some(format!(
        "a sum of the peaks of several runs, the largest {}",
        Unit::Memory(1).show(largest)
    ))
}

/// `focus malloc: 4.1% of 93,443,067`.
fn selection(view: &View) -> Option<String> {
    const LONGEST: usize = 70;
    let notes: Vec<_> =
        view.part.header().notes(Topic::Selected).map(|text| printable(text)).collect();
    let what = elided(&notes.join("; "), LONGEST).into_owned();
    match selected_share(view) {
        Some(share) => Some(format!("{what}: {share}")),
        None => view.is_selected().then_some(what),
    }
}

/// `4.1% of 93,443,067`, if a selection has left cost out.
pub(super) fn selected_share(view: &View) -> Option<String> {
    (!view.part.header().unselected.is_empty()).then(|| {
        let (total, whole) = (view.total(&view.measures[0]), view.part.whole(view.metric()));
        format!("{} of {}", share_of(total, whole), view.show_mean(Amount::measured(whole)))
    })
}

/// `only dumps 1-3 5 of its run`.
pub fn some_dumps(header: &Header) -> Option<String> {
    const LONGEST: usize = 30;
    match &header.partial_runs()[..] {
        [] => None,
        [dumps] => {
            let numbers = dumps.to_string();
            let noun = if numbers.contains([' ', '-']) { "dumps" } else { "dump" };
            let end = if dumps.last.is_none() { ", without its end" } else { "" };
            Some(format!("only {noun} {} of its run{end}", elided(&numbers, LONGEST)))
        }
        runs => Some(format!("only some dumps of {} runs", runs.len())),
    }
}

/// The events that are not shown, if there are any, and how to see them.
pub(super) fn other_events<'a>(
    header: &Header,
    shown: impl Iterator<Item = &'a Metric> + Clone,
) -> Option<String> {
    let others =
        header.event_names().filter(|&name| shown.clone().all(|it| !it.is_of(header, name)));
    first_few(others.map(AsRef::as_ref), 3)
        .map(|names| format!("other events: {names} (choose with --event)"))
}

fn label_keys(view: &View) -> Option<String> {
    let keys = view.part.samples()?.keys().iter().map(|key| &key[..]);
    first_few(keys, 8).map(|keys| format!("labels: {keys} (see --group label:KEY)"))
}

/// `a, b, c, 4 more`, unless there are no names.
fn first_few<'a>(names: impl Iterator<Item = &'a [u8]>, most: usize) -> Option<String> {
    const LONGEST: usize = 30;
    let mut names: Vec<String> = names.map(|it| elided(&printable(it), LONGEST).into()).collect();
    if names.len() > most + 1 {
        let more = names.split_off(most).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| names.join(", "))
}

/// What a reader must know about estimates, given the signs that the view shows.
pub(super) fn caveats(header: &Header, signs: Signs) -> Vec<String> {
    let reason = if header.has(Caveat::CallCostsFromCounts) {
        "~ marks an estimate: the cost of calls is shared out by their number"
    } else if header.has(Caveat::EstimatedLines) {
        "~ marks an estimate: V8 only counts the ticks on each line, and knows no line of a call"
    } else {
        "~ marks an estimate"
    };
    let upper = "≤ marks an upper bound: the calls in a cycle count its cost more than once";
    let lower = "≥ marks a lower bound: the profile lacks some calls, or their cost";
    let own = "self costs include estimated shares of removed code";
    let selected = "self costs include estimated shares: the profile has no stacks to select";
    let shared_lines =
        "the lines of a selection are estimates: the profile has no line for each sample";
    let bins = "self costs include estimated shares of samples on the border of two functions";
    let stacks = "the stacks are estimated shares, and self costs include the smallest calls";
    let turns = "the profile does not say in which turn of a fiber some of its cost arose";
    let recorder = header.notes(Topic::DeeperStacks).next().map(|command| printable(command));
    let recorder = recorder.as_deref().unwrap_or("perf record --call-graph dwarf,65528");
    let lost = &*format!("some stacks lack their outer callers; `{recorder}` keeps the most");
    let skipped = "some stacks skip frames; `perf record --call-graph dwarf` has them";
    let negative = "negative costs count as 0, so an event that had any is too high";
    let lines = [
        signs.contains(Signs::ABOUT).then_some(reason),
        signs.contains(Signs::AT_MOST).then_some(upper),
        signs.contains(Signs::AT_LEAST).then_some(lower),
        header.has(Caveat::SelfCostsEstimated).then_some(own),
        header.has(Caveat::SelectionShared).then_some(selected),
        (header.has(Caveat::SharedLines) && header.is_selected()).then_some(shared_lines),
        header.has(Caveat::SharedBins).then_some(bins),
        header.has(Caveat::EstimatedStacks).then_some(stacks),
        header.has(Caveat::CallersLost).then_some(lost),
        header.has(Caveat::FramesSkipped).then_some(skipped),
        header.has(Caveat::SharedTurns).then_some(turns),
        header.has(Caveat::NegativeCosts).then_some(negative),
    ];
    let events = |topic| first_few(header.notes(topic).map(AsRef::as_ref), 3);
    let contradicted = events(Topic::EstimatedEvent).map(|events| match header.has(Caveat::PeakMissed) {
        true => "Massif has missed the peak, so these are the figures of its largest snapshot".into(),
        false => format!(
            "the self costs in {events} add up to more than the run took, so no figure in it is exact"
        ),
    });
    let unmeasured = events(Topic::EstimatedCalls)
        .map(|events| format!("the input lacks the true cost of calls in {events}"));
    lines.into_iter().flatten().map(String::from).chain(contradicted).chain(unmeasured).collect()
}
