//! The callers of a function at every distance, and how much of its cost each covers.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::Chain;
use super::choice::MAIN_WAY;
use super::lookahead::TELLING_COUNT;
use crate::analysis::view::coverage::{FractionalCost, coverage};
use crate::analysis::view::forest::SpanningForest;
use crate::analysis::{StartUp, View};
use crate::graph::{Direction, Stacked};

pub struct Caller {
    pub node: usize,
    /// The number of calls on the costliest path from it to the function.
    pub distance: usize,
    /// How much of the function's inclusive cost is spent below this caller.
    pub covers: FractionalCost,
}

/// Nearest first, without start-up frames.
pub(super) fn of(view: &View, node: usize, chain: &Chain) -> Vec<Caller> {
    let (covered, heaviest) = match view.graph.stacked() {
        Some(stacked) => of_stacks(view, stacked, node),
        None => of_edges(view, node, chain),
    };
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
    callers.retain(|caller| !start_up.contains(caller.node));
    callers.sort_by_key(|caller| {
        (caller.distance, Reverse(caller.covers.value as u64), view.name(caller.node))
    });
    callers
}

/// By node, the cost that it covers, and the paths to the function.
type Paths = (Vec<FractionalCost>, SpanningForest);

/// The calls that re-enter a function have no cost of their own to follow. So a member of a cycle
/// gets the share that the chain leads through it, and of the rest as much as it has of the cycle.
fn of_edges(view: &View, node: usize, chain: &Chain) -> Paths {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let mut covered = coverage(view, &[node], Direction::Incoming);
    let shares: FxHashMap<_, _> = chain
        .hops
        .iter()
        .rev()
        .flat_map(|hop| hop.through.into_iter().chain([hop.caller]).map(|node| (node, hop.share)))
        .collect();
    let whole = costs.inclusive(node).value as f64;
    // Above the last multiplier, the way no longer matters to the count.
    let last = chain.known_hops().iter().rfind(|hop| hop.factor > 1.0 || hop.cycle.is_some());
    let followed = last.filter(|hop| hop.cycle.is_none()).map_or(0.0, |hop| whole * hop.share);
    // Where nearly all of many calls take one way, the other callers on it lead elsewhere.
    let shown = chain.known_hops().iter().filter(|hop| hop.calls.value as f64 >= TELLING_COUNT);
    let beside = shown
        .filter(|_| followed >= MAIN_WAY * whole)
        .flat_map(|hop| topology.incoming(hop.callee));
    let passed_over: FxHashSet<_> = beside.map(|edge| topology.ends(edge).0).collect();
    for members in view.graph.cycles() {
        let reached = members.iter().map(|&member| covered[member].value).fold(0.0, f64::max);
        let cycle = costs.component(topology.component_of(members[0])).value.max(1) as f64;
        let is_on_chain = members.iter().any(|member| shares.contains_key(member));
        let rest = if is_on_chain { (reached - followed).max(0.0) } else { reached };
        for &member in members.iter().filter(|_| reached > 0.0) {
            let total = costs.inclusive(member).value as f64;
            let is_above_all = total >= MAIN_WAY * cycle;
            let by_size = total / cycle * if is_above_all { reached } else { rest };
            let guess = by_size.max(whole * shares.get(&member).unwrap_or(&0.0));
            let mut value = covered[member].value.max(guess.min(total).min(reached));
            if passed_over.contains(&member) && !shares.contains_key(&member) && !is_above_all {
                value = value.min(rest);
            }
            covered[member] = FractionalCost { value, is_estimate: true };
        }
    }
    let calls: FxHashMap<_, _> =
        chain.hops.iter().rev().map(|hop| ((hop.caller, hop.callee), hop.share)).collect();
    let heaviest = SpanningForest::grow(topology, &[node], Direction::Incoming, |edge| {
        let is_main_way = calls.get(&topology.ends(edge)).is_some_and(|&share| share > 0.5);
        let is_in_cycle = topology.is_internal(edge);
        Some((
            is_main_way && is_in_cycle,
            view.rank(costs.edge(edge)),
            view.graph.edges()[edge].count,
        ))
    });
    (covered, heaviest)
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
