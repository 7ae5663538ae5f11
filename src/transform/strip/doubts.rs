//! Which other calls and totals become estimates when the callers of a callback are guessed.

use rustc_hash::FxHashSet;

use super::hand_up::Shares;
use super::part::PartToStrip;
use crate::graph::Uncalled;
use crate::model::{FunctionId, Marks};
use crate::names::FunctionFamilies;

/// Views fold levels and contexts, so each function is known here by the head of its family.
pub(super) struct Doubts<'a> {
    families: &'a FunctionFamilies,
    /// The functions whose callbacks were guessed, and the callbacks that they may have.
    callers: FxHashSet<FunctionId>,
    callbacks: FxHashSet<FunctionId>,
    /// The members of cycles that a guess may have broken.
    in_broken_cycle: FxHashSet<FunctionId>,
    /// The functions whose total is certain neither from their callers nor from their callees.
    unsettled: FxHashSet<FunctionId>,
}

impl<'a> Doubts<'a> {
    pub(super) fn new(
        job: &PartToStrip,
        shares: &Shares,
        uncalled: &Uncalled,
        families: &'a FunctionFamilies,
    ) -> Self {
        let callbacks = shares.guessed_callbacks.iter().map(|&it| families.head(it)).collect();
        let (callers, in_broken_cycle, unsettled) = Default::default();
        let mut doubts = Self { families, callers, callbacks, in_broken_cycle, unsettled };
        let has_estimates = shares.of_row.values().any(|load| load.marks != Marks::NONE);
        if has_estimates && job.graph.measures_calls() {
            doubts.add_callers(job, shares, uncalled);
            doubts.add_cycles(job);
        }
        doubts
    }

    /// What the guess leaves unknown about the calls from one kept function to another.
    pub(super) fn marks(&self, caller: FunctionId, callee: FunctionId) -> Marks {
        let (caller, callee) = (self.families.head(caller), self.families.head(callee));
        let may_lack_calls = self.callers.contains(&caller) && self.callbacks.contains(&callee);
        let may_recurse = [caller, callee].iter().all(|it| self.in_broken_cycle.contains(it));
        Marks::ESTIMATED_COUNT.when(may_lack_calls)
            | Marks::ESTIMATED_COST.when(may_lack_calls || may_recurse)
    }

    /// Whether the pairs that are left give only an estimate of a function's total.
    pub(super) fn has_guessed_pairs(&self, function: FunctionId) -> bool {
        let head = self.families.head(function);
        self.unsettled.contains(&head) || self.in_broken_cycle.contains(&head)
    }

    /// Whether any of this concerns a function's records.
    pub(super) fn concern(&self, function: FunctionId) -> bool {
        self.callers.contains(&self.families.head(function)) || self.has_guessed_pairs(function)
    }

    fn add_callers(&mut self, job: &PartToStrip, shares: &Shares, uncalled: &Uncalled) {
        let (graph, families) = (&job.graph, self.families);
        let head = |node| families.head(graph.function(node));
        let mut is_called = vec![false; job.part.function_bound()];
        let (mut with_estimates, mut uneven) = (FxHashSet::default(), FxHashSet::default());
        for edge in graph.edges().iter().filter(|edge| !job.is_removed[edge.caller]) {
            is_called[head(edge.callee).index()] = true;
        }
        for (&row, load) in &shares.of_row {
            for callback in load.callbacks() {
                is_called[families.head(callback).index()] = true;
            }
            let caller = head(graph.edge_of(row).caller);
            self.callers.extend(load.is_guess().then_some(caller));
            if load.marks != Marks::NONE {
                with_estimates.insert(caller);
                uneven.extend(load.is_uneven.then_some(caller));
            }
        }

        let roots = graph.nodes().filter(|&node| uncalled.may_have_root(&[node])).map(head);
        let orphans = shares.without_caller.callbacks();
        let with_unknown_callers =
            roots.chain(orphans.map(|it| families.head(it))).chain(self.callbacks.iter().copied());
        self.unsettled = with_unknown_callers
            .filter(|it| with_estimates.contains(it))
            .filter(|it| is_called[it.index()] || uneven.contains(it))
            .collect();
    }

    /// Levels say which calls re-enter, with or without their cycle.
    fn add_cycles(&mut self, job: &PartToStrip) {
        if self.callers.is_empty() || job.graph.has_levels() {
            return;
        }
        let topology = job.graph.topology();
        for nodes in topology.components().map(|it| topology.members(it)) {
            let members = nodes.iter().map(|&node| self.families.head(job.graph.function(node)));
            if members.len() > 1
                && members.clone().any(|it| self.callers.contains(&it))
                && members.clone().any(|it| self.callbacks.contains(&it))
            {
                self.in_broken_cycle.extend(members);
            }
        }
    }
}
