//! From stacks of locations to stacks of named frames, with inlined and hidden ones put in.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::hidden_callers::GapFinder;
use super::location::Location;
use super::objects::{KERNEL, Objects};
use super::{kernel, naming};
use crate::formats::input::state::ReadState;
use crate::model::{Frame, IndexMap, IndexSet, Overflow, StackId, Stacks};

pub(super) struct Completion {
    locations: IndexSet<Location>,
    /// By location, outermost first.
    frames: Vec<Vec<Frame>>,
    /// The same by caller and location, where the chain has a gap between the two.
    after_gaps: FxHashMap<(usize, usize), Vec<Frame>>,
}

impl Completion {
    /// Looks up each distinct location of the tables once.
    pub(super) fn new(tables: &[Stacks], objects: &Objects, state: &mut ReadState) -> Self {
        let (mut locations, mut samples) = (IndexSet::default(), Vec::new());
        let mut links = IndexSet::default();
        for stacks in tables {
            let index_of = |frame| locations.insert_full(Location::of_frame(frame)).0;
            let indexes: Vec<_> = stacks.frames().map(index_of).collect();
            samples.resize(locations.len(), 0);
            for stack in stacks.all() {
                let (caller, own) = link(stacks, stack, &indexes);
                samples[own] += stacks.tally(stack).samples;
                links.extend(caller.filter(|&it| locations[it].is_chained).map(|it| (it, own)));
            }
        }
        let used = Vec::from_iter(IndexSet::from_iter(locations.iter().map(|it| it.object)));
        // Reading them takes longest, and what follows asks for one at a time.
        used.par_iter().with_max_len(1).for_each(|&object| match object {
            KERNEL => _ = kernel::symbols(objects),
            _ => _ = objects.file(object),
        });

        let mut finder = GapFinder::new(objects, &used);
        let with_gap = |link @ (caller, own): (usize, usize)| {
            Some((link, finder.between(locations[caller], locations[own])?))
        };
        let gaps: IndexMap<_, _> = links.into_iter().filter_map(with_gap).collect();
        locations.extend(gaps.values().flat_map(|gap| gap.locations()));
        samples.resize(locations.len(), 0);

        let frames = naming::frames(&locations, &samples, objects, state);
        let frames_at = |location: &Location| {
            &frames[locations.get_index_of(location).expect("it was added above")][..]
        };
        let after_gaps =
            gaps.iter().map(|(&link, gap)| (link, gap.fill(&frames[link.1], frames_at)));
        Self { after_gaps: after_gaps.collect(), locations, frames }
    }

    /// `stacks` is one of the tables.
    pub(super) fn apply(&self, stacks: &Stacks) -> Result<Stacks, Overflow> {
        let index_of = |frame| self.locations.get_index_of(&Location::of_frame(frame));
        let indexes: Vec<_> = stacks.frames().filter_map(index_of).collect();
        stacks.with_expanded(|stack| {
            let (caller, own) = link(stacks, stack, &indexes);
            caller
                .and_then(|caller| self.after_gaps.get(&(caller, own)))
                .unwrap_or(&self.frames[own])
        })
    }
}

/// The locations of a stack's caller and of its last frame, given that of each frame.
fn link(stacks: &Stacks, stack: StackId, indexes: &[usize]) -> (Option<usize>, usize) {
    let index = |stack| indexes[stacks.frame_id(stack)];
    (stacks.parent(stack).map(index), index(stack))
}
