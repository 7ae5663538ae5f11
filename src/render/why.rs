//! The answer to `--why`.

use anstyle::Style;

use super::figures::{counted, separated, share_of};
use super::functions::calls_of;
use super::table::{BOLD, Column, DIM, Page, Table};
use crate::analysis::{Explanation, Multiplier, View};
use crate::model::FileId;
use crate::names::{base_name, printable};

/// Shows the `most` callers that cover most, nearest first.
pub fn why(page: &mut Page, view: &View, node: usize, explanation: &Explanation, most: usize) {
    let mut callers: Vec<_> = explanation.callers.iter().enumerate().collect();
    callers.sort_by_key(|(_, caller)| std::cmp::Reverse(caller.covers.value));
    callers.truncate(most);
    callers.sort_by_key(|&(place, _)| place);
    let step = explanation.multiplier.map_or([node; 2], |it| [it.caller, it.callee]);
    let labels =
        view.labels([node].into_iter().chain(step).chain(callers.iter().map(|(_, it)| it.node)));

    let (inclusive, counts_calls) = (view.costs().inclusive(node), view.graph.counts_calls());
    let cost = format!(
        "{} ({})",
        view.unit().show_amount(inclusive),
        share_of(inclusive, view.costs().total())
    );
    let calls = if counts_calls {
        let bound = if view.lacks_calls(node) { "at least " } else { "" };
        format!(" in {bound}{}", counted(view.graph.calls(node), "call"))
    } else {
        String::new()
    };
    page.add_gap();
    page.add_text(&format!("{} costs {cost}{calls}.", labels[0]), BOLD);
    let answer = match explanation.multiplier {
        Some(multiplier) => multiplication(view, multiplier, &labels[1], &labels[2]),
        None if callers.is_empty() => "The profile has no caller of it.".into(),
        None if counts_calls => "No call site above it multiplies the count.".into(),
        None => "The profile does not count calls, so only the shares are known.".into(),
    };
    page.add_text(&answer, Style::new());

    let figures = ["distance", "covers", "calls"].map(Column::figures);
    let mut table = Table::new(figures.into_iter().chain([Column::text("caller")]));
    for ((_, caller), label) in callers.iter().zip(&labels[3..]) {
        let (distance, covers) =
            (caller.distance.to_string(), share_of(caller.covers, inclusive.value));
        table.add(
            [distance, covers, calls_of(view, caller.node, counts_calls), label.clone()],
            Style::new(),
        );
    }
    page.add_gap();
    page.add_table(&table);
    if let left_out @ 1.. = explanation.callers.len() - callers.len() {
        page.add_text(&format!("{} left out", counted(left_out, "caller")), DIM);
    }
}

fn multiplication(view: &View, step: Multiplier, caller: &str, callee: &str) -> String {
    let file = printable(base_name(view.symbols.file(step.site.file)));
    let site = match (step.site.file, step.site.line) {
        (FileId::UNKNOWN, _) => String::new(),
        (_, 0) => format!(" in {file}"),
        (_, line) => format!(" at {file}:{line}"),
    };
    let entries = if step.entries == 1 {
        "once".into()
    } else {
        format!("{} times", separated(step.entries))
    };
    let calls = counted(step.calls, "call");
    let how = match step.is_recursion {
        true => format!("{callee} is entered {entries}, and recursion adds {calls} from there"),
        false => format!("entered {entries}, it makes {calls} to {callee}"),
    };
    format!("The count multiplies in {caller}{site}: {how}.")
}
