//! Dividing the change between two sampled profiles, by their stacks.
//!
//! Samples do not count calls. So the change of each stack counts for its last function, unless
//! there is a sign that a call above is made more often.
//!
//! [`Attribution`] blames a call that has such [`BlameEvidence`]. It sums all other cost by
//! [`Chain`] of callers, to see whether the cost changed only under some of them.

use rustc_hash::FxHashMap;

use crate::analysis::diff::noise::Noise;
use crate::analysis::{Diff, View};
use crate::graph::Stacked;
use crate::model::{IndexMap, StackId};
use crate::names::Owner;

/// How many callers above a function are searched for the one under which its cost changed.
const MOST_CALLERS_SEARCHED: usize = 6;

/// A function, and its callee if a call is blamed. Both are indexes into the diff's changes.
pub(super) type Blame = (usize, Option<usize>);

/// Old and new.
type Costs = [f64; 2];

/// Why a call is blamed for all that changed below it. The stronger evidence comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BlameEvidence {
    AllPartsAlike,
    NewOrGone,
}

/// The self cost of a function under a chain of callers.
struct Chain {
    function: usize,
    costs: Costs,
    longer: Vec<usize>,
}

struct Attribution<'a> {
    diff: &'a Diff<'a>,
    noise: Noise,
    is_users: Vec<bool>,
    /// The key is the chain that this one extends, and the function that it adds. A chain of one
    /// function extends none, and has its initial blame there instead.
    chains: IndexMap<(Result<usize, Blame>, usize), Chain>,
    terms: IndexMap<Blame, f64>,
}

/// `subject_of` is by side and node.
pub(super) fn divide(
    diff: &Diff,
    stacks: [&Stacked; 2],
    subject_of: &[Vec<usize>; 2],
) -> IndexMap<Blame, f64> {
    let is_users = diff
        .changes
        .iter()
        .map(|change| diff.latest(change))
        .map(|(view, node)| view.owner(node) == Owner::User);
    let (chains, terms) = Default::default();
    let mut attribution =
        Attribution { diff, noise: Noise::new(diff), is_users: is_users.collect(), chains, terms };
    let evidence_by_call = attribution.evidence_by_call(subject_of);
    for (side, view) in [diff.old, diff.new].into_iter().enumerate() {
        attribution.add_stacks(side, view, stacks[side], &subject_of[side], &evidence_by_call);
    }
    for chain in 0..attribution.chains.len() {
        if let (Err(blame), _) = attribution.chains.keys()[chain] {
            attribution.assign(chain, blame);
        }
    }
    attribution.terms
}

impl Attribution<'_> {
    fn weight(&self, side: usize) -> f64 {
        if side == 0 { self.diff.scale() } else { 1.0 }
    }

    fn has_changed(&self, [old, new]: Costs) -> bool {
        (new - old).abs() > 3.0 * self.noise.deviation(old, new)
    }

    /// By caller and callee.
    fn evidence_by_call(
        &self,
        subject_of: &[Vec<usize>; 2],
    ) -> FxHashMap<(usize, usize), BlameEvidence> {
        let mut calls: IndexMap<(usize, usize), Costs> = IndexMap::default();
        let mut parts: Vec<Vec<Costs>> = Vec::new();
        for (side, view) in [self.diff.old, self.diff.new].into_iter().enumerate() {
            for (index, edge) in view.graph.edges().iter().enumerate() {
                let ends = (subject_of[side][edge.caller], subject_of[side][edge.callee]);
                let cost = view.costs().edge(index).map_or(0, |cost| cost.value);
                calls.entry(ends).or_default()[side] = cost as f64 * self.weight(side);
            }
        }
        for change in &self.diff.changes {
            let [old, new] =
                [change.old, change.new].map(|side| side.map_or(0.0, |figures| figures.own as f64));
            parts.push(vec![[old * self.weight(0), new]]);
        }
        for (&(caller, _), &costs) in &calls {
            parts[caller].push(costs);
        }
        let is_recursive = |subject: usize| {
            let (view, node) = self.diff.latest(&self.diff.changes[subject]);
            view.graph.topology().incoming(node).any(|edge| view.graph.topology().is_internal(edge))
        };
        // In a recursion, the self cost and the calls overlap, so they cannot be compared.
        let are_alike: Vec<bool> = (0..parts.len())
            .map(|function| self.are_alike(&parts[function]) && !is_recursive(function))
            .collect();
        let evidence = |(&(caller, callee), &costs): (&(usize, usize), &Costs)| {
            let evidence = if costs.contains(&0.0) {
                BlameEvidence::NewOrGone
            } else {
                BlameEvidence::AllPartsAlike
            };
            let holds = self.is_users[caller]
                && self.has_changed(costs)
                && (evidence == BlameEvidence::NewOrGone || are_alike[callee]);
            holds.then_some(((caller, callee), evidence))
        };
        calls.iter().filter_map(evidence).collect()
    }

    /// Whether a function has several large parts (its self cost and its calls), and all of them
    /// grew or shrank by about the same factor.
    fn are_alike(&self, parts: &[Costs]) -> bool {
        let whole: f64 = parts.iter().flatten().sum();
        let parts: Vec<_> = parts.iter().filter(|[old, new]| old + new > whole / 20.0).collect();
        let growths = parts.iter().map(|[old, new]| new / old - 1.0);
        let (least, most) = growths.fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), growth| {
            (a.min(growth), b.max(growth))
        });
        parts.len() > 1
            && parts.iter().all(|&&costs| self.has_changed(costs))
            && most - least < least.abs().min(most.abs()) / 2.0
    }

    fn add_stacks(
        &mut self,
        side: usize,
        view: &View,
        stacked: &Stacked,
        subject_of: &[usize],
        evidence_by_call: &FxHashMap<(usize, usize), BlameEvidence>,
    ) {
        let (stacks, subject) = (stacked.stacks, |stack| subject_of[stacked.node(stack)]);
        // By stack: the outermost call with the strongest evidence, and the call that leaves the
        // user's code.
        let mut blamed: Vec<Option<(BlameEvidence, Blame)>> = vec![None; stacks.len()];
        let mut exits: Vec<Option<StackId>> = vec![None; stacks.len()];
        for stack in stacks.all() {
            if let Some(parent) = stacks.parent(stack) {
                let (caller, callee) = (subject(parent), subject(stack));
                let evidence = evidence_by_call
                    .get(&(caller, callee))
                    .filter(|&&evidence| Some(evidence) > blamed[parent].map(|above| above.0));
                blamed[stack] =
                    evidence.map(|&evidence| (evidence, (caller, Some(callee)))).or(blamed[parent]);
                exits[stack] = if self.is_users[caller] { Some(stack) } else { exits[parent] }
                    .filter(|_| !self.is_users[callee]);
            }
            let cost = view.metric().of(&stacks.tally(stack).costs) as f64 * self.weight(side);
            if let Some((_, blame)) = blamed[stack] {
                *self.terms.entry(blame).or_default() += if side == 0 { -cost } else { cost };
            } else if cost > 0.0 {
                let last = exits[stack].and_then(|exit| stacks.parent(exit)).unwrap_or(stack);
                let mut shorter = Err((subject(last), exits[stack].map(subject)));
                for function in stacks.ancestry(last).take(1 + MOST_CALLERS_SEARCHED).map(subject) {
                    shorter = Ok(self.lengthen(shorter, function, side, cost));
                }
            }
        }
    }

    fn lengthen(
        &mut self,
        shorter: Result<usize, Blame>,
        function: usize,
        side: usize,
        cost: f64,
    ) -> usize {
        let (count, entry) = (self.chains.len(), self.chains.entry((shorter, function)));
        let chain = entry.index();
        entry.or_insert(Chain { function, costs: [0.0; 2], longer: Vec::new() }).costs[side] +=
            cost;
        if let (Ok(shorter), true) = (shorter, chain == count) {
            self.chains[shorter].longer.push(chain);
        }
        chain
    }

    /// Adds the change of a chain to the terms. If the cost changed under some callers and clearly
    /// not under others, those callers are blamed.
    fn assign(&mut self, chain: usize, blame: Blame) {
        let Chain { function, costs: [old, new], ref longer } = self.chains[chain];
        let (changed, others): (Vec<usize>, Vec<usize>) =
            longer.iter().partition(|&&index| self.has_changed(self.chains[index].costs));
        let sum = |chains: &[usize]| {
            [0, 1]
                .map(|side| chains.iter().map(|&index| self.chains[index].costs[side]).sum::<f64>())
        };
        let ([was, is], [others_was, others_is]) = (sum(&changed), sum(&others));
        let proportional_change = others_was * (is - was) / was.max(self.noise.sample());
        let is_selective = self.has_changed([others_was, others_was + proportional_change])
            && (others_is - others_was).abs() < proportional_change.abs() / 4.0;
        let mut rest = new - old;
        for caller in changed.iter().copied().filter(|_| is_selective || changed.len() == 1) {
            let Chain { function: calling, costs: [old, new], .. } = self.chains[caller];
            let is_blamed = is_selective && self.is_users[calling];
            self.assign(caller, if is_blamed { (calling, Some(function)) } else { blame });
            rest -= new - old;
        }
        *self.terms.entry(blame).or_default() += rest;
    }
}
