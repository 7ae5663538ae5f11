//! Why a function is called so often: who is behind its cost, and where its calls multiply.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::view::coverage::{Portion, coverage};
use super::view::forest::Forest;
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
    /// The number of calls on the way from it that carries most cost.
    pub distance: usize,
    /// How much of the function's inclusive cost is spent below this caller.
    pub covers: Portion,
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
    let multiplier = view
        .graph
        .counts_calls()
        .then(|| multiplier(&mut Sites::new(view), &way_up(view, &|it| ways.is_taken[it], node)))
        .flatten();
    Explanation { callers, multiplier }
}

/// Only the multipliers of [`explain`], for as many of `nodes` as `effort` pays for.
/// A look at a stack or an edge costs one.
pub(super) fn multipliers(
    view: &View,
    nodes: impl Iterator<Item = usize>,
    effort: usize,
) -> Vec<(usize, Option<Multiplier>)> {
    const EFFORT_OF_A_STOP: usize = 10;
    let (topology, stacked) = (view.graph.topology(), view.graph.stacked());
    let (mut sites, mut left) = (Sites::new(view), effort);
    let answer = |node| {
        let stops = match stacked {
            Some(stacked) => {
                left = left.checked_sub(stacked.stacks.len())?;
                let ways = Ways::of_stacks(view, stacked, node);
                way_up(view, &|edge| ways.is_taken[edge], node)
            }
            None => way_up(view, &|edge| may_lead_to(view, node, edge), node),
        };
        let effort_at = |stop: &Stop| EFFORT_OF_A_STOP + topology.incoming(stop.node).count();
        left = left.checked_sub(stops.iter().map(effort_at).sum())?;
        Some((node, multiplier(&mut sites, &stops)))
    };
    nodes.filter(|_| view.graph.counts_calls()).map_while(answer).collect()
}

fn may_lead_to(view: &View, node: usize, edge: usize) -> bool {
    let (costs, Edge { caller, callee, .. }) = (view.costs(), view.graph.edges()[edge]);
    // pstats lists built-ins, whose most frequent caller may have nothing to do with their cost.
    let is_trifle = view.graph.has_stated_totals()
        && costs.flow(edge).all() < costs.inclusive(callee).value / 100;
    // A call that only re-enters leads to the function only if it is the function's recursion.
    view.rank(costs.edge(edge)).is_some() && !is_trifle || callee == node || callee == caller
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
        let is_taken =
            (0..view.graph.edges().len()).map(|edge| may_lead_to(view, node, edge)).collect();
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
            covered: covered.into_iter().map(|cost| stacked.amount(cost).into()).collect(),
            heaviest: Forest::grow(graph.topology(), &[node], Direction::Incoming, weight),
            is_taken,
        }
    }
}

/// A function on the way up, with the edges that lead into it.
struct Stop {
    node: usize,
    /// That with most calls from a function that is on the way already.
    recursion: Option<usize>,
    /// The others, that with most calls first.
    entries: Vec<usize>,
}

/// Follows the edges with most calls upward.
fn way_up(view: &View, is_taken: &dyn Fn(usize) -> bool, node: usize) -> Vec<Stop> {
    let (topology, edges) = (view.graph.topology(), view.graph.edges());
    let (mut stops, mut seen, mut next) = (Vec::new(), FxHashSet::default(), Some(node));
    while let Some(node) = next {
        seen.insert(node);
        let taken = topology.incoming(node).filter(|&edge| is_taken(edge));
        let (recursive, mut entries): (Vec<_>, Vec<_>) =
            taken.partition(|&it| seen.contains(&edges[it].caller));
        entries.sort_by_key(|&edge| (Reverse(edges[edge].count), edge));
        next = entries.first().map(|&edge| edges[edge].caller);
        stops.push(Stop {
            node,
            recursion: recursive.into_iter().max_by_key(|&it| edges[it].count),
            entries,
        });
    }
    stops
}

/// The step of that way where the count grows most. A loop in a library is blamed on the user's
/// line that leads there, if there is one.
fn multiplier(sites: &mut Sites, stops: &[Stop]) -> Option<Multiplier> {
    let (view, edges) = (sites.view, sites.view.graph.edges());
    let is_users = |node| view.owner(node) == Owner::User;
    let last_of_users = stops.iter().rposition(|stop| is_users(stop.node)).unwrap_or(0);
    let may_be_named = |node| last_of_users == 0 || is_users(node);
    let (mut best, mut largest_factor) = (None, 1.0);
    // A loop cannot be to blame for more calls than come through the narrowest step below it.
    let mut narrowest = u64::MAX;
    // The function that the library code on the way calls, and how often.
    let mut callback: Option<(usize, Amount)> = None;
    for stop in stops {
        let mut steps = Vec::new();
        if let Some(caller) =
            stop.recursion.map(|it| edges[it].caller).filter(|&it| may_be_named(it))
        {
            let entries = stop.entries.iter().map(|&edge| view.calls_along(edge)).sum();
            let step = sites.step(caller, stop.node, entries);
            steps.extend(step.map(|step| Step { is_recursion: true, ..step }));
        }
        if let Some((_, calls)) = &mut callback {
            // The way goes on through one of the callers, which is taken to have its share.
            let counts: Vec<_> = stop.entries.iter().map(|&edge| edges[edge].count).collect();
            calls.value = apportion(calls.value, &counts).first().copied().unwrap_or(0);
            calls.is_estimate |= counts.len() > 1;
        }
        if let Some(&edge) = stop.entries.first() {
            let caller = edges[edge].caller;
            if may_be_named(caller) {
                let callback = callback.take();
                steps.extend(sites.step(caller, stop.node, view.calls(caller)).map(|step| {
                    match callback {
                        Some((callee, calls)) if calls.value > step.calls.value => {
                            Step { callee, calls, through: Some(stop.node), ..step }
                        }
                        _ => step,
                    }
                }));
            } else {
                callback.get_or_insert((stop.node, view.calls_along(edge)));
            }
        }
        for step in steps {
            let factor = step.calls.value.min(narrowest) as f64 / step.entries.value as f64;
            if factor > largest_factor {
                (best, largest_factor) = (Some(step), factor);
            }
        }
        if callback.is_none() {
            narrowest = narrowest.min(view.graph.calls(stop.node));
        }
    }
    let Step { caller, callee, site, through, entries, is_recursion, calls } = best?;
    let site = Site::new(view, caller, site);
    Some(Multiplier { caller, callee, site, through, entries, is_recursion, calls })
}

type Step = Multiplier<Position>;

struct Sites<'a> {
    view: &'a View<'a>,
    /// For each callee, the line that calls it most.
    of_caller: FxHashMap<usize, FxHashMap<FunctionId, (Position, Amount)>>,
}

impl<'a> Sites<'a> {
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
