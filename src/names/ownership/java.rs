//! Whose code a Java method is. The project of the main class is taken for the user's.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::Owner;
use super::by_path::{Origin, Packages};
use super::rules::{is_among, java, named};
use crate::model::{FileId, FunctionId, Symbols};
use crate::names::java::{class_of_method, without_return_type};
use crate::names::{Context, base_name, class_path};

#[derive(Default)]
pub(super) struct JavaOwners {
    pub of_methods: FxHashMap<FunctionId, Owner>,
    /// The projects of the main classes. That of a class without a package is empty.
    pub own_projects: BTreeSet<BString>,
}

impl JavaOwners {
    /// Also sets the origin of the files that stand for classes.
    pub(super) fn new(symbols: &Symbols, files: &mut [Origin], packages: &mut Packages) -> Self {
        let methods =
            Vec::from_iter(symbols.functions().filter_map(|it| Some((it, class_of(it, symbols)?))));
        let is_main = |&&(method, ref class): &&(FunctionId, Vec<u8>)| {
            let name = Context::parse(symbols.name_of(method)).function;
            let name = name.split_str("(").next().unwrap_or(name);
            (name.ends_with(b".main") || name.ends_with(b"::main"))
                && named(&[java::NAMES], class).is_none()
                && !is_within(java::LAUNCHERS, class)
        };
        let own_projects = BTreeSet::from_iter(
            methods.iter().filter(is_main).map(|(_, class)| project(class).into()),
        );
        let mut of_methods = FxHashMap::default();
        for (method, class) in methods {
            let project = project(&class);
            let is_users = match own_projects.is_empty() {
                true => !is_within(java::LIBRARIES, &class) && !is_within(java::LAUNCHERS, &class),
                false => project.is_empty() || own_projects.contains(project.as_bstr()),
            };
            let owner = match named(&[java::NAMES], &class) {
                Some(rule) => Owner::System(rule),
                None if is_users => Owner::User,
                None => packages.add(project.into()),
            };
            of_methods.insert(method, owner);
            if symbols.function(method).file != FileId::UNKNOWN {
                files[symbols.function(method).file.index()] = Origin::Of(owner);
            }
        }
        Self { of_methods, own_projects }
    }
}

/// The class of a method, with dots. `work.part` could be a C function, too.
fn class_of(function: FunctionId, symbols: &Symbols) -> Option<Vec<u8>> {
    let name = Context::parse(symbols.name_of(function)).function;
    let class = class_of_method(name)?.replace("/", ".");
    let simple = class.rsplit_str(".").next()?;
    let is_class = match symbols.function(function).file {
        FileId::UNKNOWN => simple.first()?.is_ascii_uppercase() || simple.contains(&b'$'),
        _ => has_class_for_file(function, symbols) || symbols.file_of(function).ends_with(b".java"),
    };
    (is_class && may_hold_java(symbols.object_of(function))).then_some(class)
}

pub(crate) fn has_class_for_file(function: FunctionId, symbols: &Symbols) -> bool {
    let (name, file) = (symbols.name_of(function), symbols.file_of(function));
    !file.contains(&b'.') && class_path(name).is_some_and(|path| path == **file)
}

pub(super) fn is_surely_java(function: FunctionId, symbols: &Symbols) -> bool {
    let name = symbols.name_of(function);
    class_of_method(name).is_some_and(|class| {
        named(&[java::NAMES], class).is_some()
            || has_class_for_file(function, symbols)
            || without_return_type(name) != name && class_of(function, symbols).is_some()
    })
}

/// Whether an object is unknown, or is the code that a virtual machine made.
pub(super) fn may_hold_java(object: &[u8]) -> bool {
    let name = base_name(object);
    name == b"???" || ["perf-", "jitted-", "[JIT"].iter().any(|start| name.starts_with_str(start))
}

fn is_within(packages: &[&str], class: &[u8]) -> bool {
    packages
        .iter()
        .any(|it| class.strip_prefix(it.as_bytes()).is_some_and(|rest| rest.starts_with(b".")))
}

/// `org.mill` for `org.mill.stone.Runner`, and `org.apache.commons` for one of that.
fn project(class: &[u8]) -> &[u8] {
    let mut words = class.split_str(".");
    let is_domain =
        words.next().is_some_and(|word| word.len() == 2 || is_among(java::DOMAINS, word));
    let is_host = is_domain && words.next().is_some_and(|word| is_among(java::HOSTS, word));
    let dots = class.find_iter(".").take(1 + usize::from(is_domain) + usize::from(is_host));
    &class[..dots.last().unwrap_or(0)]
}
