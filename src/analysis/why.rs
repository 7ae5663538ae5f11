//! Why a function is called so often: which callers cause its cost, and where its calls multiply.
//!
//! [`CallerPaths`] finds the callers of an [`Explanation`]. Its [`Multiplier`] is the step at which
//! the call count grows most, along a chain of [`ChainNode`]s from the function upward.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::view::coverage::{FractionalCost, coverage};
use super::view::forest::SpanningForest;
use super::{Site, View};
use crate::graph::{Amount, Direction, Edge, Stacked, apportion};
use crate::model::{FunctionId, IndexMap, Marks, Position};
use crate::names::Owner;

pub struct Explanation {
    /// Nearest first.
    pub callers: Vec<Caller>,
    pub multiplier: Option<Multiplier>,
}

pub struct Caller {
    pub node: usize,
    /// The number of calls on the costliest path from it to the function.
    pub distance: usize,
    /// How much of the function's inclusive cost is spent below this caller.
    pub covers: FractionalCost,
}

/// The call site that makes most calls for each time its function is entered.
#[derive(Clone, Copy)]
pub struct Multiplier<S = Site> {
    pub caller: usize,
    pub callee: usize,
    pub site: S,
    /// The function of a library that the caller reaches the callee through.
    pub through: Option<usize>,
    /// How often the caller is entered, or in a recursion the callee from outside it.
    pub entries: Amount,
    pub is_recursion: bool,
    pub calls: Amount,
}

pub fn explain(view: &View, node: usize) -> Explanation {
    let paths = match view.graph.stacked() {
        Some(stacked) => CallerPaths::of_stacks(view, stacked, node),
        None => CallerPaths::of_edges(view, node),
    };
    let whole = view.costs().inclusive(node).value as f64;
    let mut distances = vec![0; view.graph.nodes().len()];
    let mut callers = Vec::new();
    for &caller in &paths.heaviest.order {
        if let Some(edge) = paths.heaviest.edge_to[caller] {
            distances[caller] = distances[view.graph.edges()[edge].callee] + 1;
            let covers = paths.covered[caller];
            let covers = FractionalCost { value: covers.value.min(whole), ..covers };
            callers.push(Caller { node: caller, distance: distances[caller], covers });
        }
    }
    callers.sort_by_key(|caller| {
        (caller.distance, Reverse(caller.covers.value as u64), view.name(caller.node))
    });
    let multiplier = view
        .graph
        .counts_calls()
        .then(|| {
            multiplier(
                &mut BusiestCallSites::new(view),
                &caller_chain(view, &|it| paths.is_taken[it], node),
            )
        })
        .flatten();
    Explanation { callers, multiplier }
}

/// Only the multipliers of [`explain`], for as many of `nodes` as fit within `effort`. Examining
/// one stack or one edge takes one unit of effort.
pub(super) fn multipliers(
    view: &View,
    nodes: impl Iterator<Item = usize>,
    effort: usize,
) -> Vec<(usize, Option<Multiplier>)> {
    const EFFORT_PER_CHAIN_NODE: usize = 10;
    let (topology, stacked) = (view.graph.topology(), view.graph.stacked());
    let (mut sites, mut left) = (BusiestCallSites::new(view), effort);
    let answer = |node| {
        let chain = match stacked {
            Some(stacked) => {
                left = left.checked_sub(stacked.stacks.len())?;
                let paths = CallerPaths::of_stacks(view, stacked, node);
                caller_chain(view, &|edge| paths.is_taken[edge], node)
            }
            None => caller_chain(view, &|edge| may_lead_to(view, node, edge), node),
        };
        let effort_at =
            |member: &ChainNode| EFFORT_PER_CHAIN_NODE + topology.incoming(member.node).count();
        left = left.checked_sub(chain.iter().map(effort_at).sum())?;
        Some((node, multiplier(&mut sites, &chain)))
    };
    nodes.filter(|_| view.graph.counts_calls()).map_while(answer).collect()
}

fn may_lead_to(view: &View, node: usize, edge: usize) -> bool {
    let (costs, Edge { caller, callee, .. }) = (view.costs(), view.graph.edges()[edge]);
    // pstats lists built-ins, whose most frequent caller may have nothing to do with their cost. So
    // a call with under 1% of its callee's cost is ignored.
    let is_negligible = view.graph.has_stated_totals()
        && costs.flow(edge).all() < costs.inclusive(callee).value / 100;
    // A call that only re-enters leads to the function only if it is the function's recursion.
    view.rank(costs.edge(edge)).is_some() && !is_negligible || callee == node || callee == caller
}

/// The call paths that lead to one function.
struct CallerPaths {
    /// By node.
    covered: Vec<FractionalCost>,
    heaviest: SpanningForest,
    /// By edge: whether it may lie on one of the paths.
    is_taken: Vec<bool>,
}

impl CallerPaths {
    fn of_edges(view: &View, node: usize) -> Self {
        let heaviest = view.heaviest_paths(&[node], Direction::Incoming);
        let is_taken =
            (0..view.graph.edges().len()).map(|edge| may_lead_to(view, node, edge)).collect();
        Self { covered: coverage(view, &[node], Direction::Incoming), heaviest, is_taken }
    }

    fn of_stacks(view: &View, stacked: &Stacked, node: usize) -> Self {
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
        let covered =
            stacked.totals_by(&below, graph.nodes().len(), |stack| Some(stacked.node(stack)));
        let weights = stacked.totals_by(&reached, graph.edges().len(), |stack| stacked.edge(stack));
        let weight = |edge: usize| is_taken[edge].then_some(weights[edge]);
        Self {
            covered: covered.into_iter().map(|cost| stacked.amount(cost).into()).collect(),
            heaviest: SpanningForest::grow(graph.topology(), &[node], Direction::Incoming, weight),
            is_taken,
        }
    }
}

/// A function in the chain of callers, with the edges that lead into it.
struct ChainNode {
    node: usize,
    /// Of the edges from functions that are already in the chain, the one with most calls.
    recursion: Option<usize>,
    /// The other edges, ordered from most calls to fewest.
    entries: Vec<usize>,
}

/// Follows the edges with most calls upward.
fn caller_chain(view: &View, is_taken: &dyn Fn(usize) -> bool, node: usize) -> Vec<ChainNode> {
    let (topology, edges) = (view.graph.topology(), view.graph.edges());
    let (mut chain, mut seen, mut next) = (Vec::new(), FxHashSet::default(), Some(node));
    while let Some(node) = next {
        seen.insert(node);
        let taken = topology.incoming(node).filter(|&edge| is_taken(edge));
        let (recursive, mut entries): (Vec<_>, Vec<_>) =
            taken.partition(|&edge| seen.contains(&edges[edge].caller));
        entries.sort_by_key(|&edge| (Reverse(edges[edge].count), edge));
        next = entries.first().map(|&edge| edges[edge].caller);
        chain.push(ChainNode {
            node,
            recursion: recursive.into_iter().max_by_key(|&edge| edges[edge].count),
            entries,
        });
    }
    chain
}

/// The step of the chain where the call count grows most. A loop in a library is blamed on the
/// user's line that leads there, if there is one.
fn multiplier(sites: &mut BusiestCallSites, chain: &[ChainNode]) -> Option<Multiplier> {
    let (view, edges) = (sites.view, sites.view.graph.edges());
    let is_users = |node| view.owner(node) == Owner::User;
    let last_of_users = chain.iter().rposition(|member| is_users(member.node)).unwrap_or(0);
    let may_be_named = |node| last_of_users == 0 || is_users(node);
    let (mut best, mut largest_factor) = (None, 1.0);
    // A loop cannot cause more calls than the lowest call count of a step below it.
    let mut fewest_calls = u64::MAX;
    // The function that the library code in the chain calls, and how often.
    let mut callback: Option<(usize, Amount)> = None;
    for member in chain {
        let mut steps = Vec::new();
        if let Some(caller) =
            member.recursion.map(|edge| edges[edge].caller).filter(|&caller| may_be_named(caller))
        {
            let entries = member.entries.iter().map(|&edge| view.calls_along(edge)).sum();
            let step = sites.step(caller, member.node, entries);
            steps.extend(step.map(|step| Step { is_recursion: true, ..step }));
        }
        if let Some((_, calls)) = &mut callback {
            // The chain goes on through one of the callers, which gets a share by call count.
            let counts: Vec<_> = member.entries.iter().map(|&edge| edges[edge].count).collect();
            calls.value = apportion(calls.value, &counts).first().copied().unwrap_or(0);
            calls.is_estimate |= counts.len() > 1;
        }
        if let Some(&edge) = member.entries.first() {
            let caller = edges[edge].caller;
            if may_be_named(caller) {
                let callback = callback.take();
                steps.extend(sites.step(caller, member.node, view.calls(caller)).map(|step| {
                    match callback {
                        Some((callee, calls)) if calls.value > step.calls.value => {
                            Step { callee, calls, through: Some(member.node), ..step }
                        }
                        _ => step,
                    }
                }));
            } else {
                callback.get_or_insert((member.node, view.calls_along(edge)));
            }
        }
        for step in steps {
            let factor = step.calls.value.min(fewest_calls) as f64 / step.entries.value as f64;
            if factor > largest_factor {
                (best, largest_factor) = (Some(step), factor);
            }
        }
        if callback.is_none() {
            fewest_calls = fewest_calls.min(view.graph.calls(member.node));
        }
    }
    let Step { caller, callee, site, through, entries, is_recursion, calls } = best?;
    let site = Site::new(view, caller, site);
    Some(Multiplier { caller, callee, site, through, entries, is_recursion, calls })
}

type Step = Multiplier<Position>;

struct BusiestCallSites<'a> {
    view: &'a View<'a>,
    /// For each callee, the line that calls it most.
    of_caller: FxHashMap<usize, FxHashMap<FunctionId, (Position, Amount)>>,
}

impl<'a> BusiestCallSites<'a> {
    fn new(view: &'a View<'a>) -> Self {
        Self { view, of_caller: FxHashMap::default() }
    }

    fn step(&mut self, caller: usize, callee: usize, entries: Amount) -> Option<Step> {
        let (graph, body) = (&self.view.graph, self.view.graph.body(caller)?);
        let sites = self.of_caller.entry(caller).or_insert_with(|| {
            let mut sites: IndexMap<(FunctionId, Position), Amount> = IndexMap::default();
            for (call, _) in body.calls() {
                let sum = sites.entry((call.callee, call.site)).or_default();
                sum.value = sum.value.saturating_add(call.count);
                sum.is_estimate |= call.marks.contains(Marks::ESTIMATED_COUNT);
            }
            sites.sort_by_cached_key(|_, calls| calls.value);
            sites.into_iter().map(|((callee, site), calls)| (callee, (site, calls))).collect()
        });
        let &(site, calls) = sites.get(&graph.function(callee))?;
        let entries = Amount { value: entries.value.max(1), ..entries };
        Some(Step { caller, callee, site, through: None, entries, is_recursion: false, calls })
    }
}
