//! The names that JIT compilers give to one function in each of their optimisation tiers.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::declared::DeclaredFunction;
use crate::formats::input::fields::{decimal, file_and_line};
use crate::formats::input::state::ReadState;
use crate::model::{Function, FunctionId, IndexSet, Position};
use crate::names::base_name;

/// A Java method without async-profiler's mark of its tier, and whether that said it was inlined.
/// `_[k]` stays, as nothing else shows that a function is the kernel's.
pub(in crate::formats) fn without_java_tier(name: &[u8]) -> (&[u8], bool) {
    match name {
        [method @ .., b'_', b'[', tier @ (b'j' | b'i' | b'0' | b'1'), b']'] => {
            (method, *tier == b'i')
        }
        _ => (name, false),
    }
}

/// `perf inject --jit` writes a file `jitted-PID-N.so` for each piece of code. They are one object.
pub(in crate::formats) fn joined_object(path: &[u8]) -> Option<Vec<u8>> {
    let (stem, piece) = path.strip_suffix(b".so")?.rsplit_once_str("-")?;
    let process = base_name(stem).strip_prefix(b"jitted-")?;
    decimal(process).and(decimal(piece)).map(|_| [stem, b".so"].concat())
}

/// The functions that V8 has named for perf, as in `JS:*parse /srv/app.js:12:3`.
///
/// Which of them share a name is known only at the end, so until then each has a provisional id.
#[derive(Default)]
pub(in crate::formats) struct ScriptFunctions(IndexSet<FunctionId>);

impl ScriptFunctions {
    /// The provisional id and the first line of a function, if the symbol is V8's or Python's.
    pub(in crate::formats) fn add(
        &mut self,
        object: &[u8],
        symbol: &[u8],
        state: &mut ReadState,
    ) -> Option<(FunctionId, Position)> {
        if let Some((name, file)) = symbol.strip_prefix(b"py::").and_then(python_function) {
            let function = state.function(object, file, name);
            let position = Position::at_line(function.file, 0);
            return Some((state.builder.symbols.add_function(function), position));
        }
        let (text, symbols) = (without_v8_tier(symbol)?, &mut state.builder.symbols);
        let DeclaredFunction { file, line, .. } = declared(text);
        let (object, file) = (symbols.add_object(object), symbols.add_file(file));
        let name = symbols.add_name(text);
        let function = symbols.add_function(Function { object, file, name });
        self.0.insert(function);
        Some((function, Position::at_line(file, line)))
    }

    /// The final id for each provisional one.
    pub(in crate::formats) fn declare(
        &self,
        state: &mut ReadState,
    ) -> FxHashMap<FunctionId, FunctionId> {
        let symbols = &state.builder.symbols;
        let texts =
            self.0.iter().map(|&id| (symbols.object_of(id).to_vec(), symbols.name_of(id).to_vec()));
        let texts: Vec<_> = texts.collect();
        let functions: Vec<_> = texts
            .iter()
            .map(|(object, text)| DeclaredFunction { object, ..declared(text) })
            .collect();
        self.0.iter().copied().zip(state.declare(&functions)).collect()
    }
}

/// `name:file`, as after `python -X perf`. Unlike C++ in a namespace `py`, it has a single colon.
fn python_function(text: &[u8]) -> Option<(&[u8], &[u8])> {
    text.split_once_str(":").filter(|(_, file)| !file.starts_with(b":"))
}

fn without_v8_tier(symbol: &[u8]) -> Option<&[u8]> {
    let kinds = ["JS:", "LazyCompile:", "Function:", "Script:", "Eval:"];
    let marked = kinds.iter().find_map(|kind| symbol.strip_prefix(kind.as_bytes()))?;
    // Code that has replaced a running function has an `o` before its tier.
    let is_replacement = matches!(marked, [b'o', b'*' | b'+', ..]);
    match &marked[usize::from(is_replacement)..] {
        // The scope of a C++ name, as in `JS::Call`.
        [] | [b':', ..] => None,
        [b'*' | b'+', b'\'', rest @ ..] | [b'*' | b'+' | b'^' | b'~', rest @ ..] | rest => {
            Some(rest)
        }
    }
}

/// `name file:line:column`. Names and paths may both hold blanks, and old versions give no column.
fn declared(text: &[u8]) -> DeclaredFunction<'_> {
    let located = || {
        let (rest, last) = file_and_line(text)?;
        let (rest, line, column) =
            file_and_line(rest).map_or((rest, last, 0), |(rest, line)| (rest, line, last));
        let blank = rest.find(" /").or_else(|| rest.rfind_byte(b' '))?;
        let (name, file) = (&rest[..blank], &rest[blank + 1..]);
        let file = file.strip_prefix(b"file://").unwrap_or(file);
        Some(DeclaredFunction { name, file, line, column, ..DeclaredFunction::default() })
    };
    located().unwrap_or(DeclaredFunction { name: text, ..DeclaredFunction::default() })
}
