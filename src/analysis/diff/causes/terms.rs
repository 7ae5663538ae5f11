//! Dividing the change of the total among the places where it starts.
//!
//! If a function had not changed, each call to it would cost what a call from that line cost
//! before. This *expected* cost, summed over all callers and divided by the old cost, is its *work
//! ratio*: how many times more work it was given. A *term* is the amount by which its self cost, or
//! the expected cost of one of its calls, exceeds the old figure times the work ratio. The cost
//! that enters a function equals its self cost plus its calls, so the terms add up to the change,
//! also in a recursion.
//!
//! [`Terms`] holds a [`PairedFunction`] for each function and a [`PairedCall`] for each call site.

use std::cmp::Reverse;

use super::activity::{Activity, Calls};
use super::lines::{SitePair, pair_sites};
use super::sampled;
use super::sampled::Blame;
use crate::analysis::Diff;
use crate::analysis::view::forest::SpanningForest;
use crate::graph::{Direction, Topology};
use crate::model::IndexMap;
use crate::names::Owner;

/// Figures that differ by less than this share count as the same.
const TOLERANCE: f64 = 0.02;

/// A function, with its figures in both profiles. It has the same index as in the diff's changes.
pub(super) struct PairedFunction {
    pub activities: [Activity; 2],
    pub entries: [u64; 2],
    pub work_ratio: f64,
    /// How much the expected costs of the calls into it differ from their old costs. A large shift
    /// may make it run other code, although it did not change itself.
    pub demand_shift: f64,
    /// The term of its self cost.
    pub term: f64,
}

pub(super) struct PairedCall {
    pub caller: usize,
    pub callee: usize,
    pub sites: SitePair,
    /// Old and new.
    pub costs: [f64; 2],
    expected: f64,
    pub term: f64,
}

impl PairedCall {
    pub(super) fn counts(&self) -> [u64; 2] {
        self.sites.map(|site| site.map_or(0, |(_, calls)| calls.count))
    }
}

pub(super) struct Terms {
    pub subjects: Vec<PairedFunction>,
    pub links: Vec<PairedCall>,
    /// Its edges are the links.
    topology: Topology,
    scale: f64,
}

impl Terms {
    pub(super) fn new(diff: &Diff) -> Self {
        let mut subject_of = [diff.old, diff.new].map(|view| vec![0; view.graph.nodes().len()]);
        for (subject, change) in diff.changes.iter().enumerate() {
            for (side, figures) in [change.old, change.new].into_iter().enumerate() {
                if let Some(figures) = figures {
                    subject_of[side][figures.node] = subject;
                }
            }
        }
        let (mut terms, counts_calls) = (Self::paired(diff, &subject_of), diff.counts_calls());
        if let (Some(old), Some(new), false) =
            (diff.old.graph.stacked(), diff.new.graph.stacked(), counts_calls)
        {
            terms.adopt(sampled::divide(diff, [old, new], &subject_of));
            return terms;
        }
        for link in &mut terms.links {
            let ([old, new], [old_count, new_count]) =
                (link.costs, link.counts().map(|it| it as f64));
            link.expected = if old == 0.0 || new == 0.0 {
                new
            } else if counts_calls && old_count.min(new_count) > 0.0 {
                old * new_count / (old_count * terms.scale)
            } else {
                old
            };
        }
        for subject in 0..terms.subjects.len() {
            terms.divide(subject);
        }
        if counts_calls {
            for subject in 0..terms.subjects.len() {
                terms.move_terms_to_recursion(subject);
            }
        }
        terms.lift_out_of_libraries(diff);
        terms
    }

    fn paired(diff: &Diff, subject_of: &[Vec<usize>; 2]) -> Self {
        let mut activities =
            [diff.old, diff.new].map(|view| Activity::of_all(view, diff.counts_calls()));
        let (mut subjects, mut links, scale) = (Vec::new(), Vec::new(), diff.scale());
        for (caller, change) in diff.changes.iter().enumerate() {
            let figures = [change.old, change.new];
            let entries = figures.map(|side| side.map_or(0, |function| function.calls));
            let activities = [0, 1].map(|side| {
                figures[side]
                    .map(|function| std::mem::take(&mut activities[side][function.node]))
                    .unwrap_or_default()
            });
            let mut callees: IndexMap<usize, [Vec<_>; 2]> = IndexMap::default();
            for (side, activity) in activities.iter().enumerate() {
                for (&(callee, site), &calls) in &activity.calls {
                    callees.entry(subject_of[side][callee]).or_default()[side].push((site, calls));
                }
            }
            let work_ratio = match diff.counts_calls() {
                true => entries[1].max(1) as f64 / entries[0].max(1) as f64,
                false => scale,
            };
            for (callee, sides) in callees {
                links.extend(pair_sites(sides, work_ratio).into_iter().map(|sites| {
                    let [old, new] =
                        sites.map(|site| site.map_or(0, |(_, Calls { cost, .. })| cost) as f64);
                    PairedCall {
                        caller,
                        callee,
                        sites,
                        costs: [old * scale, new],
                        expected: 0.0,
                        term: 0.0,
                    }
                }));
            }
            subjects.push(PairedFunction {
                activities,
                entries,
                work_ratio: 1.0,
                demand_shift: 0.0,
                term: 0.0,
            });
        }
        let topology =
            Topology::new(subjects.len(), links.iter().map(|link| (link.caller, link.callee)));
        Self { subjects, links, topology, scale }
    }

    /// Takes terms that were worked out from stacks. That of a call goes to the site that changed most.
    fn adopt(&mut self, mut terms: IndexMap<Blame, f64>) {
        let mut links: Vec<_> = self.links.iter_mut().collect();
        links.sort_by_key(|link| Reverse((link.costs[1] - link.costs[0]).abs() as u128));
        for link in links {
            link.term = terms.swap_remove(&(link.caller, Some(link.callee))).unwrap_or(0.0);
        }
        for ((subject, _), term) in terms {
            self.subjects[subject].term += term;
        }
    }

    fn divide(&mut self, index: usize) {
        let incoming = || self.topology.incoming(index).map(|link| &self.links[link]);
        let [received, expected] = [
            incoming().map(|link| link.costs[0]).sum::<f64>(),
            incoming().map(|link| link.expected).sum(),
        ];
        let demand_shift = incoming().map(|link| (link.expected - link.costs[0]).abs()).sum();
        let subject = &mut self.subjects[index];
        let [old, new] = subject.activities.each_ref();
        let flow = old.flow() * self.scale;
        subject.demand_shift = demand_shift;
        if flow == 0.0 {
            // The calls into a new function explain it, as far as it has any.
            subject.term = (new.flow() - expected).max(0.0);
            return;
        }
        subject.work_ratio = (expected + (flow - received).max(0.0)) / flow.max(received);
        subject.term = new.own() - subject.work_ratio * old.own() * self.scale;
        for link in self.topology.outgoing(index) {
            let link = &mut self.links[link];
            link.term = link.expected - subject.work_ratio * link.costs[0];
        }
    }

    /// In a recursion, the work ratio changes less than the number of entries, which leaves false
    /// terms. A self cost or a call that is unchanged per entry is no cause, so its term moves to
    /// the recursive call with the largest term.
    fn move_terms_to_recursion(&mut self, index: usize) {
        let PairedFunction { activities, entries, .. } = &self.subjects[index];
        let is_same = |[old, new]: [f64; 2]| {
            let (old, new) = (old * entries[1] as f64, new * entries[0] as f64);
            old > 0.0 && (new - old).abs() <= TOLERANCE * old
        };
        let is_unchanged = |&link: &usize| {
            !self.topology.is_internal(link)
                && is_same(self.links[link].counts().map(|it| it as f64))
        };
        let (unchanged, changed): (Vec<_>, Vec<_>) =
            self.topology.outgoing(index).partition(is_unchanged);
        let own_is_unchanged = is_same(activities.each_ref().map(Activity::own));
        let recursive = changed.into_iter().filter(|&link| self.topology.is_internal(link));
        let Some(recipient) = recursive.max_by_key(|&link| self.links[link].term.abs() as u128)
        else {
            return;
        };
        let mut gathered: f64 =
            unchanged.into_iter().map(|link| std::mem::take(&mut self.links[link].term)).sum();
        if own_is_unchanged {
            gathered += std::mem::take(&mut self.subjects[index].term);
        }
        self.links[recipient].term += gathered;
    }

    /// Gives the terms of each library function to the user's call that changed it most.
    fn lift_out_of_libraries(&mut self, diff: &Diff) {
        let is_users = |&subject: &usize| {
            let (view, node) = diff.latest(&diff.changes[subject]);
            view.owner(node) == Owner::User
        };
        let users: Vec<_> = (0..self.subjects.len()).filter(is_users).collect();
        let forest = SpanningForest::grow(&self.topology, &users, Direction::Outgoing, |link| {
            let PairedCall { costs: [old, new], expected, .. } = self.links[link];
            Some(((new - expected).abs() as u128, (expected - old).abs() as u128, new as u128))
        });
        for &subject in forest.order.iter().rev() {
            let Some(entry_call) = forest.edge_to[subject] else { continue };
            let below: f64 = self
                .topology
                .outgoing(subject)
                .map(|link| std::mem::take(&mut self.links[link].term))
                .sum();
            self.links[entry_call].term += below + std::mem::take(&mut self.subjects[subject].term);
        }
    }
}
