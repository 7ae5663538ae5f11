//! What the name of a function, weighed against its lines, says about whose code it is.

use bstr::ByteSlice;

use super::rules::{self, Rule};
use super::{Lines, is_system_file};
use crate::model::ObjectId;
use crate::names::{Keep, Signature};

pub(super) fn is_nameless(name: &[u8]) -> bool {
    matches!(name, b"???" | b"[unknown]" | b"(no symbols)")
        || name.strip_prefix(b"0x").is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

pub(super) fn function_rule(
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
    let listed = named(rules::NAMES, qualified);
    let by_name = is_rust_library(&signature).then_some(rules::RUST).or(listed);
    if lines.user.is_some() {
        let is_users = named(&[rules::SPECIALISED], qualified).is_some()
            || implements_for_users_type(qualified)
            || listed != Some(rules::CXX) && lines.generic.or(lines.system).is_none();
        let of_header = || lines.system.filter(|_| is_named_after_folder(qualified, file));
        return by_name.filter(|_| !is_users).or_else(of_header);
    }
    let is_reserved = qualified.starts_with(b"_") || qualified.starts_with(b"operator ");
    by_name
        .or(lines.system)
        .or(lines.generic.filter(|_| is_reserved))
        .or_else(|| named(rules::RESERVED_NAMES, qualified))
        .or_else(|| {
            (qualified.starts_with(b"__") && qualified.ends_with(b">")).then_some(rules::CXX)
        })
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
    let name = signature.qualified;
    if !(name.starts_with(b"<") || is_standard(name)) || signature.has_parameters() {
        return false;
    }
    let short = signature.render(Keep::NAME);
    paths(&short).next().is_some() && paths(&short).all(is_standard)
}

/// `<String as From<app::Id>>::from`: the library's own would have `app::Id` in the type too.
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
    let is_among = |names: &[&str], segment: &[u8]| names.iter().any(|it| it.as_bytes() == segment);
    match segments.next().unwrap_or_default() {
        b"core" | b"alloc" => segments.next().is_some_and(|it| is_among(rules::RUST_MODULES, it)),
        first => is_among(rules::RUST_CRATES, first),
    }
}

pub(super) fn named(rules: &[Rule], name: &[u8]) -> Option<&'static str> {
    let fits = |entry: &&str| match entry.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix.as_bytes()),
        None => name == entry.as_bytes(),
    };
    // A profile with caller contexts asks this a million times.
    let fits = |entry: &&str| entry.as_bytes().first() == name.first() && fits(entry);
    rules.iter().find(|(_, entries)| entries.iter().any(fits)).map(|&(description, _)| description)
}
