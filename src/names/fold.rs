//! Joining functions by dropping what tells their names apart.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::tokens::{Token, tokens};
use super::{Declaration, Keep};

/// Which distinctions between functions to give up. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fold {
    /// Join `fib'2` with `fib`.
    pub recursion: bool,
    /// Join `f'g`, which is `f` as called by `g`, with `f`.
    pub contexts: bool,
    /// Join the instances of one C++ template or Rust generic.
    pub templates: bool,
    /// Join `work.constprop.0` with `work`, and Rust functions that differ only in their hash.
    pub clones: bool,
}

impl Fold {
    /// Whether it joins different functions, and not only the levels and contexts of one.
    pub(crate) fn joins_functions(self) -> bool {
        self.templates || self.clones
    }

    /// The name of the function that `name` is joined with.
    pub fn apply(self, name: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::default() {
            return name.into();
        }
        let Context { function, level, callers } = Context::parse(name);
        let function = if self.clones { without_build_suffixes(function) } else { function };
        let function = if self.templates { template_of(function) } else { function.into() };
        let level = if self.recursion { &[] } else { level };
        let callers = if self.contexts { &[] } else { callers };
        match (function, level.len() + callers.len()) {
            (function, 0) => function,
            (Cow::Borrowed(function), kept) if function.len() + kept == name.len() => name.into(),
            (function, _) => [&function, level, callers].concat().into(),
        }
    }
}

/// The parameters of an instance depend on its arguments, so they go too. Overloads of a plain function stay.
fn template_of(name: &[u8]) -> Cow<'_, [u8]> {
    let declaration = Declaration::parse(name);
    let template = declaration.render(Keep::NAME);
    if template == declaration.render(Keep::TEMPLATE_ARGUMENTS) {
        without_hash(name).into()
    } else {
        template.into()
    }
}

/// A name as Callgrind extends it: `ping'2'pong'main`.
pub(crate) struct Context<'a> {
    pub function: &'a [u8],
    /// The recursion level with its quote, or nothing.
    pub level: &'a [u8],
    /// The callers, nearest first and each after a quote, or nothing.
    pub callers: &'a [u8],
}

impl<'a> Context<'a> {
    /// Whether a name is that of a function while it runs inside itself.
    pub(crate) fn is_inner_level(name: &[u8]) -> bool {
        let precedes_digit = |quote: usize| name.get(quote + 1).is_some_and(u8::is_ascii_digit);
        memchr::memchr_iter(b'\'', name).any(precedes_digit)
            && !Context::parse(name).level.is_empty()
    }

    pub(crate) fn parse(name: &'a [u8]) -> Self {
        let (function, rest) = name.split_at(first_separator(name).unwrap_or(name.len()));
        let digits = rest.iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
        let has_level = digits > 0 && matches!(rest.get(digits + 1), None | Some(b'\''));
        let (level, callers) = rest.split_at(if has_level { digits + 1 } else { 0 });
        Self { function, level, callers }
    }
}

/// The first quote that is no part of the name, as those of Rust's `&'a T`, Clang's `::'lambda'`,
/// MSVC's `` `anonymous namespace' ``, Haskell's `go'` and PHP's `require::/it's.php` are.
fn first_separator(name: &[u8]) -> Option<usize> {
    name.find_byte(b'\'')?;
    let mut is_quoting = false;
    for (token, range) in tokens(name) {
        let (before, rest) = name.split_at(range.start);
        if token == Token::Scope && rest.starts_with(b"::/") {
            break;
        }
        is_quoting |= rest[0] == b'`';
        if rest[0] == b'\'' {
            let is_lifetime = before.ends_with(b"&")
                && !before.ends_with(b" &")
                && !before.ends_with(b"&&")
                && !before.ends_with(b"operator&");
            if is_quoting || before.is_empty() || before.ends_with(b"::") || before.ends_with(b" ")
            {
                is_quoting = !is_quoting;
            } else if !is_lifetime && !matches!(rest.get(1), None | Some(b'\'' | b' ')) {
                return Some(range.start);
            }
        }
    }
    None
}

/// Drops the `::h0123456789abcdef` of a Rust symbol.
pub(super) fn without_hash(name: &[u8]) -> &[u8] {
    let (path, hash) = name.split_at(name.len().saturating_sub("::h".len() + 16));
    let is_hash = hash
        .strip_prefix(b"::h")
        .is_some_and(|digits| digits.len() == 16 && digits.iter().all(u8::is_ascii_hexdigit));
    if is_hash && !path.is_empty() { path } else { name }
}

/// Drops what changes from build to build: Rust hashes, and suffixes such as `.constprop.0`.
pub(crate) fn without_build_suffixes(name: &[u8]) -> &[u8] {
    const CLONES: [&str; 8] =
        [".constprop", ".isra", ".part", ".cold", ".lto_priv", ".llvm", ".__uniq", ".localalias"];
    let mut name = name.find(" [clone .").map_or(name, |start| &name[..start]);
    loop {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let unnumbered = name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0);
        // Go's `main.part` is a name, so all but `.cold` need their number.
        let stem = match unnumbered {
            Some(name) => CLONES.iter().find_map(|clone| name.strip_suffix(clone.as_bytes())),
            None => name.strip_suffix(b".cold").or_else(|| name.strip_suffix(b".localalias")),
        };
        match stem {
            Some(stem) if !stem.is_empty() => name = stem,
            _ => return without_hash(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(fold: Fold, name: &str) -> String {
        fold.apply(name.as_bytes()).to_str_lossy().into_owned()
    }

    #[test]
    fn levels_and_callers_fold_independently() {
        let none = Fold::default();
        assert_eq!(folded(Fold { recursion: true, ..none }, "ping'2'pong'ping"), "ping'pong'ping");
        assert_eq!(folded(Fold { contexts: true, ..none }, "ping'2'pong'ping"), "ping'2");
        assert_eq!(folded(Fold { recursion: true, ..none }, "f'0x00401000"), "f'0x00401000");
        assert_eq!(
            folded(Fold { contexts: true, ..none }, "A::operator<(A const&)'main"),
            "A::operator<(A const&)"
        );
    }

    #[test]
    fn quotes_of_a_language_are_not_contexts() {
        let fold = Fold { recursion: true, contexts: true, ..Fold::default() };
        for name in [
            "<&'a T as Debug>::fmt",
            "f<'static>",
            "<method 'sort' of 'list' objects>",
            "go'",
            "`main'::`2'::<lambda_1>::operator()",
            "f()::'lambda'(int)",
            "require::/it's.php",
        ] {
            assert_eq!(folded(fold, name), name);
        }
        assert_eq!(folded(fold, "<&'a T as Debug>::fmt'2'main"), "<&'a T as Debug>::fmt");
    }

    #[test]
    fn instances_fold_but_overloads_do_not() {
        let fold = Fold { templates: true, ..Fold::default() };
        assert_eq!(
            folded(fold, "int top<int>(int, int)"),
            folded(fold, "long top<long>(long, long)")
        );
        assert_eq!(folded(fold, "Box<int>::get() const'2"), "Box::get'2");
        assert_eq!(folded(fold, "area(std::vector<int>)"), "area(std::vector<int>)");
    }

    #[test]
    fn build_suffixes_go() {
        for name in [
            "work.constprop.0",
            "work.isra.1.cold",
            "work [clone .part.0]",
            "work::h0123456789abcdef.llvm.123",
        ] {
            assert_eq!(without_build_suffixes(name.as_bytes()), b"work", "{name}");
        }
        assert_eq!(without_build_suffixes(b"main.part"), b"main.part");
    }
}
