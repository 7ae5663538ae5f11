//! Whole call stacks, as sampling profilers record them, and the calls they imply.

use rustc_hash::FxHashSet;

use super::{Body, Call, FileId, FunctionId, IndexMap, Marks, Overflow, Position};

/// A function on a stack, and the line it had reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub function: FunctionId,
    pub file: FileId,
    pub line: u32,
    /// Whether frames between this one and its caller were removed.
    pub through_removed: bool,
}

impl Frame {
    pub(crate) fn new(function: FunctionId, file: FileId, line: u32) -> Self {
        Self { function, file, line, through_removed: false }
    }

    fn position(self) -> Position {
        Position::at_line(self.file, self.line)
    }
}

/// The samples of one event.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub samples: u64,
    /// Their cost, which is more than their number where each stands for a period.
    pub weight: u64,
}

fn add_tally(tallies: &mut Vec<Tally>, column: usize, more: Tally) -> Result<(), Overflow> {
    if tallies.len() <= column {
        tallies.resize(column + 1, Tally::default());
    }
    let tally = &mut tallies[column];
    tally.samples = tally.samples.checked_add(more.samples).ok_or(Overflow)?;
    tally.weight = tally.weight.checked_add(more.weight).ok_or(Overflow)?;
    Ok(())
}

fn weights(tallies: &[Tally]) -> Vec<u64> {
    tallies.iter().map(|tally| tally.weight).collect()
}

/// Distinct stacks, outermost frame first, each with a tally per event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stacks(IndexMap<Box<[Frame]>, Vec<Tally>>);

impl Stacks {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[Frame], &[Tally])> {
        self.0.iter().map(|(frames, tallies)| (&**frames, &**tallies))
    }

    /// Each stack with its costs.
    pub(crate) fn costs(&self) -> impl Iterator<Item = (&[Frame], Vec<u64>)> {
        self.iter().map(|(frames, tallies)| (frames, weights(tallies)))
    }

    pub(crate) fn add(
        &mut self,
        frames: &[Frame],
        column: usize,
        tally: Tally,
    ) -> Result<(), Overflow> {
        match self.0.get_mut(frames) {
            Some(tallies) => add_tally(tallies, column, tally),
            None => add_tally(self.0.entry(frames.into()).or_default(), column, tally),
        }
    }

    /// Books each stack to its innermost frame, and to every call on it.
    /// A sample counts once for a call, however often recursion repeats that call.
    pub(super) fn book_to(&self, bodies: &mut IndexMap<FunctionId, Body>) -> Result<(), Overflow> {
        let mut calls: IndexMap<_, (Marks, Vec<Tally>)> = IndexMap::default();
        for (frames, tallies) in self.iter() {
            let Some(leaf) = frames.last() else { continue };
            bodies
                .entry(leaf.function)
                .or_default()
                .costs
                .add(leaf.position(), &weights(tallies))?;

            let mut seen = FxHashSet::default();
            for (caller, callee) in frames.iter().zip(&frames[1..]) {
                if seen.insert((caller.function, callee.function)) {
                    let key = (caller.function, caller.position(), callee.function);
                    let (marks, sums) = calls.entry(key).or_default();
                    *marks |= Marks::THROUGH_REMOVED.when(callee.through_removed);
                    for (column, &tally) in tallies.iter().enumerate() {
                        add_tally(sums, column, tally)?;
                    }
                }
            }
        }
        for ((caller, site, callee), (marks, tallies)) in calls {
            if let Some(first) = tallies.iter().find(|tally| tally.samples > 0) {
                let call = Call { marks, ..Call::new(site, callee, first.samples) };
                bodies.entry(caller).or_default().calls.add(call, &weights(&tallies))?;
            }
        }
        Ok(())
    }
}
