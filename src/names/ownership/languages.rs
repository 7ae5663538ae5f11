//! Finds the system's code in languages with a runtime, where names say more than source lines.

use bstr::ByteSlice;

use super::Owner;
use super::by_path::{Origin, is_python_module};
use super::java::{is_surely_java, may_hold_java};
use super::packages::is_go_file;
use super::rules::{
    go, is_among, java, javascript, located, named, native, perl, php, python, ruby,
};
use crate::model::{Caveat, FileId, Function, FunctionId, ObjectId, Part, Symbols};
use crate::names::FunctionFamilies;

/// What a profile as a whole shows, where one name or path would be ambiguous.
#[derive(Default)]
pub(super) struct Languages {
    has_go: bool,
    pub has_rust: bool,
    has_rust_main: bool,
    has_perl: bool,
    has_python: bool,
    has_ruby: bool,
    /// A function without a file is one of Ruby's, as in ruby-prof.
    has_bare_ruby_built_ins: bool,
    pub has_java: bool,
    has_javascript: bool,
    /// Python's paths start at the package, as py-spy has them by default.
    pub has_short_python_paths: bool,
}

impl Languages {
    pub(super) fn new(
        symbols: &Symbols,
        parts: &[Part],
        families: &FunctionFamilies,
        files: &[Origin],
    ) -> Self {
        let paths = || symbols.files().map(|file| symbols.file(file));
        let names = || families.heads().iter().map(|&head| symbols.name_of(head));
        let is_script = |path: &[u8]| {
            [".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"]
                .iter()
                .any(|end| path.ends_with_str(end))
        };
        let is_short = |path: &[u8]| {
            path.ends_with(b".py") && !path.starts_with(b"/") && !path.contains(&b':')
        };
        let is_outside = |(path, origin): (&[u8], &Origin)| {
            path.ends_with(b".py") && *origin != Origin::Of(Owner::User)
        };
        let has_file = |suffix: &str| paths().any(|path| path.ends_with_str(suffix));
        let is_only_rusts = |name: &[u8]| {
            ["core::", "alloc::", "std::rt::", "std::sys"]
                .iter()
                .any(|start| name.starts_with_str(start))
        };
        // Folded stacks may have files only for the few names that would look alike.
        let has_no_file = |&&head: &&FunctionId| symbols.function(head).file == FileId::UNKNOWN;
        let most_have_files =
            || families.heads().iter().filter(has_no_file).count() < families.heads().len() / 2;
        let has_measured_stacks =
            |part: &Part| part.stacks().is_some() && !part.header().has(Caveat::EstimatedStacks);
        let has_ruby = has_file(".rb");
        Self {
            has_rust: has_file(".rs") || names().any(|name| is_only_rusts(name)),
            has_perl: has_file(".pl") || has_file(".pm"),
            has_python: has_file(".py"),
            has_ruby,
            has_bare_ruby_built_ins: has_ruby
                && (!parts.iter().any(has_measured_stacks) || most_have_files()),
            has_go: names().any(|name| name.starts_with(b"runtime.") || name == "main.main"),
            has_rust_main: names().any(|name| name.starts_with(b"std::rt::lang_start")),
            has_java: families.heads().iter().any(|&head| is_surely_java(head, symbols)),
            has_javascript: paths().any(|path| is_script(path)),
            has_short_python_paths: !paths().map(|path| &**path).zip(files).any(is_outside)
                && paths()
                    .any(|path| is_short(path) && (path.contains(&b'/') || is_python_module(path))),
        }
    }

    /// Marks the files of a standard library that cannot be recognised by their path alone.
    pub(super) fn claim_files(&self, symbols: &Symbols, files: &mut [Origin]) {
        claim_without_objects(symbols, files);
        let go_root = self.has_go.then(|| go_root(symbols)).flatten();
        for Function { file, name, .. } in symbols.functions().map(|id| symbols.function(id)) {
            let path = symbols.file(file);
            let rule = match is_go_file(path) {
                true if go_root.is_some_and(|root| path.starts_with(root)) => Some(go::LIBRARY),
                true => go_rule(symbols.name(name)),
                false => (self.has_short_python_paths && is_python_module(path))
                    .then_some(python::LIBRARY),
            };
            files[file.index()] =
                rule.map_or(files[file.index()], |rule| Origin::Of(Owner::System(rule)));
        }
    }

    pub(super) fn object_rule(&self, path: &[u8]) -> Option<&'static str> {
        let runtimes = [
            (self.has_javascript, javascript::RUNTIMES),
            (self.has_python, python::RUNTIMES),
            (self.has_ruby, ruby::RUNTIMES),
            (self.has_java, java::RUNTIMES),
        ];
        runtimes
            .into_iter()
            .filter(|&(is_used, _)| is_used)
            .find_map(|(_, rule)| located(&[rule], path))
    }

    /// The owner of a function, if its language leaves no doubt.
    pub(super) fn owner(
        &self,
        name: &[u8],
        function: Function,
        symbols: &Symbols,
    ) -> Option<Owner> {
        if named(&[php::TEMPLATES], name).is_some() {
            return Some(Owner::User);
        }
        let file = symbols.file(function.file);
        let is_perls =
            || name.contains_str(perl::OPERATOR) || named(&[perl::NAMES], name).is_some();
        let rule = match function.file {
            _ if name.ends_with_str(ruby::C_FUNCTION) => Some(ruby::BUILT_IN),
            _ if self.has_ruby && is_among(ruby::NO_FILES, file) => Some(ruby::BUILT_IN),
            _ if self.has_perl && is_perls() => Some(perl::NAMES.0),
            FileId::UNKNOWN => self.rule_without_file(name, symbols.object(function.object)),
            _ if file.ends_with(b"<autogenerated>") => go_rule(name).or(Some(go::WRAPPER)),
            _ if is_go_file(file) => go_rule(name),
            // yappi writes `len builtins:0`, with the module for a file.
            _ => name
                .strip_suffix(b":0")
                .filter(|stem| stem.ends_with(file) && !file.ends_with(b".py"))
                .map(|_| python::BUILT_IN),
        };
        let is_bare = function.file == FileId::UNKNOWN && function.object == ObjectId::UNKNOWN;
        rule.or_else(|| named(&[php::NAMES, python::NAMES, ruby::NAMES], name))
            .or((is_bare && self.has_bare_ruby_built_ins).then_some(ruby::BUILT_IN))
            .map(Owner::System)
    }

    fn rule_without_file(&self, name: &[u8], object: &[u8]) -> Option<&'static str> {
        // A Java method is `Class.method`, or for perf `LClass;::method`. Any other name belongs to
        // the virtual machine.
        let is_method =
            name.contains_str(";::") || name.contains(&b'.') && !name.contains_str("::");
        let is_machines =
            self.has_java && may_hold_java(object) && !is_method && !name.starts_with(b"Java_");
        named(&[java::NAMES], name)
            .or(is_machines.then_some(java::MACHINE))
            // rustc makes this one, which calls the user's `app::main`.
            .or((self.has_rust_main && name == b"main").then_some(native::START_UP))
            .or_else(|| go_rule(name).filter(|_| self.has_go))
            .or_else(|| named(&[javascript::RUNTIME_NAMES], name).filter(|_| self.has_javascript))
    }
}

/// Finds the libraries in a native profile that names no objects, as that of gperftools.
///
/// One of glibc's reserved names in one of its folders shows that all of these are glibc's. And if
/// `main` has a file, the functions whose file is addr2line's `??` lie in other objects.
fn claim_without_objects(symbols: &Symbols, files: &mut [Origin]) {
    let functions = symbols.functions().map(|id| symbols.function(id));
    let functions =
        functions.filter(|it| it.object == ObjectId::UNKNOWN && it.file != FileId::UNKNOWN);
    let is_in_glibc = |function: &Function| {
        let path = symbols.file(function.file);
        let folder = path.strip_prefix(b"./").unwrap_or(path).split_once_str("/");
        folder.is_some_and(|(folder, _)| is_among(native::GLIBC_FOLDERS, folder))
    };
    let is_reserved = |function: Function| {
        named(native::RESERVED_NAMES, symbols.name(function.name)) == Some(native::C_LIBRARY)
    };
    if functions.clone().filter(is_in_glibc).any(is_reserved) {
        for function in functions.clone().filter(is_in_glibc) {
            files[function.file.index()] = Origin::Of(Owner::System(native::C_LIBRARY));
        }
    }
    let mut without_lines = functions.filter(|function| symbols.file(function.file) == "??");
    if let Some(function) = without_lines.clone().next()
        && files.contains(&Origin::Of(Owner::User))
        && without_lines.all(|function| symbols.name(function.name) != "main")
    {
        files[function.file.index()] = Origin::Of(Owner::System(native::NO_DEBUG_INFORMATION));
    }
}

/// `encoding/json.Marshal` is the library's, and `go.uber.org/zap.New` is not.
fn go_rule(name: &[u8]) -> Option<&'static str> {
    let path = &name[..name.find_byteset(b"([").unwrap_or(name.len())];
    let is_listed = match path.split_once_str("/") {
        None => {
            path.split_once_str(".").is_some_and(|(package, _)| is_among(go::PACKAGES, package))
        }
        Some((first, rest)) => {
            let second = &rest[..rest.find_byteset("./").unwrap_or(rest.len())];
            is_among(go::FOLDERS, first)
                || is_among(go::SUBPACKAGES, &path[..first.len() + 1 + second.len()])
                || second == b"internal" && (first == b"go" || is_among(go::PACKAGES, first))
        }
    };
    is_listed.then_some(go::LIBRARY).or_else(|| named(&[go::NAMES], name))
}

/// The folder of Go's sources, unless the build has trimmed it from all paths.
fn go_root(symbols: &Symbols) -> Option<&[u8]> {
    let of_runtime = symbols.functions().filter(|&it| symbols.name_of(it).starts_with(b"runtime."));
    of_runtime.map(|it| symbols.file_of(it)).find_map(|path| {
        Some(&path[..path.rfind("/src/runtime/")? + "/src/".len()]).map(|it| &**it)
    })
}

/// Whether a file stands for code that was made from a string.
pub(super) fn is_evaluated(file: &[u8]) -> bool {
    matches!(file, [b'<' | b'(', ..])
        && located(&[("", python::EVALUATED), ("", ruby::EVALUATED)], file).is_some()
}
