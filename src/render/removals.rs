//! What `callgrind-strip --explain` prints.

use std::cmp::Reverse;

use anstyle::Style;

use super::figures::{counted, separated};
use super::table::{Look, Page};
use super::text::elided;
use crate::model::{ColdSort, IndexMap, IndexSet, Symbols};
use crate::names::{Keep, printable, shown_name};
use crate::transform::{Reason, Removal};

/// A row for each rule, with its costliest functions. Those with most self cost come first.
pub fn removals(symbols: &Symbols, removed: &[Removal]) -> String {
    const MOST_NAMED: usize = 3;
    const WIDEST_NAME: usize = 60;
    let mut rules: IndexMap<String, Vec<&Removal>> = IndexMap::default();
    for removal in removed {
        let rule = match &removal.reason {
            Reason::NotKept => "matches no --keep pattern".into(),
            Reason::Dropped(pattern) => format!("matches `{pattern}`"),
            Reason::System(rule) => rule.to_string(),
            Reason::Package(name) => format!("the package {}", printable(name)),
        };
        rules.entry(rule).or_default().push(removal);
    }
    let cost = |removals: &[&Removal]| {
        removals.iter().map(|removal| u128::from(removal.cost)).sum::<u128>()
    };
    rules.sort_by_cached_key(|rule, removals| (Reverse(cost(removals)), rule.clone()));

    let mut page = Page::new(Look::default());
    page.add_text(&format!("removed {}", counted(removed.len(), "function")), Style::new());
    for (rule, mut removals) in rules {
        let (functions, cost) = (counted(removals.len(), "function"), separated(cost(&removals)));
        removals
            .cold_sort_by_key(|removal| (Reverse(removal.cost), symbols.name_of(removal.function)));
        let names: IndexSet<_> = removals
            .iter()
            .take(MOST_NAMED)
            .map(|removal| shown_name(symbols, removal.function, Keep::NAME))
            .collect();
        let names: Vec<_> =
            names.iter().map(|name| elided(&printable(name), WIDEST_NAME).into_owned()).collect();
        let more = if removals.len() > MOST_NAMED { ", …" } else { "" };
        page.add_text(
            &format!("{rule}: {functions}, self cost {cost} ({}{more})", names.join(", ")),
            Style::new(),
        );
    }
    page.into_text()
}
