//! The structure of a demangled C++ or Rust name. Names of other languages pass through whole.

use std::ops::Range;

use bstr::ByteSlice;

use super::Context;
use super::suffixes::without_hash;
use super::tokens::{Token, is_word, tokens};

const ANONYMOUS: &[u8] = b"(anonymous namespace)";

/// What a shortened name keeps beside its scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Keep {
    pub parameters: bool,
    pub template_arguments: bool,
}

impl Keep {
    pub(crate) const NAME: Self = Self { parameters: false, template_arguments: false };
    pub(crate) const PARAMETERS: Self = Self { parameters: true, template_arguments: false };
    pub(crate) const TEMPLATE_ARGUMENTS: Self =
        Self { parameters: false, template_arguments: true };
    pub(crate) const BOTH: Self = Self { parameters: true, template_arguments: true };
}

/// A function's name, taken apart.
pub(crate) struct Declaration<'a> {
    /// The name from its first scope on, without a Rust hash.
    pub qualified: &'a [u8],
    /// The recursion level and callers, with their quotes.
    context: &'a [u8],
}

impl<'a> Declaration<'a> {
    pub(crate) fn parse(name: &'a [u8]) -> Self {
        let function = Context::parse(name).function;
        let context = &name[function.len()..];
        let function = without_hash(function);
        let qualified = within_return_type(function);
        Self {
            qualified: qualified.unwrap_or_else(|| &function[return_type_length(function)..]),
            context,
        }
    }

    pub(crate) fn render(&self, keep: Keep) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.qualified.len());
        render(self.qualified, keep, 0, &mut text);
        text.extend_from_slice(self.context);
        text
    }

    /// Whether it has a parameter list, which a Rust name never does.
    pub(crate) fn has_parameters(&self) -> bool {
        tokens(self.qualified).any(|(token, range)| {
            token == Token::Group(b'(') && is_attached(self.qualified, range.start)
        })
    }

    /// The class or namespace, shortened. Empty for a global function.
    pub(crate) fn scope(&self) -> Vec<u8> {
        let mut short = Self { context: b"", ..*self }.render(Keep::NAME);
        let mut end = 0;
        for (token, range) in tokens(&short) {
            let rest = &short[range.start..];
            let starts_name = rest.starts_with(b"operator ") || rest.starts_with(b"::/");
            if starts_name || rest.starts_with(b"::{") && end > 0 {
                break;
            } else if rest.starts_with(b"->") {
                // PHP writes `Cart->total`, and the namespace once more before a closure.
                end = range.start;
                break;
            } else if token == Token::Scope || rest[0] == b'\\' {
                end = range.start;
            }
        }
        // Go, Java and Python join with dots, and Ruby with `#`. GCC's clones end in a number.
        let is_clone = super::without_build_suffixes(&short).len() < short.len();
        if !is_clone && !short.contains(&b' ') && !short.contains_str("::/") {
            let is_joint = |&at: &usize| {
                b".#".contains(&short[at])
                    && short.get(at + 1).is_some_and(|it| !it.is_ascii_digit())
            };
            let joints = tokens(&short).map(|(_, range)| range.start).filter(is_joint);
            end = joints.last().unwrap_or(0).max(end);
        }
        short.truncate(end);
        short
    }
}

/// Whether the bracket at `start` follows a name directly, unlike those of `(below main)`,
/// `f (app.py:3)` and Go's `main.(*T).f`.
fn is_attached(name: &[u8], start: usize) -> bool {
    start > 0 && !b" :.'#".contains(&name[start - 1])
}

/// Only the instances of a function template have their return type in their name.
fn return_type_length(name: &[u8]) -> usize {
    if !name.contains(&b'<') {
        return 0;
    }
    let (mut start, mut before) = (0, Token::Space);
    let mut in_operator = false;
    for (token, range) in tokens(name) {
        match token {
            Token::Group(b'(')
                if before == Token::Group(b'<') && !name[range.start..].starts_with(ANONYMOUS) =>
            {
                return start;
            }
            Token::Group(b'(')
                if is_attached(name, range.start)
                    && !name[..range.start].ends_with(b"decltype") =>
            {
                // The return type of a generic lambda comes before its enclosing function.
                let after = &name[range.end..];
                return if after[qualifiers_length(after)..].starts_with(b"::") {
                    start
                } else {
                    0
                };
            }
            Token::Space if !in_operator => start = range.end,
            Token::Text => {
                in_operator |= name[range.clone()]
                    .strip_prefix(b"operator")
                    .is_some_and(|rest| !rest.first().copied().is_some_and(is_word))
            }
            _ => {}
        }
        before = token;
    }
    0
}

/// A function that returns a pointer to a function or array stands inside that type:
/// `void (*pick<int>(int))(double)`.
fn within_return_type(name: &[u8]) -> Option<&[u8]> {
    name.find_byte(b'<').and(name.find(" ("))?;
    let (_, group) = tokens(name).find(|(token, _)| *token == Token::Group(b'('))?;
    let (inside, after) = (&name[group.start + 1..group.end - 1], &name[group.end..]);
    if is_attached(name, group.start) || !(after.starts_with(b"(") || after.starts_with(b" [")) {
        return None;
    }
    let (_, sign) = tokens(inside).find(|(_, range)| b"*&".contains(&inside[range.start]))?;
    let function = inside[sign.start..].trim_start_with(|it| it == '*' || it == '&');
    let function = function.strip_prefix(b" const").unwrap_or(function);
    Some(function.trim_start_with(|it| "*& ".contains(it))).filter(|it| it.contains(&b'('))
}

fn render(name: &[u8], keep: Keep, depth: usize, text: &mut Vec<u8>) {
    const DEEPEST: usize = 8;
    let mut skip_to = 0;
    for (token, range) in tokens(name) {
        if range.start < skip_to {
            continue;
        }
        let piece = &name[range.clone()];
        let follows_name = is_attached(name, range.start);
        let nested = |text: &mut Vec<u8>, keep| {
            text.push(piece[0]);
            render(&piece[1..piece.len() - 1], keep, depth + 1, text);
            text.push(piece[piece.len() - 1]);
        };
        match token {
            Token::Group(b'<') if is_argument_list(name, &range) => {
                if keep.template_arguments {
                    text.extend_from_slice(piece);
                } else if text.ends_with(b"::") {
                    text.truncate(text.len() - 2);
                } else if text.ends_with(b" ") {
                    text.pop();
                }
            }
            // `<Vec<T> as Drop>` and `{lambda(int)#1}` name something, and are shortened in turn.
            Token::Group(b'<') if depth < DEEPEST => {
                nested(text, Keep { parameters: true, ..keep })
            }
            Token::Group(b'{') if depth < DEEPEST && piece.starts_with(b"{lambda(") => {
                nested(text, keep)
            }
            Token::Group(b'(') if follows_name && !keep.parameters => {
                skip_to = range.end + qualifiers_length(&name[range.end..]);
            }
            Token::Group(b'(') if follows_name && depth < DEEPEST => nested(text, keep),
            Token::Group(b'[') if piece.starts_with(b"[abi:") => {}
            _ => text.extend_from_slice(piece),
        }
    }
    // Show a lambda's call operator as the lambda itself.
    if depth == 0 && text.ends_with(b"}::operator()") {
        text.truncate(text.len() - b"::operator()".len());
    }
}

/// Tells `f<int>`, `operator<< <int>` and `f::<u8>` from `<T as Trait>`, `a::<impl T>` and Python's `<module>`.
fn is_argument_list(name: &[u8], group: &Range<usize>) -> bool {
    let before = &name[..group.start];
    if before.ends_with(b"::") {
        return !name[group.start..].starts_with(b"<impl ")
            && !name[group.end..].starts_with(b"::{impl");
    }
    match before.strip_suffix(b" ") {
        Some(before) => before.ends_with(b"operator<") || before.ends_with(b"operator<<"),
        None => is_attached(name, group.start) && !before.ends_with(b"&"),
    }
}

fn qualifiers_length(text: &[u8]) -> usize {
    let mut rest = text;
    while let Some(after) = [" const", " volatile", " &&", " &"]
        .iter()
        .find_map(|word| rest.strip_prefix(word.as_bytes()))
    {
        rest = after;
    }
    text.len() - rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::short_name;

    #[test]
    fn short_names_drop_the_noise() {
        for (full, short) in [
            ("geo::Vec::operator/(geo::Vec const&) const", "geo::Vec::operator/"),
            ("Key::operator<(Key const&) const", "Key::operator<"),
            ("Key::operator()(int) const &", "Key::operator()"),
            ("Key::operator->()", "Key::operator->"),
            ("Key::operator[](unsigned long)", "Key::operator[]"),
            ("bool operator< <int>(A<int> const&, A<int> const&)", "operator<"),
            (
                "std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char const*)",
                "std::operator<<",
            ),
            ("bool std::operator==<char>(S const&, S const&)", "std::operator=="),
            ("operator new[](unsigned long)", "operator new[]"),
            ("operator delete(void*)", "operator delete"),
            ("Box<int>::operator unsigned long() const", "Box::operator unsigned long"),
            ("unsigned long sum<std::vector<int> >(std::vector<int> const&)", "sum"),
            ("decltype ({parm#1}.size()) count<V>(V)", "count"),
            ("void f<(1>2)>(int)", "f"),
            ("void (*pick<int>(int))(double)", "pick"),
            ("void (A::*&&std::forward<void (A::*)()>(B<void (A::*)()>::type&))()", "std::forward"),
            ("char const (&std::move<C>(C&)) [4]", "std::move"),
            ("(anonymous namespace)::f(int)", "(anonymous namespace)::f"),
            ("int (anonymous namespace)::g<int>(int)", "(anonymous namespace)::g"),
            (
                "tidy(std::vector<W>&)::{lambda(W const&, W const&)#1}::operator()(W const&, W const&) const",
                "tidy::{lambda#1}",
            ),
            (
                "auto std::f(int)::{lambda(auto:1)#1}::operator()<int>(int) const",
                "std::f::{lambda#1}",
            ),
            ("label[abi:cxx11](int)", "label"),
            ("work(int) [clone .constprop.0]", "work"),
            ("helper(int) #2", "helper #2"),
            ("fib(int)'2", "fib'2"),
            ("demo::work::h0123456789abcdef", "demo::work"),
            (
                "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop",
                "<alloc::vec::Vec as core::ops::drop::Drop>::drop",
            ),
            ("<&'a T as core::fmt::Debug>::fmt", "<&'a T as core::fmt::Debug>::fmt"),
            ("core::ptr::drop_in_place::<alloc::string::String>", "core::ptr::drop_in_place"),
            ("core::slice::<impl [T]>::sort", "core::slice::<impl [T]>::sort"),
            ("demo::run<fn(u8) -> u8>", "demo::run"),
            ("demo::main::{{closure}}", "demo::main::{{closure}}"),
        ] {
            assert_eq!(short_name(full.as_bytes()).as_bstr(), short);
        }
    }

    #[test]
    fn names_of_other_languages_stay_whole() {
        for name in [
            "(below main)",
            "{main}",
            "<module>",
            "<built-in method builtins.len>",
            "<method 'sort' of 'list' objects>",
            "outer.<locals>.inner",
            "work (app.py:12)",
            "main.(*Cart).Total",
            "Cart->total",
            "Integer#<=>",
            "a<b",
            "))((",
        ] {
            assert_eq!(short_name(name.as_bytes()).as_bstr(), name);
        }
    }

    #[test]
    fn scope_is_the_class_or_namespace() {
        for (name, scope) in [
            ("geo::Table<int>::sum(int) const", "geo::Table"),
            ("geo::Vec::operator std::string() const", "geo::Vec"),
            ("geo::Vec::norm()::{lambda()#1}::operator()() const", "geo::Vec"),
            ("Cart->total", "Cart"),
            ("main.(*Cart).Total", "main.(*Cart)"),
            ("work.constprop.0", ""),
            ("main", ""),
        ] {
            assert_eq!(Declaration::parse(name.as_bytes()).scope().as_bstr(), scope, "{name}");
        }
    }
}
