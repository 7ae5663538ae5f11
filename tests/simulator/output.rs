//! Reading what the views print.

use std::collections::BTreeMap;

use serde::Deserialize;

/// A number as a view shows it: `1,234`, `~12.5%`, `3×`, `≤9` or `≥7`.
#[derive(Clone, Copy)]
pub struct Figure {
    pub value: f64,
    pub is_marked: bool,
    pub is_lower_bound: bool,
    pub is_upper_bound: bool,
}

impl Figure {
    pub fn new(value: u64, is_marked: bool) -> Self {
        Self { value: value as f64, is_marked, is_lower_bound: false, is_upper_bound: false }
    }

    pub fn with_bound(self, bound: Option<&str>) -> Self {
        Self {
            is_lower_bound: bound == Some("lower"),
            is_upper_bound: bound == Some("upper"),
            ..self
        }
    }

    /// Whether it is a bound on the wrong side of `truth`, by more than `slack`.
    pub fn misses(self, truth: f64, slack: f64) -> bool {
        self.is_lower_bound && self.value > truth + slack
            || self.is_upper_bound && self.value < truth - slack
    }

    pub fn parse(text: &str) -> Self {
        let digits: String = text.chars().filter(|&it| it.is_ascii_digit() || it == '.').collect();
        Self {
            value: digits.parse().unwrap_or_else(|_| panic!("`{text}` is no figure")),
            is_marked: text.contains(['~', '≤', '≥']),
            is_lower_bound: text.contains('≥'),
            is_upper_bound: text.contains('≤'),
        }
    }

    pub fn marked_if(self, condition: bool) -> Self {
        if condition { Self { is_marked: true, ..self.with_bound(None) } } else { self }
    }
}

/// Whether a footer or a title marks all self costs.
pub fn marks_self_costs(text: &str) -> bool {
    text.contains("self costs include estimated shares of removed code")
}

/// The text from the first `start` to the next `end`.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = text.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("no `{start}`…`{end}` in `{text}`")).0
}

#[derive(Deserialize)]
pub struct JsonFigures {
    pub calls: Option<u64>,
    #[serde(rename = "self")]
    pub own: u64,
    pub inclusive: u64,
    pub inclusive_is_estimate: bool,
    pub inclusive_bound: Option<String>,
}

#[derive(Deserialize)]
pub struct JsonChange {
    pub name: String,
    pub old: Option<JsonFigures>,
    pub new: Option<JsonFigures>,
    pub change: i64,
}

#[derive(Deserialize)]
pub struct JsonDiff {
    pub old_total: u64,
    pub new_total: u64,
    pub functions: Vec<JsonChange>,
}

/// A row of a table in a report.
pub struct Row {
    /// By heading, without the blank ones. A `%` has the heading before it too: `total %`.
    figures: BTreeMap<String, Figure>,
    /// In a tree.
    pub depth: usize,
    pub name: String,
    /// What follows the name in brackets.
    pub remark: String,
}

impl Row {
    pub fn get(&self, heading: &str) -> Option<Figure> {
        self.figures.get(heading).copied()
    }
}

/// The rows of the table whose first heading is `first`. There are none if it is missing.
pub fn rows(report: &str, first: &str) -> Vec<Row> {
    let mut lines = report.lines().skip_while(|line| !line.trim_start().starts_with(first));
    let columns = figure_columns(lines.next().unwrap_or_default());
    let is_row = |line: &&str| !line.is_empty() && !line.contains(" marks a");
    let row = |line: &str| {
        let line: Vec<char> = line.chars().collect();
        let (mut figures, mut start) = (BTreeMap::new(), 0);
        for (heading, end) in &columns {
            let cell = String::from_iter(&line[start..*end]);
            if !cell.trim().is_empty() {
                figures.insert(heading.clone(), Figure::parse(&cell));
            }
            start = end + 2;
        }
        let indent = line[start..].iter().take_while(|&&it| " │├└".contains(it)).count();
        let text = String::from_iter(&line[start + indent..]);
        let (name, remark) = text.split_once(" (").unwrap_or((&text, ""));
        Row { figures, depth: indent / 2, name: name.into(), remark: remark.replace(')', "") }
    };
    lines
        .take_while(is_row)
        .filter(|line| !line.starts_with("self costs include"))
        .map(row)
        .collect()
}

/// Each heading with the place where it ends. Figures end there too, as cells may be blank.
fn figure_columns(headings: &str) -> Vec<(String, usize)> {
    let (mut columns, mut end): (Vec<(String, usize)>, _) = (Vec::new(), 0);
    for piece in headings.split("  ") {
        end += piece.len();
        match (piece.trim(), columns.last()) {
            ("" | "function" | "caller", _) => {}
            ("%", Some((before, _))) => columns.push((format!("{before} %"), end)),
            (heading, _) => columns.push((heading.into(), end)),
        }
        end += 2;
    }
    columns
}

pub struct Node {
    pub members: Vec<String>,
    pub total: Figure,
    pub own: Figure,
}

pub struct Edge {
    /// Places among the nodes.
    pub caller: usize,
    pub callee: usize,
    pub share: Option<Figure>,
    pub count: Option<Figure>,
    pub is_dashed: bool,
}

#[derive(Default)]
pub struct Picture {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Picture {
    /// Reads dot or VCG.
    pub fn parse(text: &str) -> Self {
        let mut picture = Self::default();
        for line in text.lines().map(str::trim_start) {
            let quoted = |key: &str| between(line, &format!("{key}\""), "\"");
            let number = |start, end| between(line, start, end).parse().unwrap();
            if line.starts_with("node: ") {
                picture.add_node(quoted("info1: ").split(" <-> "), quoted("label: "));
            } else if line.starts_with("edge: ") {
                let ends = (number("sourcename: \"n", "\""), number("targetname: \"n", "\""));
                picture.add_edge(ends, quoted("label: "), line);
            } else if line.contains(" -> n") {
                picture.add_edge((number("n", " "), number("-> n", " ")), quoted("label="), line);
            } else if line.contains("fillcolor=") {
                picture.add_node(between(line, "tooltip=\"", "\\n").split(" ⇄ "), quoted("label="));
            }
        }
        picture
    }

    fn add_node<'a>(&mut self, members: impl Iterator<Item = &'a str>, label: &str) {
        let [total, own] = ["total ", "self "].map(|it| Figure::parse(between(label, it, "%")));
        self.nodes.push(Node { members: members.map(String::from).collect(), total, own });
    }

    fn add_edge(&mut self, (caller, callee): (usize, usize), label: &str, line: &str) {
        let label = label.replace("\\n", " ");
        let ending_in = |signs: &[char]| {
            label.split_whitespace().find(|word| word.ends_with(signs)).map(Figure::parse)
        };
        let (share, count) = (ending_in(&['%']), ending_in(&['×', 'x']));
        self.edges.push(Edge { caller, callee, share, count, is_dashed: line.contains("dashed") });
    }
}

pub fn stacks(folded: &str) -> Vec<(Vec<&str>, u64)> {
    let lines = folded.lines().map(|line| line.rsplit_once(' ').unwrap());
    lines.map(|(stack, cost)| (stack.split(';').collect(), cost.parse().unwrap())).collect()
}

pub struct Tile<'a> {
    pub name: &'a str,
    pub total: Figure,
    /// A share.
    pub own: Figure,
}

pub fn tiles(svg: &str) -> Vec<Tile<'_>> {
    let tile = |tooltip| Tile {
        name: between(tooltip, "", "\n"),
        total: Figure::parse(between(tooltip, "\ntotal ", " ")),
        own: Figure::parse(between(tooltip, ", self ", "%")),
    };
    svg.split("<title>").skip(1).map(tile).collect()
}
