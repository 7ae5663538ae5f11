//! The figures of one scope, event and part, as `web/data.js` describes them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::layout::{Area, Layout};
use super::names::Names;
use crate::analysis::{Causes, Change, Diff, LineCosts, PageData, View};
use crate::graph::Amount;
use crate::model::{Marks, Unit};
use crate::names::printable;
use crate::render::causes::{cause, remarks};
use crate::render::diff::{extents, totals};
use crate::render::figures::counted;
use crate::render::title::{caveats, extent};
use crate::render::why::answer;
use crate::render::{ColorBy, Glyphs, Picture};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    total: u64,
    unit: (&'static str, u64),
    quantity: String,
    counts_calls: bool,
    has_shares: bool,
    extent: Vec<String>,
    notes: Vec<String>,
    functions: Vec<FunctionRow>,
    edges: Vec<(usize, usize, CallRow)>,
    paths: Vec<(usize, usize, u64, u64, i128)>,
    lines: Vec<LineRow>,
    answers: BTreeMap<usize, String>,
    other_answer: String,
    graph: Graph,
    comparison: Option<Comparison>,
}

/// Id, self cost, total, calls and flags.
type FunctionRow = (usize, u64, u64, u64, u8);

/// Cost, count and flags.
type CallRow = (Option<u64>, u64, u8);

/// Function, file, line, self cost, and the calls by callee.
type LineRow = (usize, usize, u32, u64, Vec<(usize, CallRow)>);

#[derive(Serialize)]
struct Graph {
    nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct GraphNode {
    #[serde(flatten)]
    area: Area,
    label: Vec<String>,
    heat: f32,
    members: Vec<usize>,
}

#[derive(Serialize)]
struct GraphEdge {
    caller: usize,
    callee: usize,
    bends: Vec<Area>,
    label: Vec<String>,
    weight: f32,
    dashed: bool,
}

#[derive(Serialize)]
struct Comparison {
    totals: String,
    causes: Vec<(usize, String, bool)>,
    remarks: Vec<String>,
    /// Id, the old self cost and total, and flags.
    old: Vec<(usize, u64, u64, u8)>,
}

/// The flags of a row, from the lowest bit on: its cost is an estimate, its count is one, and a third.
fn flags(cost: Option<Amount>, count: Amount, third: bool) -> u8 {
    u8::from(cost.is_some_and(|it| it.is_estimate))
        | u8::from(count.is_estimate) << 1
        | u8::from(third) << 2
}

impl Data {
    pub(super) fn new(page_data: &PageData, names: &mut Names) -> Self {
        let (view, costs) = (page_data.view, page_data.view.costs());
        let mut ids = vec![0; view.graph.nodes().len()];
        page_data.nodes.kept.iter().for_each(|&node| ids[node] = names.id(view, node));
        let function = |&node: &usize| {
            let (total, calls) = (costs.inclusive(node), view.calls(node));
            (
                ids[node],
                costs.own(node),
                total.value,
                calls.value,
                flags(Some(total), calls, view.lacks_calls(node)),
            )
        };
        let edge = |&index: &usize| {
            let (edge, cost, count) =
                (view.graph.edges()[index], costs.edge(index), view.calls_along(index));
            let flags = flags(cost, count, edge.marks.contains(Marks::THROUGH_REMOVED));
            (ids[edge.caller], ids[edge.callee], (cost.map(|it| it.value), count.value, flags))
        };
        let paths = page_data.paths.kept.iter().map(|it| {
            let growth = it.old_total.map_or(0, |old| i128::from(it.total) - i128::from(old));
            (it.parent.map_or(0, |parent| parent + 1), ids[it.node], it.own, it.total, growth)
        });
        let lines = page_data.lines.kept.iter().map(|&((node, file, line), ref costs)| {
            (
                ids[node],
                names.text(view.symbols.file(file)),
                line,
                costs.own[0],
                calls_of_line(costs, &ids),
            )
        });
        let has_callers = |node| {
            view.graph.topology().incoming(node).any(|it| view.graph.edges()[it].caller != node)
        };
        let answers = page_data
            .multipliers
            .iter()
            .map(|&(node, it)| (ids[node], answer(view, it, has_callers(node))));
        let quantity = printable(view.metric().event().quantity());
        Self {
            total: costs.total(),
            unit: match view.unit() {
                Unit::Count => ("count", 1),
                Unit::Time(nanoseconds) => ("time", nanoseconds),
                Unit::Memory(bytes) => ("memory", bytes),
            },
            quantity: if quantity == "Ir" { "instructions".into() } else { quantity.into() },
            counts_calls: view.graph.counts_calls(),
            has_shares: page_data.has_shares,
            extent: match &page_data.comparison { Some((diff, _)) => extents(diff), None => extent(view) },
            notes: caveats(view.part.header(), false).into_iter().chain(omissions(page_data)).collect(),
            functions: page_data.nodes.kept.iter().map(function).collect(),
            edges: page_data.edges.kept.iter().map(edge).collect(),
            paths: paths.collect(),
            lines: lines.collect(),
            answers: answers.collect(),
            other_answer: match view.graph.counts_calls() {
                true => "Where its calls multiply is left out of this page; callgrind-report --why says it.".into(),
                false => answer(view, None, true),
            },
            graph: Graph::new(page_data, names),
            comparison: page_data.comparison.as_ref().map(|(diff, causes)| Comparison::new(diff, causes, page_data, names)),
        }
    }
}

fn calls_of_line(costs: &LineCosts, ids: &[usize]) -> Vec<(usize, CallRow)> {
    let calls =
        costs.calls.iter().map(|(&callee, call)| (callee, call.costs.first().copied(), call.count));
    calls
        .map(|(callee, cost, count)| {
            (ids[callee], (cost.map(|it| it.value), count.value, flags(cost, count, false)))
        })
        .collect()
}

fn omissions(page_data: &PageData) -> Option<String> {
    let counts = [
        (page_data.nodes.left_out, "function"),
        (page_data.edges.left_out, "call"),
        (page_data.paths.left_out, "path"),
        (page_data.lines.left_out, "line"),
    ];
    let counts: Vec<_> = counts
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    (!counts.is_empty()).then(|| {
        format!("left out to keep the page small, the cheapest of each: {}", counts.join(", "))
    })
}

impl Graph {
    fn new(PageData { view, drawing, .. }: &PageData, names: &mut Names) -> Self {
        const MOST_MEMBERS: usize = 50;
        let picture = Picture::new(view, drawing, ColorBy::Own, None, None, &Glyphs::UNICODE);
        let layout = Layout::new(&picture);
        let nodes = picture.nodes.into_iter().zip(layout.nodes).zip(&drawing.shapes).map(
            |((node, area), shape)| {
                let members =
                    shape.members.iter().take(MOST_MEMBERS).map(|&it| names.id(view, it)).collect();
                GraphNode { area, label: node.label, heat: node.heat as f32, members }
            },
        );
        let edges = picture.edges.into_iter().zip(layout.bends).map(|(edge, bends)| GraphEdge {
            caller: edge.caller,
            callee: edge.callee,
            bends,
            label: edge.label,
            weight: edge.weight as f32,
            dashed: edge.is_dashed,
        });
        Self {
            nodes: nodes.collect(),
            edges: edges.collect(),
            notes: picture.title.into_iter().skip(1).take(1).collect(),
        }
    }
}

impl Comparison {
    fn new(diff: &Diff, causes: &Causes, page_data: &PageData, names: &mut Names) -> Self {
        const MOST_GONE: usize = 500;
        let mut id = |(view, node): (&View, usize)| names.id(view, node);
        let sentences = causes
            .named
            .iter()
            .map(|it| (id(it.function), cause(diff, it, str::to_owned), it.change > 0));
        let sentences = sentences.collect();
        let mut is_kept = vec![false; diff.new.graph.nodes().len()];
        page_data.nodes.kept.iter().for_each(|&node| is_kept[node] = true);
        let kept = diff.changes.iter().filter(|it| it.new.is_some_and(|it| is_kept[it.node]));
        let gone = diff.changes.iter().filter(|it| it.new.is_none()).take(MOST_GONE);
        let row = |change: &Change| {
            let old = change.old?;
            let flags = flags(Some(old.inclusive), Amount::default(), change.new.is_none());
            Some((id(diff.latest(change)), old.own, old.inclusive.value, flags))
        };
        Self {
            totals: totals(diff),
            causes: sentences,
            remarks: remarks(diff, causes),
            old: kept.chain(gone).filter_map(row).collect(),
        }
    }
}
