//! Joining the calls into a dispatcher with the calls that it passes them on as.
//!
//! A *relay* has a line that makes one call each time it runs, and a *dispatcher* is a relay whose line
//! calls several functions. Say that `run` adds 10 to each call:
//!
//! ```text
//! each ─50 calls, 5,500→ run ─50 calls, 5,000→ tick
//! draw ─50 calls,   900→ run ─50 calls,   400→ dot
//! ```
//!
//! Only `each` has the count and the cost that fit `tick`. So it gets a call to `tick` through `run`,
//! in the place of both records.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::call::ContextCall;
use crate::model::{ColdSort, IndexMap, Position};

/// How many relays may lie between a line and a dispatcher, and how many lines are tried.
const MOST_RELAYS: usize = 3;
const MOST_SOURCES: usize = 1000;

/// Without costs, a smaller count may equal another by chance.
const TELLING_COUNT: u64 = 10;

struct Relay {
    /// The calls of its line.
    onward: Vec<usize>,
    /// What it spends on average for each, besides that call.
    overhead: f64,
}

/// The calls from one line that lead into a dispatcher.
struct Source {
    calls: Vec<usize>,
    /// The nodes between it and the dispatcher, from the top down.
    relays: Vec<usize>,
    /// Its count, and its cost less the overhead on the way.
    count: u64,
    cost: f64,
    overhead: f64,
}

struct Graph<'a> {
    /// By context.
    nodes: &'a [usize],
    calls: &'a mut Vec<ContextCall>,
    /// By node.
    incoming: FxHashMap<usize, Vec<usize>>,
    relays: IndexMap<usize, Relay>,
}

pub(super) fn resolve(nodes: &[usize], calls: &mut Vec<ContextCall>) {
    let mut incoming: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    let mut lines: IndexMap<(usize, Position), Vec<usize>> = IndexMap::default();
    for (index, call) in calls.iter().enumerate() {
        incoming.entry(nodes[call.callee]).or_default().push(index);
        lines.entry((nodes[call.caller], call.site)).or_default().push(index);
    }
    let mut graph = Graph { nodes, calls, incoming, relays: IndexMap::default() };
    let entered: FxHashMap<_, _> =
        graph.incoming.iter().map(|(&node, calls)| (node, graph.sum(calls))).collect();
    for ((node, _), onward) in lines {
        let (count, cost) = graph.sum(&onward);
        let Some(&(_, entering)) = entered.get(&node).filter(|entered| entered.0 == count) else {
            continue;
        };
        let overhead = (entering - cost).max(0.0) / count as f64;
        // Of several such lines, it passes its work on at the costliest.
        if graph.relays.get(&node).is_none_or(|other| overhead < other.overhead) {
            graph.relays.insert(node, Relay { onward, overhead });
        }
    }
    for node in Vec::from_iter(graph.relays.keys().copied()) {
        if graph.is_dispatcher(node) {
            graph.resolve(node);
        }
    }
    calls.retain(|call| call.count.value > 0);
}

impl Graph<'_> {
    fn sum(&self, calls: &[usize]) -> (u64, f64) {
        let add = |(count, cost): (u64, f64), &index: &usize| {
            (count.saturating_add(self.calls[index].count.value), cost + self.calls[index].cost)
        };
        calls.iter().fold((0, 0.0), add)
    }

    fn is_dispatcher(&self, node: usize) -> bool {
        let mut callees =
            self.relays[&node].onward.iter().map(|&it| self.nodes[self.calls[it].callee]);
        callees.next().is_some_and(|first| callees.any(|other| other != first))
    }

    fn resolve(&mut self, dispatcher: usize) {
        let mut by_count: FxHashMap<u64, Vec<Source>> = FxHashMap::default();
        self.sources(dispatcher)
            .into_iter()
            .for_each(|it| by_count.entry(it.count).or_default().push(it));
        let mut outputs: IndexMap<usize, Vec<usize>> = IndexMap::default();
        for &call in &self.relays[&dispatcher].onward {
            outputs.entry(self.calls[call].callee).or_default().push(call);
        }
        let mut costs: FxHashMap<u64, Vec<f64>> = FxHashMap::default();
        for (count, cost) in outputs.values().map(|output| self.sum(output)) {
            costs.entry(count).or_default().push(cost);
        }
        for (callee, output) in outputs {
            let (count, cost) = self.sum(&output);
            let sources = by_count.get_mut(&count).filter(|sources| sources.len() <= MOST_SOURCES);
            let Some(sources) = sources else { continue };
            let Some(found) = only_fit(sources, cost) else { continue };
            let is_rival = |&&other: &&f64| {
                is_as_close(sources[found].cost - other, sources[found].cost - cost)
            };
            if costs[&count].iter().filter(is_rival).nth(1).is_some() {
                continue;
            }
            let Source { calls, relays, .. } = sources.remove(found);
            if self.sum(&calls).0 != count {
                // Another dispatcher has taken them.
                continue;
            }
            for index in calls {
                let call = self.calls[index];
                self.take_from_relays(call, &relays);
                let through = Some(relays.first().copied().unwrap_or(dispatcher));
                let cost = call.cost.min(cost);
                self.calls.push(ContextCall { callee, through, cost, ..call });
                self.calls[index].count.value = 0;
            }
            output.into_iter().for_each(|index| self.calls[index].count.value = 0);
        }
    }

    /// The nearest come first.
    fn sources(&self, dispatcher: usize) -> Vec<Source> {
        let mut pending = VecDeque::from([(dispatcher, Vec::new(), 0.0)]);
        let mut sources = Vec::new();
        while let Some((node, relays, below)) =
            pending.pop_front().filter(|_| sources.len() < MOST_SOURCES)
        {
            let overhead = below + self.relays[&node].overhead;
            let mut lines: IndexMap<(usize, Position), Vec<usize>> = IndexMap::default();
            for &index in self.incoming[&node].iter().filter(|&&it| self.calls[it].count.value > 0)
            {
                let call = &self.calls[index];
                lines.entry((self.nodes[call.caller], call.site)).or_default().push(index);
            }
            for ((caller, _), calls) in lines {
                let is_relayed =
                    self.relays.get(&caller).is_some_and(|relay| relay.onward.contains(&calls[0]));
                if is_relayed && relays.len() < MOST_RELAYS && !self.is_dispatcher(caller) {
                    pending.push_back((caller, [&[caller], &relays[..]].concat(), overhead));
                }
                let (count, cost) = self.sum(&calls);
                let overhead = overhead * count as f64;
                sources.push(Source {
                    calls,
                    relays: relays.clone(),
                    count,
                    cost: cost - overhead,
                    overhead,
                });
            }
        }
        sources
    }

    fn take_from_relays(&mut self, call: ContextCall, relays: &[usize]) {
        for relay in relays {
            let mut left = call.count.value;
            let mut onward = self.relays[relay].onward.clone();
            onward.cold_sort_by_key(|&index| self.calls[index].caller != call.callee);
            for index in onward {
                let passed = &mut self.calls[index];
                let taken = left.min(passed.count.value);
                passed.cost =
                    (passed.cost - call.cost * taken as f64 / call.count.value as f64).max(0.0);
                (passed.count.value, left) = (passed.count.value - taken, left - taken);
            }
        }
    }
}

/// Whether a misfit of costs is too near the best one to tell them apart.
fn is_as_close(misfit: f64, best: f64) -> bool {
    misfit.abs() <= 2.0 * best.abs() + 0.5
}

/// Of sources with the right count, the one that fits this cost clearly best. One that only passes on
/// the calls of another comes before it, and stands for both.
fn only_fit(sources: &[Source], cost: f64) -> Option<usize> {
    let misfit = |source: &Source| (source.cost - cost).abs();
    let best = (0..sources.len())
        .min_by(|&a, &b| misfit(&sources[a]).round().total_cmp(&misfit(&sources[b]).round()))?;
    let found = &sources[best];
    let is_rival = |(index, other): (usize, &Source)| {
        index != best
            && other.relays.len() <= found.relays.len()
            && is_as_close(misfit(other), misfit(found))
    };
    let fits = if cost == 0.0 {
        found.count >= TELLING_COUNT
    } else {
        misfit(found) <= found.overhead / 2.0
    };
    (fits && !sources.iter().enumerate().any(is_rival)).then_some(best)
}
