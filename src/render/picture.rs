//! The labels and colours of a call graph, which the dot and VCG writers then put in their own
//! syntax.

use super::figures::{Signs, counted, marked, separated, share, share_of};
use super::text::{elided, wrapped};
use super::title::{caveats, title};
use crate::analysis::{Drawing, GroupBy, Link, Shape, View};
use crate::model::Marks;
use crate::names::printable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColorBy {
    Own,
    Total,
}

/// The special characters in a picture's labels.
pub struct Glyphs {
    cycle: &'static str,
    times: &'static str,
    separator: &'static str,
    micro: &'static str,
    arrow: &'static str,
    at_most: &'static str,
    at_least: &'static str,
}

impl Glyphs {
    pub const UNICODE: Self = Self {
        cycle: " ⇄ ",
        times: "×",
        separator: " · ",
        micro: " µs",
        arrow: " → ",
        at_most: "≤",
        at_least: "≥",
    };
    /// xvcg draws UTF-8 byte by byte.
    pub const ASCII: Self = Self {
        cycle: " <-> ",
        times: "x",
        separator: " - ",
        micro: " us",
        arrow: " -> ",
        at_most: "<=",
        at_least: ">=",
    };

    /// Puts these in the place of Unicode's.
    pub(super) fn apply(&self, text: &str) -> String {
        let all = |of: &Self| [of.times, of.separator, of.micro, of.arrow, of.at_most, of.at_least];
        let pairs = all(&Self::UNICODE).into_iter().zip(all(self));
        pairs.fold(text.into(), |text, (unicode, ours)| text.replace(unicode, ours))
    }
}

pub struct Picture {
    pub(super) title: Vec<String>,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

pub(super) struct Node {
    pub label: Vec<String>,
    /// The full name, the file and the object.
    pub details: [String; 3],
    /// From 0 to 1, or down to -1 for a cost that fell.
    pub heat: f64,
    pub cluster: Option<String>,
}

pub(super) struct Edge {
    pub caller: usize,
    pub callee: usize,
    pub label: Vec<String>,
    /// From 0 to 1.
    pub weight: f64,
    pub is_dashed: bool,
}

const MEMBERS_NAMED: usize = 4;
const LINE_WIDTH: usize = 44;
const LONGEST_SHORT_NAME: usize = 160;
const LONGEST_FULL_NAME: usize = 30_000;

impl Picture {
    pub fn new(
        view: &View,
        drawing: &Drawing,
        color: ColorBy,
        cluster: Option<GroupBy>,
        given_title: Option<&str>,
        glyphs: &Glyphs,
    ) -> Self {
        let total = view.costs().total();
        let named =
            |shape: &Shape| shape.members.iter().copied().take(MEMBERS_NAMED).collect::<Vec<_>>();
        let mut labels = view.labels(drawing.shapes.iter().flat_map(named)).into_iter();
        let colored =
            |shape: &Shape| if color == ColorBy::Own { shape.own } else { shape.total.value };
        let hottest = drawing.shapes.iter().map(colored).max().unwrap_or(0).max(1);

        let node = |shape: &Shape| {
            let mut label = name_lines(
                view,
                labels.by_ref().take(named(shape).len()).collect(),
                shape.members.len(),
                glyphs,
            );
            let is_estimate = shape.members.iter().any(|&node| view.has_estimated_self(node));
            label.push(glyphs.apply(&format!(
                "total {}  self {}",
                share_of(shape.total, total),
                share_of(view.self_cost(shape.own, is_estimate), total)
            )));
            Node {
                label,
                details: details(view, &shape.members, glyphs),
                heat: colored(shape) as f64 / hottest as f64,
                cluster: cluster.map(|by| printable(&by.key(view, shape.members[0])).into()),
            }
        };
        let nodes: Vec<Node> = drawing.shapes.iter().map(node).collect();
        let edges: Vec<Edge> = drawing.links.iter().map(|link| edge(link, total, glyphs)).collect();

        let chosen =
            |cost| format!("only the chosen stacks count: {} of the total", share(cost, total));
        let mut notes = Vec::from_iter(drawing.chosen_stacks.map(chosen));
        if drawing.functions_left_out > 0 {
            let functions = counted(drawing.functions_left_out, "function");
            notes.push(format!(
                "{functions} left out, with {} of the self cost",
                share(drawing.cost_left_out, total)
            ));
        }
        let of_shapes = drawing.shapes.iter().map(|shape| shape.total.into());
        let signs = of_shapes.chain(drawing.links.iter().map(signs_of)).collect();
        notes.extend(caveats(view.part.header(), signs).iter().map(|note| glyphs.apply(note)));
        let title = glyphs.apply(&title(view, given_title, true).join(" · "));
        Self { title: [title].into_iter().chain(notes).collect(), nodes, edges }
    }
}

/// `names` are those of the first of a node's `members`.
pub(super) fn name_lines(
    view: &View,
    mut names: Vec<String>,
    members: usize,
    glyphs: &Glyphs,
) -> Vec<String> {
    let (longest, width) = match view.has_full_names {
        true => (LONGEST_FULL_NAME, 2 * LINE_WIDTH),
        false => (LONGEST_SHORT_NAME, LINE_WIDTH),
    };
    if let more @ 1.. = members - names.len() {
        names.push(format!("{} more", separated(more as u64)));
    }
    let names: Vec<_> = names.iter().map(|name| elided(name, longest)).collect();
    wrapped(&names.join(glyphs.cycle), width).into_iter().map(String::from).collect()
}

pub(super) fn details(view: &View, members: &[usize], glyphs: &Glyphs) -> [String; 3] {
    const MEMBERS_LISTED: usize = 20;
    let names: Vec<_> =
        members.iter().take(MEMBERS_LISTED).map(|&node| printable(view.name(node))).collect();
    let function = view.graph.function(members[0]);
    let (file, object) = (view.symbols.file_of(function), view.symbols.object_of(function));
    [&names.join(glyphs.cycle), &*printable(file), &*printable(object)]
        .map(|text| elided(text, LONGEST_FULL_NAME).into())
}

fn signs_of(link: &Link) -> Signs {
    let of_count = Signs::from(link.count > 0 && link.marks.contains(Marks::ESTIMATED_COUNT));
    of_count | link.cost.unwrap_or_default().into()
}

fn edge(link: &Link, total: u64, glyphs: &Glyphs) -> Edge {
    let count = || {
        marked(separated(link.count) + glyphs.times, link.marks.contains(Marks::ESTIMATED_COUNT))
    };
    Edge {
        caller: link.caller,
        callee: link.callee,
        label: link
            .cost
            .map(|cost| share_of(cost, total))
            .into_iter()
            .chain((link.count > 0).then(count))
            .map(|figure| glyphs.apply(&figure.text))
            .collect(),
        weight: link.cost.map_or(0.0, |cost| cost.value as f64 / total.max(1) as f64),
        is_dashed: link.marks.contains(Marks::THROUGH_REMOVED),
    }
}

/// From white to a salmon pink, or to a sky blue, on which black text is still easy to read.
pub(super) fn heat_color(heat: f64) -> [u8; 3] {
    let full = if heat < 0.0 { [110.0, 170.0, 240.0] } else { [244.0, 132.0, 104.0] };
    full.map(|full: f64| (255.0 - (255.0 - full) * heat.abs().powf(0.8)).round() as u8)
}
