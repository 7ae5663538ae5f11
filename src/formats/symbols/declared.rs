//! Functions as the profilers of scripting languages give them: by name, file and first line.

use rustc_hash::FxHashMap;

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
}

impl<'a> DeclaredFunction<'a> {
    fn identity(&self) -> [&'a [u8]; 3] {
        // The name of a regular expression may have a blank at either end, which a callgrind file
        // cannot keep.
        let name = self.name.trim_ascii();
        [self.object, self.file, if name.is_empty() { ANONYMOUS } else { name }]
    }
}

impl ReadState {
    /// The id of each function. Different ones that share object, file and name become
    /// `name:LINE`, or `name:LINE:COLUMN` if they share the line too.
    pub(in crate::formats) fn declare(
        &mut self,
        functions: &[DeclaredFunction],
    ) -> Vec<FunctionId> {
        let lines = differing(
            functions
                .iter()
                .map(|function| (function.identity(), (function.line, function.column))),
        );
        let columns = differing(
            functions
                .iter()
                .map(|function| ((function.identity(), function.line), function.column)),
        );
        let id = |function: &DeclaredFunction| {
            let (identity @ [object, file, name], DeclaredFunction { line, column, .. }) =
                (function.identity(), *function);
            let place = match (lines[&identity], columns[&(identity, line)]) {
                (false, _) => String::new(),
                (true, false) => format!(":{line}"),
                (true, true) => format!(":{line}:{column}"),
            };
            let function = Function {
                object: self.builder.symbols.add_object(object),
                file: self.builder.symbols.add_file(file),
                name: self.plain_name(&[name, place.as_bytes()].concat()),
            };
            self.builder.symbols.add_function(function)
        };
        functions.iter().map(id).collect()
    }
}

/// By key: whether it comes with different values.
fn differing<K: Eq + std::hash::Hash + Copy, V: PartialEq + Copy>(
    pairs: impl Iterator<Item = (K, V)>,
) -> FxHashMap<K, bool> {
    let mut first_values: FxHashMap<K, (V, bool)> = FxHashMap::default();
    for (key, value) in pairs {
        let (first, differs) = first_values.entry(key).or_insert((value, false));
        *differs |= *first != value;
    }
    first_values.into_iter().map(|(key, (_, differs))| (key, differs)).collect()
}
