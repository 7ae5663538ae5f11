//! The callers of a function at every distance, and how much of its cost each covers.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::{Chain, Hop};
use super::choice::MAIN_WAY;
use super::lookahead::TELLING_COUNT;
use crate::analysis::view::coverage::{FractionalCost, coverage};
use crate::analysis::view::forest::SpanningForest;
use crate::analysis::{StartUp, View};
use crate::graph::{Direction, Stacked};
use crate::model::ColdSort;
use crate::names::Fold;

pub struct Caller {
    pub node: usize,
    /// The number of calls on the costliest path from it to the function.
    pub distance: usize,
    /// How much of the function's inclusive cost is spent below this caller.
    pub covers: FractionalCost,
}

/// Nearest first, without start-up frames.
pub(super) fn of(view: &View, node: usize, chain: &Chain) -> Vec<Caller> {
    let (mut covered, heaviest) = match view.graph.stacked() {
        Some(stacked) => of_stacks(view, stacked, node),
        None => (covered_by_edges(view, node, chain), heaviest_paths(view, node, chain)),
    };
    let false_callers = keep_to_stated_totals(view, node, &mut covered, &heaviest);
    let (whole, start_up) = (view.costs().inclusive(node).value as f64, StartUp::find(view));
    let mut distances = vec![0; view.graph.nodes().len()];
    let mut callers = Vec::new();
    for &caller in &heaviest.order {
        if let Some(edge) = heaviest.edge_to[caller] {
            distances[caller] = distances[view.graph.edges()[edge].callee] + 1;
            let covers =
                FractionalCost { value: covered[caller].value.min(whole), ..covered[caller] };
            callers.push(Caller { node: caller, distance: distances[caller], covers });
        }
    }
    callers
        .retain(|caller| !start_up.contains(caller.node) && !false_callers.contains(&caller.node));
    callers.cold_sort_by_key(|caller| {
        (caller.distance, Reverse(caller.covers.value as u64), view.name(caller.node))
    });
    callers
}

/// By node, the cost that it covers, and the paths to the function.
type Paths = (Vec<FractionalCost>, SpanningForest);

/// The calls that re-enter a function have no cost of their own to follow. So a member of a cycle
/// gets the share that the chain leads through it, and of the rest as much as it has of the cycle.
fn covered_by_edges(view: &View, node: usize, chain: &Chain) -> Vec<FractionalCost> {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let mut covered = coverage(view, &[node], Direction::Incoming);
    let (shares, whole) = (shares_of(&chain.hops), costs.inclusive(node).value as f64);
    // Above the last multiplier, the way no longer matters to the count.
    let multiplies = |hop: &Hop| hop.factor > 1.0 || hop.cycle.is_some();
    let way =
        &chain.hops[..chain.known_hops().iter().rposition(multiplies).map_or(0, |last| last + 1)];
    let followed =
        way.last().filter(|hop| hop.cycle.is_none()).map_or(0.0, |hop| whole * hop.share);
    // Where nearly all of many calls take one way, the other callers on it lead elsewhere.
    let is_main_way =
        followed >= MAIN_WAY * whole && view.graph.calls(node) as f64 >= TELLING_COUNT;
    let main_way = if is_main_way { way } else { &[] };
    let on_main_way = shares_of(main_way);
    let callees = main_way.iter().flat_map(|hop| hop.through.into_iter().chain([hop.callee]));
    let beside =
        FxHashSet::from_iter(callees).into_iter().flat_map(|callee| topology.incoming(callee));
    let passed_over: FxHashSet<_> = beside.map(|edge| topology.ends(edge).0).collect();
    let mut is_above_all = vec![false; covered.len()];
    for members in view.graph.cycles() {
        let reached = members.iter().map(|&member| covered[member].value).fold(0.0, f64::max);
        let cycle = costs.component(topology.component_of(members[0])).value.max(1) as f64;
        let is_on_chain = members.iter().any(|member| shares.contains_key(member));
        let rest = if is_on_chain { (reached - followed).max(0.0) } else { reached };
        for &member in members.iter().filter(|_| reached > 0.0) {
            let total = costs.inclusive(member).value as f64;
            is_above_all[member] = total >= MAIN_WAY * cycle;
            let by_size = total / cycle * if is_above_all[member] { reached } else { rest };
            let guess = by_size.max(whole * shares.get(&member).unwrap_or(&0.0));
            let value = covered[member].value.max(guess.min(total).min(reached));
            covered[member] = FractionalCost { value, is_estimate: true };
        }
    }
    for (caller, covers) in covered.iter_mut().enumerate().filter(|(_, covers)| covers.is_estimate)
    {
        match on_main_way.get(&caller) {
            Some(&share) => {
                covers.value =
                    covers.value.max(whole * share).min(costs.inclusive(caller).value as f64);
            }
            None if passed_over.contains(&caller)
                && !shares.contains_key(&caller)
                && !is_above_all[caller] =>
            {
                covers.value = covers.value.min(whole - followed);
            }
            _ => {}
        }
    }
    covered
}

/// Pairs cannot tell the `exec` that runs a script from those that run its imports, but the paths of a
/// profile with stated totals can. They are fine enough only for a costly function, so they correct what
/// lies above the nearest such one. Returns the nodes that they show to be no callers.
fn keep_to_stated_totals(
    view: &View,
    node: usize,
    covered: &mut [FractionalCost],
    heaviest: &SpanningForest,
) -> FxHashSet<usize> {
    const LEAST_SHARE: f64 = 0.01;
    let (graph, mut false_callers) = (&view.graph, FxHashSet::default());
    let total = |node| view.costs().inclusive(node).value as f64;
    let is_anchor = |&&it: &&usize| {
        total(it) >= LEAST_SHARE * view.costs().total() as f64
            && (it == node || covered[it].value >= (1.0 - LEAST_SHARE) * total(node))
    };
    let is_in_cycle =
        |&it: &usize| graph.topology().members(graph.topology().component_of(it)).len() > 1;
    let applies = graph.has_stated_totals()
        && graph.stacked().is_none()
        && heaviest.order.iter().any(is_in_cycle);
    let Some(&anchor) = heaviest.order.iter().find(is_anchor).filter(|_| applies) else {
        return false_callers;
    };
    let paths = crate::analysis::Paths::new(view, Fold::default(), 0.01);
    let share_above = paths.shares_above(graph.function(anchor));
    let mut is_above = vec![false; covered.len()];
    for &caller in &heaviest.order {
        let callee = heaviest.edge_to[caller].map(|edge| graph.edges()[edge].callee);
        is_above[caller] = callee.is_some_and(|callee| callee == anchor || is_above[callee]);
        if is_above[caller] && covered[caller].is_estimate && callee != Some(anchor) {
            covered[caller].value = total(node) * share_above(graph.function(caller));
            false_callers.extend((covered[caller].value == 0.0).then_some(caller));
        }
    }
    false_callers
}

/// Within a cycle, they follow the chain.
fn heaviest_paths(view: &View, node: usize, chain: &Chain) -> SpanningForest {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let calls: FxHashMap<_, _> =
        chain.hops.iter().rev().map(|hop| ((hop.caller, hop.callee), hop.share)).collect();
    SpanningForest::grow(topology, &[node], Direction::Incoming, |edge| {
        let is_main_way = calls.get(&topology.ends(edge)).is_some_and(|&share| share > 0.5);
        let is_in_cycle = topology.is_internal(edge);
        Some((
            is_main_way && is_in_cycle,
            view.rank(costs.edge(edge)),
            view.graph.edges()[edge].count,
        ))
    })
}

/// By node: the share of the calls that has come to it, where it is first passed.
fn shares_of(hops: &[Hop]) -> FxHashMap<usize, f64> {
    let nodes = |hop: &Hop| hop.through.into_iter().chain([hop.caller]);
    hops.iter().rev().flat_map(|hop| nodes(hop).map(|node| (node, hop.share))).collect()
}

fn of_stacks(view: &View, stacked: &Stacked, node: usize) -> Paths {
    let (graph, stacks, totals) = (&view.graph, stacked.stacks, stacked.totals(view.metric()));
    // By stack: the function's cost in the longer stacks that start with it (`below`), and the
    // same with the stack's own last frame included (`reached`).
    let (mut below, mut reached) = (vec![0_u64; stacks.len()], vec![0; stacks.len()]);
    let mut leads_there = vec![false; stacks.len()];
    let mut is_taken = vec![false; graph.edges().len()];
    for stack in stacks.all().rev() {
        let is_there = stacked.node(stack) == node;
        reached[stack] = if is_there { totals[stack] } else { below[stack] };
        if let Some((parent, edge)) = stacks.parent(stack).zip(stacked.edge(stack))
            && (is_there || leads_there[stack])
        {
            below[parent] = below[parent].saturating_add(reached[stack]);
            (leads_there[parent], is_taken[edge]) = (true, true);
        }
    }
    let covered = stacked.totals_by(&below, graph.nodes().len(), |stack| Some(stacked.node(stack)));
    let weights = stacked.totals_by(&reached, graph.edges().len(), |stack| stacked.edge(stack));
    let weight = |edge: usize| is_taken[edge].then_some(weights[edge]);
    (
        covered.into_iter().map(|cost| stacked.amount(cost).into()).collect(),
        SpanningForest::grow(graph.topology(), &[node], Direction::Incoming, weight),
    )
}
