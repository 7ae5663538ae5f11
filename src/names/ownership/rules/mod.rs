//! What counts as the system's code, and as a package. To teach it more, add a line to a table.
//!
//! Paths are [patterns](crate::names::Pattern), with `/` for Windows too. A name is exact, or a
//! prefix if it ends in `*`.

pub(super) mod go;
pub(super) mod java;
pub(super) mod javascript;
pub(super) mod native;
pub(super) mod perl;
pub(super) mod php;
pub(super) mod python;
pub(super) mod ruby;

use crate::names::Pattern;

/// A description, and what it applies to.
pub(super) type Rule = (&'static str, &'static [&'static str]);

/// The description of the first rule that applies to a path.
pub(super) fn located(rules: &[Rule], path: &[u8]) -> Option<&'static str> {
    let fits = |entry: &&str| Pattern::fits_path(entry.as_bytes(), path);
    rules.iter().find(|(_, entries)| entries.iter().any(fits)).map(|&(description, _)| description)
}

/// The description of the first rule that applies to a name.
pub(super) fn named(rules: &[Rule], name: &[u8]) -> Option<&'static str> {
    let fits = |entry: &&str| match entry.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix.as_bytes()),
        None => name == entry.as_bytes(),
    };
    // Compare the first byte first: a profile with caller contexts runs this a million times.
    let fits = |entry: &&str| entry.as_bytes().first() == name.first() && fits(entry);
    rules.iter().find(|(_, entries)| entries.iter().any(fits)).map(|&(description, _)| description)
}

pub(super) fn is_among(words: &[&str], word: &[u8]) -> bool {
    words.iter().any(|listed| listed.as_bytes() == word)
}
