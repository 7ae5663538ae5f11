//! Machine code beside its cost, between its source lines.

use bstr::ByteSlice;

use super::figures::{separated, share, times};
use super::source::Listing;
use super::source_text::{SourceTexts, add_remarks, code};
use super::table::{BOLD, DIM, Page};
use crate::analysis::{AnnotatedInstruction, View};
use crate::graph::Amount;
use crate::model::Jump;
use crate::names::{base_name, printable, short_name};

/// How many instructions are shown on each side of one that has a cost.
const CONTEXT: usize = 4;

/// Unless it `shows_all`, long runs without a cost are left out.
pub(crate) fn instructions(
    page: &mut Page,
    view: &View,
    node: usize,
    rows: &[AnnotatedInstruction],
    texts: &SourceTexts,
    shows_all: bool,
) {
    let own =
        rows.iter().filter_map(|row| row.costs.own.first().copied()).fold(0, u64::saturating_add);
    let (label, object) = (
        view.labels([node]).concat(),
        printable(view.symbols.object_of(view.graph.function(node))),
    );
    page.add_gap();
    page.add_text(
        &format!(
            "{label} in {object}: {} ({})",
            view.unit().show(own),
            share(own, view.costs().total())
        ),
        BOLD,
    );

    let has_figures =
        |row: &AnnotatedInstruction| !(row.costs.own.is_empty() && row.costs.calls.is_empty());
    let mut listing =
        Listing::new(view, "address", rows.iter().map(|row| &row.costs), [].into_iter());
    let (mut source_line, mut was_shown) = (None, true);
    for (index, AnnotatedInstruction { instruction, costs, jumps }) in rows.iter().enumerate() {
        let near = &rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)];
        let is_shown = shows_all || near.iter().any(has_figures);
        if std::mem::replace(&mut was_shown, is_shown) && !is_shown {
            listing.add_remark("⋮", String::new(), DIM);
            source_line = None;
        }
        if !is_shown {
            continue;
        }
        let (file, line) = (&instruction.file, instruction.line);
        if line > 0 && source_line.replace((file, line)) != Some((file, line)) {
            let text = texts[file.as_bstr()].quote(line);
            let place = printable(base_name(file));
            listing.add_remark("", format!("{place}:{line}  {text}"), BOLD);
        }
        listing.add(
            Some(costs),
            line,
            format!("{:x}", instruction.address),
            format!("  {}", code(&with_short_target(view, &instruction.text))),
        );
        jumps.iter().for_each(|jump| listing.add_remark("", format!("    ↳ {}", taken(jump)), DIM));
    }
    page.add_table(&listing.table);
    add_remarks(page, texts);
}

/// objdump puts the full name of a target after its address: `jne 4340 <f(int)+0x10>`.
fn with_short_target(view: &View, text: &[u8]) -> Vec<u8> {
    let split = text.strip_suffix(b">").and_then(|text| text.split_once_str(" <"));
    let Some((operands, target)) = split.filter(|_| !view.has_full_names) else {
        return text.into();
    };
    let (name, offset) = target.split_at(target.rfind("+0x").unwrap_or(target.len()));
    [operands, b" <", &short_name(name), offset, b">"].concat()
}

fn taken(jump: &Jump) -> String {
    let count = match jump.executed {
        Some(executed) => format!("{} of {} times", separated(jump.taken), separated(executed)),
        None => times(Amount::measured(jump.taken)).text,
    };
    format!("taken {count}, to {:x}", jump.target.address)
}
