//! Valgrind's Massif: snapshots of the heap, some of them with a tree of who holds it.
//!
//! Snapshots are moments, and are never added up. All give the size of the heap over the run, and
//! one gives the event `peak`.

mod snapshots;
mod tree;

use super::stacks::{add_part, events};
use super::valgrind::with_functions;
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Header, HeapSize, HeapSizes, Topic};
use snapshots::{Run, Snapshot};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "massif",
    description: "the output of Massif",
    converter: "any2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(snapshots::is_time_unit), read },
};

const RECORDER: &str = "valgrind --tool=massif --threshold=0 --depth=200";

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    lines.drops_colors = true;
    snapshots::read(lines, &mut state.warnings)?.iter().try_for_each(|run| add_run(run, state))
}

fn add_run(run: &Run, state: &mut ReadState) -> Result<(), Cause> {
    let snapshots = &run.snapshots;
    let index = peak_index(snapshots).ok_or_else(|| Cause::invalid("it has no snapshot"))?;
    let peak = &snapshots[index];
    let fits = |it: &&Snapshot| !it.tree.is_empty() && it.heap <= peak.heap;
    let tree = snapshots[..=index].iter().rfind(fits).map_or(&[][..], |it| &it.tree);

    let mut header = Header::new(events(1));
    header.command.clone_from(&run.command);
    let size = |it: &Snapshot| HeapSize { time: it.time, bytes: it.heap };
    let mut sizes = HeapSizes::new(run.clock);
    snapshots.iter().for_each(|snapshot| sizes.add(size(snapshot)));
    sizes.peak = size(peak);
    header.heap_sizes = Some(sizes.into());
    if !peak.is_marked_as_peak && peak.heap > 0 {
        header.add(Caveat::PeakMissed);
        header.add_note(Topic::EstimatedEvent, b"peak");
        state.warnings.note(
            "Massif sees a peak only when memory is freed, and has missed that of this run; \
             its largest snapshot is shown; DHAT and heaptrack find every peak",
        );
    }
    let stacks = tree::stacks(tree, peak.heap, run, state)?;
    Ok(add_part(header, with_functions(stacks, state)?, RECORDER, state)?)
}

/// The snapshot that Massif has marked, unless another is larger by more than the 1% that Massif
/// allows itself by default.
fn peak_index(snapshots: &[Snapshot]) -> Option<usize> {
    let rank = |&index: &usize| (snapshots[index].total(), !snapshots[index].tree.is_empty());
    let largest = (0..snapshots.len()).max_by_key(rank)?;
    let is_close = |&index: &usize| {
        let total = snapshots[index].total();
        snapshots[largest].total() - total <= total / 100
    };
    Some(snapshots.iter().rposition(|it| it.is_marked_as_peak).filter(is_close).unwrap_or(largest))
}
