//! The levels and contexts of one function, which Callgrind names `f`, `f'2` and `f'g`.

use rustc_hash::FxHashMap;

use super::Context;
use crate::model::{Function, FunctionId, Symbols};

/// For each function, the first of its kin, which speaks for all its levels and contexts.
pub(crate) struct Kin(Vec<FunctionId>);

impl Kin {
    pub(crate) fn new(symbols: &Symbols) -> Self {
        if !symbols.names().any(|name| symbols.name(name).contains(&b'\'')) {
            return Self(Vec::new());
        }
        let mut heads = FxHashMap::default();
        let head = |id| {
            let Function { object, file, name } = symbols.function(id);
            *heads.entry((object, file, Context::parse(symbols.name(name)).function)).or_insert(id)
        };
        Self(symbols.functions().map(head).collect())
    }

    pub(crate) fn head(&self, function: FunctionId) -> FunctionId {
        self.0.get(function.index()).copied().unwrap_or(function)
    }
}
