//! Narrowing a profile to the cost of some functions, threads, times or labels.
//!
//! Of the stacks `main;a;x`, `main;a` and `main;b;x`:
//!
//! | Option | Leaves |
//! | --- | --- |
//! | focus `a` | `main;a;x` and `main;a` |
//! | ignore `a` | `main;b;x` |
//! | hide `a` | `main;x`, `main` and `main;b;x` |
//!
//! `stacks` does just that. `pairs` estimates it where a profile has no stacks. Hiding is a strip.
//! Before those, `samples` chooses by who ran when.

mod answerable;
mod pairs;
mod patterns;
mod samples;
mod stacks;
mod time;

use rustc_hash::FxHashSet;

use super::strip::StripPlan;
use crate::model::{FileId, FunctionId, Overflow, Part, Profile, Topic};
use crate::names::{FunctionFamilies, Pattern};
pub(crate) use answerable::{Lack, require};
use patterns::{Matcher, Matches};
pub(crate) use samples::SampleFilter;
use samples::as_typed;
pub(crate) use time::{TimeRange, seconds};

/// Which cost to keep. The patterns of one field are alternatives. Each matches functions, or if it
/// matches none, files, objects and packages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SelectOptions {
    /// Keep only the cost that arose while one of these was on the stack.
    pub focus: Vec<Pattern>,
    /// Leave out the cost that arose while one of these was on the stack. It wins over `focus`.
    pub ignore: Vec<Pattern>,
    /// Remove these, and charge their cost to their callers.
    pub hide: Vec<Pattern>,
    pub(crate) samples: SampleFilter,
}

impl SelectOptions {
    pub(crate) fn is_empty(&self) -> bool {
        self.focus.is_empty()
            && self.ignore.is_empty()
            && self.hide.is_empty()
            && self.samples.is_empty()
    }

    /// The patterns that say what stays, each with its option.
    pub(crate) fn kept(&self) -> Vec<(&'static str, Pattern)> {
        let focus = self.focus.iter().map(|pattern| ("focus", pattern.clone()));
        let threads = self.samples.threads.iter().map(|pattern| ("thread", pattern.clone()));
        let labels = self.samples.labels.iter().map(|label| ("label", as_typed(label)));
        focus.chain(threads).chain(labels).collect()
    }

    /// Each option that is given, with its alternatives as they are typed.
    pub(crate) fn as_options(&self) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        let fields = [("focus", &self.focus), ("ignore", &self.ignore), ("hide", &self.hide)];
        let fields =
            fields.map(|(option, it)| (option, it.iter().map(Pattern::to_string).collect()));
        self.samples.description().into_iter().chain(fields).filter(|(_, it)| !it.is_empty())
    }

    /// `focus parse or emit, ignore malloc`.
    fn description(&self) -> String {
        let describe =
            |(option, values): (&str, Vec<String>)| format!("{option} {}", values.join(" or "));
        Vec::from_iter(self.as_options().map(describe)).join(", ")
    }
}

/// What a selection has left.
#[derive(Debug)]
#[non_exhaustive]
pub struct Selected {
    /// The selected cost, part for part.
    pub profile: Profile,
    /// The patterns that matched nothing, each with the names that come closest.
    pub unmatched: Vec<(Pattern, Vec<String>)>,
}

/// Narrows a profile.
///
/// With whole stacks, all figures are exact. With pairs of caller and callee, cost is shared out in
/// proportion, and what was shared is marked. Either way, a function's self costs under `focus` and
/// under `ignore` of the same patterns add up to the whole.
///
/// ```
/// use callgrind_tools::formats;
/// use callgrind_tools::names::Pattern;
/// use callgrind_tools::transform::{SelectOptions, select};
///
/// let (profile, _) = formats::read(&b"main;parse;malloc 30\nmain;parse 50\nmain 20\n"[..])?;
/// let mut options = SelectOptions::default();
/// options.focus.push(Pattern::new("parse"));
/// options.ignore.push(Pattern::new("malloc"));
/// assert_eq!(select(profile, &options)?.profile.parts[0].totals(), [50]);
/// # Ok::<(), formats::Error>(())
/// ```
pub fn select(mut profile: Profile, options: &SelectOptions) -> Result<Selected, Overflow> {
    Selection::new(&mut profile, options).apply(profile)
}

/// Which cost stays: that which arose while a matching function was on the stack, or the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    Matching,
    Rest,
}

/// The options, with their patterns matched against the whole profile.
pub(crate) struct Selection {
    description: String,
    samples: SampleFilter,
    families: FunctionFamilies,
    /// Each with whether a family matches.
    steps: Vec<(Keep, Vec<bool>)>,
    hiding: Option<StripPlan>,
    unmatched: Vec<(Pattern, Vec<String>)>,
}

impl Selection {
    pub(crate) fn new(profile: &mut Profile, options: &SelectOptions) -> Self {
        let families = FunctionFamilies::new(&profile.symbols);
        let mut matcher = Matcher::new(profile, &families);
        let [focus, ignore, hide] =
            [&options.focus, &options.ignore, &options.hide].map(|patterns| matcher.find(patterns));
        let (mut unmatched, samples) = (matcher.unmatched, options.samples.clone());
        if !samples.is_empty() {
            unmatched.extend(samples.unmatched(&profile.parts));
        }

        let any = |matches: &Matches| Vec::from_iter(matches.iter().map(Option::is_some));
        let mut steps = Vec::new();
        steps.extend((!options.focus.is_empty()).then(|| (Keep::Matching, any(&focus))));
        steps.extend(ignore.iter().any(Option::is_some).then(|| (Keep::Rest, any(&ignore))));
        let hidden_by = |function| hide[families.family(function)].cloned();
        let hiding =
            hide.iter().any(Option::is_some).then(|| StripPlan::hiding(profile, hidden_by));
        Self { description: options.description(), samples, families, steps, hiding, unmatched }
    }

    /// `profile` is the one that the selection was made for.
    pub(crate) fn apply(self, mut profile: Profile) -> Result<Selected, Overflow> {
        if !self.steps.is_empty() || !self.samples.is_empty() {
            let lines = self.files_of_families(&profile.parts);
            profile.symbols.former_lines.extend(lines);
        }
        if !self.samples.is_empty() {
            self.samples.apply(&mut profile)?;
        }
        for mut part in std::mem::take(&mut profile.parts) {
            let (totals, symbols) = (part.totals().to_vec(), &mut profile.symbols);
            if !self.description.is_empty() {
                part.add_note(Topic::Selected, self.description.as_bytes());
            }
            if part.stacks().is_some() && !self.steps.is_empty() {
                part = stacks::select(&part, &self.steps, &self.families, symbols)?;
            } else {
                part = pairs::select(part, &self.steps, &self.families, symbols)?;
            }
            if !self.steps.is_empty() {
                part.add_unselected(&totals)?;
            }
            profile.parts.push(part);
        }
        if let Some(hiding) = self.hiding {
            profile = hiding.apply(profile)?.profile;
        }
        Ok(Selected { profile, unmatched: self.unmatched })
    }

    /// The files that each family has lines in, under its head.
    fn files_of_families(&self, parts: &[Part]) -> FxHashSet<(FunctionId, FileId)> {
        let bodies = parts.iter().flat_map(Part::bodies);
        let lines = bodies.flat_map(|(function, body)| {
            body.files().map(move |file| (self.families.head(function), file))
        });
        lines.collect()
    }
}
