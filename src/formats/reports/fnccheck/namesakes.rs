//! Version 3 lists calls by name, and overloads and static functions share names.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::report::Report;
use crate::model::ColdSort;

/// If more rows than this share a name, an item is compared only with some whose calls are not all
/// assigned yet.
const MOST_COMPARED: usize = 64;

/// A caller or callee, as listed under the row `head`.
pub(super) struct ListedCall {
    pub head: usize,
    pub is_caller: bool,
    pub count: u64,
    pub name: BString,
}

impl ListedCall {
    /// The callee and the caller, if the item means `row`.
    fn ends(&self, row: usize) -> (usize, usize) {
        if self.is_caller { (self.head, row) } else { (row, self.head) }
    }
}

/// Turns items into arcs. If several rows have an item's name, it means the one that still has
/// unassigned calls, and whose time is closest to the caller's unexplained time.
pub(super) fn resolve(items: &[ListedCall], report: &mut Report) {
    let Report { rows, arcs, .. } = report;
    let mut rows_named: FxHashMap<&BString, Vec<usize>> = FxHashMap::default();
    for (index, row) in rows.iter().enumerate() {
        rows_named.entry(&row.name).or_default().push(index);
    }
    let mut calls_left: Vec<u64> = rows.iter().map(|row| row.calls).collect();
    let mut time_left: Vec<u64> =
        rows.iter().map(|row| row.inclusive.saturating_sub(row.own)).collect();
    let time_of = |callee: usize, count: u64| {
        (rows[callee].inclusive / rows[callee].calls.max(1)).saturating_mul(count)
    };

    // Items with a unique name come first, and then those whose head has the least unexplained
    // time.
    let mut items: Vec<&ListedCall> = items.iter().collect();
    items.cold_sort_by_key(|item| {
        (rows_named.get(&item.name).is_some_and(|rows| rows.len() > 1), time_left[item.head])
    });
    for item in items {
        let mut candidates = rows_named.get_mut(&item.name);
        if let Some(rows) = &mut candidates {
            while rows.len() > MOST_COMPARED && rows.pop_if(|row| calls_left[*row] == 0).is_some() {
            }
        }
        let compared =
            candidates.and_then(|rows| rows.rchunks(MOST_COMPARED).next()).unwrap_or_default();
        let is_partial = compared.len() == MOST_COMPARED;
        let mut fitting: Vec<_> = compared.iter().map(|&row| item.ends(row)).collect();
        for fits in [u64::ge, u64::eq] {
            let fits = |&(callee, _): &(usize, usize)| fits(&calls_left[callee], &item.count);
            if fitting.iter().any(fits) {
                fitting.retain(fits);
            }
        }
        let misfit = |&&(callee, caller): &&(usize, usize)| {
            (callee == caller, time_left[caller].abs_diff(time_of(callee, item.count)))
        };
        let (callee, caller) = match fitting.iter().min_by_key(misfit) {
            Some(&(callee, caller)) => (callee, Some(caller)),
            None if item.is_caller => (item.head, None),
            // The callee is hidden from the table.
            None => continue,
        };
        calls_left[callee] = calls_left[callee].saturating_sub(item.count);
        if let Some(caller) = caller.filter(|&caller| caller != callee) {
            time_left[caller] = time_left[caller].saturating_sub(time_of(callee, item.count));
        }
        let arc = arcs.entry((callee, caller)).or_default();
        arc.count = Some(arc.count.unwrap_or(0).saturating_add(item.count));
        arc.is_guess |= fitting.len() > 1 || is_partial;
    }
}
