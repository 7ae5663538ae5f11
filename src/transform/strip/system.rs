//! Telling the system's code from the user's, by object, by name and by all source lines.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::rules::{self, Rule};
use crate::model::{FileId, FunctionId, ObjectId, Part, Profile, Symbols};
use crate::names::{Context, Keep, Pattern, Signature, base_name, is_kernel, is_shared_library};

/// What the system rule says about one function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// The rule by which it is the system's, if any.
    pub rule: Option<&'static str>,
    /// Whether it is the system's, but holds inlined code of the user's.
    pub is_host: bool,
    /// Its source file. For the user's function that starts in a system header, the user's file.
    pub home: FileId,
}

#[derive(Clone, Copy)]
enum Origin {
    Unknown,
    User,
    Generic(&'static str),
    System(&'static str),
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
    let symbols = &profile.symbols;
    let programs: FxHashSet<_> =
        profile.parts.iter().filter_map(|part| part.header().program()).collect();
    let of_object =
        |object| object_rule(symbols.object(object), programs.contains(symbols.object(object)));
    let objects: Vec<_> = symbols.objects().map(of_object).collect();
    let lines = lines_by_function(profile);
    let has_stubs = objects_with_stubs(symbols, &lines);

    let verdict = |(id, lines): (FunctionId, &Lines)| {
        let function = symbols.function(id);
        let name = Context::parse(symbols.name(function.name)).function;
        let by_object = objects[function.object.index()];
        let rule = by_object.or_else(|| match is_nameless(name) {
            true => {
                (has_stubs[function.object.index()] && lines.user.is_none()).then_some(rules::STUB)
            }
            false => function_rule(name, lines, function.object, symbols.file(function.file)),
        });
        let has_no_lines = lines.user.is_none() && lines.generic.is_none();
        let may_host = lines.user.is_some()
            || has_no_lines
                && rule.is_some()
                && rules::THREAD_HOSTS.iter().any(|it| name.contains_str(it));
        Verdict {
            rule,
            is_host: by_object.is_none() && rule.is_some() && may_host,
            home: lines.user.filter(|_| rule.is_none()).unwrap_or(function.file),
        }
    };
    symbols.functions().zip(&lines).map(verdict).collect()
}

pub(crate) fn is_system_file(path: &[u8]) -> bool {
    matches!(origin(path), Origin::Generic(_) | Origin::System(_))
}

fn lines_by_function(profile: &Profile) -> Vec<Lines> {
    let symbols = &profile.symbols;
    let origins: Vec<_> = symbols.files().map(|file| origin(symbols.file(file))).collect();
    let mut all = vec![Lines::default(); symbols.functions().len()];
    let mut add = |function: FunctionId, file: FileId| {
        let lines = &mut all[function.index()];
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
    all
}

/// By object: whether its nameless functions are stubs. In a stripped program they are the program.
fn objects_with_stubs(symbols: &Symbols, lines: &[Lines]) -> Vec<bool> {
    /// A linker adds about this many functions that Valgrind has no name for.
    const MOST_STUBS: usize = 8;
    #[derive(Clone, Default)]
    struct Census<'a> {
        nameless: FxHashSet<&'a [u8]>,
        has_names: bool,
        has_lines: bool,
    }
    let mut objects = vec![Census::default(); symbols.objects().len()];
    for (id, lines) in symbols.functions().zip(lines).filter(|(_, lines)| lines.is_present) {
        let census = &mut objects[symbols.function(id).object.index()];
        census.has_lines |= lines.user.is_some();
        if !census.has_lines && census.nameless.len() <= MOST_STUBS {
            match Context::parse(symbols.name_of(id)).function {
                name if is_nameless(name) => _ = census.nameless.insert(name),
                name => {
                    census.has_names |=
                        named(rules::NAMES, name).is_none() && !name.starts_with(b"(")
                }
            }
        }
    }
    let has_stubs = |census: &Census| {
        census.has_lines || census.has_names && census.nameless.len() <= MOST_STUBS
    };
    let mut stubs: Vec<bool> = objects.iter().map(has_stubs).collect();
    // Valgrind knows no object for the procedure linkage tables.
    stubs[ObjectId::UNKNOWN.index()] |= stubs.len() > 1;
    stubs
}

fn is_nameless(name: &[u8]) -> bool {
    matches!(name, b"???" | b"[unknown]" | b"(no symbols)")
        || name.strip_prefix(b"0x").is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

fn object_rule(path: &[u8], is_program: bool) -> Option<&'static str> {
    let path = path.strip_suffix(b" (deleted)").unwrap_or(path);
    let is_module = path.starts_with(b"[") && path.ends_with(b"]") && !is_memory_region(path);
    // OProfile lists the kernel and daemons' libraries as programs, and they stay what they are.
    let libraries =
        if base_name(path) == path { rules::LIBRARY_NAMES } else { rules::LIBRARY_FOLDERS };
    (is_kernel(path) || is_module)
        .then_some(rules::KERNEL)
        .or_else(|| located(rules::OBJECTS, path))
        .or_else(|| located(&[libraries], path).filter(|_| is_shared_library(path) && !is_program))
}

fn is_memory_region(object: &[u8]) -> bool {
    ["[heap", "[stack", "[anon", "[JIT", "[unknown"]
        .iter()
        .any(|start| object.starts_with_str(start))
}

fn origin(path: &[u8]) -> Origin {
    let is_package = || rules::PACKAGE_FILES.iter().any(|it| Pattern::new(it).matches_path(path));
    // A bare `vector.h` or `mod.rs` may be anyone's, but system headers inline no `.c` file.
    let is_source = [".c", ".cc", ".cpp", ".cxx", ".C"].iter().any(|end| path.ends_with_str(end));
    if let Some(rule) = located(rules::GENERIC_FILES, path) {
        Origin::Generic(rule)
    } else if let Some(rule) = located(rules::FILES, path).filter(|_| !is_package()) {
        Origin::System(rule)
    } else if is_source || base_name(path) != path {
        Origin::User
    } else {
        Origin::Unknown
    }
}

fn function_rule(
    name: &[u8],
    lines: &Lines,
    object: ObjectId,
    file: &[u8],
) -> Option<&'static str> {
    if name.ends_with(b"@plt") {
        return Some(rules::STUB);
    } else if name.ends_with(b"_[k]") {
        return Some(rules::KERNEL);
    }
    let signature = Signature::parse(name);
    let qualified = signature.qualified;
    let by_name = is_rust_library(&signature)
        .then_some(rules::RUST)
        .or_else(|| named(rules::NAMES, qualified));
    if lines.user.is_some() {
        // With no line of the system's, `std::hash<Key>` is the user's specialisation.
        let of_header = || lines.system.filter(|_| is_named_after_folder(qualified, file));
        return by_name.filter(|_| lines.generic.or(lines.system).is_some()).or_else(of_header);
    }
    let is_reserved = qualified.starts_with(b"_") || qualified.starts_with(b"operator ");
    by_name
        .or(lines.system)
        .or(lines.generic.filter(|_| is_reserved))
        .or_else(|| named(rules::RESERVED_NAMES, qualified))
        .or_else(|| {
            named(&[rules::LIBRARY_FUNCTIONS], qualified).filter(|_| object == ObjectId::UNKNOWN)
        })
}

/// As `boost::…` is in `/usr/include/boost/…`.
fn is_named_after_folder(name: &[u8], file: &[u8]) -> bool {
    name.split_once_str("::").is_some_and(|(namespace, _)| {
        file.split_str("/").any(|folder| folder == namespace) && is_system_file(file)
    })
}

/// Whether all paths in the name, such as both in `<A as B>::f`, lead into the standard library.
fn is_rust_library(signature: &Signature) -> bool {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':');
    let is_standard = |path: &[u8]| {
        let mut segments = path.split_str("::");
        let is_among =
            |names: &[&str], segment: &[u8]| names.iter().any(|it| it.as_bytes() == segment);
        match segments.next().unwrap_or_default() {
            b"core" | b"alloc" => {
                segments.next().is_some_and(|it| is_among(rules::RUST_MODULES, it))
            }
            first => is_among(rules::RUST_CRATES, first),
        }
    };
    let name = signature.qualified;
    if !(name.starts_with(b"<") || is_standard(name)) || signature.has_parameters() {
        return false;
    }
    let short = signature.render(Keep::NAME);
    let words = short.split(|&byte| !is_word(byte));
    let mut paths =
        words.filter(|word| word.contains_str("::") && !word.starts_with(b":")).peekable();
    paths.peek().is_some() && paths.all(is_standard)
}

fn named(rules: &[Rule], name: &[u8]) -> Option<&'static str> {
    let fits = |entry: &&str| match entry.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix.as_bytes()),
        None => name == entry.as_bytes(),
    };
    rules.iter().find(|(_, entries)| entries.iter().any(fits)).map(|&(description, _)| description)
}

fn located(rules: &[Rule], path: &[u8]) -> Option<&'static str> {
    let fits = |entry: &&str| Pattern::new(entry).matches_path(path);
    rules.iter().find(|(_, entries)| entries.iter().any(fits)).map(|&(description, _)| description)
}
