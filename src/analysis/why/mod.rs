//! Why a function is called so often: where its calls multiply, and which callers cause its cost.
//!
//! [`Contexts`] holds the calls as finely as the profile tells them apart. A [`Chain`] follows most
//! of a function's calls upward through them. `walk` finds it, and `choice` decides at each function
//! which of its callers is next. `multipliers` picks the hops of the chain that the [`Answer`] names.

mod call;
mod callers;
mod chain;
mod choice;
mod contexts;
mod dispatch;
mod lookahead;
mod multipliers;
mod walk;

use super::View;
pub use callers::Caller;
use chain::Chain;
pub use chain::{Cycle, Fork};
pub use contexts::Contexts;
pub use multipliers::{Multiplier, Step};

pub struct Explanation {
    pub answer: Answer,
    /// Nearest first, without start-up frames.
    pub callers: Vec<Caller>,
}

/// Where the calls of a function multiply.
pub struct Answer {
    /// The largest factor comes first.
    pub steps: Vec<Step>,
    /// Where the profile stops telling which callers lead to the calls.
    pub fork: Option<Fork>,
}

impl Answer {
    fn new(view: &View, chain: &Chain) -> Self {
        Self { steps: multipliers::of(view, chain.known_hops()), fork: chain.fork.clone() }
    }

    /// That of [`explain`], without the work for the callers.
    pub fn about(view: &View, contexts: &Contexts, node: usize) -> Self {
        Self::new(view, &Chain::to_root(contexts, view.graph.topology(), node))
    }

    /// How many calls the steps account for.
    pub fn product(&self) -> f64 {
        self.steps.iter().map(Step::factor).product()
    }

    pub fn multipliers(&self) -> impl Iterator<Item = &Multiplier> {
        self.steps.iter().filter_map(Step::multiplier)
    }
}

pub fn explain(view: &View, contexts: &Contexts, node: usize) -> Explanation {
    let chain = Chain::to_root(contexts, view.graph.topology(), node);
    Explanation { answer: Answer::new(view, &chain), callers: callers::of(view, node, &chain) }
}

/// Only the answers of [`explain`], for as many of `nodes` as fit within `effort`. Each hop and
/// each examined call take one unit of effort.
pub(super) fn answers(
    view: &View,
    contexts: &Contexts,
    nodes: impl Iterator<Item = usize>,
    mut effort: usize,
) -> Vec<(usize, Answer)> {
    let answer = |node| {
        let chain = Chain::while_known(contexts, view.graph.topology(), node);
        effort = effort.checked_sub(chain.effort)?;
        Some((node, Answer::new(view, &chain)))
    };
    nodes.filter(|_| view.graph.counts_calls()).map_while(answer).collect()
}
