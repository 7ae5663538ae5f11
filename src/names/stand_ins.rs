//! The names of the functions that stand for the removed code of an object, such as `(libc.so.6)`.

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
