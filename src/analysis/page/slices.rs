//! The sets of parts of a run without stacks that get tables.

use std::cmp::Reverse;

use super::Tags;
use crate::model::{ColdSort, IndexSet, Metric, Part};

/// The most wanted first: all parts, each track, and each part.
pub(crate) fn slices(parts: &[Part], tags: &Tags, metric: &Metric) -> Vec<Vec<usize>> {
    let cost = |&part: &usize| metric.for_part(parts[part].header()).of(parts[part].totals());
    let by_cost = |mut slices: Vec<Vec<usize>>| {
        let sum = |slice: &Vec<usize>| slice.iter().map(cost).fold(0, u64::saturating_add);
        slices.cold_sort_by_key(|slice| Reverse(sum(slice)));
        slices
    };
    let mut of_tracks = vec![Vec::new(); tags.tracks.len()];
    tags.all.iter().enumerate().for_each(|(part, tag)| of_tracks[tag.track].push(part));
    let of_parts = (0..parts.len()).map(|part| vec![part]).collect();
    let all = std::iter::once(Vec::from_iter(0..parts.len()));
    let slices: IndexSet<_> = all.chain(by_cost(of_tracks)).chain(by_cost(of_parts)).collect();
    slices.into_iter().collect()
}
