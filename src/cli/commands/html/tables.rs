//! Which tables of a run without stacks go into a page.

use std::ops::Range;

use rayon::prelude::*;

use crate::analysis::page::{Numbering, Scope, Table};
use crate::cli::Outcome;
use crate::model::{Metric, Profile};
use crate::render::{PackedTable, WebPage};
use crate::transform::FoldOptions;

/// The bytes that the tables of single threads and dumps may take, for each run and scope.
const ROOM_FOR_SLICES: usize = 4_000_000;

/// So many are worked out before the room is checked.
const SLICES_AT_ONCE: usize = 16;

pub(super) struct Tables<'a> {
    /// The run and its scope.
    pub place: (usize, Scope),
    pub profile: &'a Profile,
    /// The first is the whole run.
    pub slices: &'a [Vec<usize>],
    pub metrics: &'a [Metric],
    pub folding: FoldOptions,
    pub numbering: &'a Numbering<'a>,
}

impl Tables<'_> {
    /// The whole run gets all events. The other slices get the first event as far as there is room,
    /// and the rest only if those are likely to fit too.
    pub(super) fn add_to(&self, page: &mut WebPage) -> Outcome {
        let (events, others) = (self.metrics.len(), 1..self.slices.len());
        self.add(page, 0..events, 0..1, usize::MAX)?;
        let Some(room) = self.add(page, 0..1, others.clone(), ROOM_FOR_SLICES)? else {
            note(page, "each thread and dump alone; choose some with --thread or --part");
            return Ok(());
        };
        let is_likely_to_fit = (ROOM_FOR_SLICES - room) * events <= ROOM_FOR_SLICES;
        if events > 1 && !(is_likely_to_fit && self.add(page, 1..events, others, room)?.is_some()) {
            note(page, "single threads and dumps with every event; choose one with --event");
        }
        Ok(())
    }

    /// Gives the room that is left, unless that has run out.
    fn add(
        &self,
        page: &mut WebPage,
        events: Range<usize>,
        slices: Range<usize>,
        mut room: usize,
    ) -> Outcome<Option<usize>> {
        for slices in Vec::from_iter(slices).chunks(SLICES_AT_ONCE) {
            let tables = slices.par_iter().map(|&slice| self.packed(slice, events.clone()));
            for (&slice, tables) in slices.iter().zip(tables.collect::<Outcome<Vec<_>>>()?) {
                for (event, table) in events.clone().zip(tables) {
                    let Some(rest) = room.checked_sub(table.size()) else { return Ok(None) };
                    page.add_table(self.place, event, slice, table);
                    room = rest;
                }
            }
        }
        Ok(Some(room))
    }

    fn packed(&self, slice: usize, events: Range<usize>) -> Outcome<Vec<PackedTable>> {
        let (parts, metrics) = (&self.slices[slice], &self.metrics[events]);
        let tables = Table::of_slice(self.profile, parts, metrics, self.folding, self.numbering)?;
        Ok(tables.par_iter().map(PackedTable::new).collect())
    }
}

fn note(page: &mut WebPage, lack: &str) {
    let note = format!("the page has all cost, but no room to show {lack}");
    if !page.index.notes.contains(&note) {
        page.index.notes.push(note);
    }
}
