//! Recursion levels that cannot be true.
//!
//! With `--instr-atstart=no`, Callgrind learns of the functions that were running already only when
//! they return, and then invents their calls without a level. Say it starts at the end of the stack
//! `main a b a b`. It then writes `a → b` twice and `b → a` once, all as calls that enter a function
//! that is not running, and each with the whole cost.
//!
//! Such calls form a cycle. True ones can too, if `a` and `b` are each sometimes the first to run.
//! But those obey two laws:
//!
//! - The calls that enter a member cost no more than those that enter the cycle.
//! - While `a` runs because `b` has called it, no call from `a` enters `b`. So the calls between the
//!   two cost no more than all that enter `a`.
//!
//! After a second start it errs the other way: it takes the functions that were running at the stop
//! for running still, and gives them a level. But a call that re-enters closes a cycle.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::sums::Sums;
use super::{Amount, CallGraph, Topology};
use crate::model::{Caveat, FunctionId, Marks, Metric};

/// Whether a call re-enters a node from outside its cycle, and no filter can have broken that cycle.
pub(super) fn has_stray_reentry(graph: &CallGraph, sums: &Sums, node: usize) -> bool {
    let (topology, header) = (graph.topology(), graph.part.header());
    let is_stray = |edge: usize| {
        sums.flows[edge].reentering > 0
            && !topology.is_internal(edge)
            && graph.edges()[edge].marks == Marks::NONE
    };
    topology.incoming(node).any(is_stray)
        && !(header.is_selected() || header.has_moved_cost() || header.has(Caveat::CostDiscarded))
}

/// By node: whether it is in a cycle of entering calls that breaks a law.
pub(super) fn find(
    graph: &CallGraph,
    sums: &Sums,
    uncalled: impl Fn(usize) -> Amount,
) -> Vec<bool> {
    let topology = graph.topology();
    let mut is_contradicted = vec![false; graph.nodes().len()];
    let entering = |node: usize| {
        let edges = topology.incoming(node).filter(|&edge| sums.flows[edge].entering > 0);
        edges.filter(move |&edge| topology.ends(edge).0 != node)
    };
    let within_cycles = graph.cycles().flatten().flat_map(|&node| entering(node));
    let within_cycles = within_cycles.filter(|&edge| topology.is_internal(edge));
    let costs: FxHashMap<_, _> =
        within_cycles.map(|edge| (topology.ends(edge), sums.flows[edge].entering)).collect();
    if costs.is_empty() {
        return is_contradicted;
    }

    let cycles = Topology::new(graph.nodes().len(), costs.keys().copied());
    for members in cycles.components().map(|it| cycles.members(it)).filter(|it| it.len() > 1) {
        let is_member = |node| cycles.component_of(node) == cycles.component_of(members[0]);
        let cost_into = |node: usize, counts: &dyn Fn(usize) -> bool| {
            let edges = entering(node).filter(|&edge| counts(topology.ends(edge).0));
            let costs = edges.map(|edge| {
                Amount::new(sums.flows[edge].entering, sums.edge(graph, edge).is_estimate)
            });
            costs.fold(uncalled(node), Amount::plus)
        };
        let whole: Amount = members.iter().map(|&node| cost_into(node, &|it| !is_member(it))).sum();
        let breaks_law = |&node: &usize| {
            let total = cost_into(node, &|_| true);
            let exceeds_total = |edge| {
                let (caller, _) = topology.ends(edge);
                let back = costs.get(&(node, caller)).copied().unwrap_or(0);
                sums.flows[edge].entering.saturating_add(back) > total.value
            };
            // Shares need not obey the laws.
            !(whole.is_estimate || total.is_estimate)
                && (total.value > whole.value || entering(node).any(exceeds_total))
        };
        if members.iter().any(breaks_law) {
            members.iter().for_each(|&node| is_contradicted[node] = true);
        }
    }
    is_contradicted
}

impl CallGraph<'_> {
    /// The functions whose levels the first event contradicts. A filter that shares out their calls
    /// must mark them first, since the shares no longer show it.
    pub(crate) fn with_false_levels(&self) -> Vec<FunctionId> {
        if !self.has_levels() || self.stacked().is_some() {
            return Vec::new();
        }
        let metric = Metric::of_column(self.part.header(), 0);
        let sums = Sums::new(self, &metric);
        let uncalled = LazyCell::new(|| sums.uncalled(self, &metric));
        let is_contradicted = find(self, &sums, |node| uncalled[node]);
        let is_false =
            |&node: &usize| is_contradicted[node] || has_stray_reentry(self, &sums, node);
        self.nodes().filter(is_false).map(|node| self.function(node)).collect()
    }
}
