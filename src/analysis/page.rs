//! All views of one part and event at once, cut to what a web page can hold.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::annotate::source::each_record;
use super::why::multipliers;
use super::{Causes, Diff, DrawOptions, Drawing, LineCosts, Multiplier, Order, Paths, View};
use crate::model::{FileId, FunctionId, IndexMap, IndexSet, Symbols};
use crate::names::Fold;

const MOST_FUNCTIONS: usize = 5_000;
const MOST_EDGES: usize = 12_000;
const MOST_PATHS: usize = 12_000;
const MOST_LINES: usize = 6_000;
const MOST_ANSWERS: usize = 800;

/// Limits the work for all `--why` answers. Each takes a pass over all stacks and over its chain of
/// callers, which may be the whole profile.
const EFFORT_FOR_ANSWERS: usize = 10_000_000;

/// In percent, as `callgrind2folded` has it.
const PATH_THRESHOLD: f64 = 0.01;

/// Two views of one profile: with folded names for its functions, and unfolded for its paths.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub folded: &'a View<'a>,
    pub unfolded: &'a View<'a>,
}

pub struct PathRow {
    pub parent: Option<usize>,
    pub node: usize,
    pub own: u64,
    /// Its self cost, plus the rows below it, plus the cost of the paths below it that were left
    /// out.
    pub total: u64,
    pub old_total: Option<u64>,
}

/// The costliest items of a list, and how many others were left out.
pub struct Truncated<T> {
    pub kept: Vec<T>,
    pub left_out: usize,
}

pub struct PageData<'a> {
    pub view: &'a View<'a>,
    pub nodes: Truncated<usize>,
    pub edges: Truncated<usize>,
    /// Each after its parent.
    pub paths: Truncated<PathRow>,
    pub has_shares: bool,
    /// By node, file and line.
    pub lines: Truncated<((usize, FileId, u32), LineCosts)>,
    pub drawing: Drawing,
    /// For the costliest nodes.
    pub multipliers: Vec<(usize, Option<Multiplier>)>,
    pub comparison: Option<(Diff<'a>, Causes<'a>)>,
}

impl<'a> PageData<'a> {
    /// `fold` makes the names of `unfolded` those of `folded`.
    pub fn new(views: Views<'a>, base: Option<Views<'a>>, fold: Fold) -> Self {
        let (view, costs) = (views.folded, views.folded.costs());
        let nodes = view.first(view.graph.nodes().collect(), Order::Total, MOST_FUNCTIONS);
        let is_kept: IndexSet<usize> = nodes.iter().copied().collect();
        let mut edges: Vec<_> = (0..view.graph.edges().len()).collect();
        edges.retain(|&edge| {
            [view.graph.edges()[edge].caller, view.graph.edges()[edge].callee]
                .iter()
                .all(|node| is_kept.contains(node))
        });
        edges.sort_by_key(|&edge| Reverse(costs.flow(edge).all()));
        edges.truncate(MOST_EDGES);

        let (mut paths, has_shares) = path_rows(views, fold);
        let diff = base.map(|base| Diff::new(base.folded, view, false, false));
        if let Some((base, diff)) = base.zip(diff.as_ref()) {
            add_old_totals(&mut paths, &path_rows(base, fold).0, diff);
        }
        let answered = nodes.iter().copied().take(MOST_ANSWERS);
        Self {
            view,
            edges: Truncated { left_out: view.graph.edges().len() - edges.len(), kept: edges },
            paths: costliest_paths(paths, &is_kept),
            has_shares,
            lines: costliest_lines(view, &is_kept),
            drawing: Drawing::new(view, &DrawOptions::usual(view)),
            multipliers: multipliers(view, answered, EFFORT_FOR_ANSWERS),
            nodes: Truncated { left_out: view.graph.nodes().len() - nodes.len(), kept: nodes },
            comparison: diff.map(|diff| {
                let causes = diff.causes();
                (diff, causes)
            }),
        }
    }
}

/// All paths by the nodes of the folded view, and whether their costs are shares.
fn path_rows(Views { folded, unfolded }: Views, fold: Fold) -> (Vec<PathRow>, bool) {
    fn identity(symbols: &Symbols, function: FunctionId) -> [&[u8]; 3] {
        [symbols.name_of(function), symbols.file_of(function), symbols.object_of(function)]
    }
    let paths = Paths::new(unfolded, fold, PATH_THRESHOLD);
    let nodes: FxHashMap<_, _> = folded
        .graph
        .nodes()
        .map(|node| (identity(folded.symbols, folded.graph.function(node)), node))
        .collect();
    let (mut rows, mut row_of): (Vec<PathRow>, Vec<Option<usize>>) = Default::default();
    for (parent, function, own) in paths.iter() {
        let parent = parent.and_then(|parent| row_of[parent]);
        // The placeholder frame of a cut has no node. Nor has a callee whose file or object the
        // reader could only fill in after folding. Its cost counts only in the total of its caller.
        let Some(&node) = nodes.get(&identity(&paths.symbols, function)) else {
            if let Some(parent) = parent {
                rows[parent].total += own;
            }
            row_of.push(parent);
            continue;
        };
        row_of.push(Some(rows.len()));
        rows.push(PathRow { parent, node, own, total: own, old_total: None });
    }
    for row in (0..rows.len()).rev() {
        if let PathRow { parent: Some(parent), total, .. } = rows[row] {
            rows[parent].total = rows[parent].total.saturating_add(total);
        }
    }
    (rows, paths.has_shares)
}

fn add_old_totals(rows: &mut [PathRow], old_rows: &[PathRow], diff: &Diff) {
    let pairs = diff.changes.iter().filter_map(|change| Some((change.old?.node, change.new?.node)));
    let successors: FxHashMap<usize, usize> = pairs.collect();
    let places: FxHashMap<_, _> = rows.iter().map(|row| (row.parent, row.node)).zip(0..).collect();
    for row in rows.iter_mut() {
        row.old_total = Some(0);
    }
    let mut place_of: Vec<Option<usize>> = Vec::new();
    for old in old_rows {
        let find = |parent| places.get(&(parent, *successors.get(&old.node)?)).copied();
        let place = old.parent.map_or_else(|| find(None), |parent| find(Some(place_of[parent]?)));
        if let Some(place) = place {
            rows[place].old_total = Some(old.total);
        }
        place_of.push(place);
    }
}

fn costliest_paths(rows: Vec<PathRow>, nodes: &IndexSet<usize>) -> Truncated<PathRow> {
    // A parent has at least the total of its child, and comes first.
    let mut ranks: Vec<_> = rows.iter().map(|row| Reverse(row.total)).zip(0..).collect();
    let first_left_out =
        (ranks.len() > MOST_PATHS).then(|| *ranks.select_nth_unstable(MOST_PATHS).1);
    let (mut kept, mut place_of) = (Vec::new(), Vec::<Option<usize>>::new());
    for (index, row) in rows.into_iter().enumerate() {
        let parent = row.parent.and_then(|parent| place_of[parent]);
        let is_kept = parent.is_some() == row.parent.is_some()
            && nodes.contains(&row.node)
            && first_left_out.is_none_or(|rank| (Reverse(row.total), index) < rank);
        place_of.push(is_kept.then_some(kept.len()));
        kept.extend(is_kept.then_some(PathRow { parent, ..row }));
    }
    Truncated { left_out: place_of.len() - kept.len(), kept }
}

fn costliest_lines(
    view: &View,
    nodes: &IndexSet<usize>,
) -> Truncated<((usize, FileId, u32), LineCosts)> {
    let mut lines: IndexMap<_, LineCosts> = IndexMap::default();
    each_record(view, |node, at, own, call| {
        if at.line > 0 && at.file != FileId::UNKNOWN && nodes.contains(&node) {
            let costs = lines.entry((node, at.file, at.line)).or_default();
            costs.add_own(view, node, own);
            if let Some((callee, call)) = call
                && nodes.contains(&callee)
            {
                costs.add_call(callee, call);
            }
        }
    });
    lines.sort_by_cached_key(|_, costs| {
        let calls = costs.calls.values().filter_map(|call| call.costs.first());
        Reverse(calls.map(|cost| cost.value).fold(costs.own[0], u64::saturating_add))
    });
    Truncated {
        left_out: lines.len().saturating_sub(MOST_LINES),
        kept: lines.into_iter().take(MOST_LINES).collect(),
    }
}
