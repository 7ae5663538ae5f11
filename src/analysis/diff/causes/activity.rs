//! What each function of one profile does: its self cost by line, and its calls by site.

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

#[derive(Clone, Default)]
pub(super) struct Activity {
    /// In the order of their positions, as are the calls to each function.
    pub lines: Vec<Record>,
    /// By callee.
    pub calls: IndexMap<usize, Vec<Record>>,
}

/// By caller, callee and site: the count and the cost.
type CallSums = IndexMap<(usize, usize, Position), (u64, Amount)>;

impl Activity {
    /// By node. `number` gives each callee its key.
    pub(super) fn of_all(view: &View, number: &[usize]) -> Vec<Self> {
        let mut all = vec![Self::default(); view.graph.nodes().len()];
        for (node, (activity, (_, body))) in all.iter_mut().zip(view.part.bodies()).enumerate() {
            let is_estimate = view.has_estimated_self(node);
            activity.lines.reserve_exact(body.cost_count());
            body.visit_costs(|at, costs| {
                let cost = Amount::new(view.metric().of(costs), is_estimate);
                activity.lines.push(Record { at, count: 0, cost });
            });
        }
        let sums = view.graph.stacked().map_or_else(|| of_records(view), |it| of_stacks(view, it));
        for ((caller, callee, at), (count, cost)) in sums {
            all[caller].calls.entry(number[callee]).or_default().push(Record { at, count, cost });
        }
        for sites in all.iter_mut().flat_map(|activity| activity.calls.values_mut()) {
            sites.cold_sort_by_key(|site| site.at);
        }
        all
    }

    /// Its lines, and then its calls with their callee.
    pub(super) fn records(&self) -> impl Iterator<Item = (Option<usize>, &Record)> + Clone {
        let calls =
            self.calls.iter().flat_map(|(&to, sites)| sites.iter().map(move |it| (Some(to), it)));
        self.lines.iter().map(|line| (None, line)).chain(calls)
    }
}

fn of_stacks(view: &View, stacked: &Stacked) -> CallSums {
    let mut sums = CallSums::default();
    for (call, cost) in
        stacked.count_once(&stacked.totals(view.metric()), |it| stacked.last_call(it))
    {
        let (_, sum) = sums.entry(call).or_default();
        *sum = [*sum, stacked.amount(cost)].into_iter().sum();
    }
    for stack in stacked.stacks.all().filter(|_| view.graph.counts_calls()) {
        if let Some((count, _)) = stacked.last_call(stack).and_then(|call| sums.get_mut(&call)) {
            *count = count.saturating_add(stacked.stacks.tally(stack).calls);
        }
    }
    sums
}

/// The record of a call that may run inside itself counts each level again. No call costs more than
/// its caller or its callee, so it gets that much at most.
fn of_records(view: &View) -> CallSums {
    let (graph, topology, costs) = (&view.graph, view.graph.topology(), view.costs());
    let runs_inside_itself = |node| {
        let reenters = |edge| match graph.has_levels() && !costs.inclusive(node).is_estimate {
            true => costs.flow(edge).reentering > 0,
            false => topology.is_internal(edge),
        };
        !graph.has_stated_totals() && topology.incoming(node).any(reenters)
    };
    let is_recursive: Vec<bool> = graph.nodes().map(runs_inside_itself).collect();
    let mut sums = CallSums::default();
    for (caller, (_, body)) in view.part.bodies().enumerate() {
        body.visit_calls(|call, call_costs| {
            let callee = graph.node(call.callee).expect("a callee has a node");
            let may_overlap = is_recursive[caller]
                && topology.component_of(caller) == topology.component_of(callee)
                && (call.reenters || !graph.has_levels());
            let is_estimate = may_overlap || call.marks.contains(Marks::ESTIMATED_COST);
            let cost = Amount::new(view.metric().of(call_costs), is_estimate);
            let most = costs.inclusive(caller).value.min(costs.inclusive(callee).value);
            let (count, sum) = sums.entry((caller, callee, call.site)).or_default();
            *count = count.saturating_add(call.count);
            *sum = [*sum, cost].into_iter().sum::<Amount>().at_most(most);
        });
    }
    sums
}
