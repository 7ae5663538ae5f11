//! The levels and contexts of one function, which Callgrind names `f`, `f'2` and `f'g`.

use rustc_hash::FxHashMap;

use super::Context;
use crate::model::{Function, FunctionId, Symbols};

/// A *family* is a function with all its levels and contexts. The first of them, its *head*,
/// represents the family. With caller contexts, there are far fewer families than functions.
pub(crate) struct FunctionFamilies {
    /// By function.
    families: Vec<u32>,
    /// By family.
    heads: Vec<FunctionId>,
}

impl FunctionFamilies {
    pub(crate) fn new(symbols: &Symbols) -> Self {
        if !symbols.names().any(|name| symbols.name(name).contains(&b'\'')) {
            let heads = Vec::from_iter(symbols.functions());
            return Self { families: (0..).take(heads.len()).collect(), heads };
        }
        let (mut known, mut heads) = (FxHashMap::default(), Vec::new());
        let family = |id| {
            let Function { object, file, name } = symbols.function(id);
            let key = (object, file, Context::parse(symbols.name(name)).function);
            *known.entry(key).or_insert_with(|| {
                heads.push(id);
                heads.len() as u32 - 1
            })
        };
        Self { families: symbols.functions().map(family).collect(), heads }
    }

    pub(crate) fn family(&self, function: FunctionId) -> usize {
        self.families[function.index()] as usize
    }

    /// By family.
    pub(crate) fn heads(&self) -> &[FunctionId] {
        &self.heads
    }

    pub(crate) fn head(&self, function: FunctionId) -> FunctionId {
        self.heads[self.family(function)]
    }

    /// A function that was added later has none.
    pub(crate) fn find(&self, function: FunctionId) -> Option<usize> {
        self.families.get(function.index()).map(|&family| family as usize)
    }
}
