//! The whole graph as it would be drawn: a shape for each function, or for each cycle.

use super::View;
use crate::graph::{Amount, Topology};
use crate::model::{IndexMap, Marks};

#[derive(Clone)]
pub struct Shape {
    /// Nodes of the call graph.
    pub members: Vec<usize>,
    pub own: u64,
    pub total: Amount,
}

/// All calls from one shape to another.
#[derive(Clone, Copy)]
pub struct Link {
    pub caller: usize,
    pub callee: usize,
    /// Calls within a cycle have none.
    pub cost: Option<Amount>,
    /// 0 if it is not known.
    pub count: u64,
    pub marks: Marks,
}

impl Link {
    pub(super) fn absorb(&mut self, other: Self) {
        self.cost =
            self.cost.zip(other.cost).map(|costs| <[Amount; 2]>::from(costs).into_iter().sum());
        self.count = self.count.saturating_add(other.count);
        self.marks |= other.marks;
    }
}

pub(super) struct Outline {
    pub shapes: Vec<Shape>,
    /// By node of the call graph.
    pub shape_of: Vec<usize>,
    pub links: Vec<Link>,
    pub topology: Topology,
}

impl Outline {
    pub(super) fn new(view: &View, expand_cycles: bool) -> Self {
        let (graph, costs) = (&view.graph, view.costs());
        let shape = |members: &[usize], total| {
            let own = members.iter().map(|&node| costs.own(node)).fold(0, u64::saturating_add);
            Shape { members: members.into(), own, total }
        };
        let (shapes, shape_of): (Vec<Shape>, Vec<usize>) = if expand_cycles {
            graph.nodes().map(|node| (shape(&[node], costs.inclusive(node)), node)).unzip()
        } else {
            let cycles = graph.topology();
            let shapes =
                cycles.components().map(|it| shape(cycles.members(it), costs.component(it)));
            (shapes.collect(), graph.nodes().map(|node| cycles.component_of(node)).collect())
        };

        let counts_calls = graph.counts_calls();
        let mut links: IndexMap<(usize, usize), Link> = IndexMap::default();
        for (index, edge) in graph.edges().iter().enumerate() {
            let (caller, callee) = (shape_of[edge.caller], shape_of[edge.callee]);
            if caller != callee || shapes[caller].members.len() == 1 {
                let count = if counts_calls { edge.count } else { 0 };
                let link =
                    Link { caller, callee, cost: costs.edge(index), count, marks: edge.marks };
                links.entry((caller, callee)).and_modify(|sum| sum.absorb(link)).or_insert(link);
            }
        }
        let topology = Topology::new(shapes.len(), links.keys().copied());
        Self { shapes, shape_of, links: links.into_values().collect(), topology }
    }
}
