//! Which functions the options remove, and why.

use super::stand_ins::is_stand_in;
use super::system::{Host, system_functions};
use super::{Reason, StripOptions};
use crate::graph::CallGraph;
use crate::model::{FunctionId, Profile, Symbols};
use crate::names::{Pattern, Subject, base_name, closest, short_name};

pub(super) struct Selection {
    /// By function.
    reasons: Vec<Option<Reason>>,
    hosts: Vec<Option<Host>>,
    pub unmatched: Vec<(Pattern, Vec<String>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Keep,
    Drop,
    Except,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Object,
    File,
    Function,
    Any,
}

/// A pattern, with its answer for each object and file, which many functions share.
struct Test<'a> {
    pattern: &'a Pattern,
    role: Role,
    target: Target,
    objects: Vec<bool>,
    files: Vec<bool>,
    has_matched: bool,
}

impl Target {
    fn covers(self, other: Self) -> bool {
        self == other || self == Self::Any
    }
}

impl<'a> Test<'a> {
    fn new(pattern: &'a Pattern, role: Role, target: Target, symbols: &Symbols) -> Self {
        let matches = |kind, path: &[u8]| target.covers(kind) && pattern.matches_path(path);
        let objects = symbols.objects().map(|id| matches(Target::Object, symbols.object(id)));
        let files = symbols.files().map(|id| matches(Target::File, symbols.file(id)));
        Self {
            pattern,
            role,
            target,
            objects: objects.collect(),
            files: files.collect(),
            has_matched: false,
        }
    }

    fn closest(&self, symbols: &Symbols) -> Vec<String> {
        let covers = |kind| self.target.covers(kind);
        let objects = symbols
            .objects()
            .skip(1)
            .map(|id| symbols.object(id))
            .filter(|_| covers(Target::Object));
        let files =
            symbols.files().skip(1).map(|id| symbols.file(id)).filter(|_| covers(Target::File));
        let names = symbols.names().skip(1).filter(|_| covers(Target::Function));
        let paths = objects.chain(files).map(|path| base_name(path).to_vec());
        closest(self.pattern, paths.chain(names.map(|id| short_name(symbols.name(id)))))
    }
}

impl Selection {
    pub(super) fn new(profile: &Profile, options: &StripOptions) -> Self {
        let symbols = &profile.symbols;
        let mut tests = tests(options, symbols);
        let needs_names = tests.iter().any(|test| test.target.covers(Target::Function));
        let uses_system = options.system || options.keep.is_empty() && options.drop.is_empty();
        let mut selection = Self { reasons: Vec::new(), hosts: Vec::new(), unmatched: Vec::new() };

        for (id, verdict) in symbols.functions().zip(system_functions(profile)) {
            let subject = needs_names.then(|| Subject::function(symbols.name_of(id)));
            let (mut is_kept, mut is_excepted) =
                (options.keep.is_empty(), is_stand_in(id, symbols));
            let mut dropped_by = None;
            for test in &mut tests {
                let name = subject.as_ref().filter(|_| test.target.covers(Target::Function));
                if test.objects[symbols.function(id).object.index()]
                    || test.files[verdict.home.index()]
                    || name.is_some_and(|name| test.pattern.matches(name))
                {
                    test.has_matched = true;
                    match test.role {
                        Role::Keep => is_kept = true,
                        Role::Drop => dropped_by = dropped_by.or(Some(test.pattern)),
                        Role::Except => is_excepted = true,
                    }
                }
            }
            let reason = match dropped_by {
                _ if is_excepted => None,
                _ if !is_kept => Some(Reason::NotKept),
                Some(pattern) => Some(Reason::Dropped(pattern.clone())),
                None => verdict.rule.filter(|_| uses_system).map(Reason::System),
            };
            selection
                .hosts
                .push(verdict.host.filter(|_| matches!(reason, Some(Reason::System(_)))));
            selection.reasons.push(reason);
        }
        let unmatched = tests.iter().filter(|test| !test.has_matched);
        selection.unmatched =
            unmatched.map(|test| (test.pattern.clone(), test.closest(symbols))).collect();
        selection
    }

    pub(super) fn reason(&self, function: FunctionId) -> Option<&Reason> {
        self.reasons[function.index()].as_ref()
    }

    pub(super) fn removed_nodes(&self, graph: &CallGraph) -> Vec<bool> {
        graph.nodes().map(|node| self.reason(graph.function(node)).is_some()).collect()
    }

    pub(super) fn keep(&mut self, function: FunctionId) {
        (self.reasons[function.index()], self.hosts[function.index()]) = (None, None);
    }

    /// Set if only the system rule removes it, although it holds inlined code of the user's.
    pub(super) fn host(&self, function: FunctionId) -> Option<Host> {
        self.hosts[function.index()]
    }
}

fn tests<'a>(options: &'a StripOptions, symbols: &Symbols) -> Vec<Test<'a>> {
    let mut lists = vec![(&options.except, Role::Except, Target::Any)];
    for (patterns, role) in [(&options.keep, Role::Keep), (&options.drop, Role::Drop)] {
        lists.push((&patterns.objects, role, Target::Object));
        lists.push((&patterns.files, role, Target::File));
        lists.push((&patterns.functions, role, Target::Function));
    }
    let of_list = |(patterns, role, target): (&'a Vec<Pattern>, _, _)| {
        patterns.iter().map(move |pattern| Test::new(pattern, role, target, symbols))
    };
    lists.into_iter().flat_map(of_list).collect()
}
