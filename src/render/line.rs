//! A line of a report, with what a reader who points at it would mean.

use anstyle::Style;

#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub style: Style,
    pub kind: LineKind,
    /// Only some lines stand for something.
    pub link: Option<Link>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Text,
    /// The names of a table's columns.
    Heading,
    /// With the byte at which its last column starts.
    Row(usize),
}

#[derive(Clone, Copy)]
pub struct Link {
    pub target: Target,
    pub cost: u64,
    /// In a tree.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// A line of source or an instruction, with the number of its line or 0.
    Code(u32),
    Node(usize),
    /// The place in a list of phases, threads or events.
    Item(usize),
}

impl Line {
    /// All but the last column of a row, and that column.
    pub fn split(&self) -> (&str, &str) {
        match self.kind {
            LineKind::Row(start) => self.text.split_at(start.min(self.text.len())),
            LineKind::Text | LineKind::Heading => ("", &self.text),
        }
    }
}

impl Link {
    pub(super) fn node(node: usize, cost: u64) -> Self {
        Self { target: Target::Node(node), cost, depth: 0 }
    }

    pub(super) fn code(line: u32, cost: u64) -> Self {
        Self { target: Target::Code(line), cost, depth: 0 }
    }

    pub(super) fn item(place: usize) -> Self {
        Self { target: Target::Item(place), cost: 0, depth: 0 }
    }
}
