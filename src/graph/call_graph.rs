//! The functions of a part and the calls between them, whatever the event.

use std::sync::OnceLock;

use super::{Costs, Topology};
use crate::model::{Body, Caveat, FunctionId, Marks, Metric, Part};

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
    pub(super) edge_of_call: Vec<usize>,
    /// Stripping has no use for it.
    topology: OnceLock<Topology>,
}

impl<'a> CallGraph<'a> {
    /// Joins the calls of a part into edges.
    pub fn new(part: &'a Part) -> Self {
        let mut functions: Vec<_> = part.bodies().map(|(function, _)| function).collect();
        let mut nodes = vec![0; part.function_bound()];
        functions.iter().zip(1..).for_each(|(function, node)| nodes[function.index()] = node);
        let calls = part.bodies().map(|(_, body)| body.calls().len()).sum();
        let mut edges: Vec<Edge> = Vec::with_capacity(calls);
        let mut edge_of_call = Vec::with_capacity(calls);
        let mut latest_edge_to: Vec<Option<u32>> = Vec::new();
        for (caller, (_, body)) in part.bodies().enumerate() {
            for (call, _) in body.calls() {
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
                        edges.push(Edge { caller, callee, count: 0, marks: Marks::NONE });
                        edges.len() - 1
                    });
                latest_edge_to[callee] = Some(index as u32);
                edges[index].count = edges[index].count.saturating_add(call.count);
                edges[index].marks |= call.marks;
                edge_of_call.push(index);
            }
        }
        Self { part, functions, nodes, edges, edge_of_call, topology: OnceLock::new() }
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

    /// The edge that each call belongs to, in the order in which the part lists its calls.
    pub(crate) fn edges_of_calls(&self) -> impl Iterator<Item = &Edge> {
        self.edge_of_call.iter().map(|&edge| &self.edges[edge])
    }

    /// How often a node was called, recursive calls included.
    pub fn calls(&self, node: usize) -> u64 {
        self.topology()
            .incoming(node)
            .fold(0, |sum, edge| sum.saturating_add(self.edges[edge].count))
    }

    /// Whether the counts of edges are numbers of calls. Sampling profilers do not count calls.
    pub fn counts_calls(&self) -> bool {
        !self.part.header().has(Caveat::CallsAreSamples)
            && self.edges.iter().any(|edge| edge.count > 0)
    }

    /// Whether the profiler measured the cost of calls, which gprof does not.
    pub(crate) fn measures_calls(&self) -> bool {
        !self.part.header().has(Caveat::CallCostsFromCounts)
    }

    /// The self and inclusive costs of one event.
    pub fn costs(&self, metric: &Metric) -> Costs {
        Costs::new(self, metric)
    }
}
