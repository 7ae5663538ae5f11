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
    let starts_symbol = |letter: usize| matches!(name[..letter], [b'_'] | [.., b'\'', b'_']);
    match memchr::memchr2_iter(b'Z', b'R', name).any(starts_symbol) {
        true => bstr::join("'", name.split_str("'").map(demangle)).into(),
        false => name.into(),
    }
}

/// The symbol of Rust that a demangler for C++ has turned into `a::Vec$LT$T$GT$::new::h0123456789abcdef`.
/// Any other name is returned as it is.
pub(crate) fn as_rust_symbol(name: &[u8]) -> Cow<'_, [u8]> {
    let is_hash = |digits: &[u8]| digits.len() == 16 && digits.iter().all(u8::is_ascii_hexdigit);
    let has_hash = name.rsplit_once_str("::h").is_some_and(|(_, digits)| is_hash(digits));
    let is_escaped = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.:".contains(byte);
    if !has_hash || !name.contains(&b'$') || !name.iter().all(is_escaped) {
        return name.into();
    }
    let segments = name.split_str("::").map(|it| [it.len().to_string().as_bytes(), it].concat());
    [&b"_ZN"[..], &bstr::concat(segments), b"E"].concat().into()
}

fn rust(symbol: &str) -> Option<String> {
    let demangled = rustc_demangle::try_demangle(symbol).ok()?;
    let mut text = BoundedString::default();
    if symbol.starts_with("_R") {
        write!(text, "{demangled:#}")
    } else {
        write!(text, "{demangled}")
    }
    .ok()?;
    Some(text.0)
}

fn cpp(symbol: &str) -> Option<String> {
    run_cpp_demangle(with_return_type(symbol).as_deref().unwrap_or(symbol))
        .or_else(|| with_static_members(symbol))
        .or_else(|| qualified_name(symbol))
}

/// GCC writes `std::is_same<T, U>::value` as `sr`, a type and a name, which cpp_demangle refuses. It
/// reads `dtat` with the same operands, as `(alignof (TYPE)).NAME`, and that text is changed back.
fn with_static_members(symbol: &str) -> Option<String> {
    const START: &str = "alignof (";
    let changed = Some(symbol.replace("srSt", "dtatSt")).filter(|changed| changed != symbol)?;
    let mut text = run_cpp_demangle(&changed)?;
    while let Some(start) = text.rfind(START) {
        let (mut depth, inside) = (0, start + START.len());
        let length = text[inside..].find(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth < 0
        })?;
        let (before, after) = (&text[..start], &text[inside + length + 1..]);
        let (before, after) = match after.strip_prefix(").") {
            Some(after) => (before.strip_suffix('(')?, after),
            None => (before, after.strip_prefix('.')?),
        };
        text = [before, &text[inside..][..length], "::", after].concat();
    }
    Some(text)
}

/// cpp_demangle refuses some other expressions in a return type or a parameter. The name comes
/// before those, and is a symbol by itself.
fn qualified_name(symbol: &str) -> Option<String> {
    const LONGEST_TRIED: usize = 1024;
    let ends = 3..symbol.len().min(LONGEST_TRIED);
    let mut names = ends.filter_map(|end| Some((end, run_cpp_demangle(symbol.get(..end)?)?)));
    let (end, name) = names.next()?;
    let has_arguments = symbol[end..].starts_with('I');
    Some(has_arguments.then(|| names.next()).flatten().map_or(name, |(_, instance)| instance))
}

fn run_cpp_demangle(symbol: &str) -> Option<String> {
    let mut text = BoundedString::default();
    let options = cpp_demangle::DemangleOptions::default();
    cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut text, &options).ok()?;
    Some(text.0)
}

/// cpp_demangle takes the first parameter of a template constructor for a return type, and drops
/// it. So this inserts a `void` return type after the name in such a symbol.
fn with_return_type(symbol: &str) -> Option<String> {
    const MOST_TRIED: usize = 32;
    let constructor = ["C1I", "C2I", "C3I"].iter().find_map(|marker| symbol.find(marker))?;
    let ends = symbol[constructor..].match_indices('E').map(|(at, _)| constructor + at + 1);
    let with_one_char = |end| Some((end, run_cpp_demangle(&[&symbol[..end], "c"].concat())?));
    let (end, probe) = ends.take(MOST_TRIED).find_map(with_one_char)?;
    // `C1I` may also be part of an ordinary name. Then the test parameter `char` is not dropped.
    let is_lost = probe.ends_with("()") && !probe.starts_with("char ");
    is_lost.then(|| [&symbol[..end], "v", &symbol[end..]].concat())
}

#[derive(Default)]
struct BoundedString(String);

impl Write for BoundedString {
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
            ("_ZN3BoxC2IlEET_c", "Box::Box<long>(long, char)"),
            ("_ZN3AC1IlEgtEi", "AC1<long>::operator>(int)"),
            ("_ZN1n3AC1IlEEvT_", "void n::AC1<long>(long)"),
            (
                "_ZN4mill5grindIcEENSt9enable_ifIXsrSt7is_sameIT_cE5valueEvE4typeES3_",
                "std::enable_if<std::is_same<char, char>::value, void>::type mill::grind<char>(char)",
            ),
            ("_ZN4mill5grindIcEEvDZ7unknown", "mill::grind<char>"),
            (
                "_ZSt9__fill_a1IhEN9__gnu_cxx11__enable_ifIXsrSt9__is_byteIT_E7__valueEvE6__typeEPS3_S7_RKS3_",
                "__gnu_cxx::__enable_if<std::__is_byte<unsigned char>::__value, void>::__type \
                 std::__fill_a1<unsigned char>(unsigned char*, unsigned char*, unsigned char const&)",
            ),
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
