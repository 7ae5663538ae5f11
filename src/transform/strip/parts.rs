//! Taking the removed functions out of one part after another.

use bstr::BString;

use super::calls::{Callers, Changes};
use super::doubts::Doubts;
use super::part::PartToStrip;
use super::removals::Removals;
use super::stand_ins::StandIns;
use super::{Charge, calls, discard, hand_up, stacks};
use crate::graph::{CallGraph, Uncalled};
use crate::model::{
    Caveat, FunctionId, Header, IndexMap, Overflow, Part, StackMap, Symbols, Topic, side_by_side,
};
use crate::transform::build::build_part;

/// What a strip must know of a part, whatever it removes.
pub(super) struct Survey<'a> {
    part: &'a Part,
    graph: CallGraph<'a>,
    /// Only pairs need it.
    uncalled: Option<Uncalled>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(part: &'a Part) -> Self {
        let graph = CallGraph::new(part);
        Self { part, uncalled: part.stacks().is_none().then(|| Uncalled::new(&graph)), graph }
    }
}

/// What becomes of a part. It does not borrow that, so pairs can be changed in place.
pub(super) enum Prepared<'a> {
    Unchanged,
    Replaced(Box<Part>),
    Changed { header: Box<Header>, changes: Box<Changes<'a>>, false_levels: Vec<FunctionId> },
}

/// What the parts so far have shown.
#[derive(Default)]
pub(super) struct Findings {
    /// In the profile's first event.
    pub removed_costs: IndexMap<FunctionId, u64>,
    pub has_estimated_callbacks: bool,
    pub could_separate_callers: bool,
    pub stack_maps: Vec<Option<StackMap>>,
}

pub(super) struct PartStripper<'a> {
    pub removals: &'a Removals,
    pub stand_ins: StandIns,
    pub first_event: BString,
    pub symbols: &'a mut Symbols,
    pub findings: Findings,
}

impl<'a> PartStripper<'a> {
    pub(super) fn prepare(&mut self, survey: Survey) -> Result<Prepared<'a>, Overflow> {
        let Self { removals, stand_ins, first_event, symbols, findings } = self;
        let (Survey { part, graph, uncalled }, removals) = (survey, *removals);
        let stack_map = findings.stack_maps.push_mut(None);
        let is_removed = &removals.removed_nodes(&graph);
        if !is_removed.contains(&true) {
            return Ok(Prepared::Unchanged);
        }
        let metric = part.header().metric(first_event);
        for node in graph.nodes().filter(|&node| is_removed[node]) {
            let sum = findings.removed_costs.entry(graph.function(node)).or_default();
            let cost = metric.as_ref().map_or(0, |metric| metric.of(graph.self_costs(node)));
            *sum = sum.saturating_add(cost);
        }
        let mut header = part.header().clone();
        header.add(stand_ins.charge.caveat());
        for object in removals.objects_removed_nameless(symbols, part) {
            header.add_note(Topic::RemovedNameless, symbols.object(object));
        }
        let job = PartToStrip { part, graph, is_removed, stand_ins, removals };
        let Some(uncalled) = uncalled else {
            let stacks = part.stacks().expect("only pairs are surveyed further");
            let stripped = build_part(symbols, |builder| {
                *stack_map = Some(stacks::strip(&job, stacks, header, builder)?);
                Ok(())
            });
            return Ok(Prepared::Replaced(Box::new(stripped?)));
        };

        let find_changes = || {
            let shares = hand_up::hand_up(&job, &uncalled, symbols)?;
            let doubts = Doubts::new(&job, &shares, &uncalled, &removals.ownership.families);
            Ok(Box::new(Changes { callers: Callers::new(&job, &doubts), shares, doubts }))
        };
        let (changes, false_levels) =
            side_by_side(job.graph.edges().len(), find_changes, || job.graph.with_false_levels());
        let changes = changes?;
        if changes.shares.has_estimated_callbacks() {
            findings.has_estimated_callbacks = true;
            findings.could_separate_callers |= part.is_from_callgrind();
        }
        if stand_ins.charge == Charge::Caller && changes.shares.has_estimated_costs {
            header.add(Caveat::SelfCostsEstimated);
        }
        Ok(Prepared::Changed { header: Box::new(header), changes, false_levels })
    }

    pub(super) fn finish(&mut self, part: Part, prepared: Prepared) -> Result<Part, Overflow> {
        let (header, changes, false_levels) = match prepared {
            Prepared::Unchanged => return Ok(part),
            Prepared::Replaced(stripped) => return Ok(*stripped),
            Prepared::Changed { header, changes, false_levels } => (header, changes, false_levels),
        };
        let mut part = build_part(self.symbols, |builder| {
            calls::strip(part, self.removals, &changes, &self.stand_ins, *header, builder)
        })?;
        part.doubt_levels(false_levels);
        let Some(discarded) = self.stand_ins.discarded() else { return Ok(part) };
        let has_guessed_roots = changes.shares.without_caller.is_guess();
        build_part(self.symbols, |builder| {
            discard::without(discarded, part, has_guessed_roots, builder)
        })
    }
}
