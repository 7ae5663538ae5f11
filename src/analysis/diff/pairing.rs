//! Finding each function of one profile in another.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use bstr::ByteSlice;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::View;
use crate::model::ColdSort;
use crate::names::{has_class_for_file, path_tail};

/// How many trailing components of the object's path and of the file's must agree, round by round.
const ROUNDS: [(usize, usize); 9] =
    [(usize::MAX, usize::MAX), (1, 4), (1, 3), (1, 2), (1, 1), (0, 2), (0, 1), (1, 0), (0, 0)];

/// Builds lie in different directories, so each round asks less of the paths, and pairs those
/// functions of one name that it can tell from all others still unpaired.
pub(super) fn pairs(old: &View, new: &View) -> Vec<(Option<usize>, Option<usize>)> {
    let mut unpaired: [Vec<usize>; 2] = [old, new].map(|view| view.graph.nodes().collect());
    let mut pairs = Vec::new();
    // `f:12` may have moved to where `f:20` was, so where all are still there, their order decides.
    let unmoved = unmoved_lines(&namesakes([old, new], &mut unpaired.clone()));
    pair_moved([old, new], &unmoved, &mut unpaired, &mut pairs);
    for (object_components, file_components) in ROUNDS {
        let key = |side: usize, node| {
            let (view, function) = ([old, new][side], [old, new][side].graph.function(node));
            let object = path_tail(view.symbols.object_of(function), object_components);
            (view.name(node), object, path_tail(view.symbols.file_of(function), file_components))
        };
        // Sorting takes a fraction of the memory of a table with these keys.
        let hashed =
            |(side, node)| (FxBuildHasher.hash_one(key(side, node)), side == 1, node as u32);
        let nodes = unpaired.iter_mut().enumerate();
        let nodes = nodes.flat_map(|(side, nodes)| {
            std::mem::take(nodes).into_iter().map(move |node| (side, node))
        });
        let mut candidates = Vec::from_iter(nodes.map(hashed));
        let key = |&(_, side, node): &(u64, bool, u32)| key(side.into(), node as usize);
        candidates.cold_sort_by(|a, b| a.0.cmp(&b.0).then_with(|| key(a).cmp(&key(b))));
        for alike in candidates.chunk_by(|a, b| a.0 == b.0 && key(a) == key(b)) {
            match *alike {
                [(_, false, old), (_, true, new)] => {
                    pairs.push((Some(old as usize), Some(new as usize)))
                }
                _ => alike
                    .iter()
                    .for_each(|&(_, side, node)| unpaired[usize::from(side)].push(node as usize)),
            }
        }
    }
    pair_by_line([old, new], &mut unpaired, &mut pairs);
    pair_overloads([old, new], &mut unpaired, &mut pairs);
    pair_moved([old, new], &unmoved, &mut unpaired, &mut pairs);
    pairs.extend(unpaired[0].iter().map(|&node| (Some(node), None)));
    pairs.extend(unpaired[1].iter().map(|&node| (None, Some(node))));
    pairs.sort_unstable();
    pairs
}

/// By a name without its place and by the base name of its file: on each side, more of the path, the
/// place and the node of each function of that name.
type Namesakes<'a> = FxHashMap<(&'a [u8], &'a [u8]), [Vec<(&'a [u8], Vec<u32>, usize)>; 2]>;

/// Takes those out of `nodes` whose name has a place, in any of the functions that share it.
fn namesakes<'a>(views: [&View<'a>; 2], nodes: &mut [Vec<usize>; 2]) -> Namesakes<'a> {
    let describe = |side: usize, node| {
        let view = views[side];
        let (name, place) = without_place(view.name(node));
        let file = view.symbols.file_of(view.graph.function(node));
        ((name, path_tail(file, 1)), (path_tail(file, 2), place, node))
    };
    let mut namesakes = Namesakes::default();
    for (side, nodes) in nodes.iter().enumerate() {
        let placed =
            nodes.iter().filter(|&&node| !without_place(views[side].name(node)).1.is_empty());
        namesakes.extend(placed.map(|&node| (describe(side, node).0, Default::default())));
    }
    for (side, nodes) in nodes.iter_mut().enumerate() {
        nodes.retain(|&node| {
            let (key, member) = describe(side, node);
            namesakes.get_mut(&key).map(|sides| sides[side].push(member)).is_none()
        });
    }
    namesakes
}

/// By file: the last line that has not moved, as a name shows whose functions are all where they were.
fn unmoved_lines<'a>(namesakes: &Namesakes<'a>) -> FxHashMap<&'a [u8], u32> {
    let mut lines = FxHashMap::default();
    for (&(_, file), sides) in namesakes {
        let [old, new] = sides.each_ref().map(|it| BTreeSet::from_iter(it.iter().map(|it| &it.1)));
        if let Some(&line) = old.last().and_then(|place| place.first()).filter(|_| old == new) {
            lines.entry(file).and_modify(|last: &mut u32| *last = line.max(*last)).or_insert(line);
        }
    }
    lines
}

/// Pairs the functions that are told apart by their lines, in each file that has as many of one
/// name on both sides. Above a line that has not moved, that is chance: samples or a selection have
/// caught different ones.
fn pair_moved(
    views: [&View; 2],
    unmoved: &FxHashMap<&[u8], u32>,
    unpaired: &mut [Vec<usize>; 2],
    pairs: &mut Vec<(Option<usize>, Option<usize>)>,
) {
    for ((_, file), [mut in_old, mut in_new]) in namesakes(views, unpaired) {
        let last = in_old.iter().chain(&in_new).filter_map(|(_, place, _)| place.first()).max();
        if last.is_some() && last >= unmoved.get(file) && in_old.len() == in_new.len() {
            in_old.cold_sort();
            in_new.cold_sort();
            pairs.extend(in_old.iter().zip(in_new).map(|(old, new)| (Some(old.2), Some(new.2))));
        } else {
            unpaired[0].extend(in_old.iter().map(|it| it.2));
            unpaired[1].extend(in_new.iter().map(|it| it.2));
        }
    }
}

/// Pairs `f` at line 12 with `f:12`. A name has its line only in a profile that caught a namesake.
fn pair_by_line(
    views: [&View; 2],
    unpaired: &mut [Vec<usize>; 2],
    pairs: &mut Vec<(Option<usize>, Option<usize>)>,
) {
    for mut sides in namesakes(views, unpaired).into_values() {
        for (side, other) in [(0, 1), (1, 0)] {
            let [(_, place, node)] = &sides[side][..] else { continue };
            let line = first_line(views[side], *node).filter(|_| place.is_empty());
            let is_there =
                |(_, place, _): &(_, Vec<u32>, _)| line.is_some_and(|it| place[..] == [it]);
            if let Some(found) = sides[other].iter().position(is_there) {
                let mut pair = [Some(sides[side].remove(0).2), Some(sides[other].remove(found).2)];
                pair.rotate_left(side);
                pairs.push(pair.into());
            }
        }
        for (unpaired, side) in unpaired.iter_mut().zip(sides) {
            unpaired.extend(side.iter().map(|it| it.2));
        }
    }
}

/// Pairs Java's `f` with the `f(int)` whose lines, or else whose total, are nearest. A method has its parameters only in a
/// profile that caught an overload.
fn pair_overloads(
    views: [&View; 2],
    unpaired: &mut [Vec<usize>; 2],
    pairs: &mut Vec<(Option<usize>, Option<usize>)>,
) {
    for (side, other) in [(0, 1), (1, 0)] {
        let mut overloads = FxHashMap::<_, Vec<usize>>::default();
        for &node in &unpaired[other] {
            let view = views[other];
            if let Some((name, _)) = view.name(node).split_once_str("(")
                && has_class_for_file(view.graph.function(node), view.symbols)
            {
                overloads.entry(name).or_default().push(node);
            }
        }
        let mut taken = FxHashSet::default();
        unpaired[side].retain(|&node| {
            let line = first_line(views[side], node).unwrap_or(0);
            let distance = |&it: &usize| {
                let cost = views[other].costs().inclusive(it).value;
                (
                    first_line(views[other], it).unwrap_or(0).abs_diff(line),
                    cost.abs_diff(views[side].costs().inclusive(node).value),
                )
            };
            let nearest = overloads
                .remove(views[side].name(node))
                .and_then(|it| it.into_iter().min_by_key(distance));
            if let Some(nearest) = nearest {
                taken.insert(nearest);
                let mut pair = [Some(node), Some(nearest)];
                pair.rotate_left(side);
                pairs.push(pair.into());
            }
            nearest.is_none()
        });
        unpaired[other].retain(|node| !taken.contains(node));
    }
}

fn first_line(view: &View, node: usize) -> Option<u32> {
    let mut lines = Vec::new();
    view.graph.body(node)?.visit_sites(|at| lines.push(at.line));
    lines.into_iter().filter(|&line| line > 0).min()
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
