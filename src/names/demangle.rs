//! Demangling of C++ and Rust symbols.

use std::borrow::Cow;
use std::fmt::{self, Write};

use bstr::ByteSlice;

/// Substitutions let a short symbol stand for an exponentially long name.
const LONGEST_RESULT: usize = 1 << 20;

/// The readable form of a mangled symbol. Any other name is returned as it is.
pub(crate) fn demangle(name: &[u8]) -> Cow<'_, [u8]> {
    // Darwin puts one more underscore before every symbol.
    let bare = name.strip_prefix(b"_").filter(|rest| rest.starts_with(b"_")).unwrap_or(name);
    if !bare.starts_with(b"_Z") && !bare.starts_with(b"_R") {
        return name.into();
    }
    let (symbol, version) = bare.split_at(bare.find_byte(b'@').unwrap_or(bare.len()));
    match symbol.to_str().ok().and_then(|symbol| rust(symbol).or_else(|| cpp(symbol))) {
        Some(readable) => [readable.as_bytes(), version].concat().into(),
        None => name.into(),
    }
}

/// The same for a name of Callgrind's, whose level and callers follow after quotes.
pub(crate) fn demangle_with_context(name: &[u8]) -> Cow<'_, [u8]> {
    // No mangled symbol holds a quote, and most names are not mangled at all.
    let has_symbol = name.starts_with(b"_Z") || name.starts_with(b"_R") || name.contains_str("'_");
    match has_symbol {
        true => bstr::join("'", name.split_str("'").map(demangle)).into(),
        false => name.into(),
    }
}

fn rust(symbol: &str) -> Option<String> {
    let demangled = rustc_demangle::try_demangle(symbol).ok()?;
    let mut text = Bounded::default();
    if symbol.starts_with("_R") {
        write!(text, "{demangled:#}")
    } else {
        write!(text, "{demangled}")
    }
    .ok()?;
    Some(text.0)
}

fn cpp(symbol: &str) -> Option<String> {
    let mut text = Bounded::default();
    let options = cpp_demangle::DemangleOptions::default();
    cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut text, &options).ok()?;
    Some(text.0)
}

#[derive(Default)]
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_RESULT { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn demangles_only_what_is_mangled() {
        for (symbol, readable) in [
            ("_ZNK3geo3VecdvERKS0_", "geo::Vec::operator/(geo::Vec const&) const"),
            ("__Z3fibi", "fib(int)"),
            ("_Znwm@@GLIBCXX_3.4", "operator new(unsigned long)@@GLIBCXX_3.4"),
            ("_ZN4demo4work17h0123456789abcdefE", "demo::work::h0123456789abcdef"),
            ("_RNvCs1234_4demo4work", "demo::work"),
            ("f", "f"),
            ("_Run", "_Run"),
            ("_Zebra", "_Zebra"),
        ] {
            assert_eq!(demangle(symbol.as_bytes()).as_bstr(), readable);
        }
    }
}
