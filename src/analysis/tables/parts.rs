//! Each part of a profile in brief.

use crate::analysis::{Order, View};
use crate::model::{Part, Profile};
use crate::names::Pattern;

pub struct PartSummary<'a> {
    /// What `--part` calls it.
    pub row: usize,
    pub part: &'a Part,
    /// Unless it lacks the event.
    pub view: Option<View<'a>>,
    /// The nodes that match, the costliest first, or else the one with most self cost.
    pub nodes: Vec<usize>,
}

pub fn summarise_parts<'a>(
    profile: &'a Profile,
    event: &[u8],
    function: Option<&Pattern>,
    full_names: bool,
) -> Vec<PartSummary<'a>> {
    let summary = |(part, place): (&'a Part, usize)| {
        let view = part
            .header()
            .metric(event)
            .map(|it| View::new(&profile.symbols, part, vec![it], full_names));
        let nodes = view.as_ref().map(|view| match function {
            Some(pattern) => view.matching(pattern),
            None => view.first(view.graph.nodes().collect(), Order::Own, 1),
        });
        PartSummary {
            row: part.header().row.unwrap_or(place),
            part,
            view,
            nodes: nodes.unwrap_or_default(),
        }
    };
    profile.parts.iter().zip(1..).map(summary).collect()
}
