//! Where a recorded file and its debug information may be now.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use object::Object;

use super::elf;
use super::elf::{Sections, SourceMap};
use crate::formats::input::options::ReadOptions;

const DEBUG_FOLDER: &str = "/usr/lib/debug";

pub(in crate::formats) struct FileSearch {
    symfs: Option<PathBuf>,
    /// perf's copies of the files that it has recorded.
    cache: Option<PathBuf>,
}

impl FileSearch {
    pub(in crate::formats) fn new(options: &ReadOptions) -> Self {
        let cache = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
        let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".debug")));
        Self { symfs: options.symfs.clone(), cache }
    }

    /// Gives `read` the separate debug file of the object at `path` if it has one, and its lines.
    pub(in crate::formats) fn with_debug_information<T>(
        &self,
        path: &[u8],
        file: &object::File,
        read: impl FnOnce(Option<&object::File>, Option<&SourceMap>) -> T,
    ) -> T {
        let debug = (!file.has_debug_symbols()).then(|| self.debug_file(path, file)).flatten();
        let debug = debug.as_deref().and_then(|bytes| elf::parse(bytes).ok());
        let described = debug.as_ref().unwrap_or(file);
        let shared = self.shared_debug_file(described);
        let shared =
            shared.as_deref().and_then(|bytes| Sections::of(&elf::parse(bytes).ok()?).ok());
        let sections = Sections::of(described).ok();
        let lines =
            sections.as_ref().and_then(|sections| SourceMap::new(sections, shared.as_ref()).ok());
        read(debug.as_ref(), lines.as_ref())
    }

    /// The separate debug file of an object that has none of its own, by build id or debug link.
    fn debug_file(&self, path: &[u8], file: &object::File) -> Option<Vec<u8>> {
        let id = file.build_id().ok().flatten();
        let link = file.gnu_debuglink().ok().flatten();
        let path = path.to_path_lossy();
        let linked = link.zip(path.parent()).into_iter().flat_map(|((name, _), folder)| {
            let folders =
                [folder.into(), folder.join(".debug"), under(DEBUG_FOLDER.as_ref(), folder)];
            folders.map(|folder: PathBuf| folder.join(name.to_path_lossy()))
        });
        let copy = id.and_then(|id| self.cached(id, "debug"));
        let fits = |bytes: &Vec<u8>| match id {
            Some(id) => has_debug_information(bytes, id),
            None => link.is_some_and(|(_, checksum)| crc(bytes) == checksum),
        };
        self.read_all(id.map(by_id).into_iter().chain(linked), copy).find(fits)
    }

    /// The file that `dwz` has moved the common entries of this one to.
    fn shared_debug_file(&self, file: &object::File) -> Option<Vec<u8>> {
        let (path, id) = file.gnu_debugaltlink().ok()??;
        let paths = [by_id(id), path.to_path_lossy().into()];
        self.read_all(paths.into_iter(), None).find(|bytes| has_debug_information(bytes, id))
    }

    fn read_all(
        &self,
        paths: impl Iterator<Item = PathBuf>,
        copy: Option<PathBuf>,
    ) -> impl Iterator<Item = Vec<u8>> {
        let paths = paths.flat_map(|path| self.places(&path)).chain(copy);
        paths.filter(|path| path.is_file()).filter_map(|path| fs::read(path).ok())
    }

    pub(in crate::formats) fn cached(&self, id: &[u8], name: &str) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.join(id_path(id)).join(name))
    }

    /// The paths to try: under `--symfs` with the whole path or only the name, and then the
    /// original.
    pub(in crate::formats) fn places(&self, path: &Path) -> Vec<PathBuf> {
        if !path.is_absolute() {
            return Vec::new();
        }
        let name = path.file_name().unwrap_or_default();
        let copies = self.symfs.iter().flat_map(|root| [under(root, path), root.join(name)]);
        copies.chain([path.into()]).collect()
    }
}

fn under(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

fn id_path(id: &[u8]) -> String {
    let digits: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
    let (folder, name) = digits.split_at(digits.len().min(2));
    format!(".build-id/{folder}/{name}")
}

fn by_id(id: &[u8]) -> PathBuf {
    format!("{DEBUG_FOLDER}/{}.debug", id_path(id)).into()
}

fn has_debug_information(bytes: &[u8], id: &[u8]) -> bool {
    object::File::parse(bytes).is_ok_and(|file| {
        file.build_id() == Ok(Some(id))
            && (file.has_debug_symbols() || file.symbol_table().is_some())
    })
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
