//! The functions that the patterns of a selection stand for.

use std::cell::OnceCell;

use crate::model::{FunctionId, Profile};
use crate::names::{
    Context, FunctionFamilies, Owner, Ownership, Pattern, base_name, closest, short_name,
};

/// By family: the first pattern that matches it.
pub(super) type Matches<'p> = Vec<Option<&'p Pattern>>;

pub(super) struct Matcher<'a> {
    profile: &'a Profile,
    families: &'a FunctionFamilies,
    ownership: OnceCell<Ownership>,
    /// Each with the names that come closest.
    pub unmatched: Vec<(Pattern, Vec<String>)>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(profile: &'a Profile, families: &'a FunctionFamilies) -> Self {
        Self { profile, families, ownership: OnceCell::new(), unmatched: Vec::new() }
    }

    pub(super) fn find<'p>(&mut self, patterns: &'p [Pattern]) -> Matches<'p> {
        let mut matches = vec![None; self.families.heads().len()];
        for pattern in patterns {
            // A program is often named like one of its functions, so those come first.
            let mut found = pattern.select_families(&self.profile.symbols, self.families);
            if found.is_empty() {
                found = self.families_placed_in(pattern);
            }
            if found.is_empty() {
                self.unmatched.push((pattern.clone(), self.closest(pattern)));
            }
            for family in found {
                matches[family].get_or_insert(pattern);
            }
        }
        matches
    }

    /// The families in the files, objects and packages that a pattern matches.
    fn families_placed_in(&self, pattern: &Pattern) -> Vec<usize> {
        let Profile { symbols, parts } = self.profile;
        let ownership = self.ownership.get_or_init(|| Ownership::new(symbols, parts));
        let files =
            Vec::from_iter(symbols.files().map(|id| pattern.matches_path(symbols.file(id))));
        let objects =
            Vec::from_iter(symbols.objects().map(|id| pattern.matches_path(symbols.object(id))));
        // The standard library of Go is no third-party package, but `runtime` is one to its users.
        let members = Pattern::new(format!("{pattern}.*"));
        let is_go_member = |head| {
            [&b".go"[..], b".s"].iter().any(|end| symbols.file_of(head).ends_with(end))
                && members.matches_function(symbols.name_of(head))
        };
        let is_placed = |head: FunctionId| {
            let function = symbols.function(head);
            let is_in_package = matches!(ownership.of(head), Owner::Package(package)
                if pattern.matches_path(ownership.package(package)));
            files[function.file.index()]
                || objects[function.object.index()]
                || is_in_package
                || is_go_member(head)
        };
        let heads = self.families.heads().iter().enumerate();
        heads.filter(|&(_, &head)| is_placed(head)).map(|(family, _)| family).collect()
    }

    fn closest(&self, pattern: &Pattern) -> Vec<String> {
        let symbols = &self.profile.symbols;
        // The first of each kind is `???`.
        let heads = self.families.heads().iter().skip(1);
        let names = heads.map(|&head| short_name(Context::parse(symbols.name_of(head)).function));
        let files = symbols.files().skip(1).map(|id| symbols.file(id));
        let paths = files.chain(symbols.objects().skip(1).map(|id| symbols.object(id)));
        closest(pattern, names.chain(paths.map(|path| base_name(path).to_vec())))
    }
}
