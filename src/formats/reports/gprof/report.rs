//! Joining the flat profile and the call graph, so that no time is lost or counted twice.
//!
//! A [`Report`] collects the flat rows and each [`Entry`] of the call graph, and keeps one [`Node`]
//! for each function.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::rows::{FlatRow, Label, Reference};
use super::unit::{Unit, sampled_header};
use crate::formats::input::state::ReadState;
use crate::formats::reports::counted::CountedProfile;
use crate::model::{
    Call, ColdSort, FunctionId, IndexMap, Namesakes, Overflow, Position, Positions,
};

/// A function, or in line mode a part of one.
#[derive(Default)]
struct Node {
    label: BString,
    /// Its self time, once its entry or its flat row has been read.
    own: Option<u64>,
    /// Whether the call graph must have an entry for it.
    needs_entry: bool,
}

/// The rows between two separator lines of the call graph.
#[derive(Default)]
pub(super) struct Entry {
    primary: Option<(u64, Node)>,
    /// Each with its index and count, and whether it is a callee.
    arcs: Vec<(u64, Node, u64, bool)>,
}

impl Entry {
    pub(super) fn is_empty(&self) -> bool {
        self.primary.is_none() && self.arcs.is_empty()
    }

    pub(super) fn has_primary(&self) -> bool {
        self.primary.is_some()
    }

    pub(super) fn set_primary(&mut self, function: &Reference, own: u64) {
        let node = Node { label: function.label.into(), own: Some(own), needs_entry: false };
        self.primary = Some((function.index, node));
    }

    pub(super) fn add_arc(&mut self, function: &Reference, count: u64) {
        let is_callee = self.has_primary();
        let needs_entry = is_callee && count > 0 && !function.is_suppressed;
        let node = Node { label: function.label.into(), own: None, needs_entry };
        self.arcs.push((function.index, node, count, is_callee));
    }
}

#[derive(Default)]
pub(super) struct Report {
    /// The rows of the flat profile, each with its index if it has one.
    flat: Vec<(Option<u64>, Node)>,
    cumulative: u64,
    hundredths_of_percent: u64,
    /// By index.
    nodes: IndexMap<u64, Node>,
    /// The count of calls, by caller and callee. The report lists each in the entries of both,
    /// unless one of them has no entry.
    arcs: IndexMap<(u64, u64), u64>,
}

impl Report {
    /// Whether this is the first row of another report's flat profile.
    pub(super) fn is_restarted_by(&self, row: &FlatRow) -> bool {
        let is_complete = self.hundredths_of_percent >= 9000 && self.cumulative > 0;
        is_complete && row.cumulative == row.own && row.own > 0
    }

    pub(super) fn has_entry(&self, index: u64) -> bool {
        self.nodes.get(&index).is_some_and(|node| node.own.is_some())
    }

    pub(super) fn add_flat(&mut self, row: &FlatRow) {
        self.cumulative = row.cumulative;
        self.hundredths_of_percent =
            self.hundredths_of_percent.saturating_add(row.hundredths_of_percent);
        self.flat.push((
            row.index,
            Node { label: row.label.into(), own: Some(row.own), needs_entry: false },
        ));
    }

    pub(super) fn add_entry(&mut self, entry: Entry) {
        // The entry of a cycle as a whole only repeats its members.
        let Some((index, node)) = entry.primary.filter(|(_, node)| !node.label.is_empty()) else {
            return;
        };
        self.nodes.insert(index, node);
        for (other, node, count, is_callee) in
            entry.arcs.into_iter().filter(|arc| !arc.1.label.is_empty())
        {
            let needs_entry = node.needs_entry;
            self.nodes.entry(other).or_insert(node).needs_entry |= needs_entry;
            self.arcs.insert(if is_callee { (index, other) } else { (other, index) }, count);
        }
    }

    pub(super) fn add_records(
        mut self,
        unit: &Unit,
        end: u64,
        state: &mut ReadState,
    ) -> Result<(), Overflow> {
        self.check_completeness(end, state);
        let flat_only = self.join_flat(state);
        let sum = self
            .nodes
            .values()
            .chain(&flat_only)
            .filter_map(|node| node.own)
            .fold(0, u64::saturating_add);
        if let Some(stated) = unit.stated_total.filter(|&stated| stated != sum) {
            let [sum, stated] =
                [sum, stated].map(|total| total as f64 / 10_f64.powi(unit.places() as i32));
            state.warnings.note(format_args!(
                "the report's rounded rows add up to {sum}, but its heading says {stated}; gprof2callgrind ./app gmon.out reads the exact samples"
            ));
        }
        self.nodes.sort_unstable_keys();
        let (mut profile, mut namesakes) = (CountedProfile::default(), Namesakes::default());
        let mut header = sampled_header(unit.event(), unit.period());
        let mut add = |node: &Node| -> (FunctionId, Position) {
            let label = Label::parse(&node.label);
            let function = state.unfolded_function(b"", label.file, label.name);
            let position = Position {
                file: function.file,
                address: label.address.unwrap_or(0),
                line: label.line,
            };
            let id = match label.address {
                Some(_) => state.add_folded(function),
                None => state.add_namesake(function, &mut namesakes),
            };
            header.positions =
                if label.address.is_some() { Positions::BOTH } else { header.positions };
            profile.add_cost(id, position, unit.cost(node.own.unwrap_or(0)));
            (id, position)
        };
        let places: FxHashMap<u64, _> =
            self.nodes.iter().map(|(&index, node)| (index, add(node))).collect();
        for node in &flat_only {
            add(node);
        }

        for ((caller, callee), &count) in &self.arcs {
            let ((caller, site), (callee, target)) = (places[caller], places[callee]);
            let call = Call::new(site, callee, count);
            profile.add_call(
                Some(caller),
                Call { target_address: target.address, target_line: target.line, ..call },
            );
        }
        profile.add_records(header, state)
    }

    fn check_completeness(&self, end: u64, state: &mut ReadState) {
        if self.flat.is_empty() && self.nodes.is_empty() {
            state
                .warnings
                .lost(end, "the report has no rows: it is cut short, or nothing was recorded");
        } else if self
            .flat
            .iter()
            .map(|(_, row)| row)
            .chain(self.nodes.values())
            .all(|node| node.own.unwrap_or(0) == 0)
        {
            state.warnings.note(super::NO_SAMPLES);
        }
        // Each percentage may have been rounded down by up to 0.05.
        let at_most = self.hundredths_of_percent.saturating_add(5 * self.flat.len() as u64);
        if self.hundredths_of_percent > 0 && at_most < 9900 {
            state.warnings.cut_short(end, "the rows of the flat profile fall short of 100%");
        }
        if self.nodes.values().any(|node| node.needs_entry && node.own.is_none()) {
            state.warnings.cut_short(end, "the call graph lacks the entry of a callee");
        }
    }

    /// Gives the nodes without an entry their flat row's time, and returns the rows left over.
    /// GNU's rows have no index, so among equal names they are matched by their time.
    fn join_flat(&mut self, state: &mut ReadState) -> Vec<Node> {
        let mut by_time: FxHashMap<(BString, Option<u64>), Vec<u64>> = FxHashMap::default();
        for (&index, node) in self.nodes.iter().rev() {
            by_time.entry((node.label.clone(), node.own)).or_default().push(index);
        }
        let mut flat = std::mem::take(&mut self.flat);
        flat.retain(|(index, row)| {
            index.is_some()
                || by_time.get_mut(&(row.label.clone(), row.own)).and_then(Vec::pop).is_none()
        });

        let mut by_label: FxHashMap<BString, Vec<u64>> = FxHashMap::default();
        for ((label, _), indexes) in by_time {
            by_label.entry(label).or_default().extend(indexes);
        }
        for indexes in by_label.values_mut() {
            indexes.cold_sort_by(|a, b| b.cmp(a));
        }
        let mut left_over = Vec::new();
        for (index, row) in flat {
            let is_gnu = index.is_none();
            let index = index.or_else(|| by_label.get_mut(&row.label)?.pop());
            match index.and_then(|index| self.nodes.get_mut(&index)) {
                // In line mode, gprof gives the graph no time.
                Some(node) if node.own.is_none() || Label::parse(&row.label).address.is_some() => {
                    node.own = row.own
                }
                Some(node) if is_gnu && row.own > node.own => state.warnings.lost(
                    None,
                    "a function has less time in the call graph than in the flat profile, as after gprof's -E, -F or -n; the graph's is used",
                ),
                Some(_) => {}
                None if row.own > Some(0) => left_over.push(row),
                None => {}
            }
        }
        left_over
    }
}
