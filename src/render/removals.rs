//! What `callgrind-strip --explain` prints.

use std::cmp::Reverse;

use anstyle::Style;

use super::figures::{counted, separated};
use super::table::{Column, Look, Page, Table};
use crate::model::{IndexMap, ObjectId, Symbols};
use crate::names::{base_name, printable, short_name};
use crate::transform::{Reason, Removal};

/// The removed functions under their rules, those with most self cost first.
pub fn removals(symbols: &Symbols, removed: &[Removal]) -> String {
    let mut rules: IndexMap<String, Vec<&Removal>> = IndexMap::default();
    for removal in removed {
        let rule = match &removal.reason {
            Reason::NotKept => "matches no --keep pattern".into(),
            Reason::Dropped(pattern) => format!("matches `{pattern}`"),
            Reason::System(rule) => rule.to_string(),
        };
        rules.entry(rule).or_default().push(removal);
    }
    let cost = |removals: &[&Removal]| removals.iter().map(|it| u128::from(it.cost)).sum::<u128>();
    rules.sort_by_cached_key(|rule, removals| (Reverse(cost(removals)), rule.clone()));

    let mut page = Page::new(Look::default());
    page.add_text(&format!("removed {}", counted(removed.len(), "function")), Style::new());
    for (rule, mut removals) in rules {
        let (functions, cost) = (counted(removals.len(), "function"), separated(cost(&removals)));
        page.add_gap();
        page.add_text(&format!("{rule}: {functions}, self cost {cost}"), Style::new());
        removals.sort_by_key(|it| (Reverse(it.cost), symbols.name_of(it.function)));
        let mut table = Table::new([Column::figures(""), Column::text(""), Column::text("")]);
        for &Removal { function, cost, .. } in removals {
            let has_object = symbols.function(function).object != ObjectId::UNKNOWN;
            let place =
                if has_object { symbols.object_of(function) } else { symbols.file_of(function) };
            let name = short_name(symbols.name_of(function));
            table.add(
                [
                    format!("  {}", separated(cost)),
                    printable(base_name(place)).into(),
                    printable(&name).into(),
                ],
                Style::new(),
            );
        }
        page.add_table(&table);
    }
    page.into_text()
}
