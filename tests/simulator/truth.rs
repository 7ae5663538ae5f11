//! The true figures of a run, each a plain sum over its whole stacks.

use std::collections::{BTreeMap, BTreeSet};

use super::program::{Activation, Name, each_return};

/// Cost that arose under one stack.
#[derive(Clone)]
struct Visit {
    stack: Vec<Name>,
    own: u64,
    /// Whether it is an activation of the last function, and not of removed code below that.
    is_activation: bool,
}

#[derive(Clone, Default)]
pub struct Truth(Vec<Visit>);

/// Where `callgrind-strip --cost` puts the cost of removed code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Charge {
    Caller,
    Object,
    Discard,
}

/// Which calls from one function to another count.
#[derive(Clone, Copy)]
pub enum Calls {
    All,
    /// Those whose callee is not yet running.
    Entering,
    Reentering,
}

impl Calls {
    /// Whether the last call of `stack` is one of these.
    fn end(self, stack: &[Name], caller: &str, callee: &str) -> bool {
        let Some((&last, above)) = stack.split_last() else { return false };
        let is_of_kind = || match self {
            Self::All => true,
            Self::Entering => !above.contains(&last),
            Self::Reentering => above.contains(&last),
        };
        last == callee && above.last() == Some(&caller) && is_of_kind()
    }
}

/// Runs, and what filters and options make of them.
impl Truth {
    pub fn of(roots: &[Activation]) -> Self {
        let mut visits = Vec::new();
        each_return(roots, |stack, activation| {
            visits.push(Visit { stack: stack.into(), own: activation.own, is_activation: true });
        });
        Self(visits)
    }

    fn changed(&self, change: impl FnMut(Visit) -> Option<Visit>) -> Self {
        Self(self.0.iter().cloned().filter_map(change).filter(|it| !it.stack.is_empty()).collect())
    }

    /// What a sampling profiler sees.
    pub fn sampled(&self) -> Self {
        self.changed(|visit| (visit.own > 0).then_some(visit))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    pub fn stripped(&self, removed: &[Name], charge: Charge, stand_in: Name) -> Self {
        self.changed(|mut visit| {
            let is_removed = |name: &Name| removed.contains(name);
            let ends_in_removed = visit.stack.last().is_some_and(is_removed);
            let has_kept_caller = visit.stack.iter().nth_back(1).is_some_and(|it| !is_removed(it));
            visit.stack.retain(|name| !is_removed(name));
            if ends_in_removed {
                visit.is_activation = charge == Charge::Object && has_kept_caller;
                match charge {
                    Charge::Discard => visit.own = 0,
                    Charge::Caller if !visit.stack.is_empty() => {}
                    Charge::Caller | Charge::Object => visit.stack.push(stand_in),
                }
            }
            Some(visit)
        })
    }

    /// The stacks through `root`, from its outermost activation down.
    pub fn below(&self, root: Name) -> Self {
        self.changed(|mut visit| {
            visit.stack.drain(..visit.stack.iter().position(|&it| it == root)?);
            Some(visit)
        })
    }

    pub fn through(&self, name: Name) -> Self {
        self.changed(|visit| visit.stack.contains(&name).then_some(visit))
    }

    /// The stacks that are wanted. The calls that lead to them stay, without their own cost.
    pub fn selected(&self, is_wanted: impl Fn(&[Name]) -> bool) -> Self {
        let wanted = self.changed(|visit| is_wanted(&visit.stack).then_some(visit));
        let paths = wanted.paths();
        self.changed(|visit| match is_wanted(&visit.stack) {
            true => Some(visit),
            false => paths.contains(&visit.stack[..]).then_some(Visit { own: 0, ..visit }),
        })
    }

    /// Each group as one function, named after its first member, and all other frames left out.
    pub fn grouped(&self, groups: &[Vec<Name>]) -> Self {
        let group_of = |name: &Name| groups.iter().find(|it| it.contains(name)).map(|it| it[0]);
        self.changed(|mut visit| {
            visit.is_activation &= visit.stack.last().and_then(group_of).is_some();
            visit.stack = visit.stack.iter().filter_map(group_of).collect();
            Some(visit)
        })
    }
}

/// The figures.
impl Truth {
    fn cost_where(&self, holds: impl Fn(&[Name]) -> bool) -> u64 {
        self.0.iter().filter(|it| holds(&it.stack)).map(|it| it.own).sum()
    }

    fn activations_where(&self, holds: impl Fn(&[Name]) -> bool) -> u64 {
        self.0.iter().filter(|it| it.is_activation && holds(&it.stack)).count() as u64
    }

    pub fn whole(&self) -> u64 {
        self.cost_where(|_| true)
    }

    pub fn own(&self, name: &str) -> u64 {
        self.cost_where(|stack| stack.ends_with(&[name]))
    }

    pub fn total(&self, name: &str) -> u64 {
        self.cost_where(|stack| stack.contains(&name))
    }

    pub fn activations(&self, name: &str) -> u64 {
        self.activations_where(|stack| stack.ends_with(&[name]))
    }

    /// The activations that have a caller.
    pub fn calls(&self, name: &str) -> u64 {
        self.activations(name) - self.path_calls(&[name])
    }

    /// The cost of the stacks that hold such a call, each counted once.
    pub fn edge_cost(&self, caller: &str, callee: &str, calls: Calls) -> u64 {
        self.cost_where(|stack| prefixes(stack).any(|it| calls.end(it, caller, callee)))
    }

    pub fn edge_calls(&self, caller: &str, callee: &str, calls: Calls) -> u64 {
        self.activations_where(|stack| calls.end(stack, caller, callee))
    }

    /// How much of the total of `name` is spent below `caller`, at any distance.
    pub fn covered(&self, name: &str, caller: &str) -> u64 {
        self.cost_where(|stack| {
            stack.iter().skip_while(|&&it| it != caller).skip(1).any(|&it| it == name)
        })
    }

    pub fn path_total(&self, path: &[&str]) -> u64 {
        self.cost_where(|stack| stack.starts_with(path))
    }

    pub fn path_own(&self, path: &[&str]) -> u64 {
        self.cost_where(|stack| stack == path)
    }

    pub fn path_calls(&self, path: &[&str]) -> u64 {
        self.activations_where(|stack| stack == path)
    }

    /// The stacks that have cost of their own.
    pub fn stacks(&self) -> BTreeMap<Vec<Name>, u64> {
        self.sampled().0.iter().map(|it| (it.stack.clone(), self.path_own(&it.stack))).collect()
    }
}

/// The shape of the call tree and of the call graph.
impl Truth {
    pub fn paths(&self) -> BTreeSet<&[Name]> {
        self.0.iter().flat_map(|it| prefixes(&it.stack)).collect()
    }

    pub fn names(&self) -> BTreeSet<Name> {
        self.0.iter().flat_map(|it| it.stack.iter().copied()).collect()
    }

    /// Callers with their callees.
    pub fn edges(&self) -> BTreeSet<(Name, Name)> {
        self.0.iter().flat_map(|it| it.stack.windows(2)).map(|it| (it[0], it[1])).collect()
    }

    pub fn recurses(&self) -> bool {
        self.paths().into_iter().any(reenters)
    }

    /// `name`, and the functions that it reaches and is reached by.
    pub fn cycle_of(&self, name: Name) -> BTreeSet<Name> {
        let edges = self.edges();
        let reached_from = |start: Name| {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(next) = pending.pop() {
                if reached.insert(next) {
                    pending.extend(edges.iter().filter(|it| it.0 == next).map(|it| it.1));
                }
            }
            reached
        };
        reached_from(name).into_iter().filter(|&it| reached_from(it).contains(name)).collect()
    }
}

/// Whether the last function of a stack was already running when it was called.
pub fn reenters(stack: &[Name]) -> bool {
    stack.split_last().is_some_and(|(last, above)| above.contains(last))
}

fn prefixes(stack: &[Name]) -> impl Iterator<Item = &[Name]> {
    (1..=stack.len()).map(|length| &stack[..length])
}
