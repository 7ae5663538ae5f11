//! The few places where the change between two profiles starts.
//!
//! [`Paired`] finds each call and line of the old profile in the new, by an `alignment` of their lines.
//! `counted` or `sampled` divides the change into a [`Term`] for each place where some of it starts,
//! and the largest become the [`Causes`].
//!
//! No term is larger than the change of its place, or has another sign. So the figure of a cause
//! agrees with its old and new cost, and none exceeds its run.

mod activity;
mod alignment;
mod blamed_line;
mod choice;
mod counted;
mod libraries;
mod origin;
mod paired;
mod sampled;

use super::Diff;
use crate::analysis::{Site, View};
use crate::model::{ColdSort, Position};
use crate::names::Owner;
use blamed_line::{blamed_line, is_spread};
use paired::{Pair, Paired, Place, Term};

const MOST_CAUSES: usize = 5;
const MOST_RIVALS: usize = 3;

/// A cause must be at least this fraction of the largest cause.
const LEAST_SHARE: f64 = 0.02;

/// A term this close to the whole change of its place stands for that.
const NEARLY_ALL: f64 = 0.98;

/// What a function does differently, with the old and the new figure.
#[derive(Clone, Copy)]
pub enum ChangeKind {
    OwnCost([u64; 2]),
    Calls([u64; 2]),
    /// Of calls that are not counted, or that lead into a library.
    CostOfCalls([u64; 2]),
}

/// In the new profile, unless it is gone.
type Located<'a, T> = (&'a View<'a>, T);

pub struct Cause<'a> {
    pub function: Located<'a, usize>,
    pub site: Located<'a, Site>,
    pub callee: Option<Located<'a, usize>>,
    pub kind: ChangeKind,
    /// Whether other lines of the function have much of the change.
    pub has_other_lines: bool,
    /// How often the function is entered in each profile, if that is counted and has changed by
    /// over 1%.
    pub entries: Option<[u64; 2]>,
    pub change: i128,
    pub is_estimate: bool,
    /// Other functions and lines that fit the samples as well.
    pub rivals: Vec<(Located<'a, usize>, Located<'a, Site>)>,
}

pub struct Causes<'a> {
    /// The largest comes first.
    pub named: Vec<Cause<'a>>,
    /// The part of the change that the named causes do not explain.
    pub unexplained: i128,
    /// The ratio by which all other stacks of sampled runs have changed, if it is beyond chance.
    pub drift: Option<f64>,
    /// Whether there are causes, and all are too small to be named.
    pub are_too_small: bool,
    /// The noise of the total, if its change is within that.
    pub noise: Option<u64>,
}

impl Causes<'_> {
    /// The percentage of the run that a cause must reach.
    pub const LEAST_PERCENT: f64 = 0.1;
}

impl<'a> Diff<'a> {
    /// A broken limit needs a cause, however small.
    pub fn causes(&self, has_broken_limit: bool) -> Causes<'a> {
        let paired = Paired::new(self);
        let whole = if self.is_normalized { 0 } else { self.growth_of_total() };
        let sampled::Findings { terms, mut rivals, drift } =
            match (self.old.graph.stacked(), self.new.graph.stacked()) {
                (Some(old), Some(new)) if !self.counts_calls() => {
                    sampled::search(&paired, [old, new])
                }
                _ => sampled::Findings {
                    terms: counted::terms(&paired, whole as f64),
                    ..Default::default()
                },
            };
        rivals.resize(terms.len(), Vec::new());
        let mut terms: Vec<_> =
            terms.into_iter().map(|term| paired.bounded(term)).zip(rivals).collect();
        // Code that costs what it did has another share only because the rest has changed.
        let is_unchanged = |place| {
            let [old, new] = paired.costs(place);
            self.is_normalized && old.abs_diff(new) <= old / 100
        };
        terms.retain(|(term, _)| term.change.abs() >= 1.0 && !is_unchanged(term.place));
        if self.new.part.header().heap_period().is_some() {
            terms.retain(|(term, _)| sampled::is_beyond_own_noise(&paired, term.place));
        }
        terms.cold_sort_by(|(a, _), (b, _)| b.change.abs().total_cmp(&a.change.abs()));

        let run = self.old.costs().total().max(self.new.costs().total()) as f64;
        let floor = if has_broken_limit { 0.0 } else { run * Causes::LEAST_PERCENT / 100.0 };
        let largest = terms.first().map(|(term, _)| term.change.abs());
        let least = floor.max(LEAST_SHARE * largest.unwrap_or(0.0));
        let terms =
            terms.iter().take(MOST_CAUSES).take_while(|(term, _)| term.change.abs() >= least);
        let named: Vec<_> =
            terms.map(|(term, rivals)| self.describe(&paired, *term, rivals)).collect();
        Causes {
            unexplained: whole - named.iter().map(|cause| cause.change).sum::<i128>(),
            are_too_small: largest.is_some_and(|largest| largest < floor),
            named,
            drift,
            noise: self.noise().filter(|&noise| whole.unsigned_abs() <= noise.into()),
        }
    }

    fn describe(&self, paired: &Paired, term: Term, rivals: &[Place]) -> Cause<'a> {
        let (function, costs) = (paired.function(term.place), paired.costs(term.place));
        let [was, is] = paired.entries(function);
        let (kind, callee, pair) = match term.place {
            Place::Own { .. } => (ChangeKind::OwnCost(costs), None, Pair([None; 2])),
            Place::Line { index, .. } => (ChangeKind::OwnCost(costs), None, paired.line(index)),
            Place::Call(call) => {
                let (callee, site) = (paired.calls[call].callee, paired.calls[call].site);
                let [old, new] = site.counts();
                let is_in_proportion = !paired.topology.is_internal(call)
                    && u128::from(old) * u128::from(is.max(1))
                        == u128::from(new) * u128::from(was.max(1));
                let explains =
                    old != new && (new > old) == (term.change > 0.0) && !is_in_proportion;
                let kind = match self.counts_calls() && explains {
                    true => ChangeKind::Calls([old, new]),
                    false => ChangeKind::CostOfCalls(costs),
                };
                (kind, Some(self.latest(&self.changes[callee])), site)
            }
        };
        let [old, new] = costs.map(i128::from);
        let is_all =
            !matches!(kind, ChangeKind::Calls(_)) && term.change / (new - old) as f64 >= NEARLY_ALL;
        let site = self.site(paired, term);
        let mut rivals: Vec<_> = (rivals.iter().take(10 * MOST_RIVALS))
            .map(|&place| {
                (
                    self.latest(&self.changes[paired.function(place)]),
                    self.site(paired, Term { place, ..term }),
                )
            })
            .filter(|&((view, node), (_, at))| at != site.1 && view.owner(node) == Owner::User)
            .collect();
        rivals.truncate(MOST_RIVALS);
        Cause {
            function: self.latest(&self.changes[function]),
            site,
            callee,
            kind,
            has_other_lines: site.1.first_line > 0 && is_spread(paired, term),
            entries: (self.counts_calls() && was.min(is) > 0 && was.abs_diff(is) > was / 100)
                .then_some([was, is]),
            change: if is_all && !self.is_normalized {
                new - old
            } else {
                term.change.round() as i128
            },
            is_estimate: pair.is_estimate(),
            rivals,
        }
    }

    /// Library code that was inlined at an unknown line of the user's gets no line.
    fn site(&self, paired: &Paired, term: Term) -> Located<'a, Site> {
        let change = &self.changes[paired.function(term.place)];
        let (side, at) = blamed_line(paired, term).unzip();
        let in_old = change.old.filter(|_| side == Some(0)).map(|figures| (self.old, figures.node));
        let (view, node) = in_old.unwrap_or_else(|| self.latest(change));
        let nowhere = Position::at_line(view.symbols.function(view.graph.function(node)).file, 0);
        let site = Site::new(view, node, at.unwrap_or(nowhere));
        (view, if site.is_inlined { Site { first_line: 0, last_line: 0, ..site } } else { site })
    }
}
