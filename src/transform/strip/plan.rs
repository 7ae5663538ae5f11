//! Deciding what goes, and then taking it out of each part.

use bstr::BString;

use super::calls::{Callers, Changes};
use super::doubts::Doubts;
use super::part::PartToStrip;
use super::remarks::Remark;
use super::removals::Removals;
use super::removed::Removed;
use super::stand_ins::StandIns;
use super::{
    Charge, Removal, StripOptions, Stripped, calls, discard, hand_up, hosts, remarks, stacks,
};
use crate::graph::{CallGraph, Uncalled};
use crate::model::{
    Caveat, FunctionId, IndexMap, Overflow, Part, Profile, StackMap, Symbols, Topic, side_by_side,
};
use crate::names::Pattern;
use crate::transform::build::build_part;

/// What a strip will remove. It is decided on the whole profile, so that a selection in between
/// does not change whose code is whose.
pub(crate) struct StripPlan {
    options: StripOptions,
    removals: Removals,
    /// Others' functions that stay because the user's code was inlined into them.
    kept_hosts: Vec<FunctionId>,
}

/// What the parts so far have shown.
#[derive(Default)]
struct Findings {
    /// In the profile's first event.
    removed_costs: IndexMap<FunctionId, u64>,
    has_estimated_callbacks: bool,
    could_separate_callers: bool,
    stack_maps: Vec<Option<StackMap>>,
}

impl StripPlan {
    pub(crate) fn new(profile: &Profile, options: &StripOptions) -> Self {
        let (mut removals, mut kept_hosts) = (Removals::new(profile, options), Vec::new());
        for part in &profile.parts {
            for host in hosts::without_caller(part, &removals) {
                removals.keep(host);
                kept_hosts.push(host);
            }
        }
        Self { options: options.clone(), removals, kept_hosts }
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
        Self { options, removals, kept_hosts: Vec::new() }
    }

    /// `profile` has the ids of the one that the plan was made for.
    pub(crate) fn apply(self, mut profile: Profile) -> Result<Stripped, Overflow> {
        let Self { options, removals, kept_hosts } = &self;
        if options.mine {
            hosts::rename(kept_hosts, removals, &mut profile.symbols);
        }
        let stand_ins = StandIns::new(&mut profile.symbols, options.charge);
        let first_event = profile.parts.first().and_then(|part| part.header().event_names().next());
        let first_event = first_event.map(BString::from).unwrap_or_default();
        let mut findings = Findings::default();
        for part in std::mem::take(&mut profile.parts) {
            let symbols = &mut profile.symbols;
            findings.stack_maps.push(None);
            let part = self.strip_part(part, &stand_ins, &first_event, symbols, &mut findings)?;
            profile.parts.push(part);
        }

        let Findings { removed_costs, has_estimated_callbacks, could_separate_callers, stack_maps } =
            findings;
        let mut remarks = remarks::of(&profile, &removals.ownership, options, removed_costs.len());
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
            unmatched: self.removals.unmatched,
            remarks,
            stack_maps,
        })
    }

    fn strip_part(
        &self,
        part: Part,
        stand_ins: &StandIns,
        first_event: &[u8],
        symbols: &mut Symbols,
        findings: &mut Findings,
    ) -> Result<Part, Overflow> {
        let (removals, graph) = (&self.removals, CallGraph::new(&part));
        let is_removed = removals.removed_nodes(&graph);
        if !is_removed.contains(&true) {
            return Ok(part);
        }
        let metric = part.header().metric(first_event);
        for node in graph.nodes().filter(|&node| is_removed[node]) {
            let sum = findings.removed_costs.entry(graph.function(node)).or_default();
            let cost = metric.as_ref().map_or(0, |metric| metric.of(graph.self_costs(node)));
            *sum = sum.saturating_add(cost);
        }
        let mut header = part.header().clone();
        header.add(stand_ins.charge.caveat());
        for object in removals.objects_removed_nameless(symbols, &part) {
            header.add_note(Topic::RemovedNameless, symbols.object(object));
        }
        let job = PartToStrip { part: &part, graph, is_removed: &is_removed, stand_ins, removals };
        if let Some(stacks) = part.stacks() {
            return build_part(symbols, |builder| {
                let map = stacks::strip(&job, stacks, header, builder)?;
                findings.stack_maps.last_mut().expect("each part has an entry").replace(map);
                Ok(())
            });
        }

        let size = job.graph.edges().len();
        let find_removed = || Removed::new(&part, &job.graph, &is_removed);
        let (removed, uncalled) = side_by_side(size, find_removed, || Uncalled::new(&job.graph));
        let find_changes = || {
            let shares = hand_up::hand_up(&job, removed, &uncalled, symbols)?;
            let doubts = Doubts::new(&job, &shares, &uncalled, &removals.ownership.families);
            Ok(Changes { callers: Callers::new(&job, &doubts), shares, doubts })
        };
        let (changes, false_levels) =
            side_by_side(size, find_changes, || job.graph.with_false_levels());
        drop((job, uncalled));
        let changes = changes?;
        let shares = &changes.shares;
        if shares.has_estimated_callbacks() {
            findings.has_estimated_callbacks = true;
            findings.could_separate_callers |= part.is_from_callgrind();
        }
        if stand_ins.charge == Charge::Caller && shares.has_estimated_costs {
            header.add(Caveat::SelfCostsEstimated);
        }
        let mut part = build_part(symbols, |builder| {
            calls::strip(part, removals, &changes, stand_ins, header, builder)
        })?;
        part.doubt_levels(false_levels);
        let Some(discarded) = stand_ins.discarded() else { return Ok(part) };
        let has_guessed_roots = shares.without_caller.is_guess();
        build_part(symbols, |builder| discard::without(discarded, part, has_guessed_roots, builder))
    }
}
