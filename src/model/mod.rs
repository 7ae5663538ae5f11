//! The profile in memory, and the builder that every reader fills it through.

mod bodies;
mod body;
mod builder;
mod canonical;
mod cold_sort;
mod cores;
mod costs;
mod doubts;
mod draft;
mod dumps;
mod events;
mod header;
mod heap_sizes;
mod interner;
mod labels;
pub(crate) mod leb128;
mod metric;
mod name_order;
mod notes;
mod peaks;
mod periods;
mod position;
mod positions;
mod records;
mod recursion;
mod stacks;
mod symbols;
mod threads;
mod tree;
mod units;

use bodies::Bodies;
pub use body::Body;
pub(crate) use body::prefetched;
pub(crate) use builder::Entry;
pub use builder::{Builder, Detail, Grouping, OpenPart};
pub(crate) use canonical::{CanonicalOrder, SortedBody};
pub(crate) use cold_sort::ColdSort;
pub(crate) use cores::{has_helpers, side_by_side};
pub use costs::Overflow;
pub(crate) use costs::add_costs;
pub(crate) use dumps::Dumps;
pub(crate) use events::TooManyEvents;
pub use events::{DerivedEvent, Event};
pub use header::Header;
pub(crate) use heap_sizes::{Clock, HeapSize, HeapSizes};
pub(crate) use labels::{Label, LabelSet, Thread};
pub use metric::Metric;
pub use notes::Caveat;
pub(crate) use notes::Topic;
pub use position::Position;
pub use positions::Positions;
pub use records::{Call, Jump, Marks};
pub(crate) use recursion::{Correction, Evidence};
pub(crate) use stacks::{
    Excerpt, Frame, FrameId, LabelsId, Preorder, Sample, SampleDetail, Samples, StackId, StackMap,
    Stacks, Tally,
};
pub(crate) use symbols::Namesakes;
pub use symbols::{FileId, Function, FunctionId, NameId, ObjectId, Symbols};
pub(crate) use tree::{RowId, Tree};
pub(crate) use units::Unit;

pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub(crate) type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// A list of parts and the names they share.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The names behind every id in the parts.
    pub symbols: Symbols,
    /// The dumps, threads or programs, in the order they were read.
    pub parts: Vec<Part>,
}

/// One dump, thread or program, or the sum of several.
///
/// The self costs of its functions add up to [`totals`](Self::totals), so no sum of them overflows.
#[derive(Clone, Debug, Default)]
pub struct Part {
    header: Header,
    totals: Vec<u64>,
    bodies: Bodies,
    stacks: Option<Stacks>,
    evidence: Evidence,
    corrections: rustc_hash::FxHashMap<FunctionId, Correction>,
    function_bound: usize,
    is_signed_by_callgrind: bool,
}

impl Part {
    /// What was profiled, and which events were counted.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The sum of all self costs, for each event of the header.
    pub fn totals(&self) -> &[u64] {
        &self.totals
    }

    /// The functions that have a cost, or make a call or a jump.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = (FunctionId, &Body)> {
        self.bodies.entries().iter().map(|(function, body)| (*function, body))
    }

    /// The same for a pass that looks into each.
    pub(crate) fn prefetched_bodies(&self) -> impl Iterator<Item = (FunctionId, &Body)> {
        prefetched(self.bodies.entries())
    }

    /// What one function holds in this part.
    pub fn body(&self, function: FunctionId) -> Option<&Body> {
        self.bodies.get(function)
    }

    /// Visits the calls of all functions, each with its place among them.
    #[inline]
    pub(crate) fn visit_calls(&self, mut visit: impl FnMut(usize, &Call, &[u64])) {
        let mut row = 0;
        for (_, body) in self.prefetched_bodies() {
            body.visit_calls(|call, costs| {
                visit(row, call, costs);
                row += 1;
            });
        }
    }

    pub(crate) fn body_at(&self, index: usize) -> Option<&Body> {
        self.bodies.entries().get(index).map(|(_, body)| body)
    }

    /// A number above the index of every function in this part.
    pub(crate) fn function_bound(&self) -> usize {
        self.function_bound
    }

    /// The whole stacks, if all cost of this part came with them.
    pub(crate) fn stacks(&self) -> Option<&Stacks> {
        self.stacks.as_ref()
    }

    /// The samples behind its stacks, as far as they were kept.
    pub(crate) fn samples(&self) -> Option<&Samples> {
        self.stacks().map(|stacks| &stacks.samples)
    }

    /// What totals rest on where there are no stacks.
    pub(crate) fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// How the total of a function differs from its self cost plus its calls, if it may.
    pub(crate) fn correction(&self, function: FunctionId) -> Option<&Correction> {
        self.corrections.get(&function)
    }

    pub(crate) fn has_shared_self(&self, function: FunctionId) -> bool {
        self.correction(function).is_some_and(|correction| correction.has_shared_self)
    }

    /// The value that an event had before any selection.
    pub(crate) fn whole(&self, metric: &Metric) -> u64 {
        metric.of(&self.totals).saturating_add(metric.of(&self.header.unselected))
    }

    /// Takes out the functions that `is_taken`, each with its place among all and its correction.
    pub(crate) fn take_functions(
        &mut self,
        is_taken: impl Fn(usize) -> bool,
    ) -> Vec<(usize, FunctionId, Body, Correction)> {
        let (mut taken, mut indexes) = (Vec::new(), 0..);
        self.bodies.retain(|function, body| {
            let Some(index) = indexes.next().filter(|&index| is_taken(index)) else { return true };
            self.totals.iter_mut().zip(body.self_cost()).for_each(|(total, cost)| *total -= cost);
            let correction = self.corrections.remove(&function).unwrap_or_default();
            taken.push((index, function, std::mem::take(body), correction));
            false
        });
        taken
    }

    /// Gives the self costs, calls and jumps of a function other positions. It must have no stacks.
    pub(crate) fn move_positions(
        &mut self,
        function: FunctionId,
        moved: impl Fn(Position) -> Position,
    ) -> Result<(), Overflow> {
        let Some(body) = self.bodies.get_mut(function) else { return Ok(()) };
        body.open().rewrite(
            |at| *at = moved(*at),
            |call| call.site = moved(call.site),
            |jump| (jump.source, jump.target) = (moved(jump.source), moved(jump.target)),
        )
    }

    pub(crate) fn drop_stacks(&mut self) {
        self.stacks = None;
    }

    pub(crate) fn drop_addresses(&mut self) -> Result<(), Overflow> {
        match std::mem::replace(&mut self.header.positions, Positions::LINE).address {
            true => self.trim(Positions::LINE),
            false => Ok(()),
        }
    }

    /// Keeps only these coordinates in its records and stacks.
    fn trim(&mut self, kept: Positions) -> Result<(), Overflow> {
        for body in self.bodies.values_mut() {
            body.open().rewrite(
                |at| *at = kept.trimmed(*at),
                |call| kept.trim_call(call),
                |jump| kept.trim_jump(jump),
            )?;
        }
        if let Some(stacks) = &mut self.stacks {
            let trimmed = |frame: Frame| Frame { position: kept.trimmed(frame.position), ..frame };
            *stacks = stacks.with_frames(|stack| trimmed(stacks.frame(stack)))?;
        }
        Ok(())
    }

    /// Counts what it has lost of its earlier `totals` as left out by a selection.
    pub(crate) fn add_unselected(&mut self, totals: &[u64]) -> Result<(), Overflow> {
        let lost = totals.iter().zip(&self.totals).map(|(before, after)| before - after);
        self.header.unselected.resize(totals.len(), 0);
        add_costs(&mut self.header.unselected, &Vec::from_iter(lost))
    }

    /// Whether Valgrind's Callgrind recorded it. Its descriptions outlast its signature.
    pub(crate) fn is_from_callgrind(&self) -> bool {
        let is_callgrinds = |text: &bstr::BString| text.starts_with(b"I1 cache:");
        self.is_signed_by_callgrind || self.header.descriptions.iter().any(is_callgrinds)
    }

    pub(crate) fn has_cost(&self) -> bool {
        self.totals.iter().any(|&total| total > 0)
    }

    pub(crate) fn has_timed_samples(&self) -> bool {
        self.samples().is_some_and(|samples| samples.timed().next().is_some())
    }

    pub(crate) fn has_calls(&self) -> bool {
        self.bodies().any(|(_, body)| body.call_count() > 0)
    }

    /// Names the program, unless the part does.
    pub(crate) fn name_program(&mut self, program: &[u8]) {
        if self.header.command.is_none() {
            self.header.set_program(program);
        }
    }

    pub(crate) fn drop_arguments(&mut self) {
        self.header.command = self.header.program().map(Into::into);
    }

    /// These may have run inside themselves without a level.
    pub(crate) fn doubt_levels(&mut self, functions: Vec<FunctionId>) {
        for function in functions.into_iter().filter(|&it| self.bodies.get(it).is_some()) {
            self.corrections.entry(function).or_default().is_doubtful = true;
        }
    }

    pub(crate) fn add_caveat(&mut self, caveat: Caveat) {
        self.header.add(caveat);
    }

    pub(crate) fn add_note(&mut self, topic: Topic, text: &[u8]) {
        self.header.add_note(topic, text);
    }

    /// Counts all cost of a part that a selection has dropped as left out here. The run stays as
    /// whole, or as incomplete, as it was.
    pub(crate) fn add_dropped(&mut self, dropped: &[Self]) -> Result<(), Overflow> {
        self.header.unselected.resize(self.totals.len(), 0);
        for Self { header, totals, .. } in dropped {
            for event in 0..totals.len() {
                let Some(column) = self.header.counterpart(header, event) else { continue };
                let unit = &Metric::of_column(&self.header, column);
                let metric = Metric::of_column(header, event).in_unit_of(unit);
                let costs = [totals, &header.unselected].map(|costs| metric.of(costs));
                costs.iter().try_for_each(|&cost| {
                    add_costs(&mut self.header.unselected[column..], &[cost])
                })?;
            }
            if header.has(Caveat::Incomplete) {
                self.header.add(Caveat::Incomplete);
            }
        }
        self.header.add_dumps(dropped.iter().flat_map(|part| part.header.dumps()).collect());
        Ok(())
    }

    pub(crate) fn set_unfit_object(&mut self, path: &[u8]) {
        self.header.unfit_object = Some(path.into());
    }

    pub(crate) fn set_row(&mut self, row: usize) {
        self.header.row = Some(row);
    }

    pub(crate) fn set_dump(&mut self, number: u64) {
        self.header.dump = Some(number);
    }
}
