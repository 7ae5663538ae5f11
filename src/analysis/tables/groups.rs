//! Self cost by package, object, file or class.

use std::cmp::Reverse;

use crate::analysis::View;
use crate::model::IndexMap;
use crate::names::{Owner, class_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GroupBy {
    Package,
    Object,
    File,
    Class,
}

impl GroupBy {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Package => "package",
            Self::Object => "object",
            Self::File => "file",
            Self::Class => "class",
        }
    }

    /// The name of the group that a node is in.
    pub fn key(self, view: &View, node: usize) -> Vec<u8> {
        let function = view.graph.function(node);
        match self {
            Self::Package => match view.owner(node) {
                Owner::User => b"(your code)".into(),
                Owner::Package(package) => view.ownership().package(package).to_vec(),
                Owner::System(_) => b"(system)".into(),
            },
            Self::Object => view.symbols.object_of(function).to_vec(),
            Self::File => view.symbols.file_of(function).to_vec(),
            Self::Class => Some(class_of(view.symbols, function))
                .filter(|scope| !scope.is_empty())
                .unwrap_or_else(|| b"(global)".into()),
        }
    }
}

pub struct Group {
    pub name: Vec<u8>,
    pub members: Vec<usize>,
    /// By measure.
    pub own: Vec<u64>,
}

/// Those with most self cost come first.
pub fn groups(view: &View, by: GroupBy) -> Vec<Group> {
    let mut members: IndexMap<Vec<u8>, Vec<usize>> = IndexMap::default();
    view.graph.nodes().for_each(|node| members.entry(by.key(view, node)).or_default().push(node));
    let group = |(name, members): (Vec<u8>, Vec<usize>)| {
        let sums = view.measures.iter().map(|measure| {
            members.iter().map(|&node| measure.costs.own(node)).fold(0, u64::saturating_add)
        });
        Group { name, own: sums.collect(), members }
    };
    let mut groups: Vec<Group> = members.into_iter().map(group).collect();
    sort_groups(&mut groups);
    groups
}

pub(super) fn sort_groups(groups: &mut [Group]) {
    groups.sort_by(|a, b| (Reverse(a.own[0]), &a.name).cmp(&(Reverse(b.own[0]), &b.name)));
}
