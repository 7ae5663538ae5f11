//! Why a function is called so often: who is behind its cost, and where its calls multiply.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::View;
use super::coverage::coverage;
use crate::graph::{Amount, Direction};
use crate::model::{IndexMap, Position};

pub struct Explanation {
    /// Nearest first.
    pub callers: Vec<Caller>,
    pub multiplier: Option<Multiplier>,
}

pub struct Caller {
    pub node: usize,
    /// The number of calls on the way from it that carries most cost.
    pub distance: usize,
    /// How much of the function's inclusive cost is spent below this caller.
    pub covers: Amount,
}

/// The call site that makes most calls for each time its function is entered.
#[derive(Clone, Copy)]
pub struct Multiplier {
    pub caller: usize,
    pub callee: usize,
    pub site: Position,
    /// How often the caller is entered, or in a recursion the callee from outside it.
    pub entries: u64,
    pub is_recursion: bool,
    pub calls: u64,
}

pub fn explain(view: &View, node: usize) -> Explanation {
    let topology = view.graph.topology();
    let covered = coverage(view, &[node], Direction::Incoming);
    let whole = view.costs().inclusive(node).value;
    let caller = |(caller, distance): (usize, usize)| {
        let component = topology.component_of(caller);
        let covers = Amount {
            value: covered[component].value.min(whole),
            // The profile does not say which member of a cycle the cost went through.
            is_estimate: covered[component].is_estimate || topology.members(component).len() > 1,
        };
        (distance > 0).then_some(Caller { node: caller, distance, covers })
    };
    let distances = distances(view, node);
    let mut callers: Vec<Caller> = distances.into_iter().enumerate().filter_map(caller).collect();
    callers.sort_by_key(|it| (it.distance, Reverse(it.covers.value), view.name(it.node)));
    Explanation {
        callers,
        multiplier: view.graph.counts_calls().then(|| multiplier(view, node)).flatten(),
    }
}

/// By node: how many calls above `node` it is, or 0 if it is no caller.
fn distances(view: &View, node: usize) -> Vec<usize> {
    let forest = view.heaviest_ways(&[node], Direction::Incoming);
    let mut distances = vec![0; view.graph.nodes().len()];
    for caller in forest.order {
        if let Some(edge) = forest.edge_to[caller] {
            distances[caller] = distances[view.graph.edges()[edge].callee] + 1;
        }
    }
    distances
}

/// Follows the edges with most calls upward, and finds the step where the count grows most.
fn multiplier(view: &View, mut callee: usize) -> Option<Multiplier> {
    let (topology, edges) = (view.graph.topology(), view.graph.edges());
    let factor = |step: &Multiplier| step.calls as f64 / step.entries as f64;
    let mut best: Option<Multiplier> = None;
    let mut seen = FxHashSet::from_iter([callee]);
    loop {
        let incoming = || topology.incoming(callee).map(|edge| edges[edge]);
        let heaviest =
            incoming().filter(|edge| !seen.contains(&edge.caller)).max_by_key(|edge| edge.count);
        let recursion =
            incoming().filter(|edge| seen.contains(&edge.caller)).max_by_key(|edge| edge.count);
        let steps = [
            recursion.and_then(|edge| {
                let from_outside = incoming().filter(|edge| !seen.contains(&edge.caller));
                let entries = from_outside.map(|edge| edge.count).fold(0, u64::saturating_add);
                Some(Multiplier { is_recursion: true, ..step(view, edge.caller, callee, entries)? })
            }),
            heaviest
                .and_then(|edge| step(view, edge.caller, callee, view.graph.calls(edge.caller))),
        ];
        for step in steps.into_iter().flatten() {
            if factor(&step) > best.as_ref().map_or(1.0, factor) {
                best = Some(step);
            }
        }
        let Some(edge) = heaviest else { return best };
        callee = edge.caller;
        seen.insert(callee);
    }
}

/// The line of `caller` that calls `callee` most.
fn step(view: &View, caller: usize, callee: usize, entries: u64) -> Option<Multiplier> {
    let calls = view.graph.body(caller)?.calls().map(|(call, _)| call);
    let mut sites: IndexMap<Position, u64> = IndexMap::default();
    for call in calls.filter(|call| call.callee == view.graph.function(callee)) {
        let count = sites.entry(call.site).or_default();
        *count = count.saturating_add(call.count);
    }
    let (site, calls) = sites.into_iter().max_by_key(|&(_, calls)| calls)?;
    Some(Multiplier { caller, callee, site, entries: entries.max(1), is_recursion: false, calls })
}
