//! What the path of an object or a source file says about whose code it is.

use bstr::{BString, ByteSlice};

use super::rules::{go, is_among, java, javascript, located, native, perl, php, python, ruby};
use super::{Owner, PackageId, packages};
use crate::model::IndexSet;
use crate::names::{base_name, is_kernel, is_shared_library};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Unknown,
    /// The source of the system's templates or generics, with its rule.
    Generic(&'static str),
    Of(Owner),
}

/// The names of the packages that have been found.
#[derive(Default)]
pub(super) struct Packages(pub IndexSet<BString>);

impl Packages {
    pub(super) fn add(&mut self, name: BString) -> Owner {
        Owner::Package(PackageId(self.0.insert_full(name).0))
    }

    /// The owner of a whole object, or `None` if each of its functions must be judged alone.
    pub(super) fn of_object(&mut self, path: &[u8], is_program: bool) -> Option<Owner> {
        let path = &path.strip_suffix(b" (deleted)").unwrap_or(path).replace("\\", "/");
        let is_module = path.starts_with(b"[") && path.ends_with(b"]") && !is_memory_region(path);
        // OProfile lists the kernel and daemons' libraries as programs, but they are still the
        // system's.
        let anywhere = located(&[javascript::OBJECTS, java::OBJECTS], path)
            .or((is_kernel(path) || is_module).then_some(native::KERNEL))
            .or_else(|| located(native::OBJECTS, path));
        if anywhere.is_some() || is_program || !is_shared_library(path) {
            return anywhere.map(Owner::System);
        } else if let Some(name) = packages::installed(path) {
            return Some(self.add(name));
        }
        let says_nothing = base_name(path) == path || in_store(path).is_some();
        let libraries = if says_nothing { native::LIBRARY_NAMES } else { native::LIBRARY_FOLDERS };
        let rule = located(&[libraries], path).or_else(|| located(python::FILES, path));
        rule.map(Owner::System).or_else(|| Some(self.add(packages::copied(path)?)))
    }

    /// A library that Nix or Guix installed apart from all `programs`.
    pub(super) fn of_store<'a>(
        &mut self,
        path: &[u8],
        mut programs: impl Iterator<Item = &'a [u8]>,
    ) -> Option<Owner> {
        let folder = in_store(path).filter(|_| is_shared_library(path))?;
        let name = |folder: &[u8]| {
            let name = folder.split_once_str("-").map_or(folder, |(_hash, name)| name);
            BString::from(packages::without_version(name).unwrap_or(name))
        };
        let is_own = programs.any(|program| in_store(program).map(name) == Some(name(folder)));
        (!is_own).then(|| self.add(name(folder)))
    }

    pub(super) fn of_file(&mut self, path: &[u8]) -> Origin {
        const SOURCES: [&str; 12] =
            [".c", ".cc", ".cpp", ".cxx", ".C", ".go", ".js", ".php", ".pl", ".pm", ".py", ".rb"];
        let path = &path.replace("\\", "/");
        let is_bare = base_name(path) == path;
        let by_base_name = || located(&[native::HEADER_NAMES], path).filter(|_| is_bare);
        if let Some(rule) = located(native::GENERIC_FILES, path).or_else(by_base_name) {
            return Origin::Generic(rule);
        }
        let installed = packages::installed(path).filter(|name| name != "golang.org/toolchain");
        let owner = (located(&[native::BUNDLED], path).map(Owner::System))
            .or_else(|| installed.map(|name| self.add(name)))
            .or_else(|| system_file(path).map(Owner::System))
            .or_else(|| Some(self.add(packages::copied(path)?)));
        // A `vector.h` or `mod.rs` without a folder may be anyone's. A `.c` file is the user's,
        // because system headers inline none.
        let is_users = !is_bare || SOURCES.iter().any(|end| path.ends_with_str(end));
        owner.or(is_users.then_some(Owner::User)).map_or(Origin::Unknown, Origin::Of)
    }
}

fn system_file(path: &[u8]) -> Option<&'static str> {
    // Python spells its folder `Lib` or `lib` there, depending on its version.
    let in_windows_python = || {
        let is_installation = |folder: &[u8]| {
            let folder = folder.to_ascii_lowercase();
            folder.get(1) == Some(&b':')
                && ["python", "conda", "/envs/"].iter().any(|it| folder.contains_str(it))
        };
        let lower = path.rsplit_once_str("/lib/").filter(|(folder, _)| is_installation(folder));
        path.rsplit_once_str("/Lib/").or(lower).is_some_and(|(_, rest)| is_python_module(rest))
    };
    let is_old_node = path.starts_with(javascript::BARE_FOLDER) && path.ends_with(b".js");
    located(native::FILES, path)
        .or_else(|| located(python::FILES, path))
        .or_else(|| {
            located(
                &[
                    go::FILES,
                    javascript::FILES,
                    javascript::TOOLS,
                    perl::FILES,
                    php::FILES,
                    ruby::FILES,
                ],
                path,
            )
        })
        .or(is_old_node.then_some(javascript::FILES.0))
        .or_else(|| in_windows_python().then_some(python::LIBRARY))
}

/// Whether a path starts at a module of Python's library, as `re/_parser.py` does.
pub(super) fn is_python_module(path: &[u8]) -> bool {
    let first =
        path.strip_suffix(b".py").and_then(|stem| stem.split(|byte| b"/\\".contains(byte)).next());
    first.is_some_and(|module| is_among(python::MODULES, module))
}

/// The folder of a path within the store of Nix or Guix.
fn in_store(path: &[u8]) -> Option<&[u8]> {
    native::STORES
        .iter()
        .find_map(|store| path.strip_prefix(store.as_bytes()))?
        .split_str("/")
        .next()
}

fn is_memory_region(object: &[u8]) -> bool {
    ["[heap", "[stack", "[anon", "[JIT", "[unknown"]
        .iter()
        .any(|start| object.starts_with_str(start))
}
