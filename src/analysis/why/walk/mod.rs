//! Finding a [`Chain`], hop by hop.
//!
//! The walk carries a [`Demand`]: the calls that are still to be explained. Where a function is
//! entered less often than that, its line multiplies the count, and the demand shrinks to its
//! entries. A function may come up again, as a dispatcher does, so each hop uses up calls.
//!
//! ```text
//! tick ←1,000─ run ←1,000─ each ←5─ run ←5─ script ←1─ main
//!                         × 200             × 5
//! ```
//!
//! If a function comes up again with fewer entries left than the demand, that is a recursion.
//! Where the way through a cycle is not known, the walk goes on from the calls that enter the cycle.

mod cycles;

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::ContextCall;
use super::chain::{Chain, Cycle, Fork, Hop};
use super::choice::{
    Choice, Demand, Entry, MAIN_WAY, busiest_line, callers_of, choose, cost, count,
};
use super::contexts::Contexts;
use super::lookahead::caller_below_equal_count;
use crate::graph::{Amount, Topology};

/// How often the walk may take one call. Small demands could go round a busy cycle for long.
const MOST_PASSES: u8 = 3;

/// The callers of a function may differ by this ratio in the calls that it makes for them, and its
/// average still stands for each.
const ALIKE: f64 = 1.25;

impl Chain {
    pub(in crate::analysis::why) fn to_root(
        contexts: &Contexts,
        topology: &Topology,
        node: usize,
    ) -> Self {
        let mut walk = Walk::new(contexts, topology, node);
        while walk.step() {}
        walk.chain
    }

    /// Stops where nothing more can be said of the count.
    pub(in crate::analysis::why) fn while_known(
        contexts: &Contexts,
        topology: &Topology,
        node: usize,
    ) -> Self {
        let mut walk = Walk::new(contexts, topology, node);
        while walk.step() && walk.chain.known.is_none() && walk.demand.count > 1.0 {}
        walk.chain
    }
}

struct Walk<'a> {
    contexts: &'a Contexts,
    /// Of the call graph.
    topology: &'a Topology,
    chain: Chain,
    /// The function that makes the demand.
    node: usize,
    demand: Demand,
    /// By call: how many of them are used up, and in how many passes.
    used: FxHashMap<usize, (u64, u8)>,
    visited: FxHashSet<usize>,
    /// The component of the call graph whose inner calls no longer count.
    cycle_left: Option<usize>,
    /// By node.
    visits: FxHashMap<usize, Visits>,
    /// Of all calls of the latest hop.
    latest_cost: f64,
    /// To the first function.
    calls: f64,
    /// Of the factors so far.
    product: f64,
    /// Of the first function's calls: those that come this way.
    share: f64,
}

/// The times that the walk has passed a function.
struct Visits {
    /// The latest hop into it, and the cost of the demand that this took along.
    hop: usize,
    cost: f64,
    /// Those that may have entries left.
    contexts: Vec<usize>,
    /// The share of the first function's calls that had come this way at the first time.
    share: f64,
}

impl<'a> Walk<'a> {
    fn new(contexts: &'a Contexts, topology: &'a Topology, node: usize) -> Self {
        let (chain, demand, used, visited, cycle_left, visits) = Default::default();
        let mut walk = Self {
            contexts,
            topology,
            chain,
            node,
            demand,
            used,
            visited,
            cycle_left,
            visits,
            latest_cost: 0.0,
            calls: 0.0,
            product: 1.0,
            share: 1.0,
        };
        walk.weigh(contexts.of_node(node).to_vec(), count);
        let calls = walk.entries().iter().map(|entries| count(entries)).sum();
        (walk.calls, walk.demand.count, walk.demand.calls_per_entry) = (calls, calls, 1.0);
        walk
    }

    /// Adds a hop, unless a root is reached.
    fn step(&mut self) -> bool {
        let is_recursion = self.is_recursion();
        let recursion = is_recursion.then(|| self.leave_recursion());
        let (mut entries, mut choice) = self.choose();
        match choice.as_ref().filter(|choice| self.is_lost_in_cycle(choice, &entries, is_recursion))
        {
            Some(_) if is_recursion => {
                self.leave_cycle();
                (entries, choice) = self.choose();
                self.multiply(recursion, &entries, choice.as_ref());
            }
            Some(Choice { candidates, .. }) => {
                let fork = Fork { node: self.node, callers: candidates.clone() };
                self.multiply(None, &entries, None);
                self.demand.count = self.demand.count.min(count(&entries));
                self.leave_cycle();
                (entries, choice) = self.choose();
                let factor = self.demand.count / count(&entries).max(1.0);
                let cycle = Cycle {
                    fork,
                    entry: self.node,
                    entries: runs(&entries),
                    factor: factor.max(1.0),
                };
                self.product *= cycle.factor;
                self.chain.hops.last_mut().expect("the first hop is known").cycle = Some(cycle);
            }
            None if entries.is_empty() && !self.contexts.may_be_root(self.node) => {
                let fork = Fork { node: self.node, callers: Vec::new() };
                let is_open = self.chain.known.is_none() && self.demand.count > 1.0;
                self.chain.fork = self.chain.fork.take().or(is_open.then_some(fork));
            }
            None => self.multiply(recursion, &entries, choice.as_ref()),
        }
        let Some(choice) = choice else { return false };
        if choice.is_guess && self.chain.known.is_none() {
            self.chain.known = Some(self.chain.hops.len());
            let fork = Fork { node: self.node, callers: choice.candidates.clone() };
            self.chain.fork = (self.demand.count.min(count(&entries)) >= 2.0).then_some(fork);
        }
        self.take(&choice);
        true
    }

    /// All entries of the demand, and those to follow if there are any.
    fn choose(&mut self) -> (Vec<Entry>, Option<Choice>) {
        let mut entries = self.entries();
        self.keep_members_with(&mut entries);
        let all = entries.concat();
        let mut effort = 1 + all.len();
        let entries_of = |context| {
            let entries = self.entries_of(context);
            effort += entries.len();
            entries
        };
        let look_ahead = || caller_below_equal_count(self.contexts, &self.demand, &all, entries_of);
        let choice =
            (!all.is_empty()).then(|| choose(self.contexts, &self.demand, &entries, look_ahead));
        self.chain.effort += effort;
        (all, choice)
    }

    fn component(&self, context: usize) -> usize {
        self.topology.component_of(self.contexts.node(context))
    }

    /// By member of the demand.
    fn entries(&self) -> Vec<Vec<Entry>> {
        self.demand.members.iter().map(|&(context, _)| self.entries_of(context)).collect()
    }

    fn entries_of(&self, context: usize) -> Vec<Entry> {
        let left = |(index, call): (usize, ContextCall)| {
            let (used, passes) = self.used.get(&index).copied().unwrap_or_default();
            let value = call.count.value - used;
            // It keeps its cost, since the calls that are left may be the costly ones.
            let call = ContextCall { count: Amount { value, ..call.count }, ..call };
            let is_inner = self.cycle_left == Some(self.component(call.caller));
            (value > 0 && passes < MOST_PASSES && !is_inner).then_some(Entry {
                index,
                call,
                share: 0.0,
            })
        };
        self.contexts.calls_into(context).filter_map(left).collect()
    }

    fn keep_members_with(&mut self, entries: &mut Vec<Vec<Entry>>) {
        let mut has_entries = entries.iter().map(|entries| !entries.is_empty());
        self.demand.members.retain(|_| has_entries.next() == Some(true));
        entries.retain(|entries| !entries.is_empty());
        let whole: f64 = self.demand.members.iter().map(|(_, share)| share).sum();
        self.demand.members.iter_mut().for_each(|(_, share)| *share /= whole);
    }

    /// Makes these contexts the members of the demand, with shares by a measure of their entries.
    fn weigh(&mut self, contexts: Vec<usize>, measure: impl Fn(&[Entry]) -> f64) {
        let weighed = |context| (context, measure(&self.entries_of(context)));
        self.demand.members = contexts.into_iter().map(weighed).collect();
    }

    /// Notes the members of the demand as the callees of a hop.
    fn visit(&mut self, hop: usize) {
        let share = self.share;
        let visits = self.visits.entry(self.node).or_insert(Visits {
            hop,
            cost: 0.0,
            contexts: Vec::new(),
            share,
        });
        visits.hop = hop;
        let contexts = self.demand.members.iter().map(|&(context, _)| context);
        visits.contexts.extend(contexts.filter(|&context| self.visited.insert(context)));
    }

    /// Gives the latest hop, or that of a recursion, the factor by which the demand exceeds the
    /// entries.
    fn multiply(&mut self, recursion: Option<usize>, all: &[Entry], choice: Option<&Choice>) {
        let Some(index) = recursion.or(self.chain.hops.len().checked_sub(1)) else { return };
        let is_outside =
            |choice: &Choice| self.contexts.node(choice.entries[0].call.caller) != self.node;
        let (hop, demand) = (&mut self.chain.hops[index], self.demand.count);
        let (mut entries, mut factor) = (runs(all), demand / count(all).max(1.0));
        if let Some(choice) = choice.filter(|choice| !choice.is_guess && is_outside(choice)) {
            let for_chosen = demand * choice.share / count(&choice.entries);
            if !(1.0 / ALIKE..ALIKE).contains(&(for_chosen.max(1.0) / factor.max(1.0))) {
                (entries, factor) = (amount(&choice.entries), for_chosen);
                if choice.share < MAIN_WAY && recursion.is_none() {
                    // The entries of one caller lead to only some of the calls.
                    hop.calls =
                        Amount::estimated((hop.calls.value as f64 * choice.share).round() as u64);
                    hop.calls_at_site = (hop.calls_at_site as f64 * choice.share).round() as u64;
                }
            }
        }
        if recursion.is_some() {
            hop.recursive = Some(self.node);
        }
        hop.entries = entries;
        hop.factor *= factor.max(1.0);
        self.product *= factor.max(1.0);
    }

    fn take(&mut self, Choice { entries, share, .. }: &Choice) {
        self.visit(self.chain.hops.len());
        self.share *= share;
        let (calls, line) = (count(entries), busiest_line(entries));
        let taken = (self.demand.count * share).round().min(calls);
        let is_again = entries.iter().any(|entry| self.used.contains_key(&entry.index));
        for Entry { index, call, .. } in entries {
            let (used, passes) = self.used.entry(*index).or_default();
            let part = (call.count.value as f64 * taken / calls).round() as u64;
            (*used, *passes) = (*used + part.min(call.count.value), *passes + 1);
        }
        let caller = self.contexts.node(entries[0].call.caller);
        self.chain.hops.push(Hop {
            caller,
            callee: self.node,
            through: line[0].call.through,
            calls: amount(entries),
            site: line[0].call.site,
            calls_at_site: amount(&line).value,
            entries: Amount::measured(1),
            recursive: None,
            is_again,
            factor: 1.0,
            cycle: None,
            share: self.share,
        });
        let (calls_of_line, runs_of_caller) = self.activity_of(&line);
        let is_all = taken > calls - 0.5;
        let callee = std::mem::replace(&mut self.node, caller);
        self.demand = Demand {
            members: callers_of(entries),
            count: if is_all { calls } else { taken.max(1.0) },
            cost: if is_all {
                cost(entries)
            } else {
                (self.demand.cost * share).min(cost(entries))
            },
            calls_per_entry: calls_of_line / runs_of_caller.max(1.0),
            is_callback: calls_of_line > count(&line) && !is_again,
        };
        self.latest_cost = cost(entries);
        self.visits.entry(callee).and_modify(|visits| visits.cost = self.demand.cost);
    }

    /// The calls that a line makes to any function, and how often its contexts are entered.
    fn activity_of(&self, line: &[Entry]) -> (f64, f64) {
        let callers: FxHashMap<usize, u64> =
            line.iter().map(|entry| (entry.call.caller, entry.call.calls_of_line)).collect();
        let entries = callers.keys().flat_map(|&context| self.contexts.calls_into(context));
        let entries: f64 = entries.map(|(_, call)| call.count.value as f64).sum();
        (callers.values().map(|&calls| calls as f64).sum(), entries)
    }
}

fn amount(entries: &[Entry]) -> Amount {
    entries.iter().map(|entry| entry.call.count).sum()
}

/// A function without a caller has run once.
fn runs(entries: &[Entry]) -> Amount {
    if entries.is_empty() { Amount::measured(1) } else { amount(entries) }
}
