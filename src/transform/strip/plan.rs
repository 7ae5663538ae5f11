//! Deciding what goes, and telling what went.

use bstr::BString;

use super::parts::{Findings, PartStripper, Survey};
use super::remarks::{self, Remark};
use super::removals::Removals;
use super::stand_ins::StandIns;
use super::{Removal, StripOptions, Stripped, hosts};
use crate::model::{FunctionId, Overflow, Profile, side_by_side};
use crate::names::Pattern;

/// What a strip will remove. It is decided on the whole profile, so that a selection in between
/// does not change whose code is whose.
pub(crate) struct StripPlan {
    options: StripOptions,
    decision: Option<Decision>,
}

struct Decision {
    removals: Removals,
    /// Others' functions that stay because the user's code was inlined into them.
    kept_hosts: Vec<FunctionId>,
}

impl Decision {
    fn new(profile: &Profile, options: &StripOptions) -> Self {
        let (mut removals, mut kept_hosts) = (Removals::new(profile, options), Vec::new());
        for part in &profile.parts {
            for host in hosts::without_caller(part, &removals) {
                removals.keep(host);
                kept_hosts.push(host);
            }
        }
        Self { removals, kept_hosts }
    }
}

impl StripPlan {
    pub(crate) fn new(profile: &Profile, options: &StripOptions) -> Self {
        Self { options: options.clone(), decision: Some(Decision::new(profile, options)) }
    }

    /// Where no selection follows. It decides when it is applied, beside the work that needs no decision.
    pub(crate) fn undecided(options: &StripOptions) -> Self {
        Self { options: options.clone(), decision: None }
    }

    /// Removes only the functions that `hidden_by` gives a pattern for.
    pub(in crate::transform) fn hiding(
        profile: &mut Profile,
        hidden_by: impl Fn(FunctionId) -> Option<Pattern>,
    ) -> Self {
        let options = StripOptions::default();
        let removals = Removals::of_functions(profile, hidden_by);
        // A plan that is made after this one must know their ids.
        StandIns::new(&mut profile.symbols, options.charge);
        Self { options, decision: Some(Decision { removals, kept_hosts: Vec::new() }) }
    }

    /// `profile` has the ids of the one that the plan was made for.
    pub(crate) fn apply(self, mut profile: Profile) -> Result<Stripped, Overflow> {
        let Self { options, decision } = self;
        let decide = || decision.unwrap_or_else(|| Decision::new(&profile, &options));
        let (first, size) = (profile.parts.first(), profile.symbols.functions().len());
        let (Decision { removals, kept_hosts }, survey) =
            side_by_side(size, decide, || first.map(Survey::new));
        if options.mine {
            hosts::rename(&kept_hosts, &removals, &mut profile.symbols);
        }
        let first_event = first.and_then(|part| part.header().event_names().next());
        let mut stripper = PartStripper {
            removals: &removals,
            stand_ins: StandIns::new(&mut profile.symbols, options.charge),
            first_event: first_event.map(BString::from).unwrap_or_default(),
            symbols: &mut profile.symbols,
            findings: Findings::default(),
        };
        let mut prepared = survey.map(|survey| stripper.prepare(survey));
        for part in std::mem::take(&mut profile.parts) {
            let prepared =
                prepared.take().unwrap_or_else(|| stripper.prepare(Survey::new(&part)))?;
            profile.parts.push(stripper.finish(part, prepared)?);
        }

        let Findings { removed_costs, has_estimated_callbacks, could_separate_callers, stack_maps } =
            stripper.findings;
        let mut remarks = remarks::of(&profile, &removals.ownership, &options, removed_costs.len());
        if could_separate_callers
            && remarks::has_joined_instances(&profile.symbols, &removals.ownership.families)
        {
            remarks.push(Remark::JoinedInstances);
        }
        let removal = |(function, cost)| {
            let reason = removals.reason(function).expect("it was removed for one").clone();
            Removal { function, reason, cost }
        };
        Ok(Stripped {
            profile,
            removed: removed_costs.into_iter().map(removal).collect(),
            has_estimated_callbacks,
            could_separate_callers,
            unmatched: removals.unmatched,
            remarks,
            stack_maps,
        })
    }
}
