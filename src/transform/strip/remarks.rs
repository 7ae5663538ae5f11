//! What a user should hear when a strip leaves more, or less, than they may expect.

use std::collections::BTreeSet;

use bstr::BString;

use super::{Charge, StripOptions};
use crate::model::{Part, Profile, Symbols};
use crate::names::{Ambiguity, Context, FunctionFamilies, Owner, Ownership, is_stand_in};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remark {
    NothingRemoved,
    /// Most of the functions that are left, or of their cost.
    MostlyPackages,
    NothingOfTheUsers,
    /// Nearly all cost has no caller that was taken for the user's.
    LittleOfTheUsers,
    /// Callbacks are a guess in a Rust program whose names Valgrind has demangled.
    JoinedInstances,
    PackagesMayStay(Ambiguity),
    /// These packages were taken for the user's.
    GuessedJava(BTreeSet<BString>),
}

pub(super) fn of(
    stripped: &Profile,
    ownership: &Ownership,
    options: &StripOptions,
    removed: usize,
) -> Vec<Remark> {
    let firsts = stripped.parts.iter().filter_map(|part| part.totals().first());
    let all: u128 = firsts.map(|&it| u128::from(it)).sum();
    let stands_in = ownership.families.heads().iter().map(|&it| is_stand_in(it, &stripped.symbols));
    let stands_in = Vec::from_iter(stands_in);
    // The number and the self cost of the functions that are left.
    let (mut packages, mut others) = ([0_u128; 2], [0, all]);
    for (function, body) in stripped.parts.iter().flat_map(Part::bodies) {
        let cost = || body.self_cost().first().map_or(0, |&it| u128::from(it));
        // Only stand-ins are newer than the families.
        if ownership.families.find(function).is_none_or(|family| stands_in[family]) {
            others[1] -= cost();
        } else if matches!(ownership.of(function), Owner::Package(_)) {
            let cost = cost();
            (packages, others[1]) = ([packages[0] + 1, packages[1] + cost], others[1] - cost);
        } else {
            others[0] += 1;
        }
    }
    let is_mostly_packages = packages.iter().zip(others).any(|(&theirs, others)| theirs > others);
    let is_selected = stripped.parts.iter().any(|part| part.header().is_selected());
    let is_little = others[0] > 0 && 100 * (packages[1] + others[1]) < all && !is_selected;
    let guesses = options.mine && options.owned.is_empty();
    let remarks = [
        (removed == 0).then_some(Remark::NothingRemoved),
        (!options.mine && is_mostly_packages).then_some(Remark::MostlyPackages),
        (guesses && removed > 0 && packages[0] + others[0] == 0)
            .then_some(Remark::NothingOfTheUsers),
        (guesses && is_little && options.charge == Charge::Caller)
            .then_some(Remark::LittleOfTheUsers),
        ownership.ambiguity.filter(|_| guesses && others[0] > 0).map(Remark::PackagesMayStay),
        (guesses && !ownership.java_projects.is_empty())
            .then(|| Remark::GuessedJava(ownership.java_projects.clone())),
    ];
    remarks.into_iter().flatten().collect()
}

/// Valgrind drops the hash that tells the instances of a Rust generic apart.
pub(super) fn has_joined_instances(symbols: &Symbols, families: &FunctionFamilies) -> bool {
    let mut names =
        families.heads().iter().map(|&head| Context::parse(symbols.name_of(head)).function);
    names.any(|name| name == b"std::rt::lang_start::{{closure}}")
}
