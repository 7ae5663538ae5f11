//! The call graph as `web/views/graph.js` draws it: placed boxes, with room for any figures.

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::flags::{call_flags, function_flags};
use super::layout::{Area, Arrow, Layout, Size};
use crate::analysis::page::Numbering;
use crate::analysis::{Drawing, Link, Shape, View};
use crate::graph::Amount;
use crate::model::Marks;
use crate::render::figures::{counted, separated, share};
use crate::render::text::{elided, wrapped};

/// Of the monospace font that the page draws graphs in, in pixels.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;

/// In characters.
const LINE_WIDTH: usize = 26;
/// For a word that would otherwise be broken.
const WIDEST_LINE: usize = 38;
const LONGEST_NAME: usize = 3 * LINE_WIDTH;
const FIGURES_OF_A_NODE: usize = "~100.0%, self 99.9%".len();
const FIGURE_OF_AN_EDGE: usize = "~99.9%".len();
const CHANGE: usize = "~+1.23 ms".len();

const MEMBERS_NAMED: usize = 3;

#[derive(Serialize)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    note: Option<String>,
}

#[derive(Serialize)]
struct Node {
    #[serde(flatten)]
    area: Area,
    name: Vec<String>,
    members: Vec<usize>,
    own: u64,
    total: u64,
    flags: u16,
}

#[derive(Serialize)]
struct Edge {
    caller: usize,
    callee: usize,
    bends: Vec<Area>,
    cost: u64,
    count: u64,
    flags: u16,
}

impl Graph {
    pub(super) fn new(
        view: &View,
        drawing: &Drawing,
        numbering: &Numbering,
        has_changes: bool,
    ) -> Self {
        let Drawing { shapes, links, functions_left_out, cost_left_out, .. } = drawing;
        let names = names(view, shapes);
        let size_of_node = |name: &Vec<String>| {
            let columns = name.iter().map(|line| line.width()).fold(FIGURES_OF_A_NODE, usize::max);
            size(columns + 2, name.len() + 1 + usize::from(has_changes))
        };
        let arrow = |link: &Link| {
            let count = (link.count > 0).then(|| separated(link.count).len() + 2);
            let lines = [Some(FIGURE_OF_AN_EDGE), count, has_changes.then_some(CHANGE)];
            let columns = lines.iter().flatten().fold(0, |most, &it| it.max(most));
            let (label, weight) =
                (size(columns, lines.iter().flatten().count()), link.cost.map_or(0, |it| it.value));
            Arrow { caller: link.caller, callee: link.callee, weight, label }
        };
        let sizes: Vec<Size> = names.iter().map(size_of_node).collect();
        let layout = Layout::new(&sizes, &Vec::from_iter(links.iter().map(arrow)));

        let node = |((shape, name), area): ((&Shape, _), _)| {
            let is_estimate = shape.members.iter().any(|&node| view.has_estimated_self(node));
            let own = view.self_cost(shape.own, is_estimate);
            Node {
                area,
                name,
                members: shape.members.iter().map(|&it| numbering.node(view, it).index()).collect(),
                own: shape.own,
                total: shape.total.value,
                flags: function_flags(own, shape.total, Amount::default(), false),
            }
        };
        let edge = |(&Link { caller, callee, cost, count, marks }, bends)| {
            let is_estimate = marks.contains(Marks::ESTIMATED_COUNT);
            let through_removed = marks.contains(Marks::THROUGH_REMOVED);
            let flags = call_flags(cost, Amount::new(count, is_estimate), through_removed);
            Edge { caller, callee, bends, cost: cost.map_or(0, |cost| cost.value), count, flags }
        };
        let note = (*functions_left_out > 0).then(|| {
            let (functions, total) =
                (counted(*functions_left_out, "function"), view.costs().total());
            format!("{functions} left out, with {} of the self cost", share(*cost_left_out, total))
        });
        Self {
            nodes: shapes.iter().zip(names).zip(layout.nodes).map(node).collect(),
            edges: links.iter().zip(layout.bends).map(edge).collect(),
            note,
        }
    }
}

fn size(columns: usize, lines: usize) -> Size {
    (columns as f64 * CHARACTER_WIDTH, (lines as f64 + 0.5) * LINE_HEIGHT)
}

/// By shape: the lines that name its members.
fn names(view: &View, shapes: &[Shape]) -> Vec<Vec<String>> {
    let named = |shape: &Shape| shape.members.len().min(MEMBERS_NAMED);
    let nodes = shapes.iter().flat_map(|shape| &shape.members[..named(shape)]);
    let mut labels = view.labels(nodes.copied()).into_iter();
    let lines = |shape: &Shape| {
        let mut names: Vec<String> =
            labels.by_ref().take(named(shape)).map(|it| elided(&it, LONGEST_NAME).into()).collect();
        if let more @ 1.. = shape.members.len() - names.len() {
            names.push(format!("{} more", separated(more as u64)));
        }
        let text = names.join(" ⇄ ");
        let longest_word = text.split([' ', '/', ':']).map(|word| word.width() + 2).max();
        let width = longest_word.filter(|&it| it <= WIDEST_LINE).unwrap_or(0).max(LINE_WIDTH);
        wrapped(&text, width).into_iter().map(String::from).collect()
    };
    shapes.iter().map(lines).collect()
}
