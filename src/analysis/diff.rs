//! Two profiles side by side.

use std::cmp::Reverse;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::View;
use crate::graph::Amount;
use crate::names::path_tail;

/// One function in one of the profiles.
#[derive(Clone, Copy)]
pub struct Figures {
    pub node: usize,
    pub own: u64,
    pub inclusive: Amount,
    pub calls: u64,
}

/// A function that is in one profile at least.
pub struct Change {
    pub old: Option<Figures>,
    pub new: Option<Figures>,
}

pub struct Diff<'a> {
    pub old: &'a View<'a>,
    pub new: &'a View<'a>,
    pub compares_inclusive: bool,
    /// The largest comes first.
    pub changes: Vec<Change>,
}

impl<'a> Diff<'a> {
    pub fn new(old: &'a View<'a>, new: &'a View<'a>, compares_inclusive: bool) -> Self {
        let figures = |view: &View, node| {
            let (costs, calls) = (view.costs(), view.graph.calls(node));
            Figures { node, own: costs.own(node), inclusive: costs.inclusive(node), calls }
        };
        let change = |(in_old, in_new): (Option<usize>, Option<usize>)| Change {
            old: in_old.map(|node| figures(old, node)),
            new: in_new.map(|node| figures(new, node)),
        };
        let mut diff = Self { old, new, compares_inclusive, changes: Vec::new() };
        let mut changes: Vec<Change> = pairs(old, new).into_iter().map(change).collect();
        changes.sort_by_cached_key(|change| {
            let (view, node) = diff.latest(change);
            (Reverse((diff.growth(change).abs(), change.growth_in_calls().abs())), view.name(node))
        });
        diff.changes = changes;
        diff
    }

    /// The cost that is compared.
    pub fn cost(&self, figures: Option<Figures>) -> Amount {
        let cost = |it: Figures| {
            if self.compares_inclusive { it.inclusive } else { Amount::measured(it.own) }
        };
        figures.map(cost).unwrap_or_default()
    }

    pub fn growth(&self, change: &Change) -> i128 {
        i128::from(self.cost(change.new).value) - i128::from(self.cost(change.old).value)
    }

    pub fn growth_of_total(&self) -> i128 {
        i128::from(self.new.costs().total()) - i128::from(self.old.costs().total())
    }

    /// Infinite where a total of 0 has grown.
    pub fn growth_in_percent(&self) -> f64 {
        match self.growth_of_total() {
            0 => 0.0,
            growth => 100.0 * growth as f64 / self.old.costs().total() as f64,
        }
    }

    /// The function in the new profile, or in the old one if it is gone.
    pub fn latest(&self, change: &Change) -> (&'a View<'a>, usize) {
        let in_new = change.new.map(|figures| (self.new, figures.node));
        in_new
            .or(change.old.map(|figures| (self.old, figures.node)))
            .expect("it is in one at least")
    }
}

impl Change {
    pub fn growth_in_calls(&self) -> i128 {
        let calls = |figures: Option<Figures>| figures.map_or(0, |it| i128::from(it.calls));
        calls(self.new) - calls(self.old)
    }
}

/// How many trailing components of the object's path and of the file's must agree, round by round.
const ROUNDS: [(usize, usize); 9] =
    [(usize::MAX, usize::MAX), (1, 4), (1, 3), (1, 2), (1, 1), (0, 2), (0, 1), (1, 0), (0, 0)];

/// Builds lie in different directories, so each round asks less of the paths, and pairs those
/// functions of one name that it can tell from all others still unpaired.
fn pairs(old: &View, new: &View) -> Vec<(Option<usize>, Option<usize>)> {
    let mut unpaired: [Vec<usize>; 2] = [old, new].map(|view| view.graph.nodes().collect());
    let mut pairs = Vec::new();
    // `f:12` may have moved to where `f:20` was, so where all are still there, their order decides.
    pair_moved([old, new], &mut unpaired, &mut pairs);
    for (object_components, file_components) in ROUNDS {
        let mut candidates: FxHashMap<_, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, view) in [old, new].into_iter().enumerate() {
            for node in unpaired[side].drain(..) {
                let function = view.graph.function(node);
                let object = path_tail(view.symbols.object_of(function), object_components);
                let file = path_tail(view.symbols.file_of(function), file_components);
                candidates.entry((view.name(node), object, file)).or_default()[side].push(node);
            }
        }
        for [in_old, in_new] in candidates.into_values() {
            if let ([old], [new]) = (&in_old[..], &in_new[..]) {
                pairs.push((Some(*old), Some(*new)));
            } else {
                unpaired[0].extend(in_old);
                unpaired[1].extend(in_new);
            }
        }
    }
    pair_moved([old, new], &mut unpaired, &mut pairs);
    pairs.extend(unpaired[0].iter().map(|&node| (Some(node), None)));
    pairs.extend(unpaired[1].iter().map(|&node| (None, Some(node))));
    pairs.sort_unstable();
    pairs
}

/// Pairs the functions that are told apart by their lines, in each file that has as many of one
/// name on both sides.
fn pair_moved(
    views: [&View; 2],
    unpaired: &mut [Vec<usize>; 2],
    pairs: &mut Vec<(Option<usize>, Option<usize>)>,
) {
    let mut namesakes: FxHashMap<_, [Vec<_>; 2]> = FxHashMap::default();
    for (side, view) in views.into_iter().enumerate() {
        for node in unpaired[side].drain(..) {
            let (name, place) = without_place(view.name(node));
            let file = view.symbols.file_of(view.graph.function(node));
            let key = (name, path_tail(file, 1));
            namesakes.entry(key).or_default()[side].push((path_tail(file, 2), place, node));
        }
    }
    for [mut in_old, mut in_new] in namesakes.into_values() {
        let has_places = in_old.iter().chain(&in_new).any(|(_, place, _)| !place.is_empty());
        if has_places && in_old.len() == in_new.len() {
            in_old.sort();
            in_new.sort();
            pairs.extend(in_old.iter().zip(in_new).map(|(old, new)| (Some(old.2), Some(new.2))));
        } else {
            unpaired[0].extend(in_old.iter().map(|it| it.2));
            unpaired[1].extend(in_new.iter().map(|it| it.2));
        }
    }
}

/// The name of `f:12` or `f:12:5`, and its line and column.
fn without_place(mut name: &[u8]) -> (&[u8], Vec<u32>) {
    let mut place = Vec::new();
    while let Some((rest, digits)) = name.rsplit_once_str(":").filter(|_| place.len() < 2)
        && let Some(number) = digits.to_str().ok().and_then(|it| it.parse().ok())
    {
        place.insert(0, number);
        name = rest;
    }
    (name, place)
}
