//! The functions, calls and lines of two profiles, each with its figures in both.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::activity::{Activities, Record};
use super::alignment::Alignment;
use crate::analysis::diff::noise::Noise;
use crate::analysis::{Diff, View};
use crate::graph::Topology;
use crate::model::{ColdSort, Position};
use crate::names::{Host, Owner};

/// A side of the diff, and a position in its profile.
pub(super) type Line = (usize, Position);

/// A line or a call site, in each profile that has it.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub [Option<Record>; 2]);

impl Pair {
    pub(super) fn counts(&self) -> [u64; 2] {
        self.0.map(|record| record.map_or(0, |record| record.count))
    }

    pub(super) fn costs(&self) -> [u64; 2] {
        self.0.map(|record| record.map_or(0, |record| record.cost.value))
    }

    pub(super) fn is_estimate(&self) -> bool {
        self.0.iter().flatten().any(|record| record.cost.is_estimate)
    }

    /// The side that has it, the new one if both do, and its position there.
    pub(super) fn latest(&self) -> Line {
        let side = usize::from(self.0[1].is_some());
        (side, self.0[side].expect("it is in one at least").at)
    }
}

pub(super) struct PairedCall {
    pub caller: usize,
    pub callee: usize,
    pub site: Pair,
}

impl PairedCall {
    fn line(&self) -> (usize, Line) {
        (self.caller, self.site.latest())
    }
}

/// What part of a function a change is blamed on.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The self cost of a function, whose own work has grown by this ratio without any change in it.
    Own {
        function: usize,
        work_ratio: f64,
    },
    /// One of [`Paired::all_lines`].
    Line {
        function: usize,
        index: usize,
    },
    Call(usize),
}

/// How much of the change starts at a place.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub place: Place,
    pub change: f64,
}

/// A function has the same index as in the diff's changes.
pub(super) struct Paired<'a> {
    pub diff: &'a Diff<'a>,
    pub sides: [Activities<'a>; 2],
    pub calls: Vec<PairedCall>,
    /// Its edges are the calls.
    pub topology: Topology,
    /// All calls, with those of one caller and line side by side.
    by_line: Vec<u32>,
    /// By call: where those of its line are there.
    line_of: Vec<Range<u32>>,
    all_lines: OnceCell<Vec<(usize, Pair)>>,
    pub alignment: Alignment,
    /// By function: whether it is the user's, or has lines of the user's inlined.
    pub has_users_code: Vec<bool>,
}

impl<'a> Paired<'a> {
    pub(super) fn new(diff: &'a Diff<'a>) -> Self {
        let views = [diff.old, diff.new];
        let (functions, [in_old, in_new]) = (diff.changes.len(), diff.functions_by_node());
        let sides = [(diff.old, in_old), (diff.new, in_new)]
            .map(|(view, of_nodes)| Activities::new(view, of_nodes, functions));
        let sample = if diff.counts_calls() { 0.0 } else { Noise::new(diff).sample() };
        let alignment = Alignment::new(views.map(|view| view.symbols), &sides, functions, sample);
        let mut calls: Vec<PairedCall> = Vec::new();
        for caller in 0..functions {
            let [old, new] = sides.each_ref().map(|side| side.calls(caller));
            let gone = old.keys().filter(|callee| !new.contains_key(*callee));
            for &callee in new.keys().chain(gone) {
                let sites = [&old, &new].map(|it| it.get(&callee).map_or(&[][..], Vec::as_slice));
                let sites = pair_sites(&alignment, sites).into_iter();
                calls.extend(sites.map(|site| PairedCall { caller, callee, site }));
            }
        }
        let topology =
            Topology::new(functions, calls.iter().map(|call| (call.caller, call.callee)));
        let (by_line, line_of) = group_by_line(&calls);
        let has_users_code = |(view, node): (&View, usize)| {
            let verdict = view.ownership().verdict(view.graph.function(node));
            verdict.owner == Owner::User || matches!(verdict.host, Some(Host::ByLines(_)))
        };
        let has_users_code =
            diff.changes.iter().map(|it| has_users_code(diff.latest(it))).collect();
        Self {
            diff,
            sides,
            calls,
            topology,
            by_line,
            line_of,
            all_lines: OnceCell::new(),
            alignment,
            has_users_code,
        }
    }

    pub(super) fn function_count(&self) -> usize {
        self.diff.changes.len()
    }

    /// The lines of a function that have self cost.
    pub(super) fn lines(&self, function: usize) -> Vec<Pair> {
        let [old, new] = self.sides.each_ref().map(|side| side.lines(function));
        let (mut pairs, [old, new]) = by_line(&self.alignment, [&old, &new]);
        pairs.extend(unpaired(&old, &new));
        pairs
    }

    /// Those of all functions, each with its function. Only a search among stacks needs them.
    pub(super) fn all_lines(&self) -> &[(usize, Pair)] {
        let lines = |function| self.lines(function).into_iter().map(move |line| (function, line));
        self.all_lines.get_or_init(|| (0..self.function_count()).flat_map(lines).collect())
    }

    pub(super) fn line(&self, index: usize) -> Pair {
        self.all_lines()[index].1
    }

    pub(super) fn function(&self, place: Place) -> usize {
        match place {
            Place::Own { function, .. } | Place::Line { function, .. } => function,
            Place::Call(call) => self.calls[call].caller,
        }
    }

    /// The calls from the same line as one, itself included.
    pub(super) fn calls_of_line(&self, call: usize) -> impl Iterator<Item = usize> {
        let Range { start, end } = self.line_of[call];
        self.by_line[start as usize..end as usize].iter().map(|&call| call as usize)
    }

    /// Whether the line of a call also calls other functions.
    pub(super) fn is_dispatch(&self, call: usize) -> bool {
        self.calls_of_line(call).nth(1).is_some()
    }

    pub(super) fn view(&self, side: usize) -> &'a View<'a> {
        [self.diff.old, self.diff.new][side]
    }

    pub(super) fn is_users(&self, function: usize) -> bool {
        let (view, node) = self.diff.latest(&self.diff.changes[function]);
        view.owner(node) == Owner::User
    }

    /// How often a function is entered.
    pub(super) fn entries(&self, function: usize) -> [u64; 2] {
        self.diff.changes[function].both(|figures| figures.calls)
    }

    pub(super) fn costs(&self, place: Place) -> [u64; 2] {
        match place {
            Place::Own { function, .. } => self.diff.changes[function].both(|figures| figures.own),
            Place::Line { index, .. } => self.line(index).costs(),
            Place::Call(call) => self.calls[call].site.costs(),
        }
    }

    /// A term cut down to the change of its place.
    pub(super) fn bounded(&self, term: Term) -> Term {
        let [old, new] = self.scaled_costs(term.place);
        Term { change: between(term.change, new - old), ..term }
    }

    /// The costs as they are compared.
    pub(super) fn scaled_costs(&self, place: Place) -> [f64; 2] {
        let [old, new] = self.costs(place);
        [old as f64 * self.diff.scale(), new as f64]
    }
}

fn group_by_line(calls: &[PairedCall]) -> (Vec<u32>, Vec<Range<u32>>) {
    let line = |&call: &u32| calls[call as usize].line();
    let (mut by_line, mut line_of) =
        (Vec::from_iter(0..calls.len() as u32), vec![0..0; calls.len()]);
    let mut start = 0;
    for own in by_line.chunk_by_mut(|a, b| line(a).0 == line(b).0) {
        own.cold_sort_by_key(line);
        for same in own.chunk_by(|a, b| line(a) == line(b)) {
            let end = start + same.len() as u32;
            same.iter().for_each(|&call| line_of[call as usize] = start..end);
            start = end;
        }
    }
    (by_line, line_of)
}

/// `change`, but no further from 0 than `whole` and on its side.
pub(super) fn between(change: f64, whole: f64) -> f64 {
    change.clamp(whole.min(0.0), whole.max(0.0))
}

/// A call that the alignment does not find again has most likely moved too.
fn pair_sites(alignment: &Alignment, sides: [&[Record]; 2]) -> Vec<Pair> {
    if let [&[old], &[new]] = sides {
        return vec![Pair([Some(old), Some(new)])];
    }
    let (mut pairs, mut rest) = by_line(alignment, sides);
    for records in &mut rest {
        records.cold_sort_by_key(|record| Reverse((record.count, record.cost.value)));
    }
    let [old, new] = rest;
    let both = old.len().min(new.len());
    pairs.extend(old.iter().zip(&new).map(|(&old, &new)| Pair([Some(old), Some(new)])));
    pairs.extend(unpaired(&old[both..], &new[both..]));
    pairs
}

/// The records that are at the same line, and the others of each side.
fn by_line(alignment: &Alignment, [old, new]: [&[Record]; 2]) -> (Vec<Pair>, [Vec<Record>; 2]) {
    let keys =
        old.iter().enumerate().filter_map(|(index, it)| Some((alignment.key(0, it.at)?, index)));
    let mut indexes: FxHashMap<_, _> = keys.collect();
    let (mut left, mut pairs, mut added) =
        (Vec::from_iter(old.iter().copied().map(Some)), Vec::new(), Vec::new());
    for &record in new {
        match alignment.key(1, record.at).and_then(|key| indexes.remove(&key)) {
            Some(index) => pairs.push(Pair([left[index].take(), Some(record)])),
            None => added.push(record),
        }
    }
    (pairs, [left.into_iter().flatten().collect(), added])
}

fn unpaired(old: &[Record], new: &[Record]) -> impl Iterator<Item = Pair> {
    let gone = old.iter().map(|&record| Pair([Some(record), None]));
    gone.chain(new.iter().map(|&record| Pair([None, Some(record)])))
}
