//! The options that select, and what there is to say about a selection.

use std::ops::RangeInclusive;
use std::str::FromStr;

use bstr::{BString, ByteSlice};
use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::{Console, pattern};
use crate::model::{Part, Profile, Samples};
use crate::names::Pattern;
use crate::transform::{SampleFilter, SelectOptions, TimeRange, seconds};

#[derive(Args)]
pub struct SelectArgs {
    /// Keep only the cost that arose while these functions ran
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    focus: Vec<Pattern>,
    /// Leave out the cost that arose while these functions ran
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    ignore: Vec<Pattern>,
    /// Remove these functions, and charge their cost to their callers
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    hide: Vec<Pattern>,
    /// Keep only these threads, by name or id
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    thread: Vec<Pattern>,
    /// Keep only this time since the first sample: 1.2s..1.4s, 300ms..
    #[arg(long, value_name = "FROM..TO", value_parser = TimeRange::from_str)]
    time: Vec<TimeRange>,
    /// Keep only samples with such a label: KEY=PATTERN
    #[arg(long, value_name = "LABEL", value_parser = label())]
    label: Vec<(BString, Pattern)>,
    /// Keep only these rows of --list-parts: 3,25-33
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rows)]
    part: Vec<RangeInclusive<usize>>,
}

fn label() -> impl TypedValueParser<Value = (BString, Pattern)> {
    OsStringValueParser::new().try_map(|text| match text.as_encoded_bytes().split_once_str("=") {
        Some((key @ [_, ..], pattern)) => Ok((key.into(), Pattern::new(pattern))),
        _ => Err("expected KEY=PATTERN, such as 'route=/cart*'"),
    })
}

fn rows(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a row of --list-parts, from 1, or a range such as 25-33"),
    }
}

impl SelectArgs {
    pub(super) fn options(&self) -> SelectOptions {
        SelectOptions {
            focus: self.focus.clone(),
            ignore: self.ignore.clone(),
            hide: self.hide.clone(),
            samples: SampleFilter {
                parts: self.part.clone(),
                threads: self.thread.clone(),
                times: self.time.clone(),
                labels: self.label.clone(),
            },
        }
    }
}

/// The ways in which a selection may have missed what the user meant.
#[derive(Clone, Default)]
pub(super) struct Misses {
    /// Each with the names that come closest.
    pub unmatched: Vec<(Pattern, Vec<String>)>,
    pub leaves_nothing: bool,
    /// The time of the last sample, if times were selected.
    pub end: Option<u64>,
}

impl Misses {
    /// Those that another profile has too. A function may well be in only one of two.
    pub(super) fn shared_with(mut self, other: &Self) -> Self {
        self.unmatched.retain(|(pattern, _)| other.lacks(pattern));
        self.leaves_nothing &= other.leaves_nothing;
        self
    }

    pub(super) fn lacks(&self, pattern: &Pattern) -> bool {
        self.unmatched.iter().any(|(unmatched, _)| unmatched == pattern)
    }

    pub(super) fn warn(&self, console: &mut Console) {
        for (pattern, closest) in &self.unmatched {
            console.warn_unmatched(pattern, closest);
        }
        if self.leaves_nothing {
            let end = self.end.map(|end| format!("; the last sample is at {}", seconds(end)));
            console.warn(format_args!("the selection leaves no cost{}", end.unwrap_or_default()));
            console.files_read.is_all_left_out = true;
        }
    }
}

pub(super) fn has_cost(profile: &Profile) -> bool {
    profile.parts.iter().any(Part::has_cost)
}

/// The time of the last sample, since time 0.
pub(super) fn end_of(profile: &Profile) -> Option<u64> {
    let end = |samples: &Samples| {
        let last = samples.iter().filter_map(|sample| sample.time).max()?;
        Some(last.abs_diff(samples.origin()?))
    };
    profile.parts.iter().filter_map(Part::samples).filter_map(end).max()
}
