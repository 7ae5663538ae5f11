//! The call tree as a table.

use super::figures::share_of;
use super::functions::{cost_cells, count_cell};
use super::line::Link;
use super::table::{Column, DIM, Page, Table, heat};
use crate::analysis::{Repeat, TreeOptions, TreeRow, View};
use crate::graph::Amount;

pub fn tree(page: &mut Page, view: &View, rows: &[TreeRow], options: &TreeOptions) {
    let mut table = Table::new([
        Column::figures("total").dispensable(2),
        Column::figures("%"),
        Column::figures("self %").dispensable(3),
        Column::figures("calls").dispensable(1),
        Column::text(if options.is_upward { "function, then its callers" } else { "function" }),
    ]);
    let (costs, counts_calls) = (view.costs(), view.graph.counts_calls());
    let (mut trunks, mut owner) = (Trunks::default(), 0);
    for (row, label) in rows.iter().zip(view.labels(rows.iter().map(|row| row.node))) {
        // From the bottom, all figures are those of the leaf.
        if row.depth == 0 || !options.is_upward {
            owner = row.node;
        }
        let text = trunks.row(&label, row.depth, row.is_last_child, row.repeat);
        let others = [
            row.own
                .map(|value| share_of(Amount { value, ..view.own(owner) }, costs.total()))
                .unwrap_or_default(),
            count_cell(row.calls, counts_calls),
            text.into(),
        ];
        table.add(
            cost_cells(view, row.cost).into_iter().chain(others),
            heat(row.own.unwrap_or(0), costs.total()),
        );
        let cost = row.cost.unwrap_or_default().value;
        table.link(Link { depth: row.depth, ..Link::node(row.node, cost) });
    }
    page.add_gap();
    page.add_table(&table);
    page.add_gap();
    let whole = match (options.largest_root(view), options.roots.len()) {
        (None, _) => "the total".into(),
        (Some(root), 1) => format!("the cost of {}", view.labels([root]).concat()),
        (Some(root), _) => {
            let kind = if options.is_upward { "leaf" } else { "root" };
            format!("the cost of the largest {kind}, {},", view.labels([root]).concat())
        }
    };
    let small =
        (options.threshold > 0.0).then(|| format!("calls below {}% of {whole}", options.threshold));
    let start_up = (!options.start_up.is_empty()).then(|| "start-up frames".into());
    if let left_out @ [_, ..] = &Vec::from_iter(small.into_iter().chain(start_up))[..] {
        page.add_text(&format!("{} are left out", left_out.join(" and ")), DIM);
    }
}

/// What continues below each open row of a tree.
#[derive(Default)]
pub(super) struct Trunks(Vec<&'static str>);

impl Trunks {
    /// The next row's label, after the lines that lead to it.
    pub(super) fn row(
        &mut self,
        label: &str,
        depth: usize,
        is_last_child: bool,
        repeat: Option<Repeat>,
    ) -> String {
        let (branch, trunk) = match depth {
            0 => ("", ""),
            _ if is_last_child => ("└ ", "  "),
            _ => ("├ ", "│ "),
        };
        let remark = match repeat {
            None => "",
            Some(Repeat::Recursion) => " (recursion)",
            Some(Repeat::Elsewhere) => " (repeated: opened under another caller)",
            Some(Repeat::ForAllCallers) => " (opened for all its callers)",
            Some(Repeat::TooDeep) => " (deeper calls left out)",
            Some(Repeat::TooHigh) => " (further callers left out)",
            Some(Repeat::ThroughCycle) => " (through a cycle)",
        };
        self.0.truncate(depth);
        let text = format!("{}{branch}{label}{remark}", self.0.concat());
        self.0.push(trunk);
        text
    }
}
