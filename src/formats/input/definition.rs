//! How a format describes itself: a [`Definition`] has its name and its [`Syntax`], which says how
//! to recognise and read it.

use super::footprint::Footprint;
use super::lines::Lines;
use super::state::ReadState;
use crate::formats::Cause;

/// What a format's module says about it.
pub(in crate::formats) struct Definition {
    pub name: &'static str,
    /// What a file of it is, as in "this is …".
    pub description: &'static str,
    /// The command that turns it into the callgrind format.
    pub converter: &'static str,
    pub syntax: Syntax,
}

/// How a format is told from others by its start, and how it is read.
pub(in crate::formats) enum Syntax {
    /// Text that is read line by line, in constant memory.
    Lines { signature: Signature, read: fn(&mut Lines, &mut ReadState) -> Result<(), Cause> },
    /// JSON, which is read whole, as UTF-8.
    Json(Document, Footprint),
    /// Bytes that are read whole.
    Binary(Document),
}

pub(in crate::formats) struct Document {
    /// Whether a file that starts with these bytes is one. They may end anywhere.
    pub starts: fn(&[u8]) -> bool,
    pub read: fn(&[u8], &mut ReadState) -> Result<(), Cause>,
}

/// How a line-based format is recognised. Lines come without white space at either end.
pub(in crate::formats) enum Signature {
    /// A line, or in some layouts only the lines as a whole.
    Either(fn(&[u8]) -> bool, fn(&[&[u8]]) -> bool),
    /// By one line that no other format has. The earliest such line decides.
    Line(fn(&[u8]) -> bool),
    /// By all the first lines together, if no other format claims one of them.
    Overall(fn(&[&[u8]]) -> bool),
}
