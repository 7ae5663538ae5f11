//! Finding each function of one profile in another.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::analysis::View;
use crate::names::path_tail;

/// How many trailing components of the object's path and of the file's must agree, round by round.
const ROUNDS: [(usize, usize); 9] =
    [(usize::MAX, usize::MAX), (1, 4), (1, 3), (1, 2), (1, 1), (0, 2), (0, 1), (1, 0), (0, 0)];

/// Builds lie in different directories, so each round asks less of the paths, and pairs those
/// functions of one name that it can tell from all others still unpaired.
pub(super) fn pairs(old: &View, new: &View) -> Vec<(Option<usize>, Option<usize>)> {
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
