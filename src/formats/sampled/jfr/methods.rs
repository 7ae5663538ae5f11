//! The functions of a recording, from its methods.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::chunk::{Chunk, Value};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{FunctionId, IndexSet};
use crate::names::{class_path, java_parameters, without_class_address};

/// One long class name could serve many methods, so names may take this much for each byte of input.
const NAME_BYTES_PER_BYTE: usize = 64;

#[derive(Default, PartialEq, Eq, Hash)]
struct Method {
    object: Vec<u8>,
    file: Vec<u8>,
    name: Vec<u8>,
    parameters: Vec<u8>,
}

/// Overloads are known only at the end, so until then a method is an index.
pub(super) struct Methods {
    all: IndexSet<Method>,
    /// By [identity](Value::identity).
    known: FxHashMap<usize, usize>,
    room_for_names: usize,
}

impl Methods {
    pub(super) fn new(input_size: usize) -> Self {
        let room_for_names = input_size.saturating_mul(NAME_BYTES_PER_BYTE);
        Self {
            all: IndexSet::from_iter([Method::default()]),
            known: FxHashMap::default(),
            room_for_names,
        }
    }

    /// That of an unknown method is 0.
    pub(super) fn index<'a>(
        &mut self,
        method: Option<Value<'a>>,
        chunk: &Chunk<'a>,
    ) -> Result<usize, Cause> {
        let Some(value) = method else { return Ok(0) };
        if let Some(&index) = self.known.get(&value.identity()) {
            return Ok(index);
        }
        let method = Method::of(value, chunk);
        let size = method.object.len() + method.name.len() + method.parameters.len();
        self.room_for_names = self.room_for_names.checked_sub(size).ok_or_else(|| {
            Cause::invalid(format_args!(
                "the names of its methods pass the limit of {NAME_BYTES_PER_BYTE} times its size"
            ))
        })?;
        let index = self.all.insert_full(method).0;
        self.known.insert(value.identity(), index);
        Ok(index)
    }

    /// By index.
    pub(super) fn declare(&self, state: &mut ReadState) -> Vec<FunctionId> {
        let declared = self.all.iter().skip(1).map(|Method { object, file, name, parameters }| {
            DeclaredFunction { object, file, name, parameters, ..DeclaredFunction::default() }
        });
        [vec![FunctionId::UNKNOWN], state.declare(&Vec::from_iter(declared))].concat()
    }
}

impl Method {
    fn of<'a>(method: Value<'a>, chunk: &Chunk<'a>) -> Self {
        let class =
            chunk.field(method, "type").map(|it| chunk.text(it, "name")).unwrap_or_default();
        let (name, descriptor) = (chunk.text(method, "name"), chunk.text(method, "descriptor"));
        match &*descriptor {
            // async-profiler gives these to machine code, with its library for a class.
            b"()L;" => Self { object: class.into(), name: name.into(), ..Self::default() },
            b"(Lk;)L;" => Self { name: [&*name, b"_[k]"].concat(), ..Self::default() },
            _ => {
                let class = without_class_address(&class).replace("/", ".");
                let pieces = [&class[..], &name].into_iter().filter(|it| !it.is_empty());
                let name = bstr::join(".", pieces);
                let file = class_path(&name).unwrap_or_default();
                Self { file, name, parameters: java_parameters(&descriptor), ..Self::default() }
            }
        }
    }
}
