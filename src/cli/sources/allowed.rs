//! Which files may be shown as source. A profile from someone else can name any file.

use std::path::{Path, PathBuf};
use std::{env, fs, iter};

/// Suffixes of languages that are built into an executable.
const COMPILED: &str = "c h cc cp cpp cxx c++ hh hpp hxx h++ tcc ipp inl tpp txx inc def cppm ixx cu cuh m mm \
    s asm rs go zig d nim swift f for f77 f90 f95 f03 f08 adb ads pas ml mli hs cr odin y l yy ll pyx pxd";

/// Suffixes of other languages. Those of settings and data are not here: such files hold secrets.
const INTERPRETED: &str = "py pyw js mjs cjs jsx ts mts cts tsx vue svelte java kt scala groovy \
    clj cs fs php phtml rb erb rake lua pl pm tcl r jl dart erl ex exs lisp scm";

pub(super) struct Allowed {
    /// Without links. Any file below one of these is source, unless it is hidden.
    folders: Vec<PathBuf>,
    home: Option<PathBuf>,
}

impl Allowed {
    pub(super) fn new(source_folders: &[PathBuf]) -> Self {
        let folders = source_folders.iter().map(PathBuf::as_path).chain(iter::once(Path::new(".")));
        let folders = folders.filter_map(|folder| fs::canonicalize(folder).ok());
        Self {
            folders: folders.filter(|folder| folder.parent().is_some()).collect(),
            home: env::home_dir().and_then(|home| fs::canonicalize(home).ok()),
        }
    }

    pub(super) fn contains(&self, file: &Path) -> bool {
        let Ok(file) = &fs::canonicalize(file) else { return false };
        if file.starts_with("/proc") || file.starts_with("/sys") || !file.is_file() {
            return false;
        }
        has_source_suffix(file)
            || self.folders.iter().any(|folder| self.is_in_plain_sight(file, folder))
    }

    fn is_in_plain_sight(&self, file: &Path, folder: &Path) -> bool {
        let Ok(below) = file.strip_prefix(folder) else { return false };
        let is_hidden = below.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        // From `/home` as from the home folder itself, all of a user's papers are in reach.
        let passes_home = |home: &PathBuf| home.starts_with(folder) && file.starts_with(home);
        !is_hidden && !self.home.as_ref().is_some_and(passes_home)
    }
}

pub(in crate::cli) fn has_source_suffix(file: &Path) -> bool {
    is_compiled(file) || has_suffix(file, INTERPRETED)
}

pub(super) fn is_compiled(file: &Path) -> bool {
    has_suffix(file, COMPILED)
}

fn has_suffix(file: &Path, suffixes: &str) -> bool {
    let is_listed = |suffix: &std::ffi::OsStr| {
        suffixes.split_ascii_whitespace().any(|listed| suffix.eq_ignore_ascii_case(listed))
    };
    file.extension().is_some_and(is_listed)
}
