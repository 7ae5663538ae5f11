//! The callgrind format, in the dialects of all who write it.

mod balance;
mod batches;
mod checks;
mod figures;
mod header;
mod heap_sizes;
mod held;
mod levels;
mod names;
mod numbers;
mod plain;
mod read;
mod recorded_calls;
mod records;
mod samples;
mod self_costs;
mod stacks;
mod watched;
mod write;
mod writers;

use super::input::definition::{Definition, Signature, Syntax};
use crate::model::{Evidence, Header, Marks};
use header::HeaderLines;
pub(crate) use write::Writer;
use writers::Quirks;

pub(super) static FORMAT: Definition = Definition {
    name: "callgrind",
    description: "a callgrind profile",
    converter: "callgrind-merge",
    syntax: Syntax::Lines { signature: Signature::Line(is_signature), read: read::read },
};

const MARKER: &str = "# callgrind format";
const CREATOR: &str = "callgrind-tools";

/// What Xdebug puts before each run when it appends to a file.
const NEW_RUN: &str = "==== NEW PROFILING FILE";

/// Starts the comment that carries the marks of the next call. Other readers skip it.
const MARK_COMMENT: &str = "# mark:";

/// Stored profiles hold these words, so they never change.
const MARK_WORDS: [(Marks, &str); 3] = [
    (Marks::ESTIMATED_COST, "estimated-cost"),
    (Marks::ESTIMATED_COUNT, "estimated-count"),
    (Marks::THROUGH_REMOVED, "through-removed"),
];

/// A mark too, for a call to a running function whose name does not say so.
const REENTERS: &str = "re-enters";

/// Says what the totals of a part's functions rest on: `stacks`, or a word for its evidence.
const BASIS_COMMENT: &str = "# totals from:";
const STACKS: &str = "stacks";
const EVIDENCE_WORDS: [(Evidence, &str); 3] =
    [(Evidence::Pairs, "pairs"), (Evidence::Stated, "stated"), (Evidence::Levels, "levels")];

/// Gives the total of the current function, where that is not its self cost plus its calls.
const TOTAL_COMMENT: &str = "# total:";
/// In place of a total: the function may have run inside itself unnoticed.
const DOUBTFUL: &str = "doubtful";
/// In place of a total: a strip has guessed at the function's pairs.
const GUESSED_PAIRS: &str = "guessed-pairs";

/// Says that the self cost of the current function is a share.
const SHARED_SELF_COMMENT: &str = "# self: estimated";

/// Starts the description with the cost that selections have left out, by event.
const UNSELECTED: &str = "Not selected:";

/// The key of a part's command, in a file that has had its `cmd:` line.
const LATER_COMMAND: &str = "# cmd";

/// The key of the true name of an event that is written with `_` for other characters.
const TRUE_NAME: &str = "# event";

/// The key of the size of the heap over the run.
const HEAP_SIZES: &str = "# heap";

/// Other viewers take a function's total from the calls into it. This stands in for a caller where
/// some cost has none, and is dropped on reading.
const NO_CALLER: &str = "(no caller)";

/// Whether a file that starts with `head` names this crate as its creator.
pub(super) fn is_ours(head: &[u8]) -> bool {
    HeaderLines::of_first_part(head).dialect.has(Quirks::OURS)
}

/// The header of the first part of a file that starts with `head`.
pub(super) fn first_header(head: &[u8]) -> Header {
    HeaderLines::of_first_part(head).complete()
}

fn is_signature(line: &[u8]) -> bool {
    [MARKER, NEW_RUN, "events:", "creator:", "positions:", "fl=", "fn="]
        .iter()
        .any(|start| line.starts_with(start.as_bytes()))
}
