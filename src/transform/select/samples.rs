//! Selecting by who ran when: parts, threads, times and labels. It leaves nothing to estimate.

use std::ops::{Range, RangeInclusive};

use bstr::BString;

use super::answerable::{Lack, require};
use super::time::TimeRange;
use crate::model::{
    Builder, Excerpt, IndexMap, IndexSet, LabelSet, Overflow, Part, Profile, Sample, SampleDetail,
    Stacks, Thread,
};
use crate::names::{Pattern, closest, printable};
use crate::transform::build::build_part;
use crate::transform::merge::time_order;

/// The items of one field are alternatives, except for labels with different keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SampleFilter {
    /// Rows of the list of parts, from 1.
    pub parts: Vec<RangeInclusive<usize>>,
    pub threads: Vec<Pattern>,
    pub times: Vec<TimeRange>,
    /// Each with its key.
    pub labels: Vec<(BString, Pattern)>,
}

impl SampleFilter {
    pub(crate) fn is_empty(&self) -> bool {
        self.parts.is_empty()
            && self.threads.is_empty()
            && self.times.is_empty()
            && self.labels.is_empty()
    }

    /// What a reader must keep for it.
    pub(crate) fn detail(&self) -> SampleDetail {
        let own = SampleDetail { times: !self.times.is_empty(), ..SampleDetail::NONE };
        let of_threads = (!self.threads.is_empty()).then_some(SampleDetail::THREADS);
        let of_labels = self.labels.iter().map(|(key, _)| SampleDetail::of_key(key));
        of_labels.chain(of_threads).fold(own, SampleDetail::union)
    }

    /// Each option with its alternatives.
    pub(super) fn description(&self) -> Vec<(&'static str, Vec<String>)> {
        let part = |rows: &RangeInclusive<usize>| match rows.start() == rows.end() {
            true => rows.start().to_string(),
            false => format!("{}-{}", rows.start(), rows.end()),
        };
        let mut by_key: IndexMap<_, Vec<String>> = IndexMap::default();
        for label @ (key, _) in &self.labels {
            by_key.entry(key).or_default().push(as_typed(label).to_string());
        }
        let others = [
            ("part", self.parts.iter().map(part).collect()),
            ("thread", self.threads.iter().map(Pattern::to_string).collect()),
            ("time", self.times.iter().map(TimeRange::to_string).collect()),
        ];
        others.into_iter().chain(by_key.into_values().map(|values| ("label", values))).collect()
    }

    pub(crate) fn check(&self, parts: &[Part]) -> Result<(), Lack> {
        if let Some(wanted) =
            self.parts.iter().map(|rows| *rows.end()).find(|&row| row > parts.len())
        {
            return Err(Lack::Part { wanted, count: parts.len() });
        }
        require(parts, self.detail())?;
        let lacks_threads = |part: &Part| part.has_cost() && part.threads().is_empty();
        match !self.threads.is_empty() && parts.iter().any(lacks_threads) {
            true => Err(Lack::SomeThreads),
            false => Ok(()),
        }
    }

    /// The patterns that match nothing, each with the names that come closest.
    pub(super) fn unmatched(&self, parts: &[Part]) -> Vec<(Pattern, Vec<String>)> {
        let sets: Vec<LabelSet> = parts.iter().flat_map(Part::label_sets).collect();
        let threads: IndexSet<Thread> = sets.iter().filter_map(LabelSet::any_thread).collect();
        let mut unmatched = Vec::new();
        for pattern in &self.threads {
            if !threads.iter().any(|thread| is_thread(pattern, thread)) {
                let names = threads.iter().map(|thread| thread.shown_name().into());
                unmatched.push((pattern.clone(), closest(pattern, names)));
            }
        }
        for label @ (key, pattern) in &self.labels {
            if !sets.iter().any(|set| has_label(set, key, pattern)) {
                let pattern = as_typed(label);
                let labels = sets
                    .iter()
                    .flat_map(LabelSet::all)
                    .map(|it| bstr::join("=", [it.key, it.value]));
                let closest = closest(&pattern, labels);
                unmatched.push((pattern, closest));
            }
        }
        unmatched
    }

    /// Parts of which nothing is selected are dropped, unless none would be left.
    pub(super) fn apply(&self, profile: &mut Profile) -> Result<(), Overflow> {
        for (index, row) in time_order(&profile.parts).into_iter().zip(1..) {
            profile.parts[index].set_row(row);
        }
        let origin = profile.parts.iter().filter_map(|part| part.samples()?.origin()).min();
        let times = TimeRange::united(&self.times, origin.unwrap_or(0));
        let mut dropped = Vec::new();
        for part in std::mem::take(&mut profile.parts) {
            let is_listed = |rows: &RangeInclusive<usize>| {
                part.header().row.is_some_and(|row| rows.contains(&row))
            };
            let is_wanted: Vec<bool> =
                part.label_sets().iter().map(|set| self.takes(set)).collect();
            if !(self.parts.is_empty() || self.parts.iter().any(is_listed))
                || !is_wanted.contains(&true)
            {
                dropped.push(part);
                continue;
            }
            let is_whole = times.is_empty() && !is_wanted.contains(&false);
            let Some(stacks) = part.stacks().filter(|_| !is_whole) else {
                profile.parts.push(part);
                continue;
            };
            let selected = only(stacks, &is_wanted, &times)?;
            if selected.is_empty() {
                dropped.push(part);
                continue;
            }
            let mut selected = build_part(&mut profile.symbols, |builder| {
                let open = builder.open_part(part.header().clone());
                builder.adopt_stacks(&open, selected)
            })?;
            selected.add_unselected(part.totals())?;
            profile.parts.push(selected);
        }
        if let Some(first) = dropped.first().filter(|_| profile.parts.is_empty()) {
            let mut header = first.header().clone();
            header.unselected.clear();
            let open = |builder: &mut Builder| Ok(_ = builder.open_part(header));
            profile.parts.push(build_part(&mut profile.symbols, open)?);
        }
        profile.parts.first_mut().map_or(Ok(()), |part| part.add_dropped(&dropped))
    }

    fn takes(&self, set: &LabelSet) -> bool {
        let is_of_thread = |thread| self.threads.iter().any(|pattern| is_thread(pattern, &thread));
        let has_key = |key: &BString| {
            self.labels.iter().any(|(other, pattern)| other == key && has_label(set, key, pattern))
        };
        (self.threads.is_empty() || set.any_thread().is_some_and(is_of_thread))
            && self.labels.iter().all(|(key, _)| has_key(key))
    }
}

/// `KEY=PATTERN`.
pub(super) fn as_typed((key, pattern): &(BString, Pattern)) -> Pattern {
    Pattern::new(format!("{}={pattern}", printable(key)))
}

/// An id is matched only as a whole. py-spy shows it in hexadecimal.
fn is_thread(pattern: &Pattern, thread: &Thread) -> bool {
    let is_id = |id: u64| {
        [id.to_string(), format!("{id:#x}")].contains(&pattern.to_string().to_lowercase())
    };
    matches(pattern, &thread.shown_name()) || thread.id.is_some_and(is_id)
}

fn has_label(set: &LabelSet, key: &[u8], pattern: &Pattern) -> bool {
    set.values(key).any(|value| matches(pattern, &value))
}

/// A text matches as it is, or as views spell it.
fn matches(pattern: &Pattern, text: &[u8]) -> bool {
    pattern.matches_whole(text) || pattern.matches_whole(printable(text).as_bytes())
}

/// The samples whose labels are wanted, cut to the `times` if there are any.
fn only(stacks: &Stacks, is_wanted: &[bool], times: &[Range<i128>]) -> Result<Stacks, Overflow> {
    let (mut selected, mut costs) = (Excerpt::of(stacks), Vec::new());
    for sample in stacks.samples.iter().filter(|sample| is_wanted[sample.labels]) {
        if times.is_empty() {
            selected.add_sample(sample)?;
        }
        let Some(start) = sample.time.map(i128::from) else { continue };
        let end = start + i128::from(sample.length.max(1));
        for range in times.iter().filter(|range| range.start < end && start < range.end) {
            let (from, to) = (range.start.max(start), range.end.min(end));
            costs.clear();
            costs.extend(sample.costs.iter().map(|&cost| sample.cost_within(cost, from..to)));
            let (time, length) = (from.try_into().ok(), sample.length.min((to - from) as u64));
            selected.add_sample(Sample { time, length, costs: &costs, ..sample })?;
        }
    }
    let mut selected = selected.finish();
    stacks.samples.keys().iter().for_each(|key| selected.samples.add_key(key));
    Ok(selected)
}
