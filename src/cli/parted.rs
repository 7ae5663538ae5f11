//! A profile for a view that needs its samples or its parts, beside their sum.

use std::mem::ManuallyDrop;

use super::view::with_a_part;
use super::{Console, Failure, Outcome};
use crate::analysis::{Group, GroupBy, GroupKey, View, groups, groups_of_samples};
use crate::formats::ReadOptions;
use crate::model::{Grouping, IndexSet, Part, Profile, SampleDetail};
use crate::names::printable;
use crate::transform::{multiplied, require, sort_by_time, sum};

pub(super) struct Parted {
    profile: Profile,
    /// Unless there is only one part, which counts once.
    sum: Option<Profile>,
    /// How often the sum counts each part.
    weight: u64,
}

impl Parted {
    /// Makes `options` keep this much of samples, and the parts that stand for threads and dumps.
    pub(super) fn ask_for(detail: SampleDetail, options: &mut ReadOptions) {
        options.samples = Some(detail);
        if detail.threads {
            (options.grouping, options.sampled_grouping) = (Grouping::Parts, Some(Grouping::Sum));
        }
    }

    /// `in_sum` is what the sum keeps of the samples.
    pub(super) fn new(mut profile: Profile, in_sum: SampleDetail) -> Outcome<Self> {
        sort_by_time(&mut profile.parts);
        let sum =
            (profile.parts.len() > 1).then(|| sum(profile.symbols.clone(), &profile.parts, in_sum));
        let profile = ManuallyDrop::into_inner(with_a_part(profile)?);
        Ok(Self { sum: sum.transpose()?, profile, weight: 1 })
    }

    /// The same with all figures of its sum and its groups times `weight`.
    pub(super) fn weighted(self, weight: u64) -> Outcome<Self> {
        match weight {
            1 => Ok(self),
            _ => Ok(Self { sum: Some(multiplied(self.sum(), weight)?), weight, ..self }),
        }
    }

    pub(super) fn whole(&self) -> &Profile {
        &self.profile
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.profile.parts
    }

    /// It has the same ids as the parts.
    pub(super) fn sum(&self) -> &Profile {
        self.sum.as_ref().unwrap_or(&self.profile)
    }

    /// `view` is of the sum.
    pub(super) fn groups(
        &self,
        view: &View,
        key: &GroupKey,
        console: &mut Console,
    ) -> Outcome<Vec<Group>> {
        if let &GroupKey::Code(by) = key {
            if by == GroupBy::Package && !view.ownership().java_projects.is_empty() {
                console.note(super::mine::about_java(&view.ownership().java_projects));
            }
            return Ok(groups(view, by));
        }
        // A selection may have left only samples without the label.
        if !view.is_selected() || key.detail().threads {
            require(self.parts(), key.detail()).map_err(Failure::new)?;
        }
        let keys: IndexSet<_> =
            self.parts().iter().filter_map(Part::samples).flat_map(|it| it.keys()).collect();
        if let GroupKey::Label(key) = key
            && !SampleDetail::of_key(key).threads
            && !keys.contains(key)
        {
            let known: Vec<_> = keys.iter().take(10).map(|key| printable(key)).collect();
            let known = if known.is_empty() {
                String::new()
            } else {
                format!("; the keys are: {}", known.join(", "))
            };
            console.warn(format_args!("no sample has the label `{}`{known}", printable(key)));
        }
        let mut groups = groups_of_samples(view, self.parts(), key);
        groups.iter_mut().flat_map(|group| &mut group.own).for_each(|cost| *cost *= self.weight);
        Ok(groups)
    }
}
