//! Patterns that select functions, files and objects.

use std::collections::BTreeSet;
use std::fmt;

use bstr::{BString, ByteSlice};
use serde::Serialize;
use wildcard::WildcardBuilder;

use super::tokens::{Token, tokens};
use super::variants::plain_name;
use super::{
    Context, Declaration, FunctionFamilies, Keep, has_class_for_file, printable, shown_name,
    without_build_suffixes,
};
use crate::model::{ColdSort, FunctionId, Symbols};

/// A name in which `*` stands for any text and `?` for any one character. Nothing else is special.
///
/// ```
/// use callgrind_tools::names::Pattern;
///
/// assert!(Pattern::new("push_back").matches_function(b"std::vector<int>::push_back(int const&)"));
/// assert!(Pattern::new("libc.so*").matches_path(b"/usr/lib/libc.so.6"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(BString);

impl Pattern {
    /// The pattern with this text.
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self(text.as_ref().into())
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.0
    }

    /// Whether it matches the full name, the short name, or a tail of either after `::` or `/`.
    /// A name also matches the C library's variants of it, as `strlen` does `__strlen_avx2`.
    pub fn matches_function(&self, name: &[u8]) -> bool {
        self.matches(&NameForms::function(name))
    }

    /// Whether it matches the path, or a tail of it after `/`.
    pub fn matches_path(&self, path: &[u8]) -> bool {
        Self::fits_path(&self.0, path)
    }

    pub(super) fn fits_path(pattern: &[u8], path: &[u8]) -> bool {
        // Most paths lack the text before the first wildcard, which is far quicker to see.
        path.contains_str(&pattern[..pattern.find_byteset(b"*?").unwrap_or(pattern.len())])
            && (fits(pattern, path) || fits(&[b"*/", pattern].concat(), path))
    }

    /// The functions that it matches. If there are none, it is tried again on the names that views
    /// show, and after `.`, `->`, `#` and `\\` too.
    pub(crate) fn select(
        &self,
        symbols: &Symbols,
        among: impl Iterator<Item = FunctionId> + Clone,
    ) -> Vec<FunctionId> {
        let strict = self.select_strictly(symbols, among.clone());
        let matches = |&function: &FunctionId| self.matches_shown_name(symbols, function);
        if strict.is_empty() { among.filter(matches).collect() } else { strict }
    }

    /// The families that it matches, by their index. The clones of a function go with it.
    pub(crate) fn select_families(
        &self,
        symbols: &Symbols,
        families: &FunctionFamilies,
    ) -> Vec<usize> {
        let heads = || families.heads().iter().copied();
        let matches = |&head: &FunctionId| {
            let name = Context::parse(symbols.name_of(head)).function;
            let original = without_build_suffixes(name);
            self.matches_function(name) || original != name && self.matches_function(original)
        };
        // The stars in `operator*(char*)` are meant as they stand.
        let is_pasted = |&head: &FunctionId| {
            let name = Context::parse(symbols.name_of(head)).function;
            self.0 == name || self.0 == without_build_suffixes(name)
        };
        let mut found =
            Vec::from_iter(heads().filter(|_| self.0.contains(&b'*')).filter(is_pasted));
        if found.is_empty() {
            found.extend(heads().filter(matches));
        }
        if found.is_empty() {
            found.extend(heads().filter(|&head| self.matches_shown_name(symbols, head)));
        }
        found.into_iter().map(|head| families.family(head)).collect()
    }

    /// The shortest spelling of a function's name that selects it with the fewest other families,
    /// and how many those are. `None` if `symbols` has no such function.
    pub(crate) fn for_function(symbols: &Symbols, name: &[u8]) -> Option<(Self, usize)> {
        let (families, name) = (FunctionFamilies::new(symbols), Context::parse(name).function);
        let declaration = Declaration::parse(name);
        let shorter = [Keep::NAME, Keep::PARAMETERS, Keep::TEMPLATE_ARGUMENTS, Keep::BOTH];
        let mut spellings = Vec::from(shorter.map(|keep| declaration.render(keep)));
        spellings.push(name.into());
        spellings.dedup();
        let mut best: Option<(Self, usize)> = None;
        for pattern in spellings.into_iter().map(Self::new) {
            let matches = pattern.select_families(symbols, &families).len();
            let Some(others) = matches.checked_sub(1).filter(|_| pattern.matches_function(name))
            else {
                continue;
            };
            if others == 0 {
                return Some((pattern, 0));
            } else if best.as_ref().is_none_or(|best| others < best.1) {
                best = Some((pattern, others));
            }
        }
        best
    }

    fn matches_shown_name(&self, symbols: &Symbols, function: FunctionId) -> bool {
        shown_names(symbols, function)
            .iter()
            .flat_map(|it| shown_tails(it))
            .any(|tail| self.matches_whole(tail))
    }

    pub(crate) fn select_strictly(
        &self,
        symbols: &Symbols,
        among: impl Iterator<Item = FunctionId>,
    ) -> Vec<FunctionId> {
        among.filter(|&function| self.matches_function(symbols.name_of(function))).collect()
    }

    fn matches(&self, subject: &NameForms) -> bool {
        // `std::*` is not meant to take the user's `std::string join<T>(T)` by its return type.
        let may_match_return_type = self.0.contains(&b' ') || self.0.starts_with(b"*");
        let fits =
            |name: &[u8]| self.0 == name || may_match_return_type && self.matches_whole(name);
        subject.whole_names().any(fits) || subject.tails().any(|tail| self.matches_whole(tail))
    }

    pub(crate) fn matches_whole(&self, text: &[u8]) -> bool {
        fits(&self.0, text)
    }
}

fn fits(pattern: &[u8], text: &[u8]) -> bool {
    if pattern.find_byteset(b"*?").is_none() {
        return pattern == text;
    }
    if pattern.contains(&b'?') && !text.is_ascii() {
        let (pattern, text): (Vec<char>, Vec<char>) =
            (pattern.chars().collect(), text.chars().collect());
        return WildcardBuilder::new(&pattern)
            .without_escape()
            .build()
            .is_ok_and(|glob| glob.is_match(&text));
    }
    WildcardBuilder::new(pattern).without_escape().build().is_ok_and(|glob| glob.is_match(text))
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&printable(&self.0))
    }
}

/// The forms of a function's name that patterns are tried on.
struct NameForms<'a> {
    full: &'a [u8],
    /// For a variant of a function of the C library.
    plain: Option<&'a [u8]>,
    forms: Vec<Vec<u8>>,
}

impl<'a> NameForms<'a> {
    fn function(full: &'a [u8]) -> Self {
        // A level or a context is still its function, and its callers' names are not its own.
        let function = Context::parse(full).function;
        let declaration = Declaration::parse(function);
        let mut forms = vec![
            declaration.render(Keep::NAME),
            declaration.render(Keep::PARAMETERS),
            declaration.render(Keep::TEMPLATE_ARGUMENTS),
            declaration.qualified.to_vec(),
        ];
        forms.dedup();
        Self { full, plain: plain_name(function), forms }
    }

    fn whole_names(&self) -> impl Iterator<Item = &[u8]> {
        [self.full].into_iter().chain(self.plain)
    }

    fn tails(&self) -> impl Iterator<Item = &[u8]> {
        self.forms.iter().flat_map(|form| tails(form, &["/"]))
    }
}

/// An overload is shown with its parameters.
fn shown_names(symbols: &Symbols, function: FunctionId) -> Vec<Vec<u8>> {
    let is_overload =
        has_class_for_file(function, symbols) && symbols.name_of(function).ends_with(b")");
    let forms = [Keep::NAME].into_iter().chain(is_overload.then_some(Keep::PARAMETERS));
    forms.map(|keep| shown_name(symbols, function, keep)).collect()
}

fn shown_tails(shown: &[u8]) -> impl Iterator<Item = &[u8]> {
    tails(Context::parse(shown).function, &["/", ".", "->", "#", "\\"])
}

/// All that [`Pattern::select_families`] tries a pattern on, for the web page to do the same.
#[derive(Serialize)]
pub(crate) struct Spellings {
    /// A pattern must equal one of these, unless it may be meant for a return type.
    full: BTreeSet<String>,
    strict: BTreeSet<String>,
    /// Tried only if no function matches by the others.
    shown: BTreeSet<String>,
}

impl Spellings {
    pub(crate) fn new(symbols: &Symbols, function: FunctionId) -> Self {
        let text = |bytes: &[u8]| printable(bytes).into_owned();
        let name = Context::parse(symbols.name_of(function)).function;
        let forms = [name, without_build_suffixes(name)].map(NameForms::function);
        Self {
            full: forms.iter().flat_map(NameForms::whole_names).map(text).collect(),
            strict: forms.iter().flat_map(NameForms::tails).map(text).collect(),
            shown: shown_names(symbols, function)
                .iter()
                .flat_map(|it| shown_tails(it))
                .map(text)
                .collect(),
        }
    }
}

/// The name, and what follows `::` or one of `joints`. Those inside brackets do not count.
fn tails<'a>(name: &'a [u8], joints: &[&str]) -> impl Iterator<Item = &'a [u8]> {
    let tail = move |(token, range): (Token, std::ops::Range<usize>)| match token {
        Token::Scope => Some(&name[range.end..]),
        _ => joints.iter().find_map(|joint| name[range.start..].strip_prefix(joint.as_bytes())),
    };
    std::iter::once(name).chain(tokens(name).filter_map(tail))
}

/// Up to three of `names` that the user may have meant by `pattern`.
pub(crate) fn closest(pattern: &Pattern, names: impl Iterator<Item = Vec<u8>>) -> Vec<String> {
    const LONGEST_COMPARED: usize = 200;
    let wanted = pattern.to_string().replace(['*', '?'], "").to_lowercase();
    let mut scored: Vec<(f64, String)> = names
        .filter(|name| name.len() <= LONGEST_COMPARED)
        .map(|name| {
            let name = printable(&name).into_owned();
            let last = name.rsplit([':', '/', '.', '>', '#', '\\']).next().unwrap_or(&name);
            let likeness = |text: &str| strsim::jaro_winkler(&wanted, &text.to_lowercase());
            (likeness(&name).max(likeness(last)), name)
        })
        .collect();
    scored.cold_sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup();
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_names_and_their_tails() {
        for (pattern, name, matches) in [
            ("operator[]", "Grid::operator[](int)", true),
            ("{main}", "{main}", true),
            (r"App\Cart->*", r"App\Cart->total", true),
            ("std::*", "void std::sort<int*>(int*, int*)", true),
            ("std::*", "tidy(std::vector<int>&)", false),
            ("std::*", "std::string join<int>(int)", false),
            ("std::*", "compare'std::sort", false),
            ("fib", "fib(int)'2", true),
            ("fib'2", "fib'2", true),
            ("area(int)", "geo::area(int)", true),
            ("caf?", "café", true),
            ("strlen", "__strlen_avx2'main", true),
            ("str*", "__strlen_avx2", false),
            ("ib", "fib", false),
        ] {
            assert_eq!(
                Pattern::new(pattern).matches_function(name.as_bytes()),
                matches,
                "{pattern} on {name}"
            );
        }
    }
}
