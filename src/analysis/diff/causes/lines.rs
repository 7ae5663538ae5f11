//! Comparing the lines of one function in two builds, between which an edit may have moved them.

use rustc_hash::FxHashMap;

use super::activity::{Activity, Calls};
use crate::analysis::View;
use crate::model::Position;
use crate::names::base_name;

/// The calls from one line to one function, in each profile that has them.
pub(super) type SitePair = [Option<(Position, Calls)>; 2];

/// Pairs the old and new sites from which a function calls another. `work_ratio` is how many times
/// more often the caller runs in the new profile.
pub(super) fn pair_sites(mut sides: [Vec<(Position, Calls)>; 2], work_ratio: f64) -> Vec<SitePair> {
    /// With more sites than this, they are paired in line order: similar figures would say little,
    /// and comparing all pairs is slow.
    const MOST_COMPARED: usize = 64;
    for sites in &mut sides {
        sites.sort_by_key(|(at, _)| at.line);
    }
    let [old, new] = sides;
    if old.len() == new.len() || old.len().min(new.len()) > MOST_COMPARED {
        let pair = |at| [old.get(at).copied(), new.get(at).copied()];
        return (0..old.len().max(new.len())).map(pair).collect();
    }
    let apart = |a: u64, b: u64| ((a as f64 * work_ratio + 1.0) / (b as f64 + 1.0)).ln().abs();
    let dissimilarity = |&(was, is): &(usize, usize)| {
        let ((old_site, old), (new_site, new)) = (old[was], new[is]);
        let figures = apart(old.count, new.count) + apart(old.cost, new.cost);
        ((figures * 10.0) as u64, old_site.line.abs_diff(new_site.line))
    };
    let mut candidates: Vec<_> =
        (0..old.len()).flat_map(|was| (0..new.len()).map(move |is| (was, is))).collect();
    candidates.sort_by_cached_key(dissimilarity);
    let [mut old, mut new] =
        [&old, &new].map(|sites| Vec::from_iter(sites.iter().copied().map(Some)));
    let mut pairs = Vec::new();
    for (was, is) in candidates {
        if old[was].is_some() && new[is].is_some() {
            pairs.push([old[was].take(), new[is].take()]);
        }
    }
    pairs.extend(old.into_iter().flatten().map(|site| [Some(site), None]));
    pairs.extend(new.into_iter().flatten().map(|site| [None, Some(site)]));
    pairs
}

/// The line of `subject` whose self cost differs most from `factor` times its cost in `other`, in
/// the direction of `sign`, and that difference. A line of the user's code is preferred to one that
/// was inlined from a library.
pub(super) fn most_changed(
    subject: (&View, &Activity),
    other: (&View, &Activity),
    factor: f64,
    sign: f64,
) -> Option<(Position, f64)> {
    let [ours, theirs] = [subject, other].map(|(view, activity)| {
        let file = |at: &Position| base_name(view.symbols.file(at.file));
        let mut extents: FxHashMap<&[u8], (u32, u32)> = FxHashMap::default();
        let mut costs: FxHashMap<(&[u8], u32), f64> = FxHashMap::default();
        for (at, cost) in activity.lines.iter().filter(|(at, _)| at.line > 0) {
            let (first, last) = extents.entry(file(at)).or_insert((at.line, at.line));
            (*first, *last) = (at.line.min(*first), at.line.max(*last));
            *costs.entry((file(at), at.line)).or_default() += *cost as f64;
        }
        (extents, costs)
    });
    // Lines above an edit keep their distance from the function's start, and lines below it keep
    // their distance from the function's end.
    let growth = |&(at, cost): &(Position, u64)| {
        let file = base_name(subject.0.symbols.file(at.file));
        let Some((ours, theirs_extent)) = ours.0.get(file).zip(theirs.0.get(file)) else {
            return cost as f64;
        };
        let moved = |from: u32, to: u32| at.line.wrapping_add(to).wrapping_sub(from);
        let lines = [moved(ours.0, theirs_extent.0), moved(ours.1, theirs_extent.1), at.line];
        let counterparts = lines.into_iter().filter_map(|line| theirs.1.get(&(file, line)));
        let differences = counterparts.map(|before| cost as f64 - factor * before);
        differences.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(cost as f64)
    };
    let grown = subject.1.lines.iter().map(|line| (line.0, sign * growth(line)));
    let largest = grown.clone().map(|(_, growth)| growth).fold(0.0, f64::max);
    let rank = |&(at, growth): &(Position, f64)| {
        let is_users = at.line > 0 && !subject.0.ownership().is_foreign(at.file);
        (is_users && growth > largest / 100.0, growth as i128)
    };
    grown.max_by_key(rank)
}
