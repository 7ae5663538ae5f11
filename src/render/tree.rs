//! The call tree as a table.

use super::figures::share_of;
use super::functions::{cost_cells, count_cell};
use super::table::{Column, DIM, Page, Table, heat};
use crate::analysis::{Repeat, TreeOptions, TreeRow, View};
use crate::graph::Amount;

pub fn tree(page: &mut Page, view: &View, rows: &[TreeRow], options: &TreeOptions) {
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
        let (branch, trunk) = match row.depth {
            0 => ("", ""),
            _ if row.is_last_child => ("└ ", "  "),
            _ => ("├ ", "│ "),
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

        let others = [
            row.own
                .map(|value| share_of(Amount { value, ..view.own(row.node) }, costs.total()))
                .unwrap_or_default(),
            count_cell(row.calls, counts_calls),
            text.into(),
        ];
        table.add(
            cost_cells(view, row.cost).into_iter().chain(others),
            heat(row.own.unwrap_or(0), costs.total()),
        );
    }
    page.add_gap();
    page.add_table(&table);
    page.add_gap();
    let whole = match (options.largest_root(view), options.roots.len()) {
        (None, _) => "the total".into(),
        (Some(root), 1) => format!("the cost of {}", view.labels([root]).concat()),
        (Some(root), _) => {
            format!("the cost of the largest root, {},", view.labels([root]).concat())
        }
    };
    let small =
        (options.threshold > 0.0).then(|| format!("calls below {}% of {whole}", options.threshold));
    let start_up = (!options.start_up.is_empty()).then(|| "start-up frames".into());
    if let left_out @ [_, ..] = &Vec::from_iter(small.into_iter().chain(start_up))[..] {
        page.add_text(&format!("{} are left out", left_out.join(" and ")), DIM);
    }
}
