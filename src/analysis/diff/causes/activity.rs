//! What each function of one profile does: its self cost by line, and its calls by site.
//!
//! It is worked out when it is asked for. Kept for all functions, it would outweigh the profile.

use crate::analysis::View;
use crate::graph::{Amount, Stacked};
use crate::model::{ColdSort, IndexMap, Marks, Position};

/// The self cost of one line, or its calls to one function.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub at: Position,
    /// The number of calls.
    pub count: u64,
    /// It counts once, however deep a recursion goes.
    pub cost: Amount,
}

/// By callee, in the order of their positions.
pub(super) type Calls = IndexMap<usize, Vec<Record>>;

/// Of one side. A function is known by its index in the diff, and one that the side lacks does nothing.
pub(super) struct Activities<'a> {
    view: &'a View<'a>,
    /// By function.
    nodes: Vec<Option<u32>>,
    /// By node.
    pub functions: Vec<usize>,
    calls: CallSource,
}

enum CallSource {
    /// By node: whether it runs inside itself.
    Records(Vec<bool>),
    /// With their caller and callee, in the order of the former.
    Stacks(Vec<([u32; 2], Record)>),
}

impl<'a> Activities<'a> {
    /// `functions` has that of each node, which is below `bound`.
    pub(super) fn new(view: &'a View<'a>, functions: Vec<usize>, bound: usize) -> Self {
        let mut nodes = vec![None; bound];
        functions.iter().zip(0..).for_each(|(&function, node)| nodes[function] = Some(node));
        let calls = match view.graph.stacked() {
            Some(stacked) => CallSource::Stacks(of_stacks(view, stacked)),
            None => CallSource::Records(recursive_nodes(view)),
        };
        Self { view, nodes, functions, calls }
    }

    /// In the order of their positions.
    pub(super) fn lines(&self, function: usize) -> Vec<Record> {
        let mut lines = Vec::new();
        if let Some(node) = self.nodes[function].map(|node| node as usize)
            && let Some(body) = self.view.graph.body(node)
        {
            let is_estimate = self.view.has_estimated_self(node);
            body.visit_costs(|at, costs| {
                let cost = Amount::new(self.view.metric().of(costs), is_estimate);
                lines.push(Record { at, count: 0, cost });
            });
        }
        lines
    }

    pub(super) fn calls(&self, function: usize) -> Calls {
        let mut calls = Calls::default();
        let mut add =
            |callee: usize, record| calls.entry(self.functions[callee]).or_default().push(record);
        match (&self.calls, self.nodes[function]) {
            (_, None) => {}
            (CallSource::Records(is_recursive), Some(node)) => {
                let sums = of_records(self.view, node as usize, is_recursive[node as usize]);
                sums.into_iter().for_each(|((callee, _), record)| add(callee, record));
            }
            (CallSource::Stacks(all), Some(node)) => {
                let later = &all[all.partition_point(|([caller, _], _)| *caller < node)..];
                let own = later.iter().take_while(|([caller, _], _)| *caller == node);
                own.for_each(|&([_, callee], record)| add(callee as usize, record));
            }
        }
        calls.values_mut().for_each(|sites| sites.cold_sort_by_key(|site| site.at));
        calls
    }

    /// Its lines, and then its calls with their callee.
    pub(super) fn records(&self, function: usize) -> impl Iterator<Item = (Option<usize>, Record)> {
        let calls = self.calls(function).into_iter();
        let calls = calls.flat_map(|(to, sites)| sites.into_iter().map(move |it| (Some(to), it)));
        self.lines(function).into_iter().map(|line| (None, line)).chain(calls)
    }
}

fn of_stacks(view: &View, stacked: &Stacked) -> Vec<([u32; 2], Record)> {
    let mut sums: IndexMap<_, (u64, Amount)> = IndexMap::default();
    for (call, cost) in
        stacked.count_once(&stacked.totals(view.metric()), |it| stacked.last_call(it))
    {
        let (_, sum) = sums.entry(call).or_default();
        *sum = sum.plus(stacked.amount(cost));
    }
    for stack in stacked.stacks.all().filter(|_| view.graph.counts_calls()) {
        if let Some((count, _)) = stacked.last_call(stack).and_then(|call| sums.get_mut(&call)) {
            *count = count.saturating_add(stacked.stacks.tally(stack).calls);
        }
    }
    let call = |((caller, callee, at), (count, cost))| {
        ([caller as u32, callee as u32], Record { at, count, cost })
    };
    let mut calls = Vec::from_iter(sums.into_iter().map(call));
    calls.cold_sort_by_key(|&([caller, _], _)| caller);
    calls
}

fn recursive_nodes(view: &View) -> Vec<bool> {
    let (graph, topology, costs) = (&view.graph, view.graph.topology(), view.costs());
    let runs_inside_itself = |node| {
        let reenters = |edge| match graph.has_levels() && !costs.inclusive(node).is_estimate {
            true => costs.flow(edge).reentering > 0,
            false => topology.is_internal(edge),
        };
        !graph.has_stated_totals() && topology.incoming(node).any(reenters)
    };
    graph.nodes().map(runs_inside_itself).collect()
}

/// The record of a call that may run inside itself counts each level again. No call costs more than
/// its caller or its callee, so it gets that much at most.
fn of_records(
    view: &View,
    caller: usize,
    is_recursive: bool,
) -> IndexMap<(usize, Position), Record> {
    let (graph, topology, costs) = (&view.graph, view.graph.topology(), view.costs());
    let mut sums = IndexMap::default();
    let Some(body) = graph.body(caller) else { return sums };
    body.visit_calls(|call, call_costs| {
        let callee = graph.node(call.callee).expect("a callee has a node");
        let may_overlap = is_recursive
            && topology.component_of(caller) == topology.component_of(callee)
            && (call.reenters || !graph.has_levels());
        let is_estimate = may_overlap || call.marks.contains(Marks::ESTIMATED_COST);
        let cost = Amount::new(view.metric().of(call_costs), is_estimate);
        let most = costs.inclusive(caller).value.min(costs.inclusive(callee).value);
        let sum = sums
            .entry((callee, call.site))
            .or_insert(Record { at: call.site, ..Record::default() });
        sum.count = sum.count.saturating_add(call.count);
        sum.cost = sum.cost.plus(cost).at_most(most);
    });
    sums
}
