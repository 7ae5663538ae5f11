//! The share that the focus has in each self cost and each call, for one event.
//!
//! Going down, each function passes the focus's part of what it receives on to its self cost and
//! its calls. Going up, it asks its callers for the share that it has turned out to have.

use super::divider::{Divider, clamped, fill, sum};
use super::reach::{Reach, Within};
use super::weights::Weights;
use crate::graph::CallGraph;

/// The fractions within a cycle depend on each other. They are averaged until they change by less
/// than this, or for so many rounds.
const SETTLED: f64 = 1e-4;
const MOST_ROUNDS: usize = 40;

pub(super) struct Shares {
    /// By node.
    pub own: Vec<u64>,
    pub uncalled: Vec<u64>,
    /// By edge.
    pub calls: Vec<u64>,
    /// Whether the self costs add up to a total that is known to be exact.
    pub has_exact_total: bool,
    /// Whether they cannot, as when a profiler gives calls more than it gives the lines below them.
    pub misses_total: bool,
}

impl Shares {
    /// `total` is the cost of the focus, if that is known.
    pub(super) fn new(
        graph: &CallGraph,
        reach: &Reach,
        weights: &Weights,
        total: Option<u64>,
    ) -> Self {
        let certain = |is_all: bool, cost: u64| if is_all { cost } else { 0 };
        let is_within = |node: usize| reach.within[node] == Within::Always;
        let edges = graph.edges().iter().zip(&weights.calls);
        let shares = Self {
            own: graph.nodes().map(|node| certain(is_within(node), weights.own[node])).collect(),
            uncalled: graph
                .nodes()
                .map(|node| certain(is_within(node), weights.uncalled[node]))
                .collect(),
            calls: edges.map(|(edge, &cost)| certain(is_within(edge.caller), cost)).collect(),
            has_exact_total: false,
            misses_total: false,
        };
        let fractions = graph.nodes().map(|node| f64::from(u8::from(is_within(node)))).collect();
        let mut sharing = Sharing { graph, reach, weights, shares, fractions };
        for members in reach.divided_components().rev() {
            if reach.within[members[0]] == Within::Sometimes {
                sharing.pass_down(members);
            }
        }
        if let Some(total) = total {
            sharing.fit_to(total);
        }
        sharing.pass_all_up();
        sharing.shares
    }
}

struct Sharing<'a> {
    graph: &'a CallGraph<'a>,
    reach: &'a Reach,
    weights: &'a Weights,
    shares: Shares,
    /// By node. Going down: the part of its cost that runs within the focus. Going up: the part of
    /// the rest that leads there.
    fractions: Vec<f64>,
}

/// A member of a cycle, whose fraction is an average: `(fixed + Σ weight × fraction) / whole`.
struct Equation {
    node: usize,
    fixed: f64,
    /// Other members, each with its weight.
    terms: Vec<(usize, f64)>,
    whole: f64,
}

impl Sharing<'_> {
    /// The edges into a node from others.
    fn incoming(&self, node: usize) -> impl Iterator<Item = usize> + use<'_> {
        self.graph
            .topology()
            .incoming(node)
            .filter(move |&edge| self.graph.edges()[edge].caller != node)
    }

    fn outgoing(&self, node: usize) -> impl Iterator<Item = usize> + use<'_> {
        self.graph
            .topology()
            .outgoing(node)
            .filter(move |&edge| self.graph.edges()[edge].callee != node)
    }

    fn pass_down(&mut self, members: &[usize]) {
        let (graph, weights) = (self.graph, self.weights);
        let equations: Vec<_> = members.iter().map(|&node| self.equation_down(node)).collect();
        self.solve(&equations);
        for &node in members {
            let (fraction, spent) = (self.fractions[node], weights.spent[node]);
            let amount = match members {
                // Whole numbers keep the sum exact, where a fraction would be rounded.
                [_] if weights.received[node] == spent => {
                    clamped(sum(self.incoming(node).map(|edge| self.shares.calls[edge])))
                }
                _ => part_of(clamped(spent), fraction),
            };
            let mut divider = Divider::new(amount, spent);
            self.shares.own[node] = divider.take(weights.own[node]);
            for edge in graph.topology().outgoing(node) {
                self.shares.calls[edge] = match graph.edges()[edge].callee == node {
                    true => part_of(weights.calls[edge], fraction),
                    false => divider.take(weights.calls[edge]),
                };
            }
        }
    }

    fn equation_down(&self, node: usize) -> Equation {
        let whole = self.weights.uncalled[node] as f64;
        let mut equation = Equation { node, fixed: 0.0, terms: Vec::new(), whole };
        for index in self.incoming(node) {
            let edge = &self.graph.edges()[index];
            // gprof gives no cost to the calls within a cycle.
            let has_costs = self.weights.received[node] > 0;
            let weight =
                if has_costs { self.weights.calls[index] } else { edge.count.max(1) } as f64;
            equation.whole += weight;
            match self.reach.is_internal(edge) {
                true => equation.terms.push((edge.caller, weight)),
                false => equation.fixed += weight * self.fractions[edge.caller],
            }
        }
        equation
    }

    /// Starts from the average of the cycle as a whole, which is near the end in a deep recursion.
    fn solve(&mut self, equations: &[Equation]) {
        let outside =
            |it: &Equation| it.whole - it.terms.iter().map(|&(_, weight)| weight).sum::<f64>();
        let fixed: f64 = equations.iter().map(|equation| equation.fixed).sum();
        let average = ratio(fixed, equations.iter().map(outside).sum());
        equations.iter().for_each(|equation| self.fractions[equation.node] = average);
        for _ in 0..if equations.len() > 1 { MOST_ROUNDS } else { 0 } {
            let mut largest_change = 0.0_f64;
            for Equation { node, fixed, terms, whole } in
                equations.iter().filter(|it| it.whole > 0.0)
            {
                let terms = terms.iter().map(|&(other, weight)| weight * self.fractions[other]);
                let fraction = ratio(fixed + terms.sum::<f64>(), *whole);
                largest_change = largest_change.max((fraction - self.fractions[*node]).abs());
                self.fractions[*node] = fraction;
            }
            if largest_change <= SETTLED * average {
                break;
            }
        }
    }

    /// Proportions miss the total where cost goes round a cycle. This moves the difference into or
    /// out of the shares that are uncertain, most where they are near one half.
    fn fit_to(&mut self, total: u64) {
        let (own, shares) = (&self.weights.own, &mut self.shares);
        let found: u64 = shares.own.iter().sum();
        let is_uncertain =
            |&node: &usize| found != total && self.reach.within[node] == Within::Sometimes;
        let nodes: Vec<_> = self.graph.nodes().filter(is_uncertain).collect();
        let claim = |&node: &usize| {
            let (share, rest) = (shares.own[node], own[node] - shares.own[node]);
            let weight = u128::from(share) * u128::from(rest) / u128::from(own[node].max(1));
            (clamped(weight), if found < total { rest } else { share })
        };
        let claims: Vec<_> = nodes.iter().map(claim).collect();
        for (&node, change) in nodes.iter().zip(fill(found.abs_diff(total), &claims)) {
            let share = &mut shares.own[node];
            *share = if found < total { *share + change } else { *share - change };
        }
        shares.has_exact_total = shares.own.iter().sum::<u64>() == total;
        shares.misses_total = !shares.has_exact_total;
    }

    fn pass_all_up(&mut self) {
        let (reach, from_above) = (self.reach, self.shares.calls.clone());
        for (index, edge) in self.graph.edges().iter().enumerate() {
            if reach.is_focus[edge.callee] {
                self.shares.calls[index] = self.weights.calls[index];
            }
        }
        for members in reach.divided_components() {
            let equation = |&node: &usize| self.equation_up(node, &from_above);
            let equations: Vec<_> = members.iter().map(equation).collect();
            self.solve(&equations);
            for index in members.iter().flat_map(|&node| self.graph.topology().outgoing(node)) {
                let edge = &self.graph.edges()[index];
                if reach.is_internal(edge) {
                    let rest = self.weights.calls[index] - from_above[index];
                    self.shares.calls[index] += part_of(rest, self.fractions[edge.callee]);
                }
            }
            self.ask_callers(members);
        }
    }

    fn equation_up(&self, node: usize, from_above: &[u64]) -> Equation {
        let whole = (self.weights.own[node] - self.shares.own[node]) as f64;
        let mut equation = Equation { node, fixed: 0.0, terms: Vec::new(), whole };
        for index in self.outgoing(node) {
            let (edge, rest) =
                (&self.graph.edges()[index], self.weights.calls[index] - from_above[index]);
            equation.whole += rest as f64;
            match self.reach.is_internal(edge) {
                true => equation.terms.push((edge.callee, rest as f64)),
                false => {
                    equation.fixed +=
                        self.shares.calls[index].saturating_sub(from_above[index]) as f64
                }
            }
        }
        equation
    }

    /// Changes the calls into a component so that their shares add up to its own share.
    fn ask_callers(&mut self, members: &[usize]) {
        let (edges, weights, reach) = (self.graph.edges(), self.weights, self.reach);
        let is_external = |&edge: &usize| !reach.is_internal(&edges[edge]);
        let entering: Vec<_> =
            members.iter().flat_map(|&node| self.incoming(node)).filter(is_external).collect();
        let leaving = members.iter().flat_map(|&node| self.outgoing(node)).filter(is_external);
        let own = members.iter().map(|&node| (self.shares.own[node], weights.own[node]));
        let (share, spent) = own
            .chain(leaving.map(|edge| (self.shares.calls[edge], weights.calls[edge])))
            .fold((0, 0), |sums, (share, cost)| {
                (sums.0 + u128::from(share), sums.1 + u128::from(cost))
            });
        let received = sum(entering.iter().map(|&edge| weights.calls[edge]))
            + sum(members.iter().map(|&node| weights.uncalled[node]));
        let wanted = match received == spent {
            true => clamped(share),
            false => part_of(clamped(received), ratio(share as f64, spent as f64)),
        };
        let given = clamped(sum(entering.iter().map(|&edge| self.shares.calls[edge])));

        let by_fraction = |node: usize, rest: u64| match members {
            [_] => (rest, rest),
            _ => (part_of(rest, self.fractions[node]), rest),
        };
        let of_edge = |&index: &usize| match (&edges[index], self.shares.calls[index]) {
            (edge, _) if reach.takes_all(edge) || reach.takes_none(edge) => (0, 0),
            (_, share) if wanted < given => (share, share),
            (edge, share) => by_fraction(edge.callee, weights.calls[index] - share),
        };
        let of_root = |&node: &usize| match wanted > given && reach.leads_there[node] {
            true => by_fraction(node, weights.uncalled[node]),
            false => (0, 0),
        };
        let claims: Vec<_> =
            entering.iter().map(of_edge).chain(members.iter().map(of_root)).collect();
        let mut changes = fill(wanted.abs_diff(given), &claims);
        for (&edge, change) in entering.iter().zip(&mut changes) {
            let share = &mut self.shares.calls[edge];
            *share = if wanted < given { *share - change } else { *share + change };
        }
        members.iter().zip(changes).for_each(|(&node, share)| self.shares.uncalled[node] = share);
    }
}

/// Between 0 and 1.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).min(1.0) } else { 0.0 }
}

fn part_of(cost: u64, fraction: f64) -> u64 {
    ((cost as f64 * fraction).round() as u64).min(cost)
}
