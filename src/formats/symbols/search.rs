//! Where a recorded file and its debug information may be now.

use std::fs;
use std::path::{Component, Path, PathBuf};

const DEBUG_FOLDER: &str = "/usr/lib/debug";

#[derive(Clone)]
pub(in crate::formats) struct FileSearch {
    symfs: Option<PathBuf>,
    /// perf's copies of the files that it has recorded.
    cache: Option<PathBuf>,
}

/// A file that a search has found.
pub(in crate::formats) struct FoundFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl FoundFile {
    /// A profile may name anything, and a device or a pipe would never end.
    pub(super) fn read(path: PathBuf) -> Option<Self> {
        Some(Self { bytes: path.is_file().then(|| fs::read(&path))?.ok()?, path })
    }
}

impl FileSearch {
    pub(in crate::formats) fn new(symfs: Option<&Path>) -> Self {
        let cache = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
        let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".debug")));
        Self { symfs: symfs.map(Into::into), cache }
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

    /// The paths under `--symfs` with the whole of `path`, and then with ever less of its start.
    pub(super) fn copies_by_tail(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        const LONGEST_TAIL: usize = 64;
        let names = path.components().rev().take_while(|it| matches!(it, Component::Normal(_)));
        let mut tail = Vec::from_iter(names.take(LONGEST_TAIL));
        tail.reverse();
        (0..tail.len()).filter_map(move |skipped| {
            Some(self.symfs.as_ref()?.join(PathBuf::from_iter(&tail[skipped..])))
        })
    }

    /// The files at the [places](Self::places) of these paths. Each is read when it is asked for.
    pub(in crate::formats) fn read_all(
        &self,
        paths: impl IntoIterator<Item = PathBuf>,
    ) -> impl Iterator<Item = FoundFile> {
        paths.into_iter().flat_map(|path| self.places(&path)).filter_map(FoundFile::read)
    }
}

/// Where distributions put the debug files for a path.
pub(super) fn in_debug_folder(path: &Path) -> PathBuf {
    under(DEBUG_FOLDER.as_ref(), path)
}

pub(super) fn by_build_id(id: &[u8]) -> PathBuf {
    format!("{DEBUG_FOLDER}/{}.debug", id_path(id)).into()
}

fn under(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

fn id_path(id: &[u8]) -> String {
    let digits: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
    let (folder, name) = digits.split_at(digits.len().min(2));
    format!(".build-id/{folder}/{name}")
}
