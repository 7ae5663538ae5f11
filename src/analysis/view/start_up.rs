//! The frames above the user's code that only pass cost on, such as `_start` and `start_thread`.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::analysis::View;
use crate::graph::Amount;
use crate::model::{ColdSort, IndexMap};
use crate::names::Owner;

/// No runtime puts more frames above `main`.
const LONGEST_CHAIN: usize = 32;

/// A function that leads to one of these is start-up code, even if it has no name or is called
/// `main`.
const LAUNCHERS: [&str; 3] = ["__libc_start_", "(below main)", "std::rt::lang_start"];

/// Nodes of the call graph. The default is a program without start-up code.
#[derive(Default)]
pub struct StartUp {
    frames: FxHashSet<usize>,
    /// The system functions that those frames call besides the program, such as the loader's.
    startup_work: FxHashSet<usize>,
}

impl StartUp {
    pub fn find(view: &View) -> Self {
        let (graph, costs) = (&view.graph, view.costs());
        let is_system = |node: usize| matches!(view.owner(node), Owner::System(_));
        let is_launcher = |&node: &usize| {
            LAUNCHERS.iter().any(|launcher| view.name(node).starts_with(launcher.as_bytes()))
        };

        let mut heaviest_call: Vec<Option<(u64, usize)>> = vec![None; graph.nodes().len()];
        for (index, edge) in graph.edges().iter().enumerate() {
            let call = costs.edge(index).map(|cost| (cost.value, edge.callee));
            let call = call.filter(|_| edge.caller != edge.callee);
            heaviest_call[edge.caller] = heaviest_call[edge.caller].max(call);
        }
        let main_callee = |&node: &usize| {
            let passes_on = costs.own(node) <= costs.inclusive(node).value / 100;
            heaviest_call[node].filter(|_| passes_on).map(|(_, callee)| callee)
        };

        // cProfile starts a program with `exec`, which also runs each of its imports.
        let is_reused = |node: usize| {
            let topology = graph.topology();
            graph.has_stated_totals() && topology.members(topology.component_of(node)).len() > 1
        };

        let mut frames = FxHashSet::default();
        for (root, _) in view.roots() {
            let chain: Vec<_> =
                std::iter::successors(Some(root), main_callee).take(LONGEST_CHAIN).collect();
            let launched = chain.iter().rposition(is_launcher).map_or(0, |it| it + 1);
            let program = (launched..chain.len())
                .find(|&index| !is_system(chain[index]) || is_reused(chain[index]));
            frames.extend(&chain[..program.unwrap_or(launched.min(chain.len() - 1))]);
        }
        let called = frames.iter().flat_map(|&node| graph.topology().outgoing(node));
        let startup_work =
            called.map(|edge| graph.edges()[edge].callee).filter(|&callee| is_system(callee));
        Self { startup_work: startup_work.collect(), frames }
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub(in crate::analysis) fn contains(&self, node: usize) -> bool {
        self.frames.contains(&node)
    }

    pub(in crate::analysis) fn is_startup_work(&self, node: usize) -> bool {
        self.startup_work.contains(&node)
    }
}

impl View<'_> {
    /// The roots, where start-up code is replaced by the functions that it calls. The costliest
    /// comes first.
    pub(in crate::analysis) fn entries(&self, start_up: &StartUp) -> Vec<(usize, Amount)> {
        let edges = self.graph.edges().iter().enumerate();
        let started = edges.filter(|(_, edge)| start_up.contains(edge.caller));
        let started = started.filter_map(|(at, edge)| Some((edge.callee, self.costs().edge(at)?)));
        let mut entries: IndexMap<usize, Amount> = IndexMap::default();
        for (node, cost) in self.roots().into_iter().chain(started) {
            if !start_up.contains(node) {
                let sum = entries.entry(node).or_default();
                *sum = [*sum, cost].into_iter().sum();
            }
        }
        let mut entries = Vec::from_iter(entries);
        entries.cold_sort_by_key(|&(node, cost)| (Reverse(cost.value), self.name(node)));
        entries
    }
}
