//! Whose code a function or a line is: the user's, a named package's, or the system's.

mod bare_files;
mod by_name;
mod by_path;
mod census;
mod java;
mod languages;
mod lines;
mod namespaces;
mod packages;
mod program;
mod rules;

use std::collections::BTreeSet;

use bstr::{BStr, BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, FunctionFamilies, class_of, is_nameless, is_stand_in};
use crate::model::{FileId, FunctionId, ObjectId, Part, Symbols};
use bare_files::BareFiles;
use by_name::native_rule;
pub(crate) use by_name::{crate_of, is_in_rust_library};
use by_path::{Origin, Packages};
use census::ObjectSummary;
use java::JavaOwners;
pub(crate) use java::has_class_for_file;
use languages::{Languages, is_evaluated};
use lines::LineOwners;
use namespaces::Namespaces;
pub(crate) use packages::without_version;
use rules::{named, native, perl, python};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PackageId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    User,
    Package(PackageId),
    /// By the rule with this description.
    System(&'static str),
}

/// What is known about one function.
#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub owner: Owner,
    /// Set if it is not the user's, but holds inlined code that is.
    pub host: Option<Host>,
    /// Its source file. For the user's function that starts in another's header, the user's file.
    pub home: FileId,
}

/// How it is known that a function holds inlined code of the user's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Host {
    /// It has lines in this file.
    ByLines(FileId),
    /// The program has no lines, and this is where the bodies of threads end up.
    Presumed,
}

/// Why packages may have been taken for the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ambiguity {
    ShortPythonPaths,
    /// No main class shows which packages are the user's.
    Java,
    /// Valgrind has left out the folders of a Rust program.
    BareRustPaths,
    NoFiles,
}

/// The owners of all functions and files of a profile.
pub(crate) struct Ownership {
    /// All levels and contexts of a function have one verdict.
    pub families: FunctionFamilies,
    pub ambiguity: Option<Ambiguity>,
    /// The Java packages that were guessed to be the user's. The default package is empty.
    pub java_projects: BTreeSet<BString>,
    /// By family.
    verdicts: Vec<Verdict>,
    files: Vec<Origin>,
    packages: Packages,
}

impl Ownership {
    /// The parts should have their lines, since an optimised function may start in any file.
    pub(crate) fn new(symbols: &Symbols, parts: &[Part]) -> Self {
        let (families, mut packages) = (FunctionFamilies::new(symbols), Packages::default());
        let mut files: Vec<_> =
            symbols.files().map(|it| packages.of_file(symbols.file(it))).collect();
        program::claim_dependencies(symbols, &mut files, &mut packages);
        program::adopt_installed(symbols, parts, &mut files);
        let languages = Languages::new(symbols, parts, &families, &files);
        languages.claim_files(symbols, &mut files);
        let java = match languages.has_java {
            true => JavaOwners::new(symbols, &mut files, &mut packages),
            false => JavaOwners::default(),
        };
        let lines = LineOwners::of_all(symbols, parts, &files, &families);
        let censuses = ObjectSummary::of_objects(symbols, &families, &lines);

        let programs: FxHashSet<_> = parts.iter().filter_map(|it| it.header().program()).collect();
        let of_object = |object: ObjectId| {
            let (path, programs_paths) =
                (symbols.object(object), programs.iter().map(|it| it.as_bytes()));
            let has_lines = censuses[object.index()].has_lines;
            (languages.object_rule(path).map(Owner::System))
                .or_else(|| packages.of_object(path, programs.contains(path)))
                .or_else(|| (!has_lines).then(|| packages.of_store(path, programs_paths))?)
        };
        let objects = symbols.objects().map(of_object).collect();
        let namespaces = Namespaces::new(symbols, &files, &packages);
        let bare_files = BareFiles::new(symbols, &files, &families, &lines);
        let judge = Judge {
            symbols,
            files: &files,
            bare_files,
            objects,
            censuses,
            languages,
            namespaces,
            java: &java,
        };
        let heads = families.heads().iter().zip(&lines);
        let mut verdicts = Vec::from_iter(heads.map(|(&head, lines)| judge.verdict(head, lines)));
        assign_evaluated_code(symbols, &families, &mut verdicts);

        let ambiguity = match judge.languages {
            Languages { has_short_python_paths: true, .. } => Some(Ambiguity::ShortPythonPaths),
            Languages { has_java: true, .. } => {
                java.own_projects.is_empty().then_some(Ambiguity::Java)
            }
            _ if !judge.bare_files.of_crates.is_empty() => Some(Ambiguity::BareRustPaths),
            _ => lines
                .iter()
                .all(|it| it.user.is_none() && it.package.is_none())
                .then_some(Ambiguity::NoFiles),
        };
        Self { families, ambiguity, java_projects: java.own_projects, verdicts, files, packages }
    }

    pub(crate) fn verdict(&self, function: FunctionId) -> Verdict {
        self.verdicts[self.families.family(function)]
    }

    pub(crate) fn of(&self, function: FunctionId) -> Owner {
        self.verdict(function).owner
    }

    /// The owner of the lines of a file, unless its path could be anyone's.
    pub(crate) fn of_file(&self, file: FileId) -> Option<Owner> {
        match self.files[file.index()] {
            Origin::Unknown => None,
            Origin::Generic(rule) => Some(Owner::System(rule)),
            Origin::Of(owner) => Some(owner),
        }
    }

    /// Whether a file is known to be a package's or the system's.
    pub(crate) fn is_foreign(&self, file: FileId) -> bool {
        self.of_file(file).is_some_and(|owner| owner != Owner::User)
    }

    pub(crate) fn package(&self, package: PackageId) -> &BStr {
        self.packages.0[package.0].as_bstr()
    }
}

/// Whether the path of an object alone shows that it is the system's.
pub(crate) fn is_system_object(path: &[u8]) -> bool {
    matches!(Packages::default().of_object(path, false), Some(Owner::System(_)))
}

/// Whether the path of a file alone shows that it is not the user's.
pub(crate) fn is_foreign_file(path: &[u8]) -> bool {
    matches!(Packages::default().of_file(path), Origin::Of(Owner::Package(_) | Owner::System(_)))
}

/// The same, or that it holds the system's templates or generics.
pub(crate) fn is_library_file(path: &[u8]) -> bool {
    !matches!(Packages::default().of_file(path), Origin::Unknown | Origin::Of(Owner::User))
}

struct Judge<'a> {
    symbols: &'a Symbols,
    files: &'a [Origin],
    bare_files: BareFiles,
    objects: Vec<Option<Owner>>,
    censuses: Vec<ObjectSummary<'a>>,
    languages: Languages,
    namespaces: Namespaces,
    java: &'a JavaOwners,
}

impl Judge<'_> {
    fn verdict(&self, id: FunctionId, lines: &LineOwners) -> Verdict {
        let function = self.symbols.function(id);
        let name = Context::parse(self.symbols.name(function.name)).function;
        let by_object = self.objects[function.object.index()];
        let owner = by_object.unwrap_or_else(|| self.owner(id, name, lines));
        let host = || match lines.user {
            _ if owner == Owner::System(perl::NAMES.0) => None,
            Some(file) => Some(Host::ByLines(file)),
            None if lines.is_empty() && !self.censuses[function.object.index()].has_lines => {
                native::THREAD_HOSTS
                    .iter()
                    .any(|it| name.contains_str(it))
                    .then_some(Host::Presumed)
            }
            None => None,
        };
        Verdict {
            owner,
            host: (by_object.is_none() && owner != Owner::User).then(host).flatten(),
            home: lines.user.filter(|_| owner == Owner::User).unwrap_or(function.file),
        }
    }

    fn owner(&self, id: FunctionId, name: &[u8], lines: &LineOwners) -> Owner {
        let function = self.symbols.function(id);
        let (census, origin) =
            (&self.censuses[function.object.index()], self.files[function.file.index()]);
        if let Some(&owner) = self.java.of_methods.get(&id) {
            return owner;
        } else if let Origin::Of(library @ Owner::System(native::NO_DEBUG_INFORMATION)) = origin {
            return library;
        } else if is_nameless(name) {
            match origin {
                _ if lines.user.is_some() => return Owner::User,
                Origin::Generic(rule) => return Owner::System(rule),
                Origin::Of(owner) => return owner,
                Origin::Unknown => {}
            }
            // Valgrind knows no object for the procedure linkage tables.
            let is_linkage = function.object == ObjectId::UNKNOWN && self.objects.len() > 1;
            let is_stub = lines.is_empty() && (is_linkage || census.has_stubs());
            return if is_stub { Owner::System(native::STUB) } else { Owner::User };
        } else if is_stand_in(id, self.symbols) {
            return Owner::System("removed code");
        } else if let Some(owner) = self.languages.owner(name, function, self.symbols) {
            return owner;
        } else if origin == Origin::Unknown
            && lines.is_only_inlined()
            && let Some(rule) = self.bare_files.rule(function.file, self.symbols)
        {
            return Owner::System(rule);
        }
        let is_header = matches!(origin, Origin::Generic(_) | Origin::Of(Owner::System(_)));
        let header = if is_header { self.symbols.file(function.file) } else { BStr::new("") };
        native_rule(name, lines, function.object, header, self.languages.has_rust)
            .or_else(|| census.rule_without_lines(name).filter(|_| lines.is_empty()))
            .map_or_else(|| self.namespaces.owner(name, origin, lines), Owner::System)
    }
}

/// Code that was made from a string belongs with the rest of its class. Without one, what
/// libraries generate is the system's, unless the whole program is a string.
fn assign_evaluated_code(symbols: &Symbols, families: &FunctionFamilies, verdicts: &mut [Verdict]) {
    if !symbols.files().any(|file| is_evaluated(symbols.file(file))) {
        return;
    }
    let (evaluated, written): (Vec<_>, Vec<_>) =
        families.heads().iter().copied().skip(1).partition(|&it| is_evaluated(symbols.file_of(it)));
    let owners: FxHashMap<_, _> = written
        .iter()
        .map(|&it| (class_of(symbols, it), verdicts[families.family(it)].owner))
        .collect();
    let has_files = written.iter().any(|&it| verdicts[families.family(it)].owner == Owner::User);
    for function in evaluated {
        let class = class_of(symbols, function);
        let generated =
            named(&[python::GENERATED], symbols.name_of(function)).filter(|_| has_files);
        let owner = owners.get(&class).copied().filter(|_| !class.is_empty());
        verdicts[families.family(function)].owner =
            owner.or(generated.map(Owner::System)).unwrap_or(Owner::User);
    }
}
