//! The state that the reader of each format adds to.

use std::borrow::Cow;
use std::sync::Arc;

use super::declarations::Declarations;
use super::options::ReadOptions;
use super::problem::Warnings;
use super::runs::Runs;
use crate::formats::symbols::cache::SymbolCache;
use crate::model::{Builder, Function, FunctionId, NameId, Namesakes};
use crate::names::{demangle, without_class_address};

/// The profile so far, and the warnings about the current input.
pub(in crate::formats) struct ReadState {
    pub builder: Builder,
    pub options: ReadOptions,
    pub warnings: Warnings,
    pub runs: Runs,
    pub declarations: Declarations,
    pub symbol_cache: Arc<SymbolCache>,
    /// Whether the current input has left it to the options to say what it counts.
    pub lacks_unit: bool,
}

impl ReadState {
    /// What the user says that an input counts, for one that does not say it itself.
    pub(in crate::formats) fn unstated_event(&mut self) -> Option<String> {
        self.lacks_unit = true;
        self.options.unstated_event.clone()
    }

    /// The id of a name that a profiler took from a symbol table.
    pub(in crate::formats) fn symbol_name(&mut self, symbol: &[u8]) -> NameId {
        self.plain_name(&without_class_address(&self.readable(symbol)))
    }

    pub(in crate::formats) fn plain_name(&mut self, name: &[u8]) -> NameId {
        self.builder.symbols.add_name(&self.options.fold.apply(name))
    }

    /// A function of a symbol table, with the empty path for what is unknown.
    pub(in crate::formats) fn function(
        &mut self,
        object: &[u8],
        file: &[u8],
        symbol: &[u8],
    ) -> Function {
        Function {
            object: self.builder.symbols.add_object(object),
            file: self.builder.symbols.add_file(file),
            name: self.symbol_name(symbol),
        }
    }

    /// The same under its unfolded name, for [`add_namesake`](Self::add_namesake).
    pub(in crate::formats) fn unfolded_function(
        &mut self,
        object: &[u8],
        file: &[u8],
        symbol: &[u8],
    ) -> Function {
        let (name, symbols) = (self.readable(symbol), &mut self.builder.symbols);
        let (object, file) = (symbols.add_object(object), symbols.add_file(file));
        Function { object, file, name: symbols.add_name(&name) }
    }

    /// Adds a function. It is first numbered among its `namesakes`, the functions with the same
    /// name, and then folded, so that functions that the fold joins stay joined.
    pub(in crate::formats) fn add_namesake(
        &mut self,
        unfolded: Function,
        namesakes: &mut Namesakes,
    ) -> FunctionId {
        let numbered = namesakes.number(&mut self.builder.symbols, unfolded);
        self.add_folded(numbered)
    }

    pub(in crate::formats) fn add_folded(&mut self, unfolded: Function) -> FunctionId {
        let name = self.builder.symbols.name(unfolded.name).to_vec();
        let name = self.plain_name(&name);
        self.builder.symbols.add_function(Function { name, ..unfolded })
    }

    fn readable<'a>(&self, symbol: &'a [u8]) -> Cow<'a, [u8]> {
        if self.options.keep_mangled { Cow::from(symbol) } else { demangle(symbol) }
    }
}
