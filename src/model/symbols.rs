//! The names of a profile, and the typed ids that stand for them.

use bstr::BStr;
use rustc_hash::FxHashMap;

use super::interner::Interner;

/// How Valgrind, and so every viewer, spells a name that is not known.
const UNKNOWN: &[u8] = b"???";

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The id of `???`, in every profile.
            pub const UNKNOWN: Self = Self(0);

            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(
    /// An executable, a shared library or another mapping of code.
    ObjectId
);
id!(
    /// A source file.
    FileId
);
id!(
    /// The name of a function, which several functions may share.
    NameId
);
id!(
    /// A [`Function`].
    FunctionId
);

impl FileId {
    pub(super) fn from_index(index: u32) -> Self {
        Self(index)
    }
}

impl FunctionId {
    pub(super) fn from_index(index: u32) -> Self {
        Self(index)
    }
}

/// What identifies a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    /// The object that holds its code.
    pub object: ObjectId,
    /// The file where it starts. Its inlined lines may lie in others.
    pub file: FileId,
    /// Its name.
    pub name: NameId,
}

/// The objects, files and functions of a profile. Names are bytes and need not be UTF-8.
#[derive(Clone, Debug)]
pub struct Symbols {
    objects: Interner,
    files: Interner,
    names: Interner,
    functions: Vec<Function>,
    /// By name: its first function, or the unknown one. Nearly every name has only that, and
    /// names come in order, which spares a hash table most of its cache misses.
    first_of_name: Vec<FunctionId>,
    later_of_name: FxHashMap<Function, FunctionId>,
    /// The files that functions had lines in before a selection. They tell whose code each is.
    pub(crate) former_lines: Vec<(FunctionId, FileId)>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut unknown = Interner::default();
        unknown.intern(UNKNOWN);
        Self {
            objects: unknown.clone(),
            files: unknown.clone(),
            names: unknown,
            functions: vec![Function::default()],
            first_of_name: Vec::new(),
            later_of_name: FxHashMap::default(),
            former_lines: Vec::new(),
        }
    }
}

impl Symbols {
    /// The id of an object. The empty path is the unknown object.
    pub fn add_object(&mut self, path: &[u8]) -> ObjectId {
        ObjectId(self.objects.intern(or_unknown(path)))
    }

    /// The id of a source file. The empty path is the unknown file.
    pub fn add_file(&mut self, path: &[u8]) -> FileId {
        FileId(self.files.intern(or_unknown(path)))
    }

    /// The id of a function name. The empty name is the unknown name.
    pub fn add_name(&mut self, name: &[u8]) -> NameId {
        NameId(self.names.intern(or_unknown(name)))
    }

    /// The id of a function.
    #[inline]
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        if self.first_of_name.len() <= function.name.index() {
            self.first_of_name.resize(self.names.len(), FunctionId::UNKNOWN);
        }
        let mut id = &mut self.first_of_name[function.name.index()];
        if self.functions[id.index()] == function {
            return *id;
        } else if *id != FunctionId::UNKNOWN || function.name == NameId::UNKNOWN {
            id = self.later_of_name.entry(function).or_default();
        }
        if *id == FunctionId::UNKNOWN {
            id.0 = self.functions.len().try_into().expect("memory runs out before 2^32 functions");
            self.functions.push(function);
        }
        *id
    }

    /// Gives a function a file and a name that no other has together.
    pub(crate) fn rename(&mut self, id: FunctionId, file: FileId, name: &[u8]) {
        let renamed = Function { file, name: self.add_name(name), ..self.function(id) };
        self.later_of_name.remove(&std::mem::replace(&mut self.functions[id.index()], renamed));
        self.first_of_name.resize(self.names.len(), FunctionId::UNKNOWN);
        match &mut self.first_of_name[renamed.name.index()] {
            first @ &mut FunctionId::UNKNOWN => *first = id,
            _ => _ = self.later_of_name.insert(renamed, id),
        }
    }

    /// The path of an object.
    pub fn object(&self, id: ObjectId) -> &BStr {
        self.objects.get(id.0)
    }

    /// The path of a source file.
    pub fn file(&self, id: FileId) -> &BStr {
        self.files.get(id.0)
    }

    /// The text of a function name.
    pub fn name(&self, id: NameId) -> &BStr {
        self.names.get(id.0)
    }

    /// The object, file and name of a function.
    pub fn function(&self, id: FunctionId) -> Function {
        self.functions[id.index()]
    }

    /// The name of a function, as text.
    pub fn name_of(&self, id: FunctionId) -> &BStr {
        self.name(self.function(id).name)
    }

    /// The path of a function's source file.
    pub fn file_of(&self, id: FunctionId) -> &BStr {
        self.file(self.function(id).file)
    }

    /// The path of a function's object.
    pub fn object_of(&self, id: FunctionId) -> &BStr {
        self.object(self.function(id).object)
    }

    pub(crate) fn objects(&self) -> impl ExactSizeIterator<Item = ObjectId> + use<> {
        (0..self.objects.len() as u32).map(ObjectId)
    }

    pub(crate) fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = NameId> + use<> {
        (0..self.names.len() as u32).map(NameId)
    }

    pub(crate) fn functions(&self) -> impl ExactSizeIterator<Item = FunctionId> + Clone + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }
}

fn or_unknown(name: &[u8]) -> &[u8] {
    if name.is_empty() { UNKNOWN } else { name }
}

/// Keeps apart distinct functions that share object, file and name: `helper`, `helper #2`.
///
/// Each input counts afresh, so that the second `helper` of one run adds to that of the next.
#[derive(Default)]
pub(crate) struct Namesakes {
    seen: FxHashMap<Function, u64>,
}

impl Namesakes {
    /// The function under a name that differs from all those given here before.
    pub(crate) fn number(&mut self, symbols: &mut Symbols, mut function: Function) -> Function {
        let count = self.seen.entry(function).or_default();
        *count += 1;
        if *count > 1 {
            let numbered = [symbols.name(function.name), format!(" #{count}").as_bytes()].concat();
            function.name = symbols.add_name(&numbered);
        }
        function
    }
}
