//! The call tree as a table.

use super::figures::share;
use super::functions::{calls_along, cost_cells};
use super::table::{Column, DIM, Page, Table, heat};
use crate::analysis::{Repeat, TreeRow, View};

pub fn tree(page: &mut Page, view: &View, rows: &[TreeRow], threshold: f64) {
    let mut table = Table::new([
        Column::figures("total").dispensable(2),
        Column::figures("%"),
        Column::figures("self %").dispensable(3),
        Column::figures("calls").dispensable(1),
        Column::text("function"),
    ]);
    let (costs, counts_calls) = (view.costs(), view.graph.counts_calls());
    // What continues below each open row.
    let mut trunks: Vec<&str> = Vec::new();
    for (row, label) in rows.iter().zip(view.labels(rows.iter().map(|row| row.node))) {
        let (branch, trunk) = match row.edge {
            None => ("", ""),
            Some(_) if row.is_last_child => ("└ ", "  "),
            Some(_) => ("├ ", "│ "),
        };
        let remark = match row.repeat {
            None => "",
            Some(Repeat::Recursion) => " (recursion)",
            Some(Repeat::Elsewhere) => " (repeated: opened under another caller)",
            Some(Repeat::ForAllCallers) => " (opened for all its callers)",
            Some(Repeat::TooDeep) => " (deeper calls left out)",
        };
        trunks.truncate(row.depth);
        let text = format!("{}{branch}{label}{remark}", trunks.concat());
        trunks.push(trunk);

        let own = row.is_whole.then(|| costs.own(row.node));
        let others = [
            own.map(|own| share(own, costs.total())).unwrap_or_default(),
            row.edge.map(|edge| calls_along(view, edge, counts_calls)).unwrap_or_default(),
            text,
        ];
        table.add(
            cost_cells(view, row.cost).into_iter().chain(others),
            heat(own.unwrap_or(0), costs.total()),
        );
    }
    page.add_gap();
    page.add_table(&table);
    page.add_gap();
    if threshold > 0.0 {
        page.add_text(&format!("calls below {threshold}% are left out"), DIM);
    }
}
