//! Functions as the profilers of scripting languages give them: by name, file and first line.

use rustc_hash::FxHashMap;

use crate::formats::input::declarations::{Start, Starts};
use crate::formats::input::state::ReadState;
use crate::model::{Function, FunctionId};

const ANONYMOUS: &[u8] = b"(anonymous)";

/// The empty text and 0 stand for what is unknown.
#[derive(Clone, Copy, Default)]
pub(in crate::formats) struct DeclaredFunction<'a> {
    pub object: &'a [u8],
    pub file: &'a [u8],
    pub name: &'a [u8],
    pub line: u32,
    pub column: u32,
    /// Of a Java method, in brackets.
    pub parameters: &'a [u8],
}

impl<'a> DeclaredFunction<'a> {
    fn identity(&self) -> [&'a [u8]; 3] {
        // The name of a regular expression may have a blank at either end, which a callgrind file
        // cannot keep.
        let name = self.name.trim_ascii();
        [self.object, self.file, if name.is_empty() { ANONYMOUS } else { name }]
    }

    fn start(&self) -> Start {
        Start { line: self.line, column: self.column, parameters: self.parameters.into() }
    }
}

impl ReadState {
    /// The id of each function of one input. Different ones that share object, file and name become
    /// `name:LINE`, or `name:LINE:COLUMN` if they share the line too. Overloads get their parameters.
    pub(in crate::formats) fn declare(
        &mut self,
        functions: &[DeclaredFunction],
    ) -> Vec<FunctionId> {
        self.declare_in_process(functions, None)
    }

    /// The same for an input that may be one of several that `process` wrote.
    pub(in crate::formats) fn declare_in_process(
        &mut self,
        functions: &[DeclaredFunction],
        process: Option<u64>,
    ) -> Vec<FunctionId> {
        let mut starts: FxHashMap<_, Starts> = FxHashMap::default();
        for function in functions {
            starts.entry(function.identity()).or_default().add(function.start());
        }
        // A name that is folded, or that goes into the names of its callees, is needed at once.
        let options = &self.options;
        let can_wait = options.has_several_files
            && options.separate_callers == 0
            && functions
                .iter()
                .any(|function| function.line > 0 || !function.parameters.is_empty());
        let fold = options.fold;
        let is_provisional = |name: &[u8]| can_wait && *fold.apply(name) == *name;

        let id = |function: &DeclaredFunction| {
            let identity @ [object, file, name] = function.identity();
            let name = match is_provisional(name) {
                true => self.builder.symbols.add_name(&function.start().provisional_name(name)),
                false => self.plain_name(&starts[&identity].unique_name(name, &function.start())),
            };
            let symbols = &mut self.builder.symbols;
            let (object, file) = (symbols.add_object(object), symbols.add_file(file));
            symbols.add_function(Function { object, file, name })
        };
        let ids = functions.iter().map(id).collect();
        starts.retain(|[.., name], _| is_provisional(name));
        self.declarations.add(starts, process);
        ids
    }
}
