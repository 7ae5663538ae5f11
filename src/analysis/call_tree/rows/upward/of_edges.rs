//! The ways up pairs of caller and callee.
//!
//! The callers of a leaf have exact costs. Above those, a way has only a part of a function's total,
//! and is divided as that total is among the callers. That is an estimate, unless there is only one.

use rustc_hash::FxHashSet;

use super::Way;
use crate::analysis::view::coverage::coverage;
use crate::analysis::{Repeat, View};
use crate::graph::{Amount, Direction};
use crate::model::IndexMap;

/// As with stacks, a leaf does not get the cost of another that runs below it.
pub(super) fn leaves(view: &View, leaves: &[usize]) -> Vec<Way<()>> {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let is_leaf = FxHashSet::from_iter(leaves.iter().copied());
    let in_leaves = (leaves.len() > 1).then(|| coverage(view, leaves, Direction::Incoming));
    let cost_of = |node: usize| {
        let Some(in_leaves) = &in_leaves else { return costs.inclusive(node) };
        let others = topology.onward(node, Direction::Outgoing);
        let others =
            others.filter(|(_, callee)| !is_leaf.contains(callee)).map(|(edge, callee)| {
                let whole = costs.inclusive(callee).value;
                let rest = whole.saturating_sub(in_leaves[callee].value.round() as u64);
                let call = costs.edge(edge).unwrap_or(Amount::estimated(0));
                let mut cost = part_of(call, Amount::measured(rest), whole);
                cost.doubt_if(in_leaves[callee].is_estimate);
                cost
            });
        others.chain([view.own(node)]).sum::<Amount>().at_most(costs.inclusive(node).value)
    };
    let way = |&node: &usize| {
        let (own, calls) = (Some(costs.own(node)), Amount::default());
        Way { node, cost: cost_of(node), own, calls, repeat: None, rest: () }
    };
    leaves.iter().map(way).collect()
}

/// `way_down` starts with the way to extend, and goes on to its leaf.
pub(super) fn callers<'a>(
    view: &View,
    way_down: impl Iterator<Item = &'a Way<()>> + Clone,
) -> Vec<Way<()>> {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let Some(&Way { node, cost, own, .. }) = way_down.clone().next() else { return Vec::new() };
    let (component, is_leaf) = (topology.component_of(node), own.is_some());
    let in_cycle = way_down.map(|way| way.node);
    let passed: FxHashSet<_> =
        in_cycle.take_while(|&node| topology.component_of(node) == component).collect();

    let is_new = |&edge: &usize| {
        !passed.contains(&topology.ends(edge).0) && costs.edge(edge).is_some_and(|it| it.value > 0)
    };
    let mut edges = Vec::from_iter(topology.incoming(node).filter(is_new));
    let mut uncalled = costs.uncalled(node).value;
    let is_stuck = edges.is_empty() && uncalled == 0;
    let is_via_cycle =
        topology.members(component).len() > 1 && (is_stuck || !view.graph.measures_cycles());
    if is_via_cycle {
        // The cycle counts as one function.
        edges = topology.entering(component).filter(is_new).collect();
        let members = topology.members(component).iter();
        uncalled = members.map(|&it| costs.uncalled(it).value).fold(0, u64::saturating_add);
    }
    let call_cost = |edge: usize| costs.edge(edge).unwrap_or_default();
    let whole = edges.iter().map(|&edge| call_cost(edge).value).fold(uncalled, u64::saturating_add);
    let has_total = is_leaf && cost == costs.inclusive(node);

    let mut ways: IndexMap<usize, Way<()>> = IndexMap::default();
    for edge in edges {
        let ((caller, callee), nothing) = (topology.ends(edge), Amount::default());
        let way = ways.entry(caller).or_insert(Way {
            node: caller,
            cost: nothing,
            own: None,
            calls: nothing,
            repeat: Some(Repeat::ThroughCycle),
            rest: (),
        });
        way.cost = way.cost.plus(match has_total && !is_via_cycle {
            true => call_cost(edge).at_most(cost.value),
            false => part_of(cost, call_cost(edge), whole),
        });
        if callee == node {
            way.repeat = None;
            way.calls = if has_total { view.calls_along(edge) } else { nothing };
        }
    }
    ways.into_values().collect()
}

/// `cost` times `part` over `whole`. It is exact only if one of the two is the whole.
fn part_of(cost: Amount, part: Amount, whole: u64) -> Amount {
    if part.value >= whole {
        return cost;
    }
    let value = (u128::from(cost.value) * u128::from(part.value) / u128::from(whole)) as u64;
    let is_divided = cost.value != whole && part.value > 0;
    Amount::new(value, is_divided || cost.is_estimate || part.is_estimate)
}
