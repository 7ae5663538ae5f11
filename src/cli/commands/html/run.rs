//! One of the recordings of a page: first all its code, and then only the user's.

use std::mem::ManuallyDrop;
use std::path::Path;

use crate::analysis::Sum;
use crate::cli::files::STANDARD_STREAM;
use crate::cli::select::Misses;
use crate::cli::view::with_a_part;
use crate::cli::{Outcome, Pipeline};
use crate::model::{Profile, SampleDetail, StackMap};
use crate::names::{path_tail, printable};
use crate::transform::{FoldOptions, StripPlan, Stripped, hide_arguments, sort_by_time};

pub(super) struct Run {
    /// Selected, but not folded.
    pub profile: Profile,
    /// Until it is stripped.
    plan: Option<StripPlan>,
    /// From then on: by part, what has become of its stacks.
    pub stack_maps: Vec<Option<StackMap>>,
}

impl Run {
    pub(super) fn new(profile: Profile, pipeline: &Pipeline) -> Outcome<(Self, Misses)> {
        let mut profile = ManuallyDrop::into_inner(with_a_part(profile)?);
        sort_by_time(&mut profile.parts);
        let mut narrowed = pipeline.select(profile)?;
        hide_arguments(&mut narrowed.profile);
        let run = Self { profile: narrowed.profile, plan: narrowed.strip, stack_maps: Vec::new() };
        Ok((run, narrowed.misses))
    }

    /// Only the first keeps `samples`, for the phases.
    pub(super) fn sums(
        runs: &[Self],
        folding: FoldOptions,
        samples: SampleDetail,
    ) -> Outcome<Vec<Sum<'_>>> {
        let details = [samples, SampleDetail::NONE];
        let sums = runs.iter().zip(details).map(|(run, it)| Sum::new(&run.profile, folding, it));
        Ok(sums.collect::<Result<_, _>>()?)
    }

    pub(super) fn stripped(self, tell: impl FnOnce(&Stripped)) -> Outcome<Self> {
        let stripped = self.plan.expect("the page's pipeline has a strip").apply(self.profile)?;
        tell(&stripped);
        Ok(Self { profile: stripped.profile, plan: None, stack_maps: stripped.stack_maps })
    }
}

/// What the page calls the profile and its base: their files, with no more of the paths than tells
/// them apart. Who gives a title may not want those named.
pub(super) fn run_names(files: &[&Path], base: Option<&Path>, has_title: bool) -> Vec<String> {
    let name = |path: &Path, components, otherwise: &str| match has_title
        || path == Path::new(STANDARD_STREAM)
    {
        true => otherwise.to_owned(),
        false => printable(path_tail(path.as_os_str().as_encoded_bytes(), components)).into(),
    };
    let is_alike = base.is_some_and(|base| base.file_name() == files[0].file_name());
    let components = if is_alike { 2 } else { 1 };
    let mut first = name(files[0], components, if base.is_some() { "new" } else { "Profile" });
    if files.len() > 1 && !has_title {
        first += &format!(" and {} more", files.len() - 1);
    }
    std::iter::once(first).chain(base.map(|base| name(base, components, "old"))).collect()
}
