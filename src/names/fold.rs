//! Joining functions by dropping what tells their names apart.

use std::borrow::Cow;

use super::context::Context;
use super::suffixes::{without_build_suffixes, without_hash};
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

    /// What may be folded before paths are traced, and what only after, since it tells them apart.
    pub(crate) fn around_paths(self) -> (Self, Self) {
        let Self { recursion, contexts, .. } = self;
        let after = Self { recursion, contexts, ..Self::default() };
        (Self { recursion: false, contexts: false, ..self }, after)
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

/// The name without template arguments. The parameters of an instance depend on those, so they are
/// dropped too. Overloads of a plain function stay apart.
fn template_of(name: &[u8]) -> Cow<'_, [u8]> {
    let declaration = Declaration::parse(name);
    let template = declaration.render(Keep::NAME);
    if template == declaration.render(Keep::TEMPLATE_ARGUMENTS) {
        without_hash(name).into()
    } else {
        template.into()
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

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
