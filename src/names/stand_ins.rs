//! The names of functions that stand for something else: for the removed code of an object, such as
//! `(libc.so.6)`, or for a process.

use super::base_name;
use crate::model::{FileId, Function, FunctionId, ObjectId, Symbols};

pub(crate) fn stand_in_name(symbols: &Symbols, object: ObjectId) -> Vec<u8> {
    match object {
        ObjectId::UNKNOWN => b"(removed code)".into(),
        _ => [b"(", base_name(symbols.object(object)), b")"].concat(),
    }
}

pub(crate) fn is_stand_in(function: FunctionId, symbols: &Symbols) -> bool {
    let (Function { object, file, .. }, text) =
        (symbols.function(function), symbols.name_of(function));
    file == FileId::UNKNOWN && text.starts_with(b"(") && *text == stand_in_name(symbols, object)
}

/// V8's name for the time in which a thread has nothing to do.
pub(crate) const IDLE: &str = "(idle)";

/// The root of the stacks that end before they reach the start of their thread.
pub(crate) const CALLERS_LOST: &str = "(callers lost)";

/// Massif's sum of the callers that each hold little.
pub(crate) const BELOW_THRESHOLD: &str = "(below Massif's threshold)";

/// The bytes that no tree of Massif accounts for.
pub(crate) const NO_STACK: &str = "(no stack)";

/// Whether it stands for what V8 or Ruby does outside of any script, or for callers that were not
/// recorded. No caller could take its cost.
pub(crate) fn is_state(function: FunctionId, symbols: &Symbols) -> bool {
    [IDLE, "(program)", "(garbage collector)", "(garbage collection)", CALLERS_LOST]
        .iter()
        .chain(&[BELOW_THRESHOLD, NO_STACK])
        .any(|&name| symbols.name_of(function) == name)
}

/// Splits `process 12:"python app.py"`, py-spy's frame for a process, after its first quote.
pub(crate) fn process_frame(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = name.strip_prefix(b"process ")?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let command = rest[digits..].strip_prefix(b":\"").filter(|_| digits > 0)?;
    Some(name.split_at(name.len() - command.len()))
}
