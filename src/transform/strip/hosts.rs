//! Others' functions that the user's code was inlined into, as a thread's whole body can be.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::removals::Removals;
use super::removed::Removed;
use crate::graph::CallGraph;
use crate::model::{Body, FunctionId, Metric, Part, Symbols};
use crate::names::{Context, Host, base_name, short_name};

/// A few instructions of `pthread_create` lead into the root of every thread, so what counts is
/// not whether a kept caller exists, but whether one accounts for nearly all of the cost.
const MOST_WITHOUT_CALLER: f64 = 0.01;

/// The hosts whose cost would find no kept caller in this part.
pub(super) fn without_caller(part: &Part, removals: &Removals) -> Vec<FunctionId> {
    let mut hosts = Vec::new();
    if !part.bodies().any(|(function, _)| removals.host(function).is_some()) {
        return hosts;
    }
    let graph = &CallGraph::new(part);
    let is_removed = removals.removed_nodes(graph);
    let removed = Removed::new(part, graph, &is_removed);
    let metric = Metric::of_column(part.header(), 0);
    let is_host = |&node: &usize| match (removals.host(graph.function(node)), graph.body(node)) {
        (Some(Host::Presumed), Some(body)) => does_work(body, &metric),
        (host, _) => matches!(host, Some(Host::ByLines(_))),
    };
    // By component.
    let mut share_without_caller = vec![0.0; removed.components().len()];
    for component in removed.components().rev() {
        let members = removed.members(component);
        let mut cost = 0.0;
        for body in members.iter().filter_map(|&node| graph.body(node)) {
            let is_outside = |callee| {
                graph.node(callee).and_then(|it| removed.component_of(it)) != Some(component)
            };
            cost += metric.of(&body.self_cost()) as f64;
            body.visit_calls(|call, costs| {
                if is_outside(call.callee) {
                    cost += metric.of(costs) as f64;
                }
            });
        }
        let (mut entering, mut with_caller) = (0.0, 0.0);
        for entry in removed.entries(component) {
            // Half a unit lets a call without cost count as a call.
            let cost = metric.of(&entry.costs) as f64 + 0.5;
            entering += cost;
            let caller = removed.component_of(entry.caller);
            with_caller += cost * (1.0 - caller.map_or(0.0, |it| share_without_caller[it]));
        }
        let share = 1.0 - with_caller / cost.max(entering).max(0.5);
        if share > MOST_WITHOUT_CALLER && members.iter().any(is_host) {
            hosts.extend(members.iter().copied().filter(is_host).map(|node| graph.function(node)));
        } else {
            share_without_caller[component] = share;
        }
    }
    hosts
}

/// Names these hosts after the user's file that they hold: `(main.rs inlined into call_mut)`.
pub(super) fn rename(hosts: &[FunctionId], removals: &Removals, symbols: &mut Symbols) {
    let mut names: FxHashMap<FunctionId, Vec<u8>> = FxHashMap::default();
    let mut counts: FxHashMap<Vec<u8>, usize> = FxHashMap::default();
    let heads: FxHashSet<_> = hosts.iter().map(|&host| removals.head(host)).collect();
    for function in symbols.functions().filter(|&it| heads.contains(&removals.head(it))) {
        let Some(Host::ByLines(file)) = removals.ownership.verdict(function).host else {
            continue;
        };
        let context = Context::parse(symbols.name_of(function));
        let name = names.entry(removals.head(function)).or_insert_with(|| {
            let short = short_name(context.function);
            let host = short.rsplit_str("::").find(|it| !it.starts_with(b"{")).unwrap_or(&short);
            let name =
                [b"(", base_name(symbols.file(file)), b" inlined into ", host, b")"].concat();
            match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                count => [name, format!(" #{count}").into()].concat(),
            }
        });
        symbols.rename(function, file, &[name, context.level, context.callers].concat());
    }
}

/// Unless a thread's body was inlined, the function that starts it only passes cost on.
fn does_work(body: &Body, metric: &Metric) -> bool {
    let own = metric.of(&body.self_cost()) as f64;
    let calls: f64 = body.calls().map(|(_, costs)| metric.of(costs) as f64).sum();
    own > calls / 1000.0
}
