//! Who owns a function, judged by its name and by the owners of its lines.

use bstr::ByteSlice;

use super::lines::LineOwners;
use super::rules::{is_among, named, native};
use crate::model::ObjectId;
use crate::names::{Declaration, Keep};

/// The rule by which a function of C, C++ or Rust is the system's. `header` is its file, if that
/// file is the system's.
pub(super) fn native_rule(
    name: &[u8],
    lines: &LineOwners,
    object: ObjectId,
    header: &[u8],
    has_rust: bool,
) -> Option<&'static str> {
    if name.ends_with(b"@plt") {
        return Some(native::STUB);
    } else if name.ends_with(b"_[k]") {
        return Some(native::KERNEL);
    }
    let declaration = Declaration::parse(name);
    let qualified = declaration.qualified;
    let listed = named(native::NAMES, qualified);
    // C++ has `std::` too, and some profilers leave out the parameters that would tell.
    let may_be_rust = listed != Some(native::CXX) || has_rust && is_in_module_of_rust(qualified);
    let by_name = (may_be_rust && is_rust_library(&declaration)).then_some(native::RUST).or(listed);
    let holds_lambda = || native::LAMBDA_HOSTS.iter().any(|host| name.contains_str(host));
    // Without lines, the name must tell whose lambda it is.
    let has_users_lambda = || lines.is_empty() && names_users_lambda(name);
    if listed == Some(native::CXX) && (lines.user.is_some() || has_users_lambda()) && holds_lambda()
    {
        return None;
    } else if lines.user.is_some() || lines.package.is_some() {
        let is_users = named(&[native::SPECIALISED], qualified).is_some()
            || implements_for_users_type(qualified)
            || listed != Some(native::CXX) && lines.generic.or(lines.system).is_none();
        let of_header = || lines.system.filter(|_| is_named_after_folder(qualified, header));
        return by_name.filter(|_| !is_users).or_else(of_header);
    }
    let is_reserved = qualified.starts_with(b"_")
        || qualified.starts_with(b"operator ")
        || name == b"(anonymous)";
    // heaptrack has only the bare name of a template that was instantiated for a local type.
    let is_bare = || {
        let is_qualified = declaration.render(Keep::NAME).contains_str("::");
        lines.is_of_heap && !is_qualified && !declaration.has_parameters() && name != b"main"
    };
    by_name
        .or(lines.system)
        .or(lines.generic.filter(|_| is_reserved || lines.is_only_inlined() || is_bare()))
        .or_else(|| named(native::RESERVED_NAMES, qualified))
        .or_else(|| {
            (qualified.starts_with(b"__") && qualified.ends_with(b">")).then_some(native::CXX)
        })
        .or_else(|| {
            named(&[native::LIBRARY_FUNCTIONS], qualified).filter(|_| object == ObjectId::UNKNOWN)
        })
}

/// Whether the outermost namespace is a folder of the file, as `boost::…` is in
/// `/usr/include/boost/…`.
fn is_named_after_folder(name: &[u8], file: &[u8]) -> bool {
    name.split_once_str("::")
        .is_some_and(|(namespace, _)| file.split_str("/").any(|folder| folder == namespace))
}

/// Whether the name holds a lambda of the user's, as
/// `std::_Function_handler<void (), main::{lambda()#1}>::_M_invoke` does.
fn names_users_lambda(name: &[u8]) -> bool {
    let scope =
        name.split_once_str("::{lambda(").and_then(|(before, _)| before.split_once_str("), "));
    scope.is_some_and(|(_, scope)| named(native::NAMES, scope).is_none())
}

/// Whether the name of a Rust function shows that it is the standard library's.
pub(crate) fn is_in_rust_library(name: &[u8]) -> bool {
    is_rust_library(&Declaration::parse(name))
}

/// The first crate in the name of a Rust function, other than those of the standard library.
pub(crate) fn crate_of(name: &[u8]) -> Option<Vec<u8>> {
    namespaces(&Declaration::parse(name).render(Keep::NAME)).next().map(Vec::from)
}

/// Whether all paths in the name, such as both in `<A as B>::f`, lead into the standard library.
fn is_rust_library(declaration: &Declaration) -> bool {
    let name = declaration.qualified;
    if !(name.starts_with(b"<") || is_standard(name)) || declaration.has_parameters() {
        return false;
    }
    let short = declaration.render(Keep::NAME);
    // `<u8 as <[_]>::to_vec_in::ConvertVec>::to_vec` has a trait that lies within such a method.
    let inner_trait = name.split_once_str(" as ").map(|(_, of_trait)| of_trait);
    is_primitives_method(&short)
        || inner_trait.is_some_and(is_primitives_method)
        || paths(&short).next().is_some() && paths(&short).all(is_standard)
}

fn is_in_module_of_rust(path: &[u8]) -> bool {
    path.split_str("::").nth(1).is_some_and(|module| {
        is_among(native::RUST_MODULES, module) || is_among(native::RUST_STD_MODULES, module)
    })
}

/// `<str>::to_uppercase`, `<[app::Item]>::sort` or `<*const u8>::add`.
fn is_primitives_method(short: &[u8]) -> bool {
    let inside = short.strip_prefix(b"<").and_then(|name| name.split_once_str(">::"));
    inside.is_some_and(|(kind, _)| {
        is_among(native::RUST_PRIMITIVES, kind)
            || matches!(kind, [b'[' | b'*', ..]) && !kind.contains_str(" as ")
    })
}

/// Whether a library type implements a trait that names a user's type, as in
/// `<String as From<app::Id>>::from`. An implementation from the library would have `app::Id` in
/// the implementing type too.
fn implements_for_users_type(name: &[u8]) -> bool {
    let implementation = name.strip_prefix(b"<").and_then(|name| name.split_once_str(">::"));
    implementation.and_then(|(inside, _)| inside.split_once_str(" as ")).is_some_and(
        |(kind, of_trait)| paths(kind).all(is_standard) && !paths(of_trait).all(is_standard),
    )
}

fn paths(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = name.split(|byte| !(byte.is_ascii_alphanumeric() || b"_:".contains(byte)));
    words.filter(|word| word.contains_str("::") && !word.starts_with(b":"))
}

fn is_standard(path: &[u8]) -> bool {
    let mut segments = path.split_str("::");
    match segments.next().unwrap_or_default() {
        b"core" | b"alloc" => {
            segments.next().is_some_and(|module| is_among(native::RUST_MODULES, module))
        }
        first => is_among(native::RUST_CRATES, first),
    }
}

/// The crates or outermost namespaces that a short name is made of, other than the library's.
pub(super) fn namespaces(short: &[u8]) -> impl Iterator<Item = &[u8]> {
    let count = if short.starts_with(b"<") { usize::MAX } else { 1 };
    paths(short)
        .filter(|path| !is_standard(path))
        .take(count)
        .filter_map(|path| path.split_str("::").next())
}
