//! The whole graph before pruning, with a shape for each function or small cycle.

use super::shapes::{Link, Shape};
use super::stack_selection::StackSelection;
use crate::analysis::View;
use crate::graph::Topology;
use crate::model::IndexMap;

/// The most functions of a cycle that share one box. A larger box would hide the program's
/// structure, so a larger cycle gets a box for each function, if their totals are known.
const MOST_FUNCTIONS_IN_BOX: usize = 4;

pub(super) struct CollapsedGraph {
    pub shapes: Vec<Shape>,
    /// By node of the call graph.
    pub shape_of: Vec<usize>,
    pub links: Vec<Link>,
    /// By link: the cost that decides whether it is drawn, if one is known.
    pub weights: Vec<Option<u64>>,
    pub topology: Topology,
}

impl CollapsedGraph {
    pub(super) fn of_stacks(view: &View, selection: &StackSelection, expand_cycles: bool) -> Self {
        let cycles = Topology::new(view.graph.nodes().len(), selection.edges());
        let (groups, shape_of) =
            grouped(&cycles, if expand_cycles { 1 } else { MOST_FUNCTIONS_IN_BOX });
        let shape = |(members, (own, total)): (&&[usize], _)| Shape {
            members: members.to_vec(),
            own,
            total,
        };
        let shapes: Vec<_> =
            groups.iter().zip(selection.costs(&shape_of, groups.len())).map(shape).collect();
        let mut links = selection.links(|node| Some(shape_of[node]));
        links.retain(|link| link.caller != link.callee || groups[link.caller].len() == 1);
        let weights = links.iter().map(|link| Some(link.cost?.value)).collect();
        Self::new(shapes, shape_of, links, weights)
    }

    pub(super) fn of_edges(view: &View, expand_cycles: bool) -> Self {
        let (graph, costs, cycles) = (&view.graph, view.costs(), view.graph.topology());
        let largest = match graph.measures_cycles() {
            _ if expand_cycles => 1,
            true => MOST_FUNCTIONS_IN_BOX,
            false => usize::MAX,
        };
        let (groups, shape_of) = grouped(cycles, largest);
        let shape = |members: &[usize]| Shape {
            members: members.into(),
            own: members.iter().map(|&node| costs.own(node)).fold(0, u64::saturating_add),
            total: match *members {
                [node] => costs.inclusive(node),
                _ => costs.component(cycles.component_of(members[0])),
            },
        };
        let shapes: Vec<Shape> = groups.into_iter().map(shape).collect();

        let counts_calls = graph.counts_calls();
        let mut links: IndexMap<(usize, usize), (Link, Option<u64>)> = IndexMap::default();
        for (index, edge) in graph.edges().iter().enumerate() {
            let (caller, callee) = (shape_of[edge.caller], shape_of[edge.callee]);
            if caller != callee || shapes[caller].members.len() == 1 {
                let count = if counts_calls { edge.count } else { 0 };
                let link =
                    Link { caller, callee, cost: costs.edge(index), count, marks: edge.marks };
                let recursion = view.recursion_cost(index).filter(|_| cycles.is_internal(index));
                let entry = links.entry((caller, callee)).and_modify(|(sum, _)| sum.absorb(link));
                entry.or_insert((link, recursion.map(|cost| cost.value)));
            }
        }
        let weighed =
            |(link, recursion): (Link, _)| (link, link.cost.map(|cost| cost.value).or(recursion));
        let (links, weights) = links.into_values().map(weighed).unzip();
        Self::new(shapes, shape_of, links, weights)
    }

    fn new(
        shapes: Vec<Shape>,
        shape_of: Vec<usize>,
        links: Vec<Link>,
        weights: Vec<Option<u64>>,
    ) -> Self {
        let topology =
            Topology::new(shapes.len(), links.iter().map(|link| (link.caller, link.callee)));
        Self { shapes, shape_of, links, weights, topology }
    }
}

/// The members of each shape, and the shape of each node.
fn grouped(cycles: &Topology, largest: usize) -> (Vec<&[usize]>, Vec<usize>) {
    let members = cycles.components().map(|component| cycles.members(component));
    let groups: Vec<&[usize]> = members
        .flat_map(|cycle| cycle.chunks(if cycle.len() > largest { 1 } else { cycle.len() }))
        .collect();
    let mut shape_of = vec![0; cycles.node_count()];
    for (shape, members) in groups.iter().enumerate() {
        for &node in *members {
            shape_of[node] = shape;
        }
    }
    (groups, shape_of)
}
