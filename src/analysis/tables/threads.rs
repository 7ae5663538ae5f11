//! The cost of each single thread.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::analysis::View;
use crate::model::{ColdSort, IndexMap, LabelSet, Part, Samples, Thread};
use crate::names::Pattern;

pub(crate) struct ThreadCost {
    pub thread: Thread,
    pub cost: u64,
    /// For `--thread`.
    pub pattern: Pattern,
}

/// Those with any cost, the costliest first. `view` is of the sum of `parts`.
pub(crate) fn threads(view: &View, parts: &[Part]) -> Vec<ThreadCost> {
    let mut costs: IndexMap<Thread, u64> = IndexMap::default();
    for part in parts {
        let metric = view.metric().for_part(part.header());
        let of_labels = Vec::from_iter(part.label_sets().iter().map(LabelSet::any_thread));
        let mut sums = vec![0_u64; of_labels.len()];
        for sample in part.samples().into_iter().flat_map(Samples::iter) {
            sums[sample.labels] = sums[sample.labels].saturating_add(metric.of(sample.costs));
        }
        // The cost that no sample has is without labels.
        sums[0] =
            sums[1..].iter().fold(metric.of(part.totals()), |rest, &it| rest.saturating_sub(it));
        for (thread, sum) in of_labels.into_iter().zip(sums) {
            if let Some(cost) = thread.map(|thread| costs.entry(thread).or_default()) {
                *cost = cost.saturating_add(sum);
            }
        }
    }
    let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
    costs.keys().for_each(|thread| *namesakes.entry(thread.shown_name()).or_default() += 1);
    let row = |(thread, cost): (Thread, u64)| {
        let pattern = Pattern::new(thread.as_argument(namesakes[&thread.shown_name()] > 1));
        ThreadCost { pattern, thread, cost }
    };
    let mut rows = Vec::from_iter(costs.into_iter().filter(|&(_, cost)| cost > 0).map(row));
    rows.cold_sort_by_key(|row| Reverse(row.cost));
    rows
}
