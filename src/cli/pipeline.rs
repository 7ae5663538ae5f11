//! The steps between reading and showing: select, strip and fold.

use super::console::LeftOut;
use super::mine::tell_about;
use super::select::{Misses, end_of, has_cost};
use super::{Console, Extent, Failure, Outcome};
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{CanonicalOrder, Detail, FunctionId, Grouping, Part, Profile};
use crate::names::Fold;
use crate::transform::{
    FoldOptions, SelectOptions, Selection, StripOptions, StripPlan, Stripped, fold, fold_parts,
    is_folded,
};

/// What a command's options ask for.
#[derive(Default)]
pub(super) struct Pipeline {
    pub select: SelectOptions,
    pub strip: Option<StripOptions>,
}

/// A profile after the selection, and the strip that is to follow.
pub(super) struct Narrowed {
    pub profile: Profile,
    pub strip: Option<StripPlan>,
    pub misses: Misses,
}

impl Narrowed {
    pub(super) fn warned(self, console: &mut Console) -> Self {
        self.misses.warn(console);
        self
    }

    pub(super) fn strip(self) -> Outcome<Stripped> {
        Ok(self.strip.expect("the pipeline has a strip").apply(self.profile)?)
    }
}

impl Pipeline {
    pub(super) fn selecting(select: SelectOptions) -> Self {
        Self { select, strip: None }
    }

    /// What `read` gives, after all steps, and as coarse as `options` ask.
    pub(super) fn run(
        &self,
        options: ReadOptions,
        console: &mut Console,
        read: impl FnOnce(ReadOptions, &mut Console) -> Outcome<Profile>,
    ) -> Outcome<Profile> {
        let (profile, misses) = self.run_with_misses(options, console, read)?;
        misses.warn(console);
        Ok(profile)
    }

    /// The same for a caller that warns of the misses itself.
    pub(super) fn run_with_misses(
        &self,
        options: ReadOptions,
        console: &mut Console,
        read: impl FnOnce(ReadOptions, &mut Console) -> Outcome<Profile>,
    ) -> Outcome<(Profile, Misses)> {
        if self.select.is_empty() && self.strip.is_none() {
            // The reader folds as it goes, which takes far less memory.
            return Ok((read(options, console)?, Misses::default()));
        }
        let unfolded = self.unfolded(&options);
        let is_grouped_alike = (unfolded.grouping, unfolded.sample_detail())
            == (options.grouping, options.sample_detail());
        let (profile, removed, misses) =
            self.narrow(read(unfolded, console)?, options.grouping, console)?;
        if self.strip.is_none() && is_grouped_alike && is_folded(&profile, &folding(&options)) {
            console.left_out = Some(LeftOut { symbols: profile.symbols.clone(), removed });
            return Ok((profile, misses));
        }
        // `--mine` promises the very output of a pipe through strip. Otherwise sorting is not needed.
        let order = match self.strip {
            Some(_) => CanonicalOrder::new(&profile.symbols),
            None => CanonicalOrder::of_ids(&profile.symbols),
        };
        let folded = fold_parts(&profile.symbols, &profile.parts, &folding(&options), order)?;
        console.left_out = Some(LeftOut { symbols: profile.symbols, removed });
        Ok((folded, misses))
    }

    /// Selects and strips, for a result with this grouping. It also returns the removed functions.
    pub(super) fn narrow(
        &self,
        mut profile: Profile,
        grouping: Grouping,
        console: &mut Console,
    ) -> Outcome<(Profile, Vec<FunctionId>, Misses)> {
        if self.strip.is_some() && self.select.samples.parts.is_empty() && grouping == Grouping::Sum
        {
            profile = with_runs_added(profile)?;
        }
        let Narrowed { profile, strip, misses } = self.select(profile)?;
        let Some(plan) = strip else { return Ok((profile, Vec::new(), misses)) };
        let stripped = plan.apply(profile)?;
        tell_about(&stripped, console);
        let removed = stripped.removed.into_iter().map(|removal| removal.function).collect();
        Ok((stripped.profile, removed, misses))
    }

    /// Levels, contexts and stacks make a selection more exact. A strip gains from lines and parts too.
    pub(super) fn unfolded(&self, options: &ReadOptions) -> ReadOptions {
        let mut unfolded =
            ReadOptions { fold: Fold::default(), drop_stacks: false, ..options.clone() };
        let filter = &self.select.samples;
        unfolded.samples = Some(options.sample_detail().union(filter.detail()));
        if !filter.parts.is_empty() {
            (unfolded.grouping, unfolded.sampled_grouping) = (Grouping::Parts, None);
        } else if self.strip.is_some() || filter.detail().threads {
            unfolded.grouping = Grouping::Parts;
            unfolded.sampled_grouping = match options.sampled_grouping.unwrap_or(options.grouping) {
                // Whose code is whose depends on the programs.
                Grouping::Sum if self.strip.is_some() => Some(Grouping::Programs),
                grouping => Some(grouping),
            };
        }
        if self.strip.is_some() && options.detail == Detail::Function {
            unfolded.detail = Detail::Line;
        }
        unfolded.inlined = self.inlined_code().or(unfolded.inlined);
        unfolded
    }

    /// Code that is removed goes to its caller's line also where it was inlined.
    pub(super) fn inlined_code(&self) -> Option<InlinedCode> {
        let strip = self.strip.as_ref().filter(|strip| strip.removes_system())?;
        let of_packages = strip.mine && strip.except.is_empty() && strip.owned.is_empty();
        Some(InlinedCode { of_packages, except: [&strip.except[..], &strip.owned].concat() })
    }

    /// `--part` counts rows as `--list-parts` does, which reads whole runs.
    pub(super) fn extent(&self, usual: Extent) -> Extent {
        if self.select.samples.parts.is_empty() { usual } else { Extent::WholeRuns }
    }

    pub(super) fn select(&self, mut profile: Profile) -> Outcome<Narrowed> {
        self.select.samples.check(&profile.parts).map_err(Failure::new)?;
        let had_cost = has_cost(&profile);
        let end = if self.select.samples.times.is_empty() { None } else { end_of(&profile) };
        let selection =
            (!self.select.is_empty()).then(|| Selection::new(&mut profile, &self.select));
        let strip = self.strip.as_ref().map(|options| match selection {
            Some(_) => StripPlan::new(&profile, options),
            None => StripPlan::undecided(options),
        });
        let mut misses = Misses::default();
        if let Some(selection) = selection {
            let selected = selection.apply(profile)?;
            profile = selected.profile;
            misses = Misses {
                unmatched: selected.unmatched,
                leaves_nothing: had_cost && !has_cost(&profile),
                end,
            };
        }
        Ok(Narrowed { profile, strip, misses })
    }
}

/// Without stacks a strip has to guess, and several runs must get the guesses that their merge gets.
/// The threads and dumps of a run stay apart, since they spare some guesses.
fn with_runs_added(profile: Profile) -> Outcome<Profile> {
    let is_run = |part: &Part| {
        let header = part.header();
        part.stacks().is_none()
            && header.thread.is_none()
            && header.dump == profile.parts[0].header().dump
    };
    if profile.parts.len() < 2 || !profile.parts.iter().all(is_run) {
        return Ok(profile);
    }
    Ok(fold(&profile, &FoldOptions { grouping: Grouping::Programs, ..FoldOptions::default() })?)
}

/// What a reader with these options would have folded.
pub(super) fn folding(options: &ReadOptions) -> FoldOptions {
    let &ReadOptions { fold, detail, grouping, drop_stacks, samples, .. } = options;
    FoldOptions { fold, detail, grouping, drop_stacks, samples }
}
