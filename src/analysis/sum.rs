//! A run as other views see it: folded, and with its parts added up.

use std::borrow::Cow;

use crate::analysis::{Timeline, View};
use crate::model::{Grouping, Overflow, Part, Profile, SampleDetail};
use crate::transform::{FoldOptions, fold, is_folded, require, sum};

/// The page draws its own chart, so any number will do.
const COLUMNS: usize = 100;

pub(crate) struct Sum<'a> {
    /// With one part.
    pub profile: Cow<'a, Profile>,
    /// With the same ids, if there are several and they may be dumps.
    pub dumps: Vec<Part>,
}

impl<'a> Sum<'a> {
    /// `samples` is what it keeps of them, which only its timeline needs.
    pub(crate) fn new(
        profile: &'a Profile,
        folding: FoldOptions,
        samples: SampleDetail,
    ) -> Result<Self, Overflow> {
        let folded =
            |grouping| fold(profile, &FoldOptions { grouping, samples: Some(samples), ..folding });
        let (profile, dumps) = match &profile.parts[..] {
            [_] if is_folded(profile, &folding) => (Cow::Borrowed(profile), Vec::new()),
            [first, _, ..] if first.header().trigger().is_some() => {
                let Profile { symbols, parts } = folded(Grouping::Parts)?;
                (Cow::Owned(sum(symbols, &parts, samples)?), parts)
            }
            _ => (Cow::Owned(folded(Grouping::Sum)?), Vec::new()),
        };
        Ok(Self { profile, dumps })
    }

    pub(crate) fn part(&self) -> &Part {
        &self.profile.parts[0]
    }

    /// `view` is of this sum.
    pub(crate) fn timeline(&self, view: &View) -> Timeline {
        Timeline::of_run(view, &self.dumps, &|_| COLUMNS)
    }
}

impl Timeline {
    /// That of its samples or else of its dumps, or an empty one.
    pub(crate) fn of_run(
        view: &View,
        dumps: &[Part],
        columns: &dyn Fn(&[String]) -> usize,
    ) -> Self {
        match require(std::slice::from_ref(view.part), SampleDetail::TIMES) {
            Ok(()) => Self::of_samples(view, columns),
            Err(_) if dumps.is_empty() => Self::default(),
            Err(_) => Self::of_dumps(view, dumps, columns).unwrap_or_default(),
        }
    }
}
