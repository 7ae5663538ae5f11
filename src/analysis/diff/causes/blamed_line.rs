//! The line that a term is blamed on.

use super::paired::{Line, Pair, Paired, Place, Term};
use crate::model::{FileId, IndexMap, Position};

/// The share of a growth that makes one line stand out.
const MOST: f64 = 0.8;

/// Whether a term lies in a library's own code, and not in the user's that was inlined there.
pub(super) fn is_in_library(paired: &Paired, term: Term) -> bool {
    !paired.has_users_code[paired.function(term.place)]
        || blamed_line(paired, term).is_some_and(|line| is_foreign(paired, line))
}

/// For library code that was inlined, it is the user's line only if one stands out.
pub(super) fn blamed_line(paired: &Paired, Term { place, change }: Term) -> Option<Line> {
    let function = paired.function(place);
    let (line, is_minor) = match place {
        Place::Call(call) => (paired.calls[call].site.latest(), false),
        Place::Line { index, .. } => (paired.line(index).latest(), false),
        Place::Own { work_ratio, .. } => {
            let growth = |line: &Pair| change.signum() * growth(paired, line, work_ratio);
            let line = paired
                .lines(function)
                .into_iter()
                .max_by(|a, b| growth(a).total_cmp(&growth(b)))?;
            (line.latest(), growth(&line) < change.abs() / 2.0)
        }
    };
    let is_inlined = is_foreign(paired, line);
    let is_counted = paired.diff.counts_calls();
    let inserted = || inserted_line(paired, function).filter(|_| is_inlined || is_minor);
    let busier = || only_busier_line(paired, function).filter(|_| is_inlined);
    let edited = (is_counted && change > 0.0).then(|| inserted().or_else(busier)).flatten();
    Some(edited.map_or(line, |at| (1, at)))
}

/// Whether a term is that of a function's self cost, and no one line has nearly all of it.
pub(super) fn is_spread(paired: &Paired, Term { place, change }: Term) -> bool {
    let Place::Own { function, work_ratio } = place else { return false };
    paired.lines(function).iter().all(|line| growth(paired, line, work_ratio) / change < MOST)
}

fn growth(paired: &Paired, line: &Pair, work_ratio: f64) -> f64 {
    let [old, new] = line.costs().map(|cost| cost as f64);
    new - work_ratio * paired.diff.scale() * old
}

fn is_foreign(paired: &Paired, (side, at): Line) -> bool {
    paired.view(side).ownership().is_foreign(at.file)
}

fn is_users(paired: &Paired, at: Position) -> bool {
    at.file != FileId::UNKNOWN && at.line > 0 && !is_foreign(paired, (1, at))
}

/// Of the user's lines that an edit has added to a function, the costliest.
fn inserted_line(paired: &Paired, function: usize) -> Option<Position> {
    let mut costs: IndexMap<Position, u64> = IndexMap::default();
    for (_, record) in paired.sides[1].records(function) {
        if paired.alignment.is_inserted(record.at) && is_users(paired, record.at) {
            let sum = costs.entry(record.at).or_default();
            *sum = sum.saturating_add(record.cost.value);
        }
    }
    costs.into_iter().max_by_key(|&(_, cost)| cost).map(|(at, _)| at)
}

/// The user's line that has most of the growth of all the user's lines in a function, if it at least
/// doubled. A compiler moves some instructions between the others whenever the function changes.
fn only_busier_line(paired: &Paired, function: usize) -> Option<Position> {
    let [was, is] = paired.entries(function).map(|entries| entries.max(1) as f64);
    let growth = |line: &Pair| growth(paired, line, is / was);
    let mut lines = paired.lines(function);
    lines.retain(|line| {
        line.0[1].is_some_and(|record| is_users(paired, record.at)) && growth(line) > 0.0
    });
    let all: f64 = lines.iter().map(growth).sum();
    // A line that runs a few instructions more for each entry is no loop.
    let least = (MOST * all).max(10.0 * is);
    let stands_out = |line: &&Pair| growth(line) >= least.max(line.costs()[1] as f64 / 2.0);
    lines.iter().find(stands_out).map(|line| line.latest().1)
}
