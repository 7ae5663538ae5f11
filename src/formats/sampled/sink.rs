//! The way from the samples of a reader to the parts of the profile.
//!
//! A reader adds each sample to a table of stacks, with its time and labels, and hands the table
//! in. What the table keeps, and whether threads become parts, is decided here.

use crate::formats::input::state::ReadState;
use crate::model::{
    Caveat, ColdSort, Detail, Grouping, Header, OpenPart, Overflow, SampleDetail, Stacks,
};
use crate::names::CALLERS_LOST;

impl ReadState {
    pub(super) fn sampled_grouping(&self) -> Grouping {
        self.options.sampled_grouping.unwrap_or(self.options.grouping)
    }

    /// For samples of several threads.
    pub(super) fn detail_for_threads(&self) -> SampleDetail {
        let threads = self.sampled_grouping() == Grouping::Parts;
        self.builder.sample_detail.union(SampleDetail { threads, ..SampleDetail::NONE })
    }

    /// For samples that become one part.
    pub(super) fn new_stacks(&self) -> Stacks {
        Stacks::keeping(self.builder.sample_detail)
    }

    /// Stacks name inlined code themselves, so they need no addresses to look it up.
    pub(in crate::formats) fn open_part(&mut self, mut header: Header) -> OpenPart {
        header.positions.address &= self.options.detail == Detail::Instruction;
        self.builder.open_part(header)
    }

    pub(super) fn add_part(&mut self, mut header: Header, stacks: &Stacks) -> Result<(), Overflow> {
        // By its name, so that folded stacks keep the mark.
        let mut roots = stacks.all().filter(|&stack| stacks.parent(stack).is_none());
        if roots.any(|root| self.builder.symbols.name_of(stacks.function(root)) == CALLERS_LOST) {
            header.add(Caveat::CallersLost);
        }
        let part = self.open_part(header);
        self.builder.add_stacks(&part, stacks).map(drop)
    }

    /// Adds a part for each thread if parts stay apart, and else one for all.
    pub(super) fn add_threads(&mut self, header: &Header, stacks: &Stacks) -> Result<(), Overflow> {
        let mut threads = Vec::new();
        if self.sampled_grouping() == Grouping::Parts {
            threads = stacks.divide_by_thread(Option::unwrap_or_default)?;
            threads.cold_sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        if threads.is_empty() {
            return self.add_part(header.clone(), stacks);
        }
        threads.into_iter().try_for_each(|(thread, stacks)| {
            let header = Header { process: thread.process, thread: thread.id, ..header.clone() };
            self.add_part(header, &stacks)
        })
    }
}
