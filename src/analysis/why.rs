//! Why a function is called so often: who is behind its cost, and where its calls multiply.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::View;
use super::coverage::{Portion, coverage};
use super::forest::Forest;
use crate::graph::{Amount, Direction, Edge, Stacked};
use crate::model::{IndexMap, Marks, Position};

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
    pub covers: Portion,
}

/// The call site that makes most calls for each time its function is entered.
#[derive(Clone, Copy)]
pub struct Multiplier {
    pub caller: usize,
    pub callee: usize,
    pub site: Position,
    /// How often the caller is entered, or in a recursion the callee from outside it.
    pub entries: Amount,
    pub is_recursion: bool,
    pub calls: Amount,
}

pub fn explain(view: &View, node: usize) -> Explanation {
    let ways = match view.graph.stacked() {
        Some(stacked) => Ways::of_stacks(view, stacked, node),
        None => Ways::of_edges(view, node),
    };
    let whole = view.costs().inclusive(node).value as f64;
    let mut distances = vec![0; view.graph.nodes().len()];
    let mut callers = Vec::new();
    for &caller in &ways.heaviest.order {
        if let Some(edge) = ways.heaviest.edge_to[caller] {
            distances[caller] = distances[view.graph.edges()[edge].callee] + 1;
            let covers = ways.covered[caller];
            let covers = Portion { value: covers.value.min(whole), ..covers };
            callers.push(Caller { node: caller, distance: distances[caller], covers });
        }
    }
    callers.sort_by_key(|it| (it.distance, Reverse(it.covers.value as u64), view.name(it.node)));
    let multiplier = view.graph.counts_calls().then(|| multiplier(view, &ways, node)).flatten();
    Explanation { callers, multiplier }
}

/// The ways that lead to one function.
struct Ways {
    /// By node.
    covered: Vec<Portion>,
    heaviest: Forest,
    /// By edge: whether it may lie on one.
    is_taken: Vec<bool>,
}

impl Ways {
    fn of_edges(view: &View, node: usize) -> Self {
        let heaviest = view.heaviest_ways(&[node], Direction::Incoming);
        // pstats lists built-ins, whose most frequent caller may have nothing to do with their cost.
        let is_trifle = |index, edge: &Edge| {
            let least = view.costs().inclusive(edge.callee).value / 100;
            view.graph.has_stated_totals() && view.costs().flow(index).all() < least
        };
        // A call that only re-enters leads to the function only if it is the function's recursion.
        let is_taken = |(index, edge): (usize, &Edge)| {
            view.rank(view.costs().edge(index)).is_some() && !is_trifle(index, edge)
                || edge.callee == node
                || edge.callee == edge.caller
        };
        let is_taken = view.graph.edges().iter().enumerate().map(is_taken).collect();
        Self { covered: coverage(view, &[node], Direction::Incoming), heaviest, is_taken }
    }

    fn of_stacks(view: &View, stacked: &Stacked, node: usize) -> Self {
        let (graph, stacks, totals) = (&view.graph, stacked.stacks, stacked.totals(view.metric()));
        // By stack: the function's cost in the longer stacks, and in those with its last frame.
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
        let covered = stacked.totals_by(&below, graph.nodes().len(), |it| Some(stacked.node(it)));
        let weights = stacked.totals_by(&reached, graph.edges().len(), |it| stacked.edge(it));
        let weight = |edge: usize| is_taken[edge].then_some(weights[edge]);
        Self {
            covered: covered.into_iter().map(|it| Amount::measured(it).into()).collect(),
            heaviest: Forest::grow(graph.topology(), &[node], Direction::Incoming, weight),
            is_taken,
        }
    }
}

/// Follows the edges with most calls upward, and finds the step where the count grows most.
fn multiplier(view: &View, ways: &Ways, mut callee: usize) -> Option<Multiplier> {
    let (topology, edges) = (view.graph.topology(), view.graph.edges());
    let (mut best, mut largest_factor) = (None, 1.0);
    // A loop cannot be to blame for more calls than come through the narrowest step below it.
    let mut narrowest = u64::MAX;
    let mut seen = FxHashSet::from_iter([callee]);
    loop {
        let is_taken = |&edge: &usize| ways.is_taken[edge];
        let (recursive, from_outside): (Vec<usize>, Vec<usize>) = topology
            .incoming(callee)
            .filter(is_taken)
            .partition(|&it| seen.contains(&edges[it].caller));
        let main_caller = |among: &[usize]| {
            among.iter().map(|&it| edges[it]).max_by_key(|it| it.count).map(|it| it.caller)
        };
        let entries = from_outside.iter().map(|&edge| view.calls_along(edge)).sum();
        let recursion = main_caller(&recursive).and_then(|it| step(view, it, callee, entries));
        let caller = main_caller(&from_outside);
        let steps = [
            recursion.map(|step| Multiplier { is_recursion: true, ..step }),
            caller.and_then(|caller| step(view, caller, callee, view.calls(caller))),
        ];
        for step in steps.into_iter().flatten() {
            let factor = step.calls.value.min(narrowest) as f64 / step.entries.value as f64;
            if factor > largest_factor {
                (best, largest_factor) = (Some(step), factor);
            }
        }
        narrowest = narrowest.min(view.graph.calls(callee));
        let Some(caller) = caller else { return best };
        callee = caller;
        seen.insert(callee);
    }
}

/// The line of `caller` that calls `callee` most.
fn step(view: &View, caller: usize, callee: usize, entries: Amount) -> Option<Multiplier> {
    let calls = view.graph.body(caller)?.calls().map(|(call, _)| call);
    let mut sites: IndexMap<Position, Amount> = IndexMap::default();
    for call in calls.filter(|call| call.callee == view.graph.function(callee)) {
        let sum = sites.entry(call.site).or_default();
        sum.value = sum.value.saturating_add(call.count);
        sum.is_estimate |= call.marks.contains(Marks::ESTIMATED_COUNT);
    }
    let (site, calls) = sites.into_iter().max_by_key(|(_, calls)| calls.value)?;
    let entries = Amount { value: entries.value.max(1), ..entries };
    Some(Multiplier { caller, callee, site, entries, is_recursion: false, calls })
}
