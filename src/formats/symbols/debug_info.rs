//! The debug information of one object, wherever its files lie. It is parsed when it is first asked.

use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use addr2line::gimli::Dwarf;
use bstr::{BString, ByteSlice};
use object::Object;

use super::debug_files::{self, SharedLink};
use super::elf::{self, SourceMap, SplitUnits, Storage};
use super::search::{FileSearch, FoundFile};
use crate::names::printable;

/// Why an object lacks some of the lines that it was built with.
#[derive(Clone)]
pub(in crate::formats) enum DebugProblem {
    /// The name of a file that it refers to. One of another build counts as missing.
    Missing(BString),
    Damaged(String),
}

impl DebugProblem {
    pub(in crate::formats) fn describe(&self, object: &[u8]) -> String {
        let cause = match self {
            Self::Missing(name) => format!(
                "in {} is missing or of another build; put that file under --symfs DIR",
                printable(name)
            ),
            Self::Damaged(error) => format!("cannot be read: {error}"),
        };
        let object = printable(object);
        format!("{object} lacks lines or inlined functions, since its debug information {cause}")
    }
}

struct Files {
    /// The object's own path.
    path: PathBuf,
    /// The object or its separate debug file, or else the name in its debug link.
    described: Result<FoundFile, Option<BString>>,
    search: FileSearch,
}

type Lines<'a> = (SourceMap<'a>, Option<DebugProblem>);

self_cell::self_cell!(
    struct Parsed {
        owner: (Arc<Files>, Storage),
        #[not_covariant]
        dependent: Lines,
    }
);

pub(in crate::formats) struct DebugInfo {
    files: Arc<Files>,
    parsed: Mutex<Option<Parsed>>,
}

impl DebugInfo {
    /// For the object at `path`, which has these bytes.
    pub(in crate::formats) fn find(path: &[u8], bytes: Vec<u8>, search: &FileSearch) -> Self {
        let path = absolute(path);
        let file = elf::parse(&bytes).ok();
        let separate = file.and_then(|file| debug_files::separate(&path, &file, search));
        Self::new(FoundFile { path, bytes }, separate, search)
    }

    pub(super) fn new(own: FoundFile, separate: Option<FoundFile>, search: &FileSearch) -> Self {
        let (path, described) = (own.path.clone(), separate.unwrap_or(own));
        let described = match elf::parse(&described.bytes) {
            Ok(file) if !file.has_debug_symbols() => {
                Err(file.gnu_debuglink().ok().flatten().map(|(name, _)| name.into()))
            }
            _ => Ok(described),
        };
        Self {
            files: Arc::new(Files { path, described, search: search.clone() }),
            parsed: Mutex::default(),
        }
    }

    /// Without debug information, the map is empty.
    pub(in crate::formats) fn with_lines<T>(&self, read: impl FnOnce(&SourceMap) -> T) -> T {
        self.with_parsed(|lines, _| read(lines))
    }

    /// What has gone wrong so far. A `.dwo` file is missed only when its lines are asked for.
    pub(in crate::formats) fn problem(&self) -> Option<DebugProblem> {
        self.with_parsed(|lines, problem| {
            problem.cloned().or_else(|| lines.missing_unit().map(DebugProblem::Missing))
        })
    }

    /// Frees the memory of what was parsed, until it is asked for again.
    pub(in crate::formats) fn release(&self) {
        *self.parsed() = None;
    }

    fn with_parsed<T>(&self, read: impl FnOnce(&SourceMap, Option<&DebugProblem>) -> T) -> T {
        let parse = || {
            let owner = (Arc::clone(&self.files), Storage::default());
            Parsed::new(owner, |(files, storage)| files.parse(storage))
        };
        let mut parsed = self.parsed();
        parsed
            .get_or_insert_with(parse)
            .with_dependent(|_, (lines, problem)| read(lines, problem.as_ref()))
    }

    fn parsed(&self) -> MutexGuard<'_, Option<Parsed>> {
        self.parsed.lock().expect("no reader panics")
    }
}

impl Files {
    fn parse<'a>(&'a self, storage: &'a Storage) -> Lines<'a> {
        let split = || SplitUnits::new(&self.path, &self.search, storage);
        let lines_in = |described: &'a FoundFile| -> Result<Lines<'a>, Box<dyn Error>> {
            let file = object::File::parse(&described.bytes[..])?;
            let (mut dwarf, mut problem) = (storage.dwarf(&file)?, None);
            if let Some(link) = SharedLink::of(&file) {
                match link.follow(&described.path, &self.search) {
                    Some(found) => dwarf.set_sup(storage.dwarf(&storage.file(found.bytes)?)?),
                    None => problem = Some(DebugProblem::Missing(link.path.into())),
                }
            }
            Ok((SourceMap::new(dwarf, split())?, problem))
        };
        let problem = match self.described.as_ref().map(lines_in) {
            Ok(Ok(lines)) => return lines,
            Ok(Err(error)) => Some(DebugProblem::Damaged(error.to_string())),
            Err(link) => link.clone().map(DebugProblem::Missing),
        };
        (SourceMap::new(Dwarf::default(), split()).expect("there is nothing to parse"), problem)
    }
}

/// A path from the command line may be relative.
pub(super) fn absolute(path: &[u8]) -> PathBuf {
    let path = path.to_path_lossy();
    std::path::absolute(&path).unwrap_or_else(|_| path.into())
}
