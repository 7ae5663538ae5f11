//! The calls of a profile between its *contexts*: the sets of a function's runs that it tells apart.
//!
//! With stacks, each path from a root is a context. With Callgrind's levels, `f` and `f'2` are two.
//! Otherwise a function has one.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::call::ContextCall;
use super::dispatch;
use crate::analysis::View;
use crate::graph::{Amount, Stacked, Topology};
use crate::model::{IndexMap, IndexSet, Marks, Position, Profile, Tree};
use crate::names::Fold;

pub struct Contexts {
    /// By context.
    nodes: Vec<usize>,
    /// By node.
    contexts: Vec<Vec<usize>>,
    calls: Vec<ContextCall>,
    /// For a profiler that misses the calls from libraries: the only nodes that start a run.
    roots: Option<Vec<usize>>,
    /// Its edges are the calls.
    topology: Topology,
}

/// By caller, site and callee: the count and the cost.
type CallSums = IndexMap<(usize, Position, usize), (Amount, u64)>;

impl Contexts {
    /// `unfolded` is the profile of `view` before `fold` joined its levels and callers.
    pub fn new(view: &View, unfolded: &Profile, fold: Fold) -> Self {
        let (nodes, sums) = match view.graph.stacked() {
            _ if !view.graph.counts_calls() => Default::default(),
            Some(stacked) => of_stacks(view, stacked),
            None => of_records(view, unfolded, fold),
        };
        let call = |((caller, site, callee), (count, cost)): (_, (Amount, u64))| ContextCall {
            caller,
            callee,
            site,
            count: Amount { value: count.value.max(1), ..count },
            cost: if view.graph.measures_calls() { cost as f64 } else { 0.0 },
            through: None,
            calls_of_line: 0,
        };
        let mut calls: Vec<_> = sums.into_iter().map(call).collect();
        if view.graph.stacked().is_none() {
            dispatch::resolve(&nodes, &mut calls);
        }
        let mut by_line: FxHashMap<(usize, Position), u64> = FxHashMap::default();
        for call in &calls {
            let sum = by_line.entry((call.caller, call.site)).or_default();
            *sum = sum.saturating_add(call.count.value);
        }
        calls.iter_mut().for_each(|call| call.calls_of_line = by_line[&(call.caller, call.site)]);
        let topology =
            Topology::new(nodes.len(), calls.iter().map(|call| (call.caller, call.callee)));
        let mut contexts = vec![Vec::new(); view.graph.nodes().len()];
        nodes.iter().enumerate().for_each(|(context, &node)| contexts[node].push(context));
        let mains = || view.graph.nodes().filter(|&node| view.name(node) == b"main").collect();
        let roots = (!view.graph.measures_calls()).then(mains);
        Self { nodes, contexts, calls, roots, topology }
    }

    pub(super) fn node(&self, context: usize) -> usize {
        self.nodes[context]
    }

    /// Whether a function without a caller has run once.
    pub(super) fn may_be_root(&self, node: usize) -> bool {
        self.roots.as_ref().is_none_or(|roots| roots.contains(&node))
    }

    pub(super) fn of_node(&self, node: usize) -> &[usize] {
        &self.contexts[node]
    }

    /// Each call with its index.
    pub(super) fn calls_into(&self, context: usize) -> impl Iterator<Item = (usize, ContextCall)> {
        self.topology.incoming(context).map(|index| (index, self.calls[index]))
    }
}

fn add(sums: &mut CallSums, key: (usize, Position, usize), count: Amount, cost: u64) {
    let sum = sums.entry(key).or_default();
    *sum = ([sum.0, count].into_iter().sum(), sum.1.saturating_add(cost));
}

fn of_stacks(view: &View, stacked: &Stacked) -> (Vec<usize>, CallSums) {
    let (stacks, totals) = (stacked.stacks, stacked.totals(view.metric()));
    // A stack's last frame has a line too, so several stacks share a context.
    let mut contexts: Tree<usize, (Position, usize), ()> = Tree::default();
    let (mut context_of, mut sums) = (vec![0; stacks.len()], CallSums::default());
    for stack in stacks.all() {
        let parent = stacks.parent(stack);
        let site = parent.map(|parent| stacks.frame(parent).position).unwrap_or_default();
        let caller = parent.map(|parent| context_of[parent]);
        context_of[stack] = contexts.push(caller, (site, stacked.node(stack)));
        if let Some(caller) = caller {
            let count = stacked.amount(stacks.tally(stack).calls);
            add(&mut sums, (caller, site, context_of[stack]), count, totals[stack]);
        }
    }
    (contexts.iter().map(|(_, (_, node), ())| node).collect(), sums)
}

fn of_records(view: &View, unfolded: &Profile, fold: Fold) -> (Vec<usize>, CallSums) {
    let (folded, symbols) = (view.symbols, &unfolded.symbols);
    let identity = |node| {
        let function = view.graph.function(node);
        ((folded.object_of(function), folded.file_of(function), Cow::from(view.name(node))), node)
    };
    let node_by_identity: FxHashMap<_, _> = view.graph.nodes().map(identity).collect();
    let file_by_path: FxHashMap<_, _> =
        folded.files().map(|file| (folded.file(file), file)).collect();

    let (mut contexts, mut sums) = (IndexSet::default(), CallSums::default());
    for part in &unfolded.parts {
        let metric = part.header().metric(view.metric().name());
        let metric = metric.map(|metric| metric.in_unit_of(view.metric()));
        for (function, body) in part.bodies() {
            body.visit_calls(|call, costs| {
                let [caller, callee] = [function, call.callee].map(|it| contexts.insert_full(it).0);
                let site =
                    Position::at_line(file_by_path[symbols.file(call.site.file)], call.site.line);
                let is_estimate = call.marks.contains(Marks::ESTIMATED_COUNT);
                let cost = metric.as_ref().map_or(0, |metric| metric.of(costs));
                add(&mut sums, (caller, site, callee), Amount::new(call.count, is_estimate), cost);
            });
        }
    }
    let node = |function| {
        let name = fold.apply(symbols.name_of(function));
        node_by_identity[&(symbols.object_of(function), symbols.file_of(function), name)]
    };
    (contexts.into_iter().map(node).collect(), sums)
}
