//! pprof's protocol buffer, as Go and many continuous profilers write it.

mod budget;
mod fields;
mod frames;
mod kind;
mod labels;
mod messages;
mod read;
mod tables;
mod write;

use crate::formats::input::definition::{Definition, Document, Syntax};
use fields::{Field, FieldError, Fields};
pub(crate) use write::Encoder;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "pprof",
    description: "a pprof profile",
    converter: "any2callgrind",
    syntax: Syntax::Binary(Document { starts, read: read::read }),
};

/// The comment that names this crate as the writer. It is the first text in our files, and must
/// never change.
const CREATOR: &str = "Creator: callgrind-tools";

pub(in crate::formats) fn is_ours(head: &[u8]) -> bool {
    Fields::new(head)
        .any(|field| matches!(field, Ok(Field::String(text)) if text == CREATOR.as_bytes()))
}

/// There is no magic number, so all fields in `head` must decode, and one must hold bytes that no
/// text has. That is a sample type, unless so much comes first that `head` has none.
fn starts(head: &[u8]) -> bool {
    const LONG: usize = 64 << 10;
    let (mut has_type, mut has_ids, mut has_strings) = (false, false, false);
    let mut fields = Fields::new(head);
    loop {
        let seen = fields.offset();
        match fields.next() {
            Some(Ok(Field::SampleType(bytes))) => match bytes {
                // The key of its name or its unit, and little else.
                [0x08 | 0x10, ..] if bytes.len() <= 24 => has_type = true,
                [] => {}
                _ => return false,
            },
            Some(Ok(Field::String(text))) if !has_strings && !text.is_empty() => return false,
            Some(Ok(Field::String(_))) => has_strings = true,
            Some(Ok(
                Field::Sample(_) | Field::Location([0x08, ..]) | Field::Function([0x08, ..]),
            )) => {
                has_ids = true;
            }
            Some(Ok(_)) => {}
            Some(Err(FieldError::Malformed)) => return false,
            Some(Err(FieldError::CutShort)) | None => {
                return has_type || seen >= LONG && (has_ids || has_strings);
            }
        }
    }
}
