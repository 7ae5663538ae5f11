//! The table of what changed between two profiles.

use anstyle::{AnsiColor, Style};

use super::figures::{counted, marked};
use super::table::{BOLD, Column, DIM, Look, Page, Table};
use super::title::{other_events, program};
use crate::analysis::{Change, Diff, Figures};
use crate::model::Unit;
use crate::names::printable;

/// Shows the `most` largest changes.
pub fn diff(diff: &Diff, most: usize, look: Look) -> String {
    let (unit, mut page) = (diff.new.unit(), Page::new(look));
    let mut programs: Vec<_> =
        [diff.old, diff.new].iter().filter_map(|view| program(view.part.header())).collect();
    programs.dedup();
    page.add_text(&programs.join(" → "), BOLD);
    let [old, new] = [diff.old, diff.new].map(|view| unit.show(view.costs().total()));
    let percent = Some(diff.growth_in_percent()).filter(|it| it.is_finite());
    let percent = percent.map(|percent| format!(", {percent:+.1}%")).unwrap_or_default();
    let (event, growth) =
        (printable(diff.new.metric().name()), unit.show_change(diff.growth_of_total()));
    let others = other_events(diff.new.part.header(), [diff.new.metric()].into_iter());
    let heading = [format!("{event}: {old} → {new} ({growth}{percent})")].into_iter().chain(others);
    page.add_text(&Vec::from_iter(heading).join(" · "), BOLD);

    let counts_calls = diff.old.graph.counts_calls() && diff.new.graph.counts_calls();
    let growth_in_calls = |change: &Change| if counts_calls { change.growth_in_calls() } else { 0 };
    let has_changed = |it: &&Change| {
        diff.growth(it) != 0 || growth_in_calls(it) != 0 || it.old.is_none() || it.new.is_none()
    };
    let changed: Vec<&Change> = diff.changes.iter().filter(has_changed).collect();
    let shown = &changed[..most.min(changed.len())];

    let kind = if diff.compares_inclusive { "total" } else { "self" };
    let mut table = Table::new([
        Column::figures(format!("old {kind}")).dispensable(2),
        Column::figures(format!("new {kind}")).dispensable(2),
        Column::figures("change"),
        Column::figures("calls").dispensable(1),
        Column::text(""),
        Column::text("function"),
    ]);
    let mut in_new = diff.new.labels(shown.iter().filter_map(|it| Some(it.new?.node))).into_iter();
    let gone = shown.iter().filter(|it| it.new.is_none()).filter_map(|it| Some(it.old?.node));
    let mut in_old = diff.old.labels(gone).into_iter();
    for change in shown {
        let cost = |figures: Option<Figures>| {
            figures.map(|_| unit.show_amount(diff.cost(figures))).unwrap_or_default()
        };
        let is_estimate = diff.cost(change.old).is_estimate || diff.cost(change.new).is_estimate;
        let calls = Some(growth_in_calls(change)).filter(|&calls| calls != 0);
        let (status, label) = match (change.old, change.new) {
            (_, None) => ("gone", in_old.next()),
            (None, _) => ("new", in_new.next()),
            _ => ("", in_new.next()),
        };
        let cells = [
            cost(change.old),
            cost(change.new),
            marked(unit.show_change(diff.growth(change)), is_estimate),
            calls.map(|calls| Unit::Count.show_change(calls)).unwrap_or_default().into(),
            status.into(),
            label.unwrap_or_default().into(),
        ];
        let style = match diff.growth(change) {
            1.. => AnsiColor::Red.on_default(),
            0 => Style::new(),
            _ => AnsiColor::Green.on_default(),
        };
        table.add(cells, style);
    }
    if !shown.is_empty() {
        page.add_gap();
        page.add_table(&table);
    }
    page.add_gap();
    let unchanged =
        format!("{} unchanged", counted(diff.changes.len() - changed.len(), "function"));
    let footer = match changed.len() - shown.len() {
        0 => unchanged,
        more => format!("{} left out; {unchanged}", counted(more, "smaller change")),
    };
    page.add_text(&footer, DIM);
    page.finish(diff.new.part.header())
}
