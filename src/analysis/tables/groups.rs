//! Self cost by package, object, file or class.

use std::cmp::Reverse;

use crate::analysis::View;
use crate::model::{Body, ColdSort, IndexMap};
use crate::names::{Owner, class_of};

const USERS: &[u8] = b"(your code)";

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
                Owner::User => USERS.into(),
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

    /// The groups that have a node's self cost, each with its part by measure. The user's lines are
    /// the user's also where they were inlined into a library.
    pub fn shares(self, view: &View, node: usize) -> Vec<(Vec<u8>, Vec<u64>)> {
        let mut own = Vec::from_iter(view.measures.iter().map(|measure| measure.costs.own(node)));
        let is_host = self == Self::Package
            && view.ownership().verdict(view.graph.function(node)).host.is_some();
        let mut users = vec![0; own.len()];
        for (at, costs) in
            view.graph.body(node).filter(|_| is_host).into_iter().flat_map(Body::costs)
        {
            if view.ownership().of_file(at.file) == Some(Owner::User) {
                for ((users, own), cost) in users.iter_mut().zip(&mut own).zip(view.values(costs)) {
                    *users += cost.min(*own);
                    *own -= cost.min(*own);
                }
            }
        }
        let users = users.iter().any(|&cost| cost > 0).then(|| (USERS.into(), users));
        [(self.key(view, node), own)].into_iter().chain(users).collect()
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
    let mut groups = IndexMap::default();
    for node in view.graph.nodes() {
        for (name, costs) in by.shares(view, node) {
            let new = |name: &Vec<u8>| Group {
                name: name.clone(),
                members: Vec::new(),
                own: vec![0; costs.len()],
            };
            let Group { members, own, .. } = groups.entry(name).or_insert_with_key(new);
            members.push(node);
            own.iter_mut().zip(costs).for_each(|(sum, cost)| *sum = sum.saturating_add(cost));
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    sort_groups(&mut groups);
    groups
}

pub(super) fn sort_groups(groups: &mut [Group]) {
    groups.cold_sort_by(|a, b| (Reverse(a.own[0]), &a.name).cmp(&(Reverse(b.own[0]), &b.name)));
}
