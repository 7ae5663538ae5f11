//! What stands above every view: program, event and total, and how to read the figures.

use super::figures::Unit;
use super::text::elided;
use crate::analysis::{Measure, View};
use crate::model::{Caveat, Header};
use crate::names::printable;

pub(super) fn program(header: &Header) -> Option<String> {
    const LONGEST: usize = 70;
    header.command.as_ref().map(|command| elided(&printable(command), LONGEST).into())
}

impl View<'_> {
    pub(super) fn unit(&self) -> Unit {
        Unit::of(self.metric(), self.part.header())
    }
}

/// The pieces of the title. A brief one has `93.4M` for `93,443,067`.
pub(super) fn title(view: &View, is_brief: bool) -> Vec<String> {
    let header = view.part.header();
    let total = |Measure { metric, costs }: &Measure| {
        let (unit, event) = (Unit::of(metric, header), printable(metric.name()));
        let total = if is_brief {
            unit.show_briefly(costs.total() as f64)
        } else {
            unit.show(costs.total())
        };
        match unit {
            Unit::Time(_) => format!("{total} ({event})"),
            Unit::Count if event == "Ir" => format!("{total} instructions (Ir)"),
            Unit::Count => format!("{total} {event}"),
        }
    };
    let stripped = [
        (Caveat::ChargedToCallers, "removed code charged to its caller"),
        (Caveat::ChargedToLibraries, "removed code charged to its library"),
        (Caveat::CostDiscarded, "cost of removed code discarded"),
    ];
    let stripped = stripped.into_iter().filter(|&(caveat, _)| header.has(caveat));
    let totals = view.measures.iter().map(total);
    program(header).into_iter().chain(totals).chain(stripped.map(|(_, text)| text.into())).collect()
}

/// What a reader must know about estimates, given whether the view marks any.
pub(super) fn caveats(header: &Header, shows_estimates: bool) -> Vec<String> {
    let reason = match header.has(Caveat::CallCostsFromCounts) {
        true => "~ marks an estimate: the cost of calls is shared out by their number",
        false => "~ marks an estimate",
    };
    let own = "self costs include estimated shares of removed code";
    let lines =
        [shows_estimates.then_some(reason), header.has(Caveat::SelfCostsEstimated).then_some(own)];
    lines.into_iter().flatten().map(String::from).collect()
}
