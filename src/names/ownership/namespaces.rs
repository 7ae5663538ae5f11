//! Telling a package's compiled function from the user's, when each has the other's lines inlined.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::by_name::namespaces;
use super::by_path::{Origin, Packages};
use super::lines::LineOwners;
use super::{Owner, PackageId};
use crate::model::{IndexMap, Symbols};
use crate::names::{Declaration, Keep};

/// The owner of each crate or outermost namespace: whoever has the files that most of its
/// functions start in.
#[derive(Default)]
pub(super) struct Namespaces(FxHashMap<BString, Owner>);

impl Namespaces {
    pub(super) fn new(symbols: &Symbols, files: &[Origin], packages: &Packages) -> Self {
        if packages.0.is_empty() {
            return Self::default();
        }
        let mut votes: FxHashMap<BString, IndexMap<Owner, usize>> = FxHashMap::default();
        // A crate has the name of its package.
        for (index, name) in packages.0.iter().enumerate() {
            let owner = Owner::Package(PackageId(index));
            votes.entry(name.replace("-", "_").into()).or_default().insert(owner, 0);
        }
        for function in symbols.functions().map(|id| symbols.function(id)) {
            let Origin::Of(owner @ (Owner::User | Owner::Package(_))) =
                files[function.file.index()]
            else {
                continue;
            };
            let short = Declaration::parse(symbols.name(function.name)).render(Keep::NAME);
            // `<A as B>::f` may be written by the owner of either.
            if let Some(namespace) = namespaces(&short).next().filter(|_| !short.starts_with(b"<"))
            {
                *votes.entry(namespace.into()).or_default().entry(owner).or_default() += 1;
            }
        }
        let majority_owner = |(namespace, votes): (BString, IndexMap<Owner, usize>)| {
            let winner =
                votes.into_iter().max_by_key(|&(owner, votes)| (votes, owner == Owner::User));
            Some((namespace, winner?.0))
        };
        Self(votes.into_iter().filter_map(majority_owner).collect())
    }

    /// The owner of a function that is not the system's, and that starts in a file of `origin`.
    pub(super) fn owner(&self, name: &[u8], origin: Origin, lines: &LineOwners) -> Owner {
        if self.0.is_empty() {
            return Owner::User;
        }
        let declaration = Declaration::parse(name);
        let short = declaration.render(Keep::NAME);
        let owners =
            namespaces(&short).filter_map(|namespace| self.0.get(namespace.as_bstr()).copied());
        let by_name = owners.min_by_key(|&owner| owner != Owner::User);
        let is_trait_method = short.starts_with(b"<");
        match origin {
            // C++ and Ruby let the user add to any namespace, but Rust does not.
            Origin::Of(Owner::User) => {
                let is_rust = !declaration.has_parameters() && lines.package.is_some();
                by_name.filter(|_| is_rust && !is_trait_method).unwrap_or(Owner::User)
            }
            Origin::Of(package @ Owner::Package(_)) => {
                let is_users = match by_name {
                    Some(Owner::User) => lines.user.is_some() || !is_trait_method,
                    _ => lines.user.is_some() && name == b"main",
                };
                if is_users { Owner::User } else { package }
            }
            _ => by_name
                .or(lines.package.filter(|_| lines.user.is_none()).map(Owner::Package))
                .unwrap_or(Owner::User),
        }
    }
}
