//! How much of some functions' cost passes through each of their callers, or of their callees,
//! in a profile without stacks.

use crate::analysis::View;
use crate::graph::{Amount, Direction};
use crate::model::ColdSort;

/// A cost as a floating-point number. It is divided many times, so rounding errors would add up.
#[derive(Clone, Copy, Default)]
pub struct FractionalCost {
    pub value: f64,
    pub is_estimate: bool,
}

impl From<Amount> for FractionalCost {
    fn from(Amount { value, is_estimate, .. }: Amount) -> Self {
        Self { value: value as f64, is_estimate }
    }
}

impl std::ops::AddAssign for FractionalCost {
    fn add_assign(&mut self, other: Self) {
        self.value += other.value;
        self.is_estimate |= other.is_estimate;
    }
}

/// By node: the part of its cost that is spent below `seeds`, or in calls that lead to them.
///
/// Where only part of a function's cost is related to the seeds, that part is divided among the
/// next calls in proportion, and is an estimate.
pub(in crate::analysis) fn coverage(
    view: &View,
    seeds: &[usize],
    direction: Direction,
) -> Vec<FractionalCost> {
    let topology = view.graph.topology();
    let nothing = vec![FractionalCost::default(); topology.node_count()];
    let mut propagation =
        Propagation { view, direction, pending: nothing.clone(), covered: nothing };
    for &node in seeds {
        propagation.pending[node] = view.costs().inclusive(node).into();
    }
    let mut order: Vec<usize> = topology.components().collect();
    if direction == Direction::Outgoing {
        order.reverse();
    }
    for component in order {
        if view.graph.measures_cycles() && topology.members(component).len() > 1 {
            propagation.propagate_in_cycle(component);
        }
        propagation.pass_on(component);
    }
    propagation.covered
}

struct Propagation<'a> {
    view: &'a View<'a>,
    direction: Direction,
    /// By node: the cost that has reached it and has not been passed on yet.
    pending: Vec<FractionalCost>,
    covered: Vec<FractionalCost>,
}

impl Propagation<'_> {
    /// The calls from a node in the direction of the walk: the node at the other end, and the cost.
    fn onward(&self, node: usize) -> Vec<(usize, Amount)> {
        let edges = self.view.graph.topology().onward(node, self.direction);
        let calls = edges.filter_map(|(edge, far)| Some((far, self.view.costs().edge(edge)?)));
        calls.filter(|(_, cost)| cost.value > 0).collect()
    }

    /// Passes cost along the calls of a cycle's members, round after round, until nearly all of it
    /// has left the cycle.
    fn propagate_in_cycle(&mut self, component: usize) {
        const ROUNDS: usize = 50;
        let (topology, costs) = (self.view.graph.topology(), self.view.costs());
        let mut members = topology.members(component).to_vec();
        // A caller mostly has the larger total, so in this order few rounds are needed.
        members.cold_sort_by_key(|&node| costs.inclusive(node).value);
        if self.direction == Direction::Outgoing {
            members.reverse();
        }
        let has_one_way_in = self.direction == Direction::Incoming
            && topology.entering(component).nth(1).is_none()
            && members.iter().all(|&node| costs.uncalled(node).value == 0);

        for &node in std::iter::repeat_n(&members, ROUNDS).flatten() {
            let here = self.pending[node];
            if here.value == 0.0 {
                continue;
            }
            let calls = self.onward(node);
            let ending = match self.direction {
                Direction::Outgoing => costs.own(node),
                Direction::Incoming => costs.uncalled(node).value,
            };
            let whole =
                calls.iter().map(|(_, cost)| cost.value as f64).sum::<f64>() + ending as f64;
            if whole == 0.0 && self.direction == Direction::Incoming {
                continue;
            }
            self.pending[node].value = 0.0;
            self.covered[node] += FractionalCost { is_estimate: true, ..here };
            for (far, cost) in calls {
                let is_guess = !has_one_way_in && topology.component_of(far) != component;
                self.pending[far] += FractionalCost {
                    value: here.value * cost.value as f64 / whole,
                    is_estimate: here.is_estimate || cost.is_estimate || is_guess,
                };
            }
        }
    }

    /// Treats a component as one function, and shares its pending cost among the calls that lead
    /// out of it in the direction of the walk.
    fn pass_on(&mut self, component: usize) {
        let (topology, costs) = (self.view.graph.topology(), self.view.costs());
        let (members, whole) = (topology.members(component), costs.component(component));
        let mut here = FractionalCost::default();
        for &node in members {
            here += self.pending[node];
        }
        let is_all = here.value >= whole.value as f64;
        if is_all {
            here = FractionalCost {
                is_estimate: here.is_estimate || whole.is_estimate,
                ..whole.into()
            };
        }
        for &node in members {
            // Nothing says which member of a cycle the cost went through.
            self.covered[node] += FractionalCost { is_estimate: members.len() > 1, value: 0.0 };
            self.covered[node] += here;
            let most = costs.inclusive(node).value as f64;
            self.covered[node].value = self.covered[node].value.min(most);
            if here.value == 0.0 {
                continue;
            }
            for (far, cost) in self.onward(node) {
                if topology.component_of(far) != component {
                    let is_divided = !is_all && cost.value < whole.value;
                    self.pending[far] += FractionalCost {
                        value: here.value * cost.at_most(whole.value).value as f64
                            / whole.value as f64,
                        is_estimate: here.is_estimate || cost.is_estimate || is_divided,
                    };
                }
            }
        }
    }
}
