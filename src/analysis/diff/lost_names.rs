//! Telling a function that is gone from one that has only lost its name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diff, Side};
use crate::analysis::View;
use crate::model::{IndexMap, Topic};
use crate::names::{LEAST_LOST_SHARE, base_name, nameless_shares};

impl<'a> Diff<'a> {
    /// The object in which `side` has nameless code that may be some of `nodes`. Those are of the
    /// other side, and only the ones that `side` lacks count.
    pub(super) fn object_hiding(&self, side: Side, nodes: &[usize]) -> Option<&'a [u8]> {
        let (here, other) = (self.view(side), self.view(side.other()));
        let nodes = FxHashSet::from_iter(nodes.iter().copied());
        // By the name of their object: the share of the cost that the missing functions had.
        let mut missing: IndexMap<&[u8], f64> = IndexMap::default();
        for change in self.changes.iter().filter(|change| change.figures(side).is_none()) {
            let Some(figures) = change.figures(side.other()).filter(|it| nodes.contains(&it.node))
            else {
                continue;
            };
            *missing.entry(object_name(other, figures.node)).or_default() +=
                figures.own as f64 / other.costs().total().max(1) as f64;
        }
        if missing.is_empty() {
            return None;
        }

        let [nameless_here, nameless_there] = [here, other].map(nameless_by_name);
        let [objects_here, objects_there] = [here, other].map(|view| {
            FxHashSet::from_iter(view.graph.nodes().map(|node| object_name(view, node)))
        });
        let may_hide = |name: &[u8], share: f64, (home, cost): (&&[u8], &f64)| {
            // A new build may have another name, such as `app-new` for `app-old`.
            let is_renamed = !objects_here.contains(home) && !objects_there.contains(name);
            let growth = share - nameless_there.get(home).unwrap_or(&0.0);
            (name == *home || is_renamed) && growth >= LEAST_LOST_SHARE.max(cost / 2.0)
        };
        let suspects = nameless_here
            .into_iter()
            .filter(|&(name, share)| missing.iter().any(|it| may_hide(name, share, it)));
        suspects.map(|(name, _)| name).min()
    }

    /// A caller of these old nodes whose self cost grew by at least half of what those spent
    /// themselves, as when they were inlined into it. It is a node of the new profile.
    pub(super) fn caller_absorbing(&self, nodes: &[usize]) -> Option<usize> {
        let (graph, costs) = (&self.old.graph, self.old.costs());
        let own: u64 = nodes.iter().map(|&node| costs.own(node)).sum();
        if (own as f64) < LEAST_LOST_SHARE * costs.total() as f64 {
            return None;
        }
        let calls = nodes.iter().flat_map(|&node| graph.topology().incoming(node));
        let callers = FxHashSet::from_iter(calls.map(|edge| graph.edges()[edge].caller));
        let mut in_both = self.changes.iter().filter_map(|change| change.old.zip(change.new));
        let caller = in_both.find(|(old, new)| {
            callers.contains(&old.node) && 2 * self.difference(old.own, new.own) >= own.into()
        });
        caller.map(|(_, new)| new.node)
    }
}

/// Builds lie in different folders, so objects are compared by their names.
fn object_name<'a>(view: &View<'a>, node: usize) -> &'a [u8] {
    base_name(view.symbols.object_of(view.graph.function(node)))
}

/// By the name of an object: the share of the cost that its nameless code may hide.
fn nameless_by_name<'a>(view: &View<'a>) -> FxHashMap<&'a [u8], f64> {
    let present = nameless_shares(view.symbols, view.part).into_iter();
    let present = present.map(|(object, share)| (view.symbols.object(object), share));
    let removed = view.part.header().notes(Topic::RemovedNameless).map(|path| (path, 1.0));
    let mut shares = FxHashMap::default();
    for (path, share) in present.chain(removed) {
        *shares.entry(base_name(path)).or_default() += share;
    }
    shares
}
