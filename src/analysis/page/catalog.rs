//! The functions and files of a page, under numbers that hold for both runs and both scopes.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use crate::analysis::call_tree::paths::Cut;
use crate::analysis::{Diff, GroupBy, View};
use crate::model::{FileId, Function, FunctionId, IndexSet, Position, Stacks, Symbols};
use crate::names::{Fold, Owner};

const GROUPINGS: [GroupBy; 4] = [GroupBy::Package, GroupBy::Object, GroupBy::File, GroupBy::Class];

#[derive(Default)]
pub(crate) struct Catalog {
    /// Their ids are the numbers of the page.
    pub symbols: Symbols,
    /// A frame that stands for paths that were cut has none.
    pub entries: FxHashMap<FunctionId, Entry>,
    pub group_names: IndexSet<Vec<u8>>,
    /// The files of libraries and of the system.
    pub foreign_files: FxHashSet<FileId>,
}

pub(crate) struct Entry {
    pub owner: Owner,
    pub home: FileId,
    /// Its package, object, file and class, as indexes into the names of groups.
    pub groups: [usize; 4],
    /// Whether it is in all code. Stripping makes up the others, and no pattern selects those.
    pub is_recorded: bool,
}

/// The page's numbers for one run in one scope, by names, so that they serve any form of that run.
#[derive(Default)]
pub(crate) struct Numbering<'a> {
    functions: FxHashMap<[&'a [u8]; 3], FunctionId>,
    /// For cuts, and for a callee whose file or object is known only after folding.
    names: FxHashMap<Cow<'a, [u8]>, FunctionId>,
    files: FxHashMap<&'a [u8], FileId>,
}

impl Catalog {
    pub(crate) fn add_run<'a>(&mut self, view: &View<'a>, scope: Scope) -> Numbering<'a> {
        let numbers = view.graph.nodes().map(|node| self.add_function(view, node, scope)).collect();
        self.numbering(view, numbers)
    }

    /// A function of the old run gets the number of the one that it has become.
    pub(crate) fn add_old_run<'a>(
        &mut self,
        old: &View<'a>,
        (new, in_new): (&View, &Numbering),
        scope: Scope,
    ) -> Numbering<'a> {
        let diff = Diff::new(old, new, false, false);
        let pairs = diff.changes.iter().filter_map(|change| change.old.zip(change.new));
        let successors: FxHashMap<usize, FunctionId> =
            pairs.map(|(old, successor)| (old.node, in_new.node(new, successor.node))).collect();
        let moved = self.moved_groups(old, &successors, in_new);
        let number = |node| {
            successors.get(&node).copied().unwrap_or_else(|| {
                let gone = self.add_function(old, node, scope);
                let groups = self.entries.get_mut(&gone).map(|entry| &mut entry.groups);
                for group in groups.into_iter().flatten() {
                    *group = moved.get(group).copied().unwrap_or(*group);
                }
                gone
            })
        };
        let numbers = old.graph.nodes().map(number).collect();
        self.numbering(old, numbers)
    }

    /// A file or an object may have moved with its build, and then its functions lead to it.
    fn moved_groups(
        &mut self,
        old: &View,
        successors: &FxHashMap<usize, FunctionId>,
        in_new: &Numbering,
    ) -> FxHashMap<usize, usize> {
        let groups_of = |function| self.entries[function].groups;
        let kept: FxHashSet<usize> = in_new.functions.values().flat_map(groups_of).collect();
        let mut moved = FxHashMap::default();
        for node in old.graph.nodes() {
            let Some(successor) = successors.get(&node) else { continue };
            for (from, to) in self.groups(old, node).into_iter().zip(self.entries[successor].groups)
            {
                if !kept.contains(&from) {
                    moved.entry(from).or_insert(to);
                }
            }
        }
        moved
    }

    fn groups(&mut self, view: &View, node: usize) -> [usize; 4] {
        GROUPINGS.map(|by| self.group_names.insert_full(by.key(view, node)).0)
    }

    fn add_function(&mut self, view: &View, node: usize, scope: Scope) -> FunctionId {
        let (from, id) = (view.symbols, view.graph.function(node));
        let function = Function {
            object: self.symbols.add_object(from.object_of(id)),
            file: self.symbols.add_file(from.file_of(id)),
            name: self.symbols.add_name(from.name_of(id)),
        };
        let number = self.symbols.add_function(function);
        if !self.entries.contains_key(&number) {
            let verdict = view.ownership().verdict(id);
            let entry = Entry {
                owner: verdict.owner,
                home: self.symbols.add_file(from.file(verdict.home)),
                groups: self.groups(view, node),
                is_recorded: scope == Scope::All,
            };
            self.entries.insert(number, entry);
        }
        number
    }

    /// `numbers` are by node.
    fn numbering<'a>(&mut self, view: &View<'a>, numbers: Vec<FunctionId>) -> Numbering<'a> {
        let mut numbering = Numbering::default();
        for (node, number) in view.graph.nodes().zip(numbers) {
            let identity @ [name, ..] = identity(view.symbols, view.graph.function(node));
            numbering.functions.insert(identity, number);
            numbering.names.entry(name.into()).or_insert(number);
        }
        for cut in Cut::ALL {
            let name = self.symbols.add_name(cut.name().as_bytes());
            let number = self.symbols.add_function(Function { name, ..Function::default() });
            numbering.names.insert(cut.name().into_bytes().into(), number);
        }
        for file in used_files(view) {
            let path = view.symbols.file(file);
            let number = self.symbols.add_file(path);
            numbering.files.insert(path, number);
            self.foreign_files.extend(view.ownership().is_foreign(file).then_some(number));
        }
        numbering
    }
}

/// The symbols may hold more: what a selection has left out, which must not get into the page.
fn used_files(view: &View) -> IndexSet<FileId> {
    let of_bodies = view.part.bodies().flat_map(|(_, body)| body.files());
    let frames = view.part.stacks().into_iter().flat_map(Stacks::frames);
    of_bodies.chain(frames.map(|frame| frame.position.file)).collect()
}

fn identity(symbols: &Symbols, function: FunctionId) -> [&[u8]; 3] {
    [symbols.name_of(function), symbols.file_of(function), symbols.object_of(function)]
}

impl Numbering<'_> {
    /// `fold` gives the function the name that it has in the page.
    pub(super) fn function(&self, symbols: &Symbols, id: FunctionId, fold: Fold) -> FunctionId {
        let [name, file, object] = identity(symbols, id);
        let name = fold.apply(name);
        let number = self.functions.get(&[&name[..], file, object]).copied();
        number.or_else(|| self.names.get(&name[..]).copied()).unwrap_or(FunctionId::UNKNOWN)
    }

    pub(crate) fn node(&self, view: &View, node: usize) -> FunctionId {
        self.function(view.symbols, view.graph.function(node), Fold::default())
    }

    pub(crate) fn file(&self, symbols: &Symbols, file: FileId) -> FileId {
        self.files.get(&**symbols.file(file)).copied().unwrap_or(FileId::UNKNOWN)
    }

    pub(super) fn position(&self, symbols: &Symbols, at: Position) -> Position {
        Position::at_line(self.file(symbols, at.file), at.line)
    }
}
