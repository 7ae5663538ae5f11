//! The call tree. Each function is opened once, below the caller that gives it most cost.

use std::cmp::Reverse;

use super::View;
use super::view::threshold;
use crate::graph::{Amount, Direction};

pub struct TreeOptions {
    /// Nodes of the call graph. Without any, the tree starts at the functions that nothing calls.
    pub roots: Vec<usize>,
    /// A percentage of the total, or of the cost of the largest root if there are any.
    pub threshold: f64,
    pub depth: usize,
}

/// Why a row's callees are not below it, or are not its alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    /// It calls back into a cycle that is open already.
    Recursion,
    /// It is opened below another caller.
    Elsewhere,
    /// It is opened here, with what it does for all its callers, and the others have over 1%.
    ForAllCallers,
    TooDeep,
}

pub struct TreeRow {
    pub node: usize,
    /// The call that leads here, which a root has none of.
    pub edge: Option<usize>,
    /// Calls within a cycle have none.
    pub cost: Option<Amount>,
    pub depth: usize,
    pub is_last_child: bool,
    pub repeat: Option<Repeat>,
    /// Whether it stands for the function as a whole, so that the function's self cost fits it.
    pub is_whole: bool,
}

/// The rows, from top to bottom.
pub fn tree(view: &View, options: &TreeOptions) -> Vec<TreeRow> {
    let (topology, costs, edges) = (view.graph.topology(), view.costs(), view.graph.edges());
    let whole_of = |node| costs.component(topology.component_of(node));
    let whole = options.roots.iter().map(|&node| whole_of(node).value).max();
    let least = threshold(whole.unwrap_or(costs.total()), options.threshold);
    let mut roots: Vec<_> = options.roots.iter().map(|&node| (node, whole_of(node))).collect();
    let mut starts = options.roots.clone();
    if roots.is_empty() {
        roots.extend(view.roots().into_iter().map(|node| (node, whole_of(node))));
        roots.extend(partial_roots(view));
        roots.retain(|(_, cost)| cost.value >= least);
        roots.sort_by_key(|(_, cost)| Reverse(cost.value));
        let outweighs_callers = |&&(node, cost): &&(usize, Amount)| {
            let entering = topology.entering(topology.component_of(node));
            entering.filter_map(|edge| costs.edge(edge)).all(|call| call.value < cost.value)
        };
        starts.extend(roots.iter().filter(outweighs_callers).map(|&(node, _)| node));
    }
    let forest = view.heaviest_ways(&starts, Direction::Outgoing);

    // A call within a cycle has no cost, so it weighs what hangs below it.
    let mut below: Vec<u64> = view.graph.nodes().map(|node| costs.inclusive(node).value).collect();
    for &node in forest.order.iter().rev() {
        if let Some(edge) = forest.edge_to[node].filter(|&edge| topology.is_internal(edge)) {
            below[edges[edge].caller] = below[edges[edge].caller].saturating_add(below[node]);
        }
    }
    let weight =
        |edge: usize| costs.edge(edge).map_or(below[edges[edge].callee], |cost| cost.value);

    let root = |&(node, cost): &(usize, Amount)| TreeRow {
        node,
        edge: None,
        cost: Some(cost),
        depth: 0,
        is_last_child: true,
        repeat: None,
        is_whole: false,
    };
    let mut stack: Vec<TreeRow> = roots.iter().rev().map(root).collect();
    let mut rows = Vec::new();
    while let Some(mut row) = stack.pop() {
        let is_opened_here = row.edge == forest.edge_to[row.node];
        let mut children =
            topology.outgoing(row.node).filter(|&edge| weight(edge) >= least).peekable();
        let whole = whole_of(row.node).value;
        let is_shared = row.cost.is_some_and(|cost| cost.value < whole - whole / 100);
        row.repeat = match row.edge {
            Some(edge) if !is_opened_here && topology.is_internal(edge) => Some(Repeat::Recursion),
            _ if children.peek().is_none() => None,
            _ if !is_opened_here => Some(Repeat::Elsewhere),
            _ if row.depth == options.depth => Some(Repeat::TooDeep),
            _ if is_shared => Some(Repeat::ForAllCallers),
            _ => None,
        };
        row.is_whole = match row.repeat {
            Some(Repeat::Recursion) => false,
            repeat => repeat == Some(Repeat::ForAllCallers) || !is_shared,
        };
        if is_opened_here && row.depth < options.depth {
            let mut children: Vec<usize> = children.collect();
            children.sort_by_key(|&edge| (Reverse(weight(edge)), view.name(edges[edge].callee)));
            stack.extend(children.into_iter().rev().enumerate().map(|(from_last, edge)| TreeRow {
                node: edges[edge].callee,
                edge: Some(edge),
                cost: costs.edge(edge),
                depth: row.depth + 1,
                is_last_child: from_last == 0,
                repeat: None,
                is_whole: false,
            }));
        }
        rows.push(row);
    }
    rows
}

/// The functions that have callers and also cost without one, each with that cost.
fn partial_roots(view: &View) -> impl Iterator<Item = (usize, Amount)> {
    let called =
        view.graph.nodes().filter(|&node| view.graph.topology().incoming(node).next().is_some());
    called.map(|node| (node, view.costs().uncalled(node))).filter(|(_, cost)| cost.value > 0)
}
