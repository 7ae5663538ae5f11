//! The few places where the change between two profiles starts.
//!
//! [`Terms`] divides the change among self costs and calls. Each term above the noise is a
//! [`Candidate`], and the largest candidates become the [`Causes`].

mod activity;
mod lines;
mod sampled;
mod terms;

use super::Diff;
use super::noise::Noise;
use crate::analysis::{Site, View};
use crate::model::Position;
use lines::most_changed;
use terms::Terms;

const MOST_CAUSES: usize = 5;

/// A cause must be at least this fraction of the largest cause.
const LEAST_SHARE: f64 = 0.02;

/// How many standard deviations a term must exceed. Two are too few: among the many terms of a
/// sampled profile, some exceed that by chance.
const DEVIATIONS: f64 = 3.0;

/// What a function does differently, with the old and the new figure.
#[derive(Clone, Copy)]
pub enum ChangeKind {
    OwnCost([u64; 2]),
    Calls([u64; 2]),
    /// Of calls that are not counted, or that lead into a library.
    CostOfCalls([u64; 2]),
}

pub struct Cause<'a> {
    /// In the new profile, unless the function is gone.
    pub function: (&'a View<'a>, usize),
    /// In the old profile, if only that has the line.
    pub site: (&'a View<'a>, Site),
    pub callee: Option<(&'a View<'a>, usize)>,
    pub kind: ChangeKind,
    /// How often the function is entered in each profile, if that is counted and has changed.
    pub entries: Option<[u64; 2]>,
    pub change: i128,
}

pub struct Causes<'a> {
    /// The largest comes first.
    pub named: Vec<Cause<'a>>,
    /// The part of the change that the named causes do not explain.
    pub unexplained: i128,
}

#[derive(Clone, Copy)]
struct Candidate {
    subject: usize,
    link: Option<usize>,
    term: f64,
    /// Whether the term may only be an effect of a change in how the function is called.
    is_doubtful: bool,
}

impl<'a> Diff<'a> {
    pub fn causes(&self) -> Causes<'a> {
        let terms = Terms::new(self);
        let whole = if self.is_normalized { 0 } else { self.growth_of_total() };
        let chosen = choose(self.candidates(&terms), whole as f64);
        let named: Vec<_> =
            chosen.into_iter().map(|candidate| self.describe(candidate, &terms)).collect();
        Causes { unexplained: whole - named.iter().map(|cause| cause.change).sum::<i128>(), named }
    }

    fn candidates(&self, terms: &Terms) -> Vec<Candidate> {
        let noise = Noise::new(self);
        let candidate = |subject: usize, link: Option<usize>, term: f64, [old, new]: [f64; 2]| {
            let is_doubtful = term.abs() < 2.0 * terms.subjects[subject].demand_shift;
            // A change in a call count is never sampling noise, even if the costs are sampled.
            let is_counted = link.is_some_and(|link: usize| {
                self.counts_calls()
                    && terms.links[link].counts()[0] != terms.links[link].counts()[1]
            });
            let least = if is_counted { 0.0 } else { DEVIATIONS * noise.deviation(old, new) };
            (term.abs() > least.max(0.5)).then_some(Candidate { subject, link, term, is_doubtful })
        };
        let own = terms.subjects.iter().enumerate().map(|(index, subject)| {
            let [old, new] = subject.activities.each_ref().map(|activity| activity.own());
            candidate(index, None, subject.term, [old * self.scale(), new])
        });
        let links = terms.links.iter().enumerate();
        own.chain(
            links.map(|(index, link)| candidate(link.caller, Some(index), link.term, link.costs)),
        )
        .flatten()
        .collect()
    }

    fn describe(
        &self,
        Candidate { subject: index, link, term, .. }: Candidate,
        terms: &Terms,
    ) -> Cause<'a> {
        let (change, subject, views) =
            (&self.changes[index], &terms.subjects[index], [self.old, self.new]);
        let nodes = [change.old, change.new].map(|side| side.map(|figures| figures.node));
        let site_in = |side: usize, at: Option<Position>| {
            let (view, node) = (views[side], nodes[side]?);
            let nowhere =
                Position::at_line(view.symbols.function(view.graph.function(node)).file, 0);
            Some((view, Site::new(view, node, at.unwrap_or(nowhere))))
        };
        let [was, is] = subject.entries;
        let (site, kind) = match link.map(|link| &terms.links[link]) {
            None => {
                let side = |side: usize| (views[side], &subject.activities[side]);
                let factor = subject.work_ratio * self.scale();
                let in_new = most_changed(side(1), side(0), factor, term.signum());
                // A line that has lost all its cost is only in the old profile.
                let in_old =
                    most_changed(side(0), side(1), 1.0 / factor, 1.0).filter(|&(_, loss)| {
                        term < 0.0 && in_new.is_none_or(|(_, other)| other < loss * factor / 2.0)
                    });
                let site =
                    site_in(usize::from(in_old.is_none()), in_old.or(in_new).map(|(at, _)| at));
                (
                    site,
                    ChangeKind::OwnCost(
                        [change.old, change.new].map(|side| side.map_or(0, |figures| figures.own)),
                    ),
                )
            }
            Some(link) => {
                let side = usize::from(link.sites[1].is_some());
                let [old, new] = link.counts();
                let is_recursive = link.callee == link.caller;
                let calls_differ = old != new
                    && (is_recursive
                        || u128::from(old) * u128::from(is.max(1))
                            != u128::from(new) * u128::from(was.max(1)));
                let kind = match self.counts_calls() && calls_differ {
                    true => ChangeKind::Calls([old, new]),
                    false => ChangeKind::CostOfCalls(
                        link.sites.map(|site| site.map_or(0, |(_, calls)| calls.cost)),
                    ),
                };
                (site_in(side, link.sites[side].map(|(at, _)| at)), kind)
            }
        };
        Cause {
            function: self.latest(change),
            site: site
                .or_else(|| site_in(1, None))
                .or_else(|| site_in(0, None))
                .expect("it is in one at least"),
            callee: link.map(|link| self.latest(&self.changes[terms.links[link].callee])),
            kind,
            entries: (self.counts_calls() && was != is && was.min(is) > 0).then_some([was, is]),
            change: term.round() as i128,
        }
    }
}

/// Picks the causes to name. A doubtful candidate is taken only if it reduces the change that the
/// others leave unexplained.
fn choose(mut candidates: Vec<Candidate>, whole: f64) -> Vec<Candidate> {
    let by_size = |a: &Candidate, b: &Candidate| b.term.abs().total_cmp(&a.term.abs());
    candidates.sort_by(|a, b| a.is_doubtful.cmp(&b.is_doubtful).then(by_size(a, b)));
    let mut rest = whole;
    candidates.retain(|candidate| {
        let is_taken = !candidate.is_doubtful || (rest - candidate.term).abs() < rest.abs();
        rest -= if is_taken { candidate.term } else { 0.0 };
        is_taken
    });
    candidates.sort_by(by_size);
    let least = candidates.first().map_or(0.0, |candidate| LEAST_SHARE * candidate.term.abs());
    candidates
        .into_iter()
        .take(MOST_CAUSES)
        .take_while(|candidate| candidate.term.abs() >= least)
        .collect()
}
