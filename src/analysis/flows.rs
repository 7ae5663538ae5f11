//! Making paths out of a profile that holds only pairs of caller and callee.

use std::collections::BinaryHeap;

use super::{Paths, View};
use crate::graph::{apportion, claims_on};
use crate::model::IndexMap;

/// After looking at this many calls, the cost that is left folds into its callers.
const MOST_STEPS: usize = 20_000_000;

/// Cost that arrives at a function by one path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    cost: u64,
    node: usize,
    parent: Option<usize>,
}

/// The costs of a graph, adjusted so that what enters each function is what it spends and passes
/// on. Visits use them up, so that each function's self cost comes out whole over all its paths.
pub(super) struct Flows<'a> {
    view: &'a View<'a>,
    own: Vec<u64>,
    edges: Vec<u64>,
    visits: BinaryHeap<Visit>,
}

impl<'a> Flows<'a> {
    pub(super) fn new(view: &'a View<'a>) -> Self {
        let (graph, topology, costs) = (&view.graph, view.graph.topology(), view.costs());
        let own: Vec<u64> = graph.nodes().map(|node| costs.own(node)).collect();
        let (mut edges, mut visits) = (vec![0; graph.edges().len()], BinaryHeap::new());
        let mut entering = Vec::new();
        for component in topology.components() {
            let spent = topology.members(component).iter().map(|&node| own[node]);
            let whole = spent
                .chain(topology.leaving(component).map(|edge| edges[edge]))
                .fold(0, u64::saturating_add);
            entering.clear();
            entering.extend(topology.entering(component));
            // With caller contexts, nearly every function has one caller, which covers all of it.
            if let [edge] = entering[..]
                && costs.edge(edge).is_some_and(|cost| cost.value >= whole)
            {
                edges[edge] = whole;
                continue;
            }
            let measured = entering.iter().map(|&edge| costs.edge(edge).unwrap_or_default().value);
            let mut claims = claims_on(whole.into(), measured, graph.measures_calls());
            if claims.iter().all(|&claim| claim == 0) {
                claims
                    .iter_mut()
                    .zip(&entering)
                    .for_each(|(claim, &edge)| *claim = graph.edges()[edge].count.max(1));
            }
            let mut shares = apportion(whole, &claims);
            if let Some(cost @ 1..) = shares.pop() {
                visits.push(Visit { cost, node: view.likely_entry(component), parent: None });
            }
            entering.iter().zip(shares).for_each(|(&edge, share)| edges[edge] = share);
        }
        Self { view, own, edges, visits }
    }

    pub(super) fn walk(mut self, paths: &mut Paths, least: u64) {
        let graph = &self.view.graph;
        let mut steps = 0;
        while let Some(Visit { cost, node, parent }) = self.visits.pop() {
            if let Some(parent) =
                parent.filter(|&it| steps > MOST_STEPS || !paths.has_room_below(it))
            {
                paths.charge(parent, cost);
                continue;
            }
            let mut members = self.members_from(node);
            paths.has_shares |= self.divide(cost, &mut members);
            steps += members.iter().map(|member| member.degree + 1).sum::<usize>();

            let mut path_of = Vec::with_capacity(members.len());
            for member in members {
                let function = graph.function(member.node);
                let path = match member.parent.map(|index| path_of[index]) {
                    None => paths.extend(parent, function),
                    Some(above) if member.whole >= least && paths.has_room_below(above) => {
                        paths.extend(Some(above), function)
                    }
                    Some(above) => above,
                };
                path_of.push(path);
                paths.charge(path, member.own);
                for (edge, cost) in member.calls {
                    paths.has_shares |=
                        cost > 0 && self.view.costs().edge(edge).is_some_and(|it| it.is_estimate);
                    match cost >= least {
                        true => self.visits.push(Visit {
                            cost,
                            node: graph.edges()[edge].callee,
                            parent: Some(path),
                        }),
                        false => paths.charge(path, cost),
                    }
                }
            }
        }
    }

    /// The members of a node's component, each below the first that calls it on a walk from there.
    fn members_from(&self, entry: usize) -> Vec<Member> {
        let topology = self.view.graph.topology();
        let mut parents = IndexMap::from_iter([(entry, None)]);
        let mut members = Vec::new();
        while let Some((&node, &parent)) = parents.get_index(members.len()) {
            let mut member = Member { node, parent, ..Member::default() };
            for edge in topology.outgoing(node) {
                member.degree += 1;
                if topology.is_internal(edge) {
                    parents.entry(topology.ends(edge).1).or_insert(Some(members.len()));
                } else if self.edges[edge] > 0 {
                    member.calls.push((edge, 0));
                }
            }
            members.push(member);
        }
        members
    }

    /// Gives the members their part of `cost`, and tells whether that took any guessing.
    fn divide(&mut self, cost: u64, members: &mut [Member]) -> bool {
        let mut left = Vec::new();
        for member in &*members {
            left.push(self.own[member.node]);
            left.extend(member.calls.iter().map(|&(edge, _)| self.edges[edge]));
        }
        let shares = apportion(cost, &left);
        let is_guess =
            members.len() > 1 || shares != left && left.iter().filter(|&&it| it > 0).count() > 1;
        let mut shares = shares.into_iter();
        let mut take_from = |left: &mut u64| {
            let share = shares.next().unwrap_or(0);
            *left = left.saturating_sub(share);
            share
        };
        for member in &mut *members {
            member.own = take_from(&mut self.own[member.node]);
            member
                .calls
                .iter_mut()
                .for_each(|(edge, cost)| *cost = take_from(&mut self.edges[*edge]));
        }
        for index in (0..members.len()).rev() {
            let member = &mut members[index];
            member.whole += member.own + member.calls.iter().map(|&(_, cost)| cost).sum::<u64>();
            if let (Some(parent), whole) = (member.parent, member.whole) {
                members[parent].whole += whole;
            }
        }
        is_guess
    }
}

/// A function of the component that is being visited.
#[derive(Default)]
struct Member {
    node: usize,
    /// An index among the members.
    parent: Option<usize>,
    degree: usize,
    own: u64,
    /// The edges that leave the component, each with its cost.
    calls: Vec<(usize, u64)>,
    /// The cost of the member and of those below it.
    whole: u64,
}
