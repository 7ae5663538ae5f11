//! Which functions the options remove, and why.

use super::kin::Kin;
use super::stand_ins::is_stand_in;
use super::system::{Host, Verdict, verdicts};
use super::{Reason, StripOptions};
use crate::graph::CallGraph;
use crate::model::{FunctionId, Profile, Symbols};
use crate::names::{Pattern, Subject, base_name, closest, short_name};

pub(super) struct Selection {
    pub kin: Kin,
    /// By function. Those of the head hold for all its kin.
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

/// The patterns that a function matches under any of its names.
#[derive(Clone, Copy, Default)]
struct Matches<'a> {
    keep: bool,
    drop: Option<&'a Pattern>,
    except: bool,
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
        let kin = Kin::new(symbols);
        let verdicts = verdicts(profile, &kin);

        let mut matches = vec![Matches::default(); verdicts.len()];
        for (id, verdict) in symbols.functions().zip(&verdicts) {
            let subject = needs_names.then(|| Subject::function(symbols.name_of(id)));
            let matches = &mut matches[kin.head(id).index()];
            matches.except |= is_stand_in(id, symbols);
            for test in &mut tests {
                let name = subject.as_ref().filter(|_| test.target.covers(Target::Function));
                if test.objects[symbols.function(id).object.index()]
                    || test.files[verdict.home.index()]
                    || name.is_some_and(|name| test.pattern.matches(name))
                {
                    test.has_matched = true;
                    match test.role {
                        Role::Keep => matches.keep = true,
                        Role::Drop => matches.drop = matches.drop.or(Some(test.pattern)),
                        Role::Except => matches.except = true,
                    }
                }
            }
        }
        let judge = |(matches, verdict): (Matches, &Verdict)| {
            let reason = match matches.drop {
                _ if matches.except => None,
                _ if !matches.keep && !options.keep.is_empty() => Some(Reason::NotKept),
                Some(pattern) => Some(Reason::Dropped(pattern.clone())),
                None => verdict.rule.filter(|_| uses_system).map(Reason::System),
            };
            (verdict.host.filter(|_| matches!(reason, Some(Reason::System(_)))), reason)
        };
        let (hosts, reasons) = matches.into_iter().zip(&verdicts).map(judge).unzip();
        let unmatched = tests.iter().filter(|test| !test.has_matched);
        let unmatched =
            unmatched.map(|test| (test.pattern.clone(), test.closest(symbols))).collect();
        Self { kin, reasons, hosts, unmatched }
    }

    pub(super) fn reason(&self, function: FunctionId) -> Option<&Reason> {
        self.reasons[self.kin.head(function).index()].as_ref()
    }

    pub(super) fn removed_nodes(&self, graph: &CallGraph) -> Vec<bool> {
        graph.nodes().map(|node| self.reason(graph.function(node)).is_some()).collect()
    }

    pub(super) fn keep(&mut self, function: FunctionId) {
        let head = self.kin.head(function).index();
        (self.reasons[head], self.hosts[head]) = (None, None);
    }

    /// Set if only the system rule removes it, although it holds inlined code of the user's.
    pub(super) fn host(&self, function: FunctionId) -> Option<Host> {
        self.hosts[self.kin.head(function).index()]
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
