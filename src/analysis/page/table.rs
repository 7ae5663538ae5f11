//! Every function, call, line and path of a run without stacks, with the totals that we found.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::Numbering;
use super::outline::Outline;
use crate::analysis::annotate::source::each_record;
use crate::analysis::{LineCosts, Paths, View};
use crate::graph::{Amount, Direction};
use crate::model::{
    CanonicalOrder, ColdSort, Detail, FileId, FunctionId, Grouping, IndexMap, Marks, Metric,
    Overflow, Part, Profile, SampleDetail, Topic,
};
use crate::names::Fold;
use crate::transform::{FoldOptions, fold_parts};

/// In percent, as `callgrind2folded` has it.
const PATH_THRESHOLD: f64 = 0.01;

/// For one event. All ids are the numbers of the page.
pub(crate) struct Table {
    pub total: Amount,
    pub counts_calls: bool,
    pub functions: Vec<FunctionRow>,
    /// By caller.
    pub calls: Vec<(FunctionId, CallRow)>,
    /// By function, file and line.
    pub lines: Vec<LineRow>,
    /// In preorder.
    pub paths: Vec<PathRow>,
    /// Whether the cost of any path is a guess.
    pub has_shares: bool,
}

pub(crate) struct FunctionRow {
    pub function: FunctionId,
    pub own: Amount,
    pub inclusive: Amount,
    pub calls: Amount,
    pub lacks_calls: bool,
    /// The cost of the calls to it, against that of itself and its own calls. They differ where a call
    /// lasts from one dump into the next.
    pub balance: Ordering,
}

pub(crate) struct CallRow {
    pub callee: FunctionId,
    /// Calls that only recurse have none.
    pub cost: Option<Amount>,
    pub count: Amount,
    pub through_removed: bool,
}

pub(crate) struct LineRow {
    pub function: FunctionId,
    pub file: FileId,
    pub line: u32,
    pub own: u64,
    pub calls: Vec<CallRow>,
}

#[derive(Clone, Default)]
pub(crate) struct PathRow {
    /// How many levels it is higher than a child of the path before it would be.
    pub rise: u32,
    pub function: FunctionId,
    pub own: u64,
}

impl Table {
    /// One for each of `metrics`, of the sum of some parts.
    pub(crate) fn of_slice(
        profile: &Profile,
        slice: &[usize],
        metrics: &[Metric],
        folding: FoldOptions,
        numbering: &Numbering,
    ) -> Result<Vec<Self>, Overflow> {
        let sum = |fold, detail| {
            let (grouping, samples) = (Grouping::Sum, Some(SampleDetail::NONE));
            let options = FoldOptions { fold, detail, grouping, samples, ..folding };
            let parts: Vec<&Part> = slice.iter().map(|&part| &profile.parts[part]).collect();
            fold_parts(&profile.symbols, &parts, &options, CanonicalOrder::of_ids(&profile.symbols))
        };
        // Levels and contexts tell paths apart, so they are joined only once those are known.
        let (early, late) = folding.fold.around_paths();
        let (folded, unfolded) =
            rayon::join(|| sum(folding.fold, Detail::Line), || sum(early, Detail::Function));
        let mut forms = [folded?, unfolded?];
        if slice.len() < profile.parts.len() {
            // Views mark more figures in a selection.
            forms[0].parts[0].add_note(Topic::Selected, b"some parts");
        }
        let table = |metric: &Metric| {
            let [folded, unfolded] = forms.each_ref().map(|Profile { symbols, parts }| {
                View::new(symbols, &parts[0], vec![metric.for_part(parts[0].header())], false)
            });
            Self::new(&folded, &Paths::new(&unfolded, late, PATH_THRESHOLD), numbering)
        };
        Ok(metrics.par_iter().map(table).collect())
    }

    fn new(view: &View, paths: &Paths, numbering: &Numbering) -> Self {
        let numbers: Vec<_> = view.graph.nodes().map(|node| numbering.node(view, node)).collect();
        let flow = |node, direction| {
            let edges = view.graph.topology().onward(node, direction);
            edges.map(|(edge, _)| view.costs().flow(edge).all()).fold(0, u64::saturating_add)
        };
        let function = |node| FunctionRow {
            function: numbers[node],
            own: view.own(node),
            inclusive: view.costs().inclusive(node),
            calls: view.calls(node),
            lacks_calls: view.lacks_calls(node),
            balance: flow(node, Direction::Incoming)
                .cmp(&view.costs().own(node).saturating_add(flow(node, Direction::Outgoing))),
        };
        let mut functions: Vec<_> = view.graph.nodes().map(function).collect();
        functions.cold_sort_by_key(|row| row.function.index());
        let calls = view.graph.edges().iter().enumerate().map(|(index, edge)| {
            let call = CallRow {
                callee: numbers[edge.callee],
                cost: view.costs().edge(index),
                count: view.calls_along(index),
                through_removed: edge.marks.contains(Marks::THROUGH_REMOVED),
            };
            (numbers[edge.caller], call)
        });
        let mut calls: Vec<_> = calls.collect();
        calls.cold_sort_by_key(|(caller, call)| (caller.index(), call.callee.index()));
        Self {
            total: view.total(&view.measures[0]),
            counts_calls: view.graph.counts_calls(),
            functions,
            calls,
            lines: lines(view, &numbers, numbering),
            paths: path_rows(paths, numbering),
            has_shares: paths.has_shares,
        }
    }
}

/// A function without any known line has no rows, since they would only repeat its calls.
fn lines(view: &View, numbers: &[FunctionId], numbering: &Numbering) -> Vec<LineRow> {
    let mut lines: IndexMap<_, LineCosts> = IndexMap::default();
    let mut has_lines = vec![false; numbers.len()];
    each_record(view, |node, at, own, call| {
        has_lines[node] |= at.line > 0;
        let costs = lines.entry((node, at.file, at.line)).or_default();
        costs.add_own(view, node, own);
        if let Some((callee, call)) = call {
            costs.add_call(callee, call);
        }
    });
    let row = |((node, file, line), costs): ((usize, _, _), LineCosts)| {
        let calls = costs.calls.into_iter().map(|(callee, call)| CallRow {
            callee: numbers[callee],
            cost: call.costs.first().copied(),
            count: call.count,
            through_removed: false,
        });
        let (function, file) = (numbers[node], numbering.file(view.symbols, file));
        let own = costs.own.first().copied().unwrap_or(0);
        LineRow { function, file, line, own, calls: calls.collect() }
    };
    let mut rows: Vec<_> =
        lines.into_iter().filter(|((node, ..), _)| has_lines[*node]).map(row).collect();
    rows.cold_sort_by_key(|row| (row.function.index(), row.file.index(), row.line));
    rows
}

fn path_rows(paths: &Paths, numbering: &Numbering) -> Vec<PathRow> {
    let number = |function| numbering.function(&paths.symbols, function, Fold::default());
    let numbers: Vec<_> = paths.symbols.functions().map(number).collect();
    let parents: Vec<_> = paths.iter().map(|(parent, ..)| parent).collect();
    let outline = Outline::new(parents.len(), |path| parents[path]);
    let rows = paths.iter().map(|(_, function, own)| PathRow {
        rise: 0,
        function: numbers[function.index()],
        own,
    });
    let mut rows = outline.arrange(rows);
    rows.iter_mut().zip(outline.rises).for_each(|(row, rise)| row.rise = rise);
    rows
}
