//! The levels and contexts of one function, which Callgrind names `f`, `f'2` and `f'g`.

use rustc_hash::FxHashMap;

use super::Context;
use crate::model::{Function, FunctionId, Symbols};

/// For each function, the one that speaks for all its levels and contexts.
pub(crate) struct Kin(Vec<FunctionId>);

impl Kin {
    pub(crate) fn new(symbols: &Symbols) -> Self {
        let key = |id| {
            let Function { object, file, name } = symbols.function(id);
            (object, file, Context::parse(symbols.name(name)).function)
        };
        let is_extended = |&id: &FunctionId| symbols.name_of(id).contains(&b'\'');
        let heads: FxHashMap<_, _> =
            symbols.functions().filter(is_extended).map(|id| (key(id), id)).collect();
        if heads.is_empty() {
            return Self(Vec::new());
        }
        Self(symbols.functions().map(|id| heads.get(&key(id)).copied().unwrap_or(id)).collect())
    }

    pub(crate) fn head(&self, function: FunctionId) -> FunctionId {
        self.0.get(function.index()).copied().unwrap_or(function)
    }
}
