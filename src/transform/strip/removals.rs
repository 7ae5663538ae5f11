//! Which functions the options remove, and why.

use super::{Patterns, Reason, StripOptions, owned};
use crate::graph::CallGraph;
use crate::model::{FunctionId, IndexSet, ObjectId, Part, Position, Profile, Symbols};
use crate::names::{
    Host, LEAST_LOST_SHARE, Owner, Ownership, Pattern, base_name, closest, has_lost_its_name,
    is_stand_in, is_state, nameless_shares, short_name,
};

pub(super) struct Removals {
    pub ownership: Ownership,
    /// By [family](crate::names::FunctionFamilies).
    reasons: Vec<Option<Reason>>,
    pub unmatched: Vec<(Pattern, Vec<String>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Object,
    File,
    Function,
    Any,
    /// What `--mine=PATTERN` names.
    Owned,
}

impl Target {
    fn covers(self, other: Self) -> bool {
        self == other || matches!(self, Self::Any | Self::Owned)
    }

    fn select(
        self,
        pattern: &Pattern,
        symbols: &Symbols,
        ownership: &Ownership,
    ) -> Vec<FunctionId> {
        if self == Self::Owned {
            return owned::select(pattern, symbols, ownership);
        }
        let matches = |kind, path: &[u8]| self.covers(kind) && pattern.matches_path(path);
        let objects: Vec<_> =
            symbols.objects().map(|id| matches(Self::Object, symbols.object(id))).collect();
        let files: Vec<_> =
            symbols.files().map(|id| matches(Self::File, symbols.file(id))).collect();
        let is_placed = |&id: &FunctionId| {
            objects[symbols.function(id).object.index()]
                || files[ownership.verdict(id).home.index()]
        };
        let mut found: Vec<_> = symbols.functions().filter(is_placed).collect();
        if self.covers(Self::Function) {
            found.extend(match found.is_empty() {
                true => pattern.select(symbols, symbols.functions()),
                false => pattern.select_strictly(symbols, symbols.functions()),
            });
        }
        if self == Self::Any && found.is_empty() {
            let is_named = |&id: &FunctionId| match ownership.of(id) {
                Owner::Package(package) => pattern.matches_path(ownership.package(package)),
                _ => false,
            };
            found.extend(symbols.functions().filter(is_named));
        }
        found
    }

    fn closest(self, pattern: &Pattern, symbols: &Symbols) -> Vec<String> {
        let objects = symbols.objects().skip(1).map(|id| symbols.object(id));
        let files = symbols.files().skip(1).map(|id| symbols.file(id));
        let paths = objects.filter(|_| self.covers(Self::Object));
        let paths = paths.chain(files.filter(|_| self.covers(Self::File)));
        let names = symbols.names().skip(1).filter(|_| self.covers(Self::Function));
        let names = names.map(|id| short_name(symbols.name(id)));
        closest(pattern, paths.map(|path| base_name(path).to_vec()).chain(names))
    }
}

impl Patterns {
    fn targeted(&self) -> impl Iterator<Item = (&Pattern, Target)> {
        [
            (&self.objects, Target::Object),
            (&self.files, Target::File),
            (&self.functions, Target::Function),
        ]
        .into_iter()
        .flat_map(|(patterns, target)| patterns.iter().map(move |it| (it, target)))
    }
}

impl Removals {
    pub(super) fn new(profile: &Profile, options: &StripOptions) -> Self {
        let symbols = &profile.symbols;
        let (ownership, mut unmatched) = (Ownership::new(symbols, &profile.parts), Vec::new());
        // By family: the first pattern that it matches under any of its names.
        let mut first_matches = |patterns: Vec<(&Pattern, Target)>| {
            let mut first =
                vec![None; if patterns.is_empty() { 0 } else { ownership.families.heads().len() }];
            for (pattern, target) in patterns {
                let found = target.select(pattern, symbols, &ownership);
                if found.is_empty() {
                    unmatched.push((pattern.clone(), target.closest(pattern, symbols)));
                }
                for function in found {
                    first[ownership.families.family(function)]
                        .get_or_insert_with(|| pattern.clone());
                }
            }
            first
        };
        let excepted = first_matches(options.except.iter().map(|it| (it, Target::Any)).collect());
        let owned = first_matches(options.owned.iter().map(|it| (it, Target::Owned)).collect());
        let kept = first_matches(options.keep.targeted().collect());
        let dropped = first_matches(options.drop.targeted().collect());

        let uses_system = options.removes_system();
        let reason = |(family, &id): (usize, &FunctionId)| {
            let matched = |first: &[Option<Pattern>]| first.get(family).cloned().flatten();
            match (matched(&dropped), ownership.of(id)) {
                _ if matched(&excepted).is_some() || is_stand_in(id, symbols) => None,
                _ if matched(&kept).is_none() && !kept.is_empty() => Some(Reason::NotKept),
                (Some(pattern), _) => Some(Reason::Dropped(pattern)),
                _ if is_state(id, symbols) => None,
                _ if !owned.is_empty() => matched(&owned).is_none().then_some(Reason::NotKept),
                (_, Owner::System(rule)) if uses_system => Some(Reason::System(rule)),
                (_, Owner::Package(it)) if options.mine => {
                    Some(Reason::Package(ownership.package(it).into()))
                }
                _ => None,
            }
        };
        let reasons = ownership.families.heads().iter().enumerate().map(reason).collect();
        Self { reasons, ownership, unmatched }
    }

    pub(super) fn of_functions(
        profile: &Profile,
        dropped_by: impl Fn(FunctionId) -> Option<Pattern>,
    ) -> Self {
        let ownership = Ownership::new(&profile.symbols, &profile.parts);
        let reason = |&head: &FunctionId| {
            dropped_by(head).filter(|_| !is_stand_in(head, &profile.symbols)).map(Reason::Dropped)
        };
        let reasons = ownership.families.heads().iter().map(reason).collect();
        Self { reasons, ownership, unmatched: Vec::new() }
    }

    pub(super) fn head(&self, function: FunctionId) -> FunctionId {
        self.ownership.families.head(function)
    }

    pub(super) fn reason(&self, function: FunctionId) -> Option<&Reason> {
        self.reasons[self.ownership.families.family(function)].as_ref()
    }

    pub(super) fn removed_nodes(&self, graph: &CallGraph) -> Vec<bool> {
        graph.nodes().map(|node| self.reason(graph.function(node)).is_some()).collect()
    }

    /// The objects of the user or of packages that have lost their names, and now lose the last sign
    /// of that. A diff would take their functions for gone.
    pub(super) fn objects_removed_nameless(
        &self,
        symbols: &Symbols,
        part: &Part,
    ) -> IndexSet<ObjectId> {
        let is_removed_nameless = |&function: &FunctionId| {
            self.reason(function).is_some()
                && !matches!(self.ownership.of(function), Owner::System(_))
                && has_lost_its_name(symbols, function)
        };
        let removed = part.bodies().map(|(function, _)| function).filter(is_removed_nameless);
        let mut objects: IndexSet<_> = removed.map(|id| symbols.function(id).object).collect();
        if !objects.is_empty() {
            let shares = nameless_shares(symbols, part);
            objects.retain(|object| shares[object] >= LEAST_LOST_SHARE);
            objects.sort_by_key(|&object| symbols.object(object));
        }
        objects
    }

    pub(super) fn keep(&mut self, function: FunctionId) {
        self.reasons[self.ownership.families.family(function)] = None;
    }

    /// Set if it goes only for being another's, although it holds inlined code of the user's.
    pub(super) fn host(&self, function: FunctionId) -> Option<Host> {
        let is_by_owner =
            matches!(self.reason(function), Some(Reason::System(_) | Reason::Package(_)));
        self.ownership.verdict(function).host.filter(|_| is_by_owner)
    }

    /// Whether a position in a removed function is the user's.
    pub(super) fn is_users_line(&self, function: FunctionId, at: Position) -> bool {
        self.host(function).is_some() && self.ownership.of_file(at.file) == Some(Owner::User)
    }
}
