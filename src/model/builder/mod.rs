//! The one way to fill a profile.

mod absorb;
mod fork;
mod records;
mod stacks;

use std::path::Path;
use std::sync::Arc;

use bstr::BString;
use rustc_hash::FxHashMap;

use super::body::Block;
use super::costs::Column;
use super::draft::{Contribution, Draft};
use super::{
    Call, Caveat, Correction, Dumps, Evidence, FileId, Function, FunctionId, Header, IndexMap,
    Jump, ObjectId, Overflow, Part, Position, Positions, Profile, SampleDetail, Stacks, Symbols,
    TooManyEvents, add_costs,
};
pub(crate) use fork::Entry;

/// How finely costs are kept. Memory follows the number of distinct positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// One cost per function, one call per pair of functions, and no jumps.
    Function,
    /// Source lines, without addresses.
    Line,
    /// All that the input has.
    #[default]
    Instruction,
}

/// Which parts are added up as they are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// None: every dump, thread and input stays a part.
    #[default]
    Parts,
    /// Those of one program.
    Programs,
    /// All, into one part.
    Sum,
}

impl Grouping {
    /// What is kept of samples, unless a command asks for more or less.
    pub(crate) fn sample_detail(self) -> SampleDetail {
        if self == Self::Sum { SampleDetail::LABELS } else { SampleDetail::ALL }
    }
}

/// A part that records can be added to. See [`Builder::open_part`].
#[derive(Clone, Debug, Default)]
pub struct OpenPart {
    draft: usize,
    contribution: usize,
    positions: Option<Positions>,
    /// Where each event goes in the part that this one is added to, unless that changes nothing.
    columns: Option<Arc<[Column]>>,
}

impl OpenPart {
    /// The same contribution, in the builder that has absorbed its own.
    pub(crate) fn moved(&self, places: &[Self]) -> Self {
        let first = &places[self.draft];
        Self { contribution: first.contribution + self.contribution, ..first.clone() }
    }

    fn column(&self, event: usize) -> Column {
        self.columns.as_ref().map_or(Column::same(event), |columns| columns[event])
    }

    #[inline]
    fn arrange<'a>(
        &self,
        costs: &'a [u64],
        buffer: &'a mut Vec<u64>,
    ) -> Result<&'a [u64], Overflow> {
        let Some(columns) = &self.columns else { return Ok(costs) };
        buffer.clear();
        for (column, &cost) in columns.iter().zip(costs) {
            buffer.resize(buffer.len().max(column.index + 1), 0);
            buffer[column.index] = column.convert(cost)?;
        }
        Ok(buffer)
    }
}

#[derive(Default)]
pub(crate) struct Disagreements {
    /// They do not count the same events.
    pub events: bool,
    /// They define a derived event differently.
    pub formulas: bool,
    /// Some have whole stacks and some do not.
    pub stacks: bool,
}

/// Collects records into a [`Profile`], adding up those that belong together.
///
/// Open a part, enter a function, then add that function's records. Costs follow the events of
/// the header that was opened, and may leave out trailing zeros.
///
/// ```
/// use callgrind_tools::model::{Builder, Event, Function, Header, Position};
///
/// let mut builder = Builder::default();
/// let part = builder.open_part(Header::new([Event::new("Samples")]));
/// let name = builder.symbols.add_name(b"main");
/// let main = builder.symbols.add_function(Function { name, ..Function::default() });
/// builder.enter(&part, main)?;
/// builder.add_cost(Position::default(), &[30])?;
/// builder.add_cost(Position::default(), &[12])?;
/// assert_eq!(builder.finish()?.parts[0].totals(), [42]);
/// # Ok::<(), callgrind_tools::model::Overflow>(())
/// ```
///
/// # Panics
///
/// Adding a record panics if no part is open, or if it has more costs than the part has events.
#[derive(Default)]
pub struct Builder {
    /// The names that records refer to.
    pub symbols: Symbols,
    detail: Detail,
    grouping: Grouping,
    drafts: Vec<Draft>,
    draft_of_program: FxHashMap<Option<BString>, usize>,
    disagreements: Disagreements,
    /// The drafts that were opened or continued since the latest input began.
    opened: Vec<usize>,
    /// The caveats of inputs that had no part, which every part gets.
    homeless_caveats: Vec<Caveat>,
    /// The drafts that were added to since the disagreements were last taken.
    continued: Vec<usize>,
    ignores_stacks: bool,
    /// For the paths of the objects whose addresses are kept at any detail, to be looked up.
    pub(crate) is_looked_up: Option<fn(&[u8]) -> bool>,
    /// Its answer for each object.
    looked_up: FxHashMap<ObjectId, bool>,
    pub(crate) sample_detail: SampleDetail,
    /// The file that is being read, if it has a name.
    pub(crate) input: Option<Arc<Path>>,
    /// Whether parts that were added up count the same thing in different units.
    pub(crate) has_mixed_units: bool,
    /// Opening a part cannot fail, so an overflow there waits for the next step that can.
    has_overflowed: bool,
    part: OpenPart,
    entry: Entry,
    /// The self cost since `enter`, and whether any was added, even one of 0.
    own: Vec<u64>,
    has_own: bool,
    /// The records since `enter`.
    block: Block,
    /// The total that those records stand for, where it is not their sum.
    stated_total: Option<Vec<u64>>,
    arranged: Vec<u64>,
    /// Those of [`add_stack`](Self::add_stack), by draft and contribution.
    loose_stacks: IndexMap<(usize, usize), (OpenPart, Stacks)>,
}

impl Builder {
    /// A builder that keeps this much detail and adds up these parts.
    pub fn new(detail: Detail, grouping: Grouping) -> Self {
        Self { detail, grouping, sample_detail: grouping.sample_detail(), ..Self::default() }
    }

    /// Starts a part, or continues the one that the grouping adds it to.
    /// Events are matched by name, and those that differ only in their unit get the finer one.
    /// The sum has the positions that all its parts have.
    pub fn open_part(&mut self, mut header: Header) -> OpenPart {
        header.positions.address &=
            self.detail == Detail::Instruction || self.is_looked_up.is_some();
        header.file = header.file.or_else(|| self.input.clone());
        header.heap_sizes.take_if(|_| !self.sample_detail.times);
        let positions = Some(header.positions);
        let draft = match self.grouping {
            Grouping::Parts => self.drafts.len(),
            Grouping::Sum => 0,
            Grouping::Programs => *self
                .draft_of_program
                .entry(header.program().map(BString::from))
                .or_insert(self.drafts.len()),
        };
        self.opened.push(draft);
        self.has_mixed_units |=
            self.drafts.get(draft).is_some_and(|sum| sum.part.header.differs_in_units(&header));
        let factors = match draft < self.drafts.len() {
            true => self.flush().and_then(|()| self.drafts[draft].align_units(&mut header)),
            false => Ok(Vec::new()),
        };
        self.has_overflowed |= factors.is_err();
        let Some(Draft { part: sum, contributions, dumps, .. }) = self.drafts.get_mut(draft) else {
            let part = Part { totals: vec![0; header.events.len()], header, ..Part::default() };
            let contributions = vec![Contribution::default()];
            let stacks = Stacks::keeping(self.sample_detail);
            self.drafts.push(Draft { part, stacks, contributions, ..Draft::default() });
            return OpenPart { draft, positions, ..OpenPart::default() };
        };
        let contribution = contributions.len();
        contributions.push(Contribution::default());
        self.continued.push(draft);
        let events_before = sum.header.events.len();
        self.disagreements.formulas |=
            sum.header.is_contradicted_by(&header) || header.is_contradicted_by(&sum.header);
        dumps.extend(header.take_dumps());
        sum.header.absorb(&header);
        let events = sum.header.events.len();
        sum.totals.resize(events, 0);
        self.disagreements.events |= events != events_before || events != header.events.len();

        let indexes = header.events.iter().filter_map(|event| sum.header.column(&event.name));
        let factors = factors.into_iter().flatten().chain(std::iter::repeat(1));
        let columns: Arc<[Column]> =
            indexes.zip(factors).map(|(index, factor)| Column { index, factor }).collect();
        if !header.unselected.is_empty() {
            sum.header.unselected.resize(events, 0);
        }
        for (column, &cost) in columns.iter().zip(&header.unselected) {
            let unselected = &mut sum.header.unselected[column.index..];
            let added = column.convert(cost).and_then(|cost| add_costs(unselected, &[cost]));
            self.has_overflowed |= added.is_err();
        }
        let is_same = columns.iter().copied().eq((0..columns.len()).map(Column::same));
        OpenPart { draft, contribution, positions, columns: (!is_same).then_some(columns) }
    }

    /// Continues a finished part, under a header with the same events, with only some functions
    /// and without stacks.
    pub(crate) fn reopen_part(
        &mut self,
        Part { mut totals, mut bodies, mut corrections, evidence, .. }: Part,
        header: Header,
        is_kept: impl Fn(FunctionId) -> bool,
    ) -> OpenPart {
        bodies.retain(|function, body| {
            if is_kept(function) {
                return true;
            }
            totals.iter_mut().zip(body.self_cost()).for_each(|(total, cost)| *total -= cost);
            false
        });
        corrections.retain(|&function, _| is_kept(function));
        let positions = Some(header.positions);
        let part = Part { header, totals, bodies, corrections, ..Part::default() };
        let contributions = vec![Contribution { evidence, has_calls: true }];
        self.drafts.push(Draft { part, positions, contributions, ..Draft::default() });
        OpenPart { draft: self.drafts.len() - 1, positions, ..OpenPart::default() }
    }

    /// Makes `function` in `part` the one that the next records belong to.
    pub fn enter(&mut self, part: &OpenPart, function: FunctionId) -> Result<(), Overflow> {
        self.flush()?;
        self.part.clone_from(part);
        let mut kept = self.kept_in(part);
        kept.address = kept.address && self.keeps_addresses_of(function);
        self.entry = Entry { function, file: self.symbols.function(function).file, kept };
        self.own.resize(self.drafts[part.draft].part.totals.len(), 0);
        Ok(())
    }

    /// Adds self cost.
    #[inline(always)]
    pub fn add_cost(&mut self, position: Position, costs: &[u64]) -> Result<(), Overflow> {
        let costs = self.part.arrange(costs, &mut self.arranged)?;
        add_costs(&mut self.own, costs)?;
        self.has_own = true;
        if self.detail == Detail::Function {
            return Ok(());
        }
        self.block.add_cost(self.entry.kept.trimmed(position), costs)
    }

    /// Gives each call of the current function to `replace`, which adds what stands in its place.
    pub(crate) fn replace_calls(
        &mut self,
        mut replace: impl FnMut(&mut Self, &Call, &[u64]) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        let (draft, function) = (self.part.draft, self.entry.function);
        let Some(body) = self.drafts[draft].part.bodies.get_mut(function) else { return Ok(()) };
        let body = std::mem::take(body);
        let replaced = body.try_visit_calls(|call, costs| replace(self, call, costs));
        *self.drafts[draft].part.bodies.get_or_add(function) = body;
        self.block.replaces_calls = true;
        replaced
    }

    /// Adds a call with its inclusive cost.
    #[inline]
    pub fn add_call(&mut self, mut call: Call, costs: &[u64]) -> Result<(), Overflow> {
        self.entry.kept.trim_call(&mut call);
        if self.detail == Detail::Function {
            call.site.file = self.entry.file;
        }
        self.block.rest.calls.add(call, self.part.arrange(costs, &mut self.arranged)?)
    }

    /// Adds a jump.
    pub fn add_jump(&mut self, mut jump: Jump) -> Result<(), Overflow> {
        if self.detail == Detail::Function {
            return Ok(());
        }
        self.entry.kept.trim_jump(&mut jump);
        self.block.rest.jumps.get_or_insert_default().add(jump, &[])
    }

    /// Says what the totals of the functions in `part` rest on. The default is pairs.
    pub(crate) fn set_evidence(&mut self, part: &OpenPart, evidence: Evidence) {
        self.drafts[part.draft].contributions[part.contribution].evidence = evidence;
    }

    /// The header that `part` is added to, for a caveat or a note that its records have shown.
    pub(crate) fn header_mut(&mut self, part: &OpenPart) -> &mut Header {
        &mut self.drafts[part.draft].part.header
    }

    /// Says that `part` names Valgrind's Callgrind as its creator.
    pub(crate) fn set_signed_by_callgrind(&mut self, part: &OpenPart) {
        self.drafts[part.draft].part.is_signed_by_callgrind = true;
    }

    /// Says which dump of a run of Callgrind `part` is.
    pub(crate) fn add_dump(&mut self, part: &OpenPart, process: u64, dump: Dumps) {
        self.drafts[part.draft].dumps.push((process, dump));
    }

    /// Says what the records between this `enter` and the next add to the function's total.
    pub(crate) fn state_total(&mut self, costs: &[u64]) {
        self.stated_total = self.part.arrange(costs, &mut self.arranged).ok().map(Vec::from);
        self.has_overflowed |= self.stated_total.is_none();
    }

    /// Adds a correction to the total of the current function.
    pub(crate) fn correct_total(&mut self, correction: &Correction) {
        let part = &mut self.drafts[self.part.draft].part;
        let mut overcount = vec![0; part.totals.len()];
        for (event, &cost) in correction.overcount.iter().enumerate() {
            let Column { index, factor } = self.part.column(event);
            overcount[index] = cost.saturating_mul(factor.into());
        }
        let arranged = Correction { overcount, ..*correction };
        part.corrections.entry(self.entry.function).or_default().absorb(&arranged);
    }

    /// Sends all calls so far to the callee that `redirect` gives.
    pub(crate) fn redirect_calls(
        &mut self,
        redirect: impl Fn(FunctionId) -> FunctionId,
    ) -> Result<(), Overflow> {
        self.flush()?;
        let mut bodies = self.drafts.iter_mut().flat_map(|draft| draft.part.bodies.values_mut());
        bodies.try_for_each(|body| {
            body.open().calls.rewrite(|call| call.callee = redirect(call.callee))
        })
    }

    /// The self cost so far of one of the events of `part`, in the part that it is added to.
    pub(crate) fn cost_so_far(&self, part: &OpenPart, event: usize) -> u64 {
        let Column { index: column, factor } = part.column(event);
        let pending = self.own.get(column).filter(|_| part.draft == self.part.draft);
        self.drafts[part.draft].part.totals[column].saturating_add(*pending.unwrap_or(&0)) / factor
    }

    /// Gives these caveats to the parts that were opened since the last call.
    pub(crate) fn end_input(&mut self, caveats: impl Iterator<Item = Caveat>) {
        let opened = std::mem::take(&mut self.opened);
        for caveat in caveats {
            if opened.is_empty() {
                self.homeless_caveats.push(caveat);
            }
            for &draft in &opened {
                self.drafts[draft].part.header.add(caveat);
            }
        }
    }

    /// Fails if the parts that were added up count more events together than a file may have.
    /// A view, which keeps less detail, writes none.
    pub(crate) fn check_events(&self) -> Result<(), TooManyEvents> {
        let mut sums = self.continued.iter().filter(|_| self.detail == Detail::Instruction);
        sums.try_for_each(|&draft| self.drafts[draft].part.header.check_events())
    }

    /// What the parts that were added up since the last call differ in.
    pub(crate) fn take_disagreements(&mut self) -> Result<Disagreements, Overflow> {
        self.flush()?;
        for draft in self.continued.drain(..) {
            self.disagreements.stacks |= self.drafts[draft].drop_partial_stacks();
        }
        Ok(std::mem::take(&mut self.disagreements))
    }

    /// The profile.
    pub fn finish(mut self) -> Result<Profile, Overflow> {
        for (part, stacks) in std::mem::take(&mut self.loose_stacks).into_values() {
            self.add_stacks(&part, &stacks)?;
        }
        self.flush()?;
        // The files of one run share time 0.
        let origin = self.drafts.iter().filter_map(|draft| draft.stacks.samples.origin()).min();
        for draft in &mut self.drafts {
            if let Some(origin) = origin.filter(|_| draft.stacks.samples.origin().is_some()) {
                draft.stacks.samples.start_by(origin);
            }
            self.homeless_caveats.iter().for_each(|&caveat| draft.part.header.add(caveat));
        }
        let parts = self
            .drafts
            .into_iter()
            .map(|draft| draft.finish(&self.symbols))
            .collect::<Result<_, _>>()?;
        Ok(Profile { symbols: self.symbols, parts })
    }

    /// Addresses take time and memory, and lead nowhere in code without debug information.
    fn keeps_addresses_of(&mut self, function: FunctionId) -> bool {
        let Some(is_looked_up) = self.is_looked_up else { return true };
        let Function { object, file, .. } = self.symbols.function(function);
        file != FileId::UNKNOWN
            && *self
                .looked_up
                .entry(object)
                .or_insert_with(|| is_looked_up(self.symbols.object(object)))
    }

    fn kept_in(&self, part: &OpenPart) -> Positions {
        let positions = part.positions.filter(|_| self.detail != Detail::Function);
        positions.unwrap_or(Positions { address: false, line: false })
    }

    /// Moves the records since `enter` into their part.
    pub(crate) fn flush(&mut self) -> Result<(), Overflow> {
        if self.has_overflowed {
            return Err(Overflow);
        }
        if let Some(total) = self.stated_total.take() {
            let mut correction = Correction::default();
            let calls = self.block.rest.calls.iter().map(|(_, costs)| costs);
            calls.chain([&self.own[..]]).for_each(|it| correction.add(1, it.iter().copied()));
            correction.add(-1, total);
            if correction.has_overcount() {
                let corrections = &mut self.drafts[self.part.draft].part.corrections;
                corrections.entry(self.entry.function).or_default().absorb(&correction);
            }
        }
        if std::mem::take(&mut self.has_own) {
            add_costs(&mut self.drafts[self.part.draft].part.totals, &self.own)?;
            if self.detail == Detail::Function {
                self.block.add_cost(Position::at_line(self.entry.file, 0), &self.own)?;
            }
        }
        let Some(positions) = self.part.positions.filter(|_| !self.block.is_empty()) else {
            return Ok(());
        };
        let draft = &mut self.drafts[self.part.draft];
        draft.limit_positions(positions);
        draft.contributions[self.part.contribution].has_calls |= !self.block.rest.calls.is_empty();
        let body = draft.part.bodies.get_or_add(self.entry.function);
        body.take_from(&mut self.block, &self.own)?;
        self.own.fill(0);
        Ok(())
    }
}
