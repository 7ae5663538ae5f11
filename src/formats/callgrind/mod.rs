//! The callgrind format, in the dialects of all who write it.

mod header;
mod names;
mod numbers;
mod read;
mod records;
mod text;
mod write;

pub(crate) use write::Writer;

use super::format::{Definition, Signature};
use crate::model::Marks;

pub(super) static FORMAT: Definition = Definition {
    name: "callgrind",
    description: "a callgrind profile",
    converter: "callgrind-merge",
    signature: Signature::Line(is_signature),
    read: read::read,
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

fn is_signature(line: &[u8]) -> bool {
    [MARKER, NEW_RUN, "events:", "creator:", "positions:", "fl=", "fn="]
        .iter()
        .any(|start| line.starts_with(start.as_bytes()))
}
