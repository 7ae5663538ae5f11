//! The frames that name a thread.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use crate::formats::input::fields::{decimal, hexadecimal};
use crate::model::Thread;

#[derive(Default)]
pub(super) struct Threads {
    /// By id. Only some lines of a thread may have its name.
    names: FxHashMap<u64, BString>,
}

impl Threads {
    /// For py-spy's `thread (123)` or `thread (0x7F3A): MainThread`.
    pub(super) fn of_frame(&mut self, text: &[u8]) -> Option<Thread> {
        let (id, rest) = text.strip_prefix(b"thread (")?.split_once_str(")")?;
        let id = id.strip_prefix(b"0x").map_or_else(|| decimal(id), hexadecimal)?;
        let name = if rest.is_empty() { rest } else { rest.strip_prefix(b":")?.trim_ascii() };
        if !name.is_empty() {
            self.names.insert(id, name.into());
        }
        Some(Thread { id: Some(id), ..Thread::default() })
    }

    pub(super) fn name(&self, thread: &Thread) -> Option<&BString> {
        self.names.get(&thread.id?)
    }
}

/// Splits the thread off the start of a stack: Python's `tid:12`, or Austin's `P7;T0:12`, where 0
/// is the interpreter.
pub(super) fn split_off(stack: &[u8]) -> Option<(Thread, &[u8])> {
    fn first_frame(stack: &[u8]) -> (&[u8], &[u8]) {
        stack.split_once_str(";").unwrap_or((stack, b""))
    }
    if let Some((id, rest)) = stack.strip_prefix(b"tid:").map(first_frame) {
        return Some((Thread { id: Some(decimal(id)?), ..Thread::default() }, rest));
    }
    let (process, rest) = first_frame(stack.strip_prefix(b"P")?);
    let (id, rest) = first_frame(rest.strip_prefix(b"T")?);
    let id = id.rsplit_str(":").next().and_then(|id| decimal(id).or_else(|| hexadecimal(id)))?;
    Some((Thread { process: Some(decimal(process)?), id: Some(id), ..Thread::default() }, rest))
}
