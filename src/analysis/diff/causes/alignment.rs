//! Which line of the old build each line of the new one was, without the source of either.
//!
//! An edit moves all lines below it by the same *shift*. The first and last lines of each function
//! suggest some shifts for its file. Each line then gets the shift that lays it on an old line with
//! the same function, the same callees and similar figures, with as few changes of shift as can be.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::activity::{Activities, Record};
use crate::model::{ColdSort, FileId, IndexMap, Position, Symbols};
use crate::names::base_name;

/// How many shifts are tried for a file. Lines that have moved otherwise count as new.
const MOST_SHIFTS: usize = 32;

/// What a change of shift must gain. A record that fits gains 1, and 2 if its figure is the same.
const PENALTY: f64 = 2.5;

/// A function, its callee plus 1 or 0 for self cost, and a figure to compare.
type Mark = (u32, u32, f64);

/// By line.
type Marks = BTreeMap<u32, Vec<Mark>>;

#[derive(Clone, Copy)]
enum Origin {
    Line(u32),
    Inserted,
}

pub(super) struct Alignment {
    /// By old file: the new one of the same name.
    files: Vec<Option<FileId>>,
    /// For the new files in which lines may have moved: with their lines, in order.
    origins: FxHashMap<FileId, Box<[(u32, Origin)]>>,
}

impl Alignment {
    /// `sample` is the cost of one, or 0 where costs or counts are exact.
    pub(super) fn new(
        symbols: [&Symbols; 2],
        sides: &[Activities; 2],
        functions: usize,
        sample: f64,
    ) -> Self {
        let mut alignment = Self { files: counterparts(symbols), origins: FxHashMap::default() };
        let mut edited = alignment.suggested_shifts(sides, functions);
        edited.retain(|_, shifts| shifts.len() > 1);
        // By edited file and side. They get their larger form one file at a time.
        let mut marked = vec![<[Vec<(u32, Mark)>; 2]>::default(); edited.len()];
        for function in (0..functions).filter(|_| !edited.is_empty()) {
            for (side, activities) in sides.iter().enumerate() {
                for (callee, Record { at, count, cost }) in activities.records(function) {
                    let file = alignment.file(side, at.file).filter(|_| at.line > 0);
                    if let Some(index) = file.and_then(|file| edited.get_index_of(&file)) {
                        let figure = if count > 0 { count } else { cost.value };
                        let callee = callee.map_or(0, |callee| callee as u32 + 1);
                        marked[index][side]
                            .push((at.line, (function as u32, callee, figure as f64)));
                    }
                }
            }
        }
        for ((file, shifts), marked) in edited.into_iter().zip(marked) {
            let marks = marked.map(|marked| {
                let mut marks = Marks::new();
                marked
                    .into_iter()
                    .for_each(|(line, mark)| marks.entry(line).or_default().push(mark));
                marks
            });
            if may_have_moved(&marks, sample) {
                let [mut old, new] = marks;
                old.values_mut().for_each(|marks| marks.cold_sort_by_key(|mark| (mark.0, mark.1)));
                alignment.origins.insert(file, origins_of(&old, &new, &shifts).into());
            }
        }
        alignment
    }

    /// A position of the old or the new profile as the new file and the old line, if it has both.
    pub(super) fn key(&self, side: usize, at: Position) -> Option<(FileId, u32)> {
        let file = self.file(side, at.file)?;
        match self.origins.get(&file).filter(|_| side == 1 && at.line > 0) {
            None => Some((file, at.line)),
            Some(origins) => match origin(origins, at.line)? {
                Origin::Line(line) => Some((file, line)),
                Origin::Inserted => None,
            },
        }
    }

    /// Whether the lines round a new position have moved apart to make room for it.
    pub(super) fn is_inserted(&self, at: Position) -> bool {
        matches!(
            self.origins.get(&at.file).and_then(|it| origin(it, at.line)),
            Some(Origin::Inserted)
        )
    }

    fn file(&self, side: usize, file: FileId) -> Option<FileId> {
        if side == 0 { self.files[file.index()] } else { Some(file) }
    }

    /// By new file: 0, and then the commonest.
    fn suggested_shifts(
        &self,
        sides: &[Activities; 2],
        functions: usize,
    ) -> IndexMap<FileId, Vec<i64>> {
        let mut votes: IndexMap<FileId, IndexMap<i64, usize>> = IndexMap::default();
        for function in 0..functions {
            let [old, new] = [0, 1].map(|side| self.extents(side, &sides[side], function));
            for (file, new) in new {
                let (votes, Some(old)) = (votes.entry(file).or_default(), old.get(&file)) else {
                    continue;
                };
                for (old, new) in old.iter().zip(new) {
                    *votes.entry(i64::from(new) - i64::from(*old)).or_default() += 1;
                }
            }
        }
        let commonest = |mut votes: IndexMap<i64, usize>| {
            // Samples catch other lines in each run, and may miss that nothing has moved.
            votes.entry(0).or_default();
            votes.sort_by_cached_key(|shift, &votes| (*shift != 0, Reverse(votes), shift.abs()));
            votes.into_keys().take(MOST_SHIFTS).collect()
        };
        votes.into_iter().map(|(file, votes)| (file, commonest(votes))).collect()
    }

    /// By new file: the first and the last line of a function.
    fn extents(
        &self,
        side: usize,
        activities: &Activities,
        function: usize,
    ) -> IndexMap<FileId, [u32; 2]> {
        let mut extents: IndexMap<FileId, [u32; 2]> = IndexMap::default();
        for (_, Record { at, .. }) in
            activities.records(function).filter(|(_, record)| record.at.line > 0)
        {
            if let Some(file) = self.file(side, at.file) {
                let [first, last] = extents.entry(file).or_insert([at.line; 2]);
                (*first, *last) = (at.line.min(*first), at.line.max(*last));
            }
        }
        extents
    }
}

fn origin(origins: &[(u32, Origin)], line: u32) -> Option<Origin> {
    origins.binary_search_by_key(&line, |&(line, _)| line).ok().map(|index| origins[index].1)
}

/// Whether any line differs by more than three deviations from that of its number. Otherwise a shift
/// would only fit the lines that samples have caught by chance.
fn may_have_moved(sides: &[Marks; 2], sample: f64) -> bool {
    let mut figures: FxHashMap<_, [f64; 2]> = FxHashMap::default();
    for (side, marks) in sides.iter().enumerate() {
        for (&line, marks) in marks {
            for &(function, callee, figure) in marks {
                figures.entry((line, function, callee)).or_default()[side] += figure;
            }
        }
    }
    figures.values().any(|[old, new]| (new - old).powi(2) >= 9.0 * sample * (old + new))
}

/// By old file: of the new files with its name, the one whose path ends most alike.
fn counterparts([old, new]: [&Symbols; 2]) -> Vec<Option<FileId>> {
    let backward = |path: &[u8]| Vec::from_iter(path.iter().rev().copied());
    let by_ending: BTreeMap<_, _> =
        new.files().map(|file| (backward(new.file(file)), file)).collect();
    let counterpart = |file| {
        let ending = backward(old.file(file));
        let (before, after) = (
            by_ending.range(..ending.clone()).next_back(),
            by_ending.range(ending.clone()..).next(),
        );
        let namesakes = before.into_iter().chain(after);
        let namesakes =
            namesakes.filter(|&(_, &it)| base_name(new.file(it)) == base_name(old.file(file)));
        let common = |other: &[u8]| other.iter().zip(&ending).take_while(|(a, b)| a == b).count();
        namesakes.max_by_key(|(other, _)| common(other)).map(|(_, &file)| file)
    };
    old.files().map(counterpart).collect()
}

/// The origin of each new line that has one. This is the Viterbi algorithm, with shifts as states.
fn origins_of(old: &Marks, new: &Marks, shifts: &[i64]) -> Vec<(u32, Origin)> {
    let old_line = |line: u32, state: usize| u32::try_from(i64::from(line) - shifts[state]).ok();
    let gain = |line: u32, state| {
        let marks = old_line(line, state).and_then(|line| old.get(&line));
        marks.map_or(0.0, |marks| likeness(marks, &new[&line]))
    };
    let best = |scores: &[f64]| {
        (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
    };
    let mut scores = vec![0.0; shifts.len()];
    // By line and state: the state of the line before.
    let mut earlier: Vec<Vec<usize>> = Vec::new();
    for &line in new.keys() {
        let leader = best(&scores);
        let switched = scores[leader] - PENALTY;
        let before = |state: usize| if scores[state] >= switched { state } else { leader };
        earlier.push((0..shifts.len()).map(before).collect());
        for (state, score) in scores.iter_mut().enumerate() {
            *score = score.max(switched) + gain(line, state);
        }
    }
    let (mut state, mut path) = (best(&scores), Vec::new());
    for (&line, earlier) in new.keys().zip(&earlier).rev() {
        path.push((line, state, gain(line, state)));
        state = earlier[state];
    }
    path.reverse();

    // An inserted line lands on no old line, or on the same as its neighbour.
    let mut claims: FxHashMap<u32, (u32, f64)> = FxHashMap::default();
    for &(line, state, gain) in path.iter().filter(|&&(.., gain)| gain > 0.0) {
        let claim = claims.entry(old_line(line, state).unwrap_or(0)).or_insert((line, gain));
        *claim = if gain > claim.1 { (line, gain) } else { *claim };
    }
    let origin = |&(line, state, _): &(u32, usize, f64)| {
        old_line(line, state).filter(|old| claims.get(old).is_some_and(|claim| claim.0 == line))
    };
    let (mut origins, mut unplaced, mut shift_above) = (Vec::new(), Vec::new(), None);
    for step @ &(line, state, _) in &path {
        let Some(old) = origin(step) else {
            unplaced.push(line);
            continue;
        };
        let room = shift_above.replace(shifts[state]).map_or(0, |above| shifts[state] - above);
        if unplaced.len() as i64 <= room {
            origins.extend(unplaced.iter().map(|&line| (line, Origin::Inserted)));
        }
        unplaced.clear();
        origins.push((line, Origin::Line(old)));
    }
    origins
}

/// `old` is sorted.
fn likeness(old: &[Mark], new: &[Mark]) -> f64 {
    let of_mark = |&(function, callee, figure): &Mark| {
        let found = old.binary_search_by_key(&(function, callee), |mark| (mark.0, mark.1)).ok()?;
        Some(1.0 + (old[found].2.min(figure) + 1.0) / (old[found].2.max(figure) + 1.0))
    };
    new.iter().filter_map(of_mark).sum()
}
