//! The functions that stand for the removed code of an object, such as `(libc.so.6)`.

use super::Charge;
use crate::model::{FileId, Function, FunctionId, ObjectId, Symbols};
use crate::names::base_name;

pub(super) enum StandIns {
    /// By object.
    Objects(Vec<FunctionId>),
    /// One for all, which is then taken out together with its cost.
    Discarded(FunctionId),
}

impl StandIns {
    pub(super) fn new(symbols: &mut Symbols, charge: Charge) -> Self {
        let add = |symbols: &mut Symbols, object, name: &[u8]| {
            let name = symbols.add_name(name);
            symbols.add_function(Function { object, file: FileId::UNKNOWN, name })
        };
        if charge == Charge::Discard {
            // No name that was read holds a line end.
            return Self::Discarded(add(symbols, ObjectId::UNKNOWN, b"discarded\n"));
        }
        let objects = symbols.objects();
        let of_object = |object| {
            let name = name(symbols, object);
            add(symbols, object, &name)
        };
        Self::Objects(objects.map(of_object).collect())
    }

    pub(super) fn of(&self, function: FunctionId, symbols: &Symbols) -> FunctionId {
        match self {
            Self::Objects(all) => all[symbols.function(function).object.index()],
            Self::Discarded(one) => *one,
        }
    }

    pub(super) fn discarded(&self) -> Option<FunctionId> {
        if let Self::Discarded(one) = *self { Some(one) } else { None }
    }
}

fn name(symbols: &Symbols, object: ObjectId) -> Vec<u8> {
    match object {
        ObjectId::UNKNOWN => b"(removed code)".into(),
        _ => [b"(", base_name(symbols.object(object)), b")"].concat(),
    }
}

pub(super) fn is_stand_in(function: FunctionId, symbols: &Symbols) -> bool {
    let (Function { object, file, .. }, text) =
        (symbols.function(function), symbols.name_of(function));
    file == FileId::UNKNOWN && text.starts_with(b"(") && *text == name(symbols, object)
}
