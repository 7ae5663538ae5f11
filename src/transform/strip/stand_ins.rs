//! The functions that stand for the removed code of an object, such as `(libc.so.6)`.

use super::Charge;
use crate::model::{FileId, Function, FunctionId, ObjectId, Symbols};
use crate::names::stand_in_name;

pub(super) struct StandIns {
    pub charge: Charge,
    /// By object. To discard, all have the same, which is then taken out together with its cost.
    functions: Vec<FunctionId>,
}

impl StandIns {
    pub(super) fn new(symbols: &mut Symbols, charge: Charge) -> Self {
        let objects = symbols.objects();
        let of_object = |object| {
            let (object, name) = match charge {
                // No name that was read holds a line end.
                Charge::Discard => (ObjectId::UNKNOWN, b"discarded\n".into()),
                _ => (object, stand_in_name(symbols, object)),
            };
            let name = symbols.add_name(&name);
            symbols.add_function(Function { object, file: FileId::UNKNOWN, name })
        };
        Self { charge, functions: objects.map(of_object).collect() }
    }

    pub(super) fn of(&self, function: FunctionId, symbols: &Symbols) -> FunctionId {
        self.functions[symbols.function(function).object.index()]
    }

    pub(super) fn discarded(&self) -> Option<FunctionId> {
        (self.charge == Charge::Discard).then(|| self.functions[0])
    }
}
