//! Telling the system's code from the user's, by object, by name and by all source lines.

mod by_name;
mod by_path;
mod rules;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::kin::Kin;
use crate::model::{FileId, FunctionId, ObjectId, Part, Profile, Symbols};
use crate::names::Context;
use by_name::{function_rule, is_nameless, named};
pub(crate) use by_path::is_system_file;
use by_path::{Origin, object_rule, origin};

/// What the system rule says about one function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// The rule by which it is the system's, if any.
    pub rule: Option<&'static str>,
    /// Set if it is the system's, but holds inlined code of the user's.
    pub host: Option<Host>,
    /// Its source file. For the user's function that starts in a system header, the user's file.
    pub home: FileId,
}

/// How it is known that a system function holds inlined code of the user's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Host {
    ByLines,
    /// It has no lines, and is where the bodies of threads end up.
    Presumed,
}

/// What the files of a function's lines say.
#[derive(Clone, Copy, Default)]
struct Lines {
    is_present: bool,
    user: Option<FileId>,
    generic: Option<&'static str>,
    system: Option<&'static str>,
}

/// The verdict on each function, by id.
pub(crate) fn system_functions(profile: &Profile) -> Vec<Verdict> {
    verdicts(profile, &Kin::new(&profile.symbols))
}

/// All levels and contexts of a function are judged together, as each may run other lines.
pub(super) fn verdicts(profile: &Profile, kin: &Kin) -> Vec<Verdict> {
    let symbols = &profile.symbols;
    let programs: FxHashSet<_> =
        profile.parts.iter().filter_map(|part| part.header().program()).collect();
    let of_object =
        |object| object_rule(symbols.object(object), programs.contains(symbols.object(object)));
    let objects: Vec<_> = symbols.objects().map(of_object).collect();
    let lines = lines_by_function(profile, kin);
    let censuses = Census::of_objects(symbols, &lines);

    let verdict = |(id, lines): (FunctionId, &Lines)| {
        let function = symbols.function(id);
        let name = Context::parse(symbols.name(function.name)).function;
        let (by_object, census) =
            (objects[function.object.index()], &censuses[function.object.index()]);
        let has_no_lines = lines.user.is_none() && lines.generic.is_none();
        let rule = by_object.or_else(|| {
            if is_nameless(name) {
                // Valgrind knows no object for the procedure linkage tables.
                let is_linkage = function.object == ObjectId::UNKNOWN && objects.len() > 1;
                return (has_no_lines && (is_linkage || census.has_stubs())).then_some(rules::STUB);
            }
            function_rule(name, lines, function.object, symbols.file(function.file))
                .or_else(|| census.rule_without_lines(name).filter(|_| has_no_lines))
        });
        let starts_threads = || rules::THREAD_HOSTS.iter().any(|it| name.contains_str(it));
        let host = || match lines.user {
            Some(_) => Some(Host::ByLines),
            None => (has_no_lines && starts_threads()).then_some(Host::Presumed),
        };
        Verdict {
            rule,
            host: (by_object.is_none() && rule.is_some()).then(host).flatten(),
            home: lines.user.filter(|_| rule.is_none()).unwrap_or(function.file),
        }
    };
    symbols.functions().zip(&lines).map(verdict).collect()
}

fn lines_by_function(profile: &Profile, kin: &Kin) -> Vec<Lines> {
    let symbols = &profile.symbols;
    let origins: Vec<_> = symbols.files().map(|file| origin(symbols.file(file))).collect();
    let mut all = vec![Lines::default(); symbols.functions().len()];
    let mut add = |function: FunctionId, file: FileId| {
        let lines = &mut all[kin.head(function).index()];
        lines.is_present = true;
        match origins[file.index()] {
            Origin::Unknown => {}
            Origin::Generic(rule) => lines.generic = Some(rule),
            Origin::System(rule) => lines.system = Some(rule),
            Origin::User if lines.user == Some(file) => {}
            Origin::User => {
                let rank =
                    |&file: &FileId| (file != symbols.function(function).file, symbols.file(file));
                lines.user = lines.user.into_iter().chain([file]).min_by_key(rank);
            }
        }
    };
    for (function, body) in profile.parts.iter().flat_map(Part::bodies) {
        body.files().chain([symbols.function(function).file]).for_each(|file| add(function, file));
        body.calls().for_each(|(call, _)| add(call.callee, symbols.function(call.callee).file));
    }
    symbols.functions().for_each(|id| all[id.index()] = all[kin.head(id).index()]);
    all
}

/// What an object's functions as a whole say about each of them.
#[derive(Clone, Default)]
struct Census<'a> {
    nameless: FxHashSet<&'a [u8]>,
    has_names: bool,
    has_lines: bool,
    has_c_library: bool,
}

impl<'a> Census<'a> {
    /// A linker adds about this many functions that Valgrind has no name for.
    const MOST_STUBS: usize = 8;

    fn of_objects(symbols: &'a Symbols, lines: &[Lines]) -> Vec<Self> {
        let mut objects = vec![Self::default(); symbols.objects().len()];
        for (id, lines) in symbols.functions().zip(lines).filter(|(_, lines)| lines.is_present) {
            objects[symbols.function(id).object.index()].add(symbols.name_of(id), lines);
        }
        objects
    }

    fn add(&mut self, name: &'a [u8], lines: &Lines) {
        self.has_lines |= lines.user.is_some();
        self.has_c_library |= rules::STATIC_C_LIBRARY.iter().any(|it| name.starts_with_str(it));
        if !self.has_lines && self.nameless.len() <= Self::MOST_STUBS {
            match Context::parse(name).function {
                name if is_nameless(name) => _ = self.nameless.insert(name),
                name => {
                    self.has_names |= named(rules::NAMES, name).is_none() && !name.starts_with(b"(")
                }
            }
        }
    }

    /// Whether its nameless functions are stubs. In a stripped program they are the program.
    fn has_stubs(&self) -> bool {
        self.has_lines || self.has_names && self.nameless.len() <= Self::MOST_STUBS
    }

    /// In a static program that was built with `-g`, the library's functions are those without lines.
    fn rule_without_lines(&self, name: &[u8]) -> Option<&'static str> {
        (self.has_lines && self.has_c_library && name != b"main").then_some(rules::C_LIBRARY)
    }
}
