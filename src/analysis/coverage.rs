//! How much of some functions' cost passes through each of their callers, or of their callees.

use super::View;
use crate::graph::{Amount, Direction};

/// By component: the part of its cost that is spent below `seeds`, or on the way to them.
///
/// A profile holds pairs of caller and callee. Beyond a function that has other business too,
/// the cost is so divided in proportion, and is an estimate.
pub(super) fn coverage(view: &View, seeds: &[usize], direction: Direction) -> Vec<Amount> {
    let (topology, costs) = (view.graph.topology(), view.costs());
    let mut covered = vec![Amount::default(); topology.components().len()];
    for &node in seeds {
        let component = topology.component_of(node);
        let below = if direction == Direction::Outgoing {
            costs.component(component)
        } else {
            costs.inclusive(node)
        };
        covered[component] = [covered[component], below].into_iter().sum();
    }
    let mut order: Vec<usize> = topology.components().collect();
    if direction == Direction::Outgoing {
        order.reverse();
    }
    for component in order {
        let whole = costs.component(component);
        if covered[component].value >= whole.value {
            covered[component] = whole;
        }
        let here = covered[component];
        let edges =
            topology.members(component).iter().flat_map(|&node| topology.onward(node, direction));
        for (edge, far) in edges.filter(|_| here.value > 0) {
            let Some(cost) = costs.edge(edge).filter(|cost| cost.value > 0) else { continue };
            let value = u128::from(cost.value.min(whole.value)) * u128::from(here.value)
                / u128::from(whole.value);
            let is_divided = here.value < whole.value && cost.value < whole.value;
            let passed = Amount {
                value: value as u64,
                is_estimate: here.is_estimate || cost.is_estimate || is_divided,
            };
            let far = topology.component_of(far);
            covered[far] = [covered[far], passed].into_iter().sum();
        }
    }
    covered
}
