//! Finding the user's program where it lies among packages.

use bstr::BStr;

use super::by_path::{Origin, Packages};
use super::{Owner, packages};
use crate::model::{FileId, FunctionId, Part, Symbols};
use crate::names::{base_name, path_tail};

const USER: Origin = Origin::Of(Owner::User);

/// Gives the files in folders such as `external` to packages, unless the program is there too.
pub(super) fn claim_dependencies(symbols: &Symbols, files: &mut [Origin], packages: &mut Packages) {
    let dependency = |file: FileId| packages::in_dependencies(symbols.file(file));
    let users = Vec::from_iter(
        symbols.files().filter(|file| files[file.index()] == USER).map(|it| (it, dependency(it))),
    );
    if users.iter().all(|(_, dependency)| dependency.is_some()) && mains(symbols).next().is_none() {
        return;
    }
    let own_folders =
        Vec::from_iter(mains(symbols).filter_map(dependency).map(|(folder, _)| folder));
    for (file, dependency) in users {
        if let Some((_, name)) = dependency.filter(|(folder, _)| !own_folders.contains(folder)) {
            files[file.index()] = Origin::Of(packages.add(name));
        }
    }
}

/// A program that `cargo install`, `go install` or `pip install` put among packages is the user's,
/// if nothing else is.
pub(super) fn adopt_installed(symbols: &Symbols, parts: &[Part], files: &mut [Origin]) {
    let is_launcher = |file: FileId| {
        let path = symbols.file(file);
        let tail = path_tail(path, 2);
        tail.starts_with(b"bin/") && !base_name(path).contains(&b'.')
            || tail.starts_with(b"Scripts\\")
    };
    let has_packages = files.iter().any(|it| matches!(it, Origin::Of(Owner::Package(_))));
    if !has_packages
        || symbols.files().any(|file| files[file.index()] == USER && !is_launcher(file))
    {
        return;
    }
    let file_of = |function: FunctionId| symbols.function(function).file;
    let launchers = Vec::from_iter(symbols.files().map(is_launcher));
    let bodies = parts.iter().flat_map(Part::bodies);
    let bodies = bodies.filter(|&(function, _)| launchers[file_of(function).index()]);
    let launched = bodies.flat_map(|(_, body)| body.calls().map(|(call, _)| file_of(call.callee)));
    let run_as_module =
        symbols.files().filter(|&file| base_name(symbols.file(file)) == b"__main__.py");
    let is_package = |file: &FileId| matches!(files[file.index()], Origin::Of(Owner::Package(_)));
    let start =
        launched.chain(run_as_module).filter(is_package).min_by_key(|&file| symbols.file(file));
    if let Some(start) = start.or_else(|| mains(symbols).find(is_package)) {
        let program = files[start.index()];
        files.iter_mut().filter(|it| **it == program).for_each(|it| *it = USER);
    }
}

/// The files of the functions that a program may start in.
fn mains(symbols: &Symbols) -> impl Iterator<Item = FileId> {
    let is_main = |name: &BStr| name == "main" || name == "main.main" || name.ends_with(b"::main");
    symbols
        .functions()
        .filter(move |&it| is_main(symbols.name_of(it)))
        .map(|it| symbols.function(it).file)
}
