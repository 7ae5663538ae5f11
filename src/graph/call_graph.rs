//! The functions of a part and the calls between them, whatever the event.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Stacked, Topology};
use crate::model::{Body, Caveat, Evidence, FunctionId, Marks, Metric, Part, Preorder, Stacks};

/// All calls from one function to another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The calling node.
    pub caller: usize,
    /// The called node.
    pub callee: usize,
    /// The number of calls.
    pub count: u64,
    /// The marks of all of them.
    pub marks: Marks,
    /// Whether any of them is not known to re-enter a running function.
    pub(crate) enters: bool,
}

impl Edge {
    fn new(caller: usize, callee: usize) -> Self {
        Self { caller, callee, count: 0, marks: Marks::NONE, enters: false }
    }
}

/// The call graph of a part. Nodes and edges are known by their index.
#[derive(Debug)]
pub struct CallGraph<'a> {
    pub(super) part: &'a Part,
    /// Those with a body come first, in the part's order.
    functions: Vec<FunctionId>,
    /// By function: its node plus 1, or 0. Zeros cost nothing until they are touched.
    nodes: Vec<u32>,
    edges: Vec<Edge>,
    /// The edge of each call, in the order in which the part lists them.
    pub(crate) edge_of_call: Vec<u32>,
    /// By body: the place of its first call in that order. The last is their number.
    first_calls: Vec<u32>,
    stacked: Option<Stacked<'a>>,
    /// By node and then by event.
    self_costs: Vec<u64>,
    /// Stripping has no use for it.
    topology: OnceLock<Topology>,
    counts_calls: OnceLock<bool>,
}

impl<'a> CallGraph<'a> {
    /// Joins the calls of a part into edges.
    pub fn new(part: &'a Part) -> Self {
        let mut functions: Vec<_> = part.bodies().map(|(function, _)| function).collect();
        let mut nodes = vec![0; part.function_bound()];
        functions.iter().zip(1..).for_each(|(function, node)| nodes[function.index()] = node);
        let (mut edges, mut edge_of_call, mut first_calls) =
            (Vec::<Edge>::new(), Vec::new(), vec![0]);
        let events = part.totals().len();
        let mut self_costs = vec![0; functions.len() * events];
        let mut latest_edge_to: Vec<Option<u32>> = Vec::new();
        for (caller, (_, body)) in part.prefetched_bodies().enumerate() {
            let own = body.self_cost();
            self_costs[caller * events..][..own.len()].copy_from_slice(&own);
            body.visit_calls(|call, _| {
                let node = &mut nodes[call.callee.index()];
                if *node == 0 {
                    functions.push(call.callee);
                    *node = functions.len() as u32;
                }
                let callee = *node as usize - 1;
                latest_edge_to.resize(functions.len(), None);
                let index = latest_edge_to[callee]
                    .map(|index| index as usize)
                    .filter(|&index| edges[index].caller == caller)
                    .unwrap_or_else(|| {
                        edges.push(Edge::new(caller, callee));
                        edges.len() - 1
                    });
                latest_edge_to[callee] = Some(index as u32);
                edges[index].count = edges[index].count.saturating_add(call.count);
                edges[index].marks |= call.marks;
                edges[index].enters |= !call.reenters;
                edge_of_call.push(index as u32);
            });
            first_calls.push(edge_of_call.len() as u32);
        }
        let (topology, counts_calls) = Default::default();
        let mut graph = Self {
            part,
            functions,
            nodes,
            edges,
            edge_of_call,
            first_calls,
            stacked: None,
            self_costs,
            topology,
            counts_calls,
        };
        graph.stacked = part.stacks().map(|stacks| graph.add_stacks(stacks));
        graph.self_costs.resize(graph.functions.len() * events, 0);
        graph
    }

    /// The stacks of one object's piece lead through functions and calls that it has no records of.
    fn add_stacks(&mut self, stacks: &'a Stacks) -> Stacked<'a> {
        let ends = self.edges.iter().map(|edge| (edge.caller, edge.callee));
        let mut edge_between: FxHashMap<(usize, usize), usize> = ends.zip(0..).collect();
        let recorded = self.edges.len();
        let (mut nodes, mut edges): (Vec<u32>, Vec<Option<u32>>) = Default::default();
        for stack in stacks.all() {
            let frame = stacks.frame(stack);
            let node = &mut self.nodes[frame.function.index()];
            if *node == 0 {
                self.functions.push(frame.function);
                *node = self.functions.len() as u32;
            }
            nodes.push(*node - 1);
            edges.push(stacks.parent(stack).map(|parent| {
                let (caller, callee) = (nodes[parent] as usize, nodes[stack] as usize);
                let index = *edge_between.entry((caller, callee)).or_insert_with(|| {
                    self.edges.push(Edge { enters: true, ..Edge::new(caller, callee) });
                    self.edges.len() - 1
                });
                if index >= recorded {
                    let edge = &mut self.edges[index];
                    edge.count = edge.count.saturating_add(stacks.tally(stack).calls);
                    edge.marks |= Marks::THROUGH_REMOVED.when(frame.through_removed);
                }
                index as u32
            }));
        }
        let are_estimates = self.part.header().has_estimated_paths();
        let are_cut = self.part.header().lacks_calls();
        Stacked { stacks, preorder: Preorder::new(stacks), are_estimates, are_cut, nodes, edges }
    }

    pub(crate) fn stacked(&self) -> Option<&Stacked<'a>> {
        self.stacked.as_ref()
    }

    /// Whether each call says if it re-enters a running function.
    pub(crate) fn has_levels(&self) -> bool {
        self.part.evidence() == Evidence::Levels
    }

    /// Whether the profiler gave each function's total outright.
    pub(crate) fn has_stated_totals(&self) -> bool {
        self.part.evidence() == Evidence::Stated
    }

    /// Whether the records give totals to the members of a cycle, and costs to the calls among them.
    pub(crate) fn measures_cycles(&self) -> bool {
        self.part.evidence() > Evidence::Pairs
    }

    /// By event.
    pub(crate) fn self_costs(&self, node: usize) -> &[u64] {
        let events = self.part.totals().len();
        &self.self_costs[node * events..][..events]
    }

    /// Works something out for each event, on all cores if the graph is large.
    pub(crate) fn by_event<T: Send>(&self, of: impl Fn(usize, &Metric) -> T + Sync) -> Vec<T> {
        let events = 0..self.part.totals().len();
        let of = |event| of(event, &Metric::of_column(self.part.header(), event));
        match events.len() > 1 && self.edges.len() > 10_000 {
            true => events.into_par_iter().map(of).collect(),
            false => events.map(of).collect(),
        }
    }

    pub(crate) fn topology(&self) -> &Topology {
        let ends = self.edges.iter().map(|edge| (edge.caller, edge.callee));
        self.topology.get_or_init(|| Topology::new(self.functions.len(), ends))
    }

    /// The indexes of all nodes.
    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.functions.len()
    }

    /// The function at a node.
    pub fn function(&self, node: usize) -> FunctionId {
        self.functions[node]
    }

    /// The node of a function, if the part has it.
    pub fn node(&self, function: FunctionId) -> Option<usize> {
        (*self.nodes.get(function.index())? as usize).checked_sub(1)
    }

    /// What the part holds for a node. A function that is only called has nothing.
    pub fn body(&self, node: usize) -> Option<&'a Body> {
        self.part.body_at(node)
    }

    /// All edges.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The members of each cycle: two or more nodes that all lead to each other. Those of callees come first.
    pub fn cycles(&self) -> impl Iterator<Item = &[usize]> {
        let topology = self.topology();
        topology.components().map(|it| topology.members(it)).filter(|members| members.len() > 1)
    }

    /// The places of a node's calls among those of the part.
    pub(crate) fn rows_of(&self, node: usize) -> std::ops::Range<usize> {
        match self.first_calls.get(node..node + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// The edge of the call that has this place among those of the part.
    pub(crate) fn edge_of(&self, row: usize) -> &Edge {
        &self.edges[self.edge_of_call[row] as usize]
    }

    /// The edge that each call belongs to, in the order in which the part lists its calls.
    pub(crate) fn edges_of_calls(&self) -> impl Iterator<Item = &Edge> {
        self.edge_of_call.iter().map(|&edge| &self.edges[edge as usize])
    }

    /// How often a node was called, recursive calls included.
    pub fn calls(&self, node: usize) -> u64 {
        self.topology()
            .incoming(node)
            .fold(0, |sum, edge| sum.saturating_add(self.edges[edge].count))
    }

    /// Whether the counts of edges are numbers of calls. Sampling profilers do not count calls.
    pub fn counts_calls(&self) -> bool {
        *self.counts_calls.get_or_init(|| {
            !self.part.header().has(Caveat::CallsAreSamples)
                && self.edges.iter().any(|edge| edge.count > 0)
        })
    }

    /// Whether the calls within a cycle are known to have their cost, even where the callee is
    /// running already.
    pub(super) fn counts_every_call(&self) -> bool {
        self.has_levels() || self.part.header().has(Caveat::CallsAreSamples)
    }

    /// Whether a strip or a selection has guessed at the calls of a node.
    pub(super) fn has_guessed_pairs(&self, node: usize) -> bool {
        self.part.correction(self.function(node)).is_some_and(|it| it.has_guessed_pairs)
    }

    /// Whether the profiler measured the cost of calls, which gprof does not.
    pub(crate) fn measures_calls(&self) -> bool {
        !self.part.header().has(Caveat::CallCostsFromCounts)
    }
}
