//! Selecting in a profile that holds only pairs of caller and callee.
//!
//! The *focus* is the set of matching functions, and its cost is what arose while one of them was
//! on the stack. Each self cost and each call is divided into a share of that cost and the rest.
//! Focusing keeps the share and ignoring keeps the rest, so the two add up to the whole.
//!
//! ```text
//! main ─60→ load ─40→ alloc* (self 30) ─10→ clear (self 25) ←15─ main
//!           (self 20)
//! ```
//!
//! With the focus on `alloc`, all of its own 30 and of its call count. `clear` gets 10 of its 25
//! from there, so that is its share. Upward, `load` passes 40 of its 60 to the focus, and so does
//! the call from `main`. Had `load` two callers, they would share the 40 in proportion.
//!
//! `reach` finds what is certain from the shape of the graph. For each event, `shares` divides the
//! rest and `exact` finds which shares are exact nonetheless. `records` then writes the new part.

mod divider;
mod exact;
mod reach;
mod records;
mod shares;
mod total;
mod weights;

use super::Keep;
use crate::graph::{CallGraph, Uncalled};
use crate::model::{Overflow, Part, Symbols};
use crate::names::FunctionFamilies;
use exact::Exactness;
use reach::{Place, Reach};
use records::Outcome;
use shares::Shares;
use total::FocusTotal;
use weights::Weights;

/// Each of `steps` says by family whether a function is in its focus.
pub(super) fn select(
    mut part: Part,
    steps: &[(Keep, Vec<bool>)],
    families: &FunctionFamilies,
    symbols: &mut Symbols,
) -> Result<Part, Overflow> {
    if !steps.is_empty() {
        part.doubt_levels(CallGraph::new(&part).with_false_levels());
    }
    let mut places = Vec::new();
    for (step, &(keep, _)) in steps.iter().enumerate() {
        let graph = CallGraph::new(&part);
        let uncalled = Uncalled::new(&graph);
        // An earlier step drops the calls whose share came out as nothing. They may have had one, so
        // what is certain is judged on the whole graph.
        if step == 0 {
            for (_, matches) in steps {
                let is_focus = |function| matches[families.family(function)];
                places.push(Place::of_all(&graph, is_focus, &uncalled, symbols));
            }
        }
        let reach = Reach::new(&graph, &places[step]);
        let total = FocusTotal::new(&graph, &reach, families, symbols);
        let events = graph.by_event(|event, metric| {
            let weights = Weights::new(&part, &graph, &uncalled, event);
            let total = total.in_event(&part, &graph, &reach, &weights, metric);
            let shares = Shares::new(&graph, &reach, &weights, total);
            let exactness = Exactness::new(&part, &graph, &reach, &weights, &shares);
            (weights, shares, exactness)
        });
        part = Outcome::new(&part, &graph, &reach, families, events, keep).write(part, symbols)?;
    }
    Ok(part)
}
