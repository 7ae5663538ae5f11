//! The rule for every figure: it is the truth or it is marked, and what is known is not marked.

use super::case::{Facts, Known};
use super::output::Figure;
use super::truth::Calls;

/// Gathers the faults of one view, as the first alone seldom shows the cause.
pub struct Judge<'a> {
    pub facts: &'a Facts,
    pub faults: Vec<String>,
}

/// Whether a percentage with one decimal is that of `part` in `whole`.
pub fn is_share(shown: Figure, part: u64, whole: u64) -> bool {
    (shown.value - 100.0 * part as f64 / whole.max(1) as f64).abs() < 0.050_001
}

impl<'a> Judge<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, faults: Vec::new() }
    }

    pub fn has_stacks(&self) -> bool {
        self.facts.known == Known::Stacks
    }

    pub fn require(&mut self, holds: bool, fault: &str) {
        if !holds {
            self.faults.push(fault.into());
        }
    }

    fn weigh(&mut self, what: &str, shown: Figure, is_true: bool, truth: &str) {
        if shown.is_marked {
            self.require(!self.has_stacks(), &format!("{what} is marked, in spite of stacks"));
        } else {
            self.require(is_true, &format!("{what} is {} unmarked, not {truth}", shown.value));
        }
    }

    fn weigh_bound(&mut self, what: &str, shown: Figure, truths: &[f64], slack: f64) {
        let holds = truths.iter().any(|&truth| !shown.misses(truth, slack));
        self.require(holds, &format!("{what} has the false bound {}, for {truths:?}", shown.value));
    }

    /// A cost or a count, which may be any of `truths`. A blank is no figure.
    pub fn number(&mut self, what: &str, shown: Option<Figure>, truths: &[u64]) {
        if let Some(shown) = shown {
            self.weigh(what, shown, truths.contains(&(shown.value as u64)), &format!("{truths:?}"));
            self.weigh_bound(what, shown, &Vec::from_iter(truths.iter().map(|&it| it as f64)), 0.0);
        }
    }

    pub fn share_of(&mut self, what: &str, shown: Option<Figure>, truths: &[u64], whole: u64) {
        if let Some(shown) = shown {
            let is_true = truths.iter().any(|&part| is_share(shown, part, whole));
            self.weigh(&format!("{what} (%)"), shown, is_true, &format!("{truths:?} of {whole}"));
            let shares = truths.iter().map(|&part| 100.0 * part as f64 / whole.max(1) as f64);
            self.weigh_bound(what, shown, &Vec::from_iter(shares), 0.050_001);
        }
    }

    /// A percentage of the profile's total.
    pub fn share(&mut self, what: &str, shown: Option<Figure>, truths: &[u64]) {
        let shown = shown.map(|share| share.marked_if(self.facts.has_estimated_whole));
        self.share_of(what, shown, truths, self.facts.truth.whole());
    }

    /// A function's total is never blank, and is marked only where it is not known.
    pub fn total_is_given(&mut self, name: &str, shown: Option<Figure>) {
        let is_given = shown.is_some_and(|it| !it.is_marked || !self.facts.knows_total_of(name));
        self.require(is_given, &format!("total of {name} is blank, or marked though known"));
    }

    pub fn total(&mut self, name: &str, shown: Option<Figure>) {
        self.total_is_given(name, shown);
        self.number(&format!("total of {name}"), shown, &[self.facts.truth.total(name)]);
    }

    pub fn calls(&mut self, name: &str, shown: Option<Figure>) {
        let (what, truth) = (format!("calls of {name}"), &self.facts.truth);
        match shown {
            Some(bound) if bound.is_lower_bound => {
                self.weigh_bound(&what, bound, &[truth.activations(name) as f64], 0.0);
            }
            _ => self.number(&what, shown, &[truth.calls(name)]),
        }
    }

    /// The calls that the cost of an edge may be that of. Outside cycles they are the same.
    pub fn calls_on_edges(&self) -> &'static [Calls] {
        match self.facts.known {
            Known::Stacks => &[Calls::All],
            Known::Levels => &[Calls::Entering],
            Known::Pairs => &[Calls::All, Calls::Entering],
        }
    }

    /// Requires that a view shows what it should, so that an empty one does not pass.
    pub fn shows_all<T: PartialEq + std::fmt::Debug>(
        &mut self,
        shown: &[T],
        wanted: impl IntoIterator<Item = T>,
    ) {
        // A share may come out as nothing.
        if self.facts.is_shared_out {
            return;
        }
        let mut missing: Vec<T> = wanted.into_iter().filter(|it| !shown.contains(it)).collect();
        // A marked guess may leave a stand-in such as `(libx.so)` with nothing.
        missing
            .retain(|it| !(self.facts.may_hold_guesses() && format!("{it:?}").starts_with("\"(")));
        self.require(missing.is_empty(), &format!("missing: {missing:?}"));
    }
}
