//! The tree of a profile without stacks. Each row is all calls from one function to another. Each
//! function is expanded (has its callees listed) once, below the caller that gives it most cost.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Repeat, TreeOptions, TreeRow};
use crate::analysis::View;
use crate::analysis::view::forest::SpanningForest;
use crate::graph::{Amount, Direction};
use crate::model::ColdSort;

pub(super) fn rows(view: &View, options: &TreeOptions, least: u64) -> Vec<TreeRow> {
    let (topology, costs, edges) = (view.graph.topology(), view.costs(), view.graph.edges());
    let mut roots: Vec<_> =
        options.roots.iter().map(|&root| (root, costs.inclusive(root))).collect();
    let mut starts = options.roots.clone();
    if roots.is_empty() {
        roots = view.entries(&options.start_up);
        roots.retain(|(_, cost)| cost.value >= least);
        let outweighs_callers = |&&(node, cost): &&(usize, Amount)| {
            let entering = topology.entering(topology.component_of(node));
            let mut others =
                entering.filter(|&edge| !options.start_up.contains(edges[edge].caller));
            others.all(|edge| costs.edge(edge).is_none_or(|call| call.value < cost.value))
        };
        starts.extend(roots.iter().filter(outweighs_callers).map(|&(node, _)| node));
    }
    let calls = EdgeRows::new(view, &starts);

    let root = |&(node, cost): &(usize, Amount)| {
        let (cost, calls, is_last_child) = (Some(cost), Amount::default(), true);
        (None, TreeRow { node, cost, own: None, calls, depth: 0, is_last_child, repeat: None })
    };
    let mut pending: Vec<_> = roots.iter().rev().map(root).collect();
    let mut rows = Vec::new();
    while let Some((edge, mut row)) = pending.pop() {
        if row.repeat == Some(Repeat::Recursion) {
            rows.push(row);
            continue;
        }
        let is_expanded_here = edge == calls.forest.edge_to[row.node];
        let mut children =
            topology.outgoing(row.node).filter(|&edge| calls.weight(edge) >= least).peekable();
        let whole = costs.inclusive(row.node).value;
        let is_shared = row.cost.is_some_and(|cost| cost.value < whole - whole / 100);
        row.repeat = match children.peek() {
            None => None,
            _ if !is_expanded_here => Some(Repeat::Elsewhere),
            _ if row.depth == options.depth => Some(Repeat::TooDeep),
            _ => is_shared.then_some(Repeat::ForAllCallers),
        };
        let is_whole = !is_shared || row.repeat == Some(Repeat::ForAllCallers);
        row.own = is_whole.then(|| costs.own(row.node));
        if is_expanded_here && row.depth < options.depth {
            let mut children: Vec<usize> = children.collect();
            children.cold_sort_by_key(|&edge| (calls.order(edge), view.name(edges[edge].callee)));
            for (from_last, edge) in children.into_iter().rev().enumerate() {
                pending.push((Some(edge), calls.row(edge, row.depth + 1, from_last == 0)));
            }
        }
        rows.push(row);
    }
    rows
}

/// Works out the cost, the order and the row of each edge.
struct EdgeRows<'a> {
    view: &'a View<'a>,
    forest: SpanningForest,
    /// By node: its total, plus the totals of the members of its cycle that are expanded below it.
    below: Vec<u64>,
    spans: Vec<Range<usize>>,
}

impl<'a> EdgeRows<'a> {
    fn new(view: &'a View<'a>, starts: &[usize]) -> Self {
        let (graph, topology, costs) = (&view.graph, view.graph.topology(), view.costs());
        let forest = SpanningForest::grow(topology, starts, Direction::Outgoing, |edge| {
            let estimate = view.recursion_cost(edge).map(|cost| cost.value);
            Some((view.rank(costs.edge(edge))?, estimate, graph.edges()[edge].count))
        });
        let mut below: Vec<u64> = graph.nodes().map(|node| costs.inclusive(node).value).collect();
        for &node in forest.order.iter().rev() {
            if let Some(edge) = forest.edge_to[node].filter(|&edge| topology.is_internal(edge)) {
                let caller = graph.edges()[edge].caller;
                below[caller] = below[caller].saturating_add(below[node]);
            }
        }
        let spans = forest.spans(|edge| graph.edges()[edge].caller);
        Self { view, forest, below, spans }
    }

    /// Whether the callee is the caller, or an ancestor of the caller in the tree.
    fn leads_upward(&self, edge: usize) -> bool {
        let (caller, callee) = self.view.graph.topology().ends(edge);
        self.spans[callee].contains(&self.spans[caller].start)
    }

    fn is_recursion(&self, edge: usize) -> bool {
        let (graph, flow) = (&self.view.graph, self.view.costs().flow(edge));
        let recurses = match graph.has_levels() {
            true => self.view.costs().edge(edge).is_none() || flow.reentering > flow.entering,
            false if graph.has_stated_totals() => self.leads_upward(edge),
            false => graph.topology().is_internal(edge),
        };
        recurses && self.forest.edge_to[graph.edges()[edge].callee] != Some(edge)
    }

    fn cost(&self, edge: usize) -> Option<Amount> {
        let entering = self.view.costs().edge(edge).filter(|_| !self.is_recursion(edge));
        entering.or_else(|| self.view.recursion_cost(edge))
    }

    fn weight(&self, edge: usize) -> u64 {
        self.cost(edge).map_or(self.below[self.view.graph.edges()[edge].callee], |cost| cost.value)
    }

    /// The sort key. Recursive calls come last, because the other rows already include their cost.
    fn order(&self, edge: usize) -> impl Ord + use<> {
        (self.is_recursion(edge), Reverse(self.weight(edge)))
    }

    fn row(&self, edge: usize, depth: usize, is_last_child: bool) -> TreeRow {
        TreeRow {
            node: self.view.graph.edges()[edge].callee,
            cost: self.cost(edge),
            own: None,
            calls: self.view.calls_along(edge),
            depth,
            is_last_child,
            repeat: self.is_recursion(edge).then_some(Repeat::Recursion),
        }
    }
}
