//! The body of a part: lines that name the current function, and its costs, calls and jumps.

use super::batches::{Batches, Step};
use super::figures::{Figures, Start};
use super::header::{HeaderLines, Key};
use super::held::HeldPart;
use super::levels::{Levels, Name};
use super::names::{Functions, IdTable, Undefined, without_go_numbering};
use super::self_costs::RecordedSelfCosts;
use super::watched::{Watched, Watchers};
use super::writers::xdebug::Invocations;
use super::writers::xtree::Chains;
use super::writers::{Dialect, Ending, Quirks};
use super::{DOUBTFUL, GUESSED_PAIRS, MARK_WORDS, NO_CALLER, REENTERS};
use crate::formats::Cause;
use crate::formats::input::fields::words;
use crate::formats::input::lines::Line;
use crate::formats::input::state::ReadState;
use crate::model::{
    Caveat, Correction, Event, Evidence, FileId, Function, FunctionId, Header, Marks, NameId,
    ObjectId, OpenPart, Overflow, Stacks,
};
use crate::names::demangle_with_context;

/// What the lines so far have made current.
#[derive(Default)]
struct Current {
    object: ObjectId,
    /// The latest `fl=`.
    function_file: Option<FileId>,
    /// The latest `fl=`, `fi=` or `fe=`.
    file: FileId,
    function: Option<FunctionId>,
    /// Whether this block is of the function while it ran inside itself.
    is_inner: bool,
    is_no_caller: bool,
    /// These hold for one call or jump.
    callee_object: Option<ObjectId>,
    callee_file: Option<FileId>,
    jump_file: Option<FileId>,
    marks: Marks,
    reenters: bool,
    /// This outlives its call, and so does the function that it was bound to.
    callee_name: Option<Name>,
    callee: Option<FunctionId>,
    has_php_main: bool,
}

/// Feeds the builder with the records of one input.
#[derive(Default)]
pub(super) struct Records {
    objects: IdTable<ObjectId>,
    files: IdTable<FileId>,
    names: IdTable<Name>,
    levels: Levels,
    /// Kept only in a part with stacks, which must give the same.
    self_costs: Option<RecordedSelfCosts>,
    watchers: Watchers,
    figures: Figures,
    batches: Batches,
    functions: Functions,
    has_assumed_callees: bool,
    part: OpenPart,
    events: Vec<Event>,
    dialect: Dialect,
    totals_before: Vec<u64>,
    current: Current,
    is_entered: bool,
    /// Whether a line of numbers has come since the function was entered.
    has_numbers: bool,
}

impl Records {
    pub(super) fn open_part(
        &mut self,
        header: Header,
        lines: &HeaderLines,
        line: u64,
        state: &mut ReadState,
    ) {
        let events = header.events.len();
        (self.dialect, self.is_entered, self.watchers) =
            (lines.dialect, false, Watchers::default());
        if lines.has(Key::Events) {
            self.current = Current { marks: self.current.marks, ..Current::default() };
            self.figures = Figures::default();
        }
        self.figures.open_part(lines.columns, lines.dialect, events);
        if self.dialect.mend.is_some() {
            let follow = || Invocations::new(events, state.options.drop_stacks);
            let invocations = self.dialect.has(Quirks::BLOCK_PER_INVOCATION).then(follow);
            let chains = self.dialect.has(Quirks::CHAIN_PER_STACK).then(Chains::default);
            self.watchers.held = Some(Box::new(HeldPart::new(header, invocations, chains)));
            return;
        }
        self.open_in_builder(header, state);
        // Valgrind and this crate need no watching.
        match self.dialect.ending {
            Ending::Totals => self.batches.allow(&self.part, line),
            _ => self.watchers.balance = Some(Box::default()),
        }
    }

    fn open_in_builder(&mut self, header: Header, state: &mut ReadState) {
        self.events.clone_from(&header.events);
        self.part = self.levels.open_part(header, self.dialect, &mut state.builder);
        let before = |event| state.builder.cost_so_far(&self.part, event);
        self.totals_before = (0..self.events.len()).map(before).collect();
    }

    /// The sum of the self costs since the part was opened.
    pub(super) fn totals(&self, state: &ReadState) -> impl Iterator<Item = u64> {
        let now = (0..).map(|event| state.builder.cost_so_far(&self.part, event));
        self.totals_before.iter().zip(now).map(|(before, now)| now - before)
    }

    pub(super) fn is_within_record(&self) -> bool {
        self.figures.is_within_record()
    }

    pub(super) fn has_php_main(&self) -> bool {
        self.current.has_php_main
    }

    pub(super) fn part(&self) -> &OpenPart {
        &self.part
    }

    pub(super) fn events(&self) -> &[Event] {
        &self.events
    }

    /// `totals` are those that the part claims. They follow its events, if those get another order.
    pub(super) fn close_part(
        &mut self,
        stated: Option<Evidence>,
        totals: &mut Option<Vec<u64>>,
        state: &mut ReadState,
    ) -> Result<(), Overflow> {
        let (Some(mut held), Some(mend)) = (self.watchers.held.take(), self.dialect.mend) else {
            self.levels.close_part(stated);
            // Valgrind and this crate say what their counts are.
            if self.watchers.counts.are_counts_samples() && self.dialect.ending != Ending::Totals {
                state.builder.header_mut(&self.part).add(Caveat::CallsAreSamples);
            }
            return Ok(());
        };
        held.totals = totals.take();
        mend(&mut held, state)?;
        *totals = held.totals.take();
        self.open_in_builder(held.header.clone(), state);
        self.levels.close_part(Some(Evidence::Pairs));
        held.release(&self.part, &mut state.builder)
    }

    /// See [`Balance::unspent`]. It is empty for a part that was not watched.
    pub(super) fn take_unspent(&mut self) -> Vec<u64> {
        self.watchers
            .balance
            .take()
            .map(|balance| balance.unspent(self.events.len()))
            .unwrap_or_default()
    }

    pub(super) fn expect_stacks(&mut self, state: &mut ReadState) -> Result<(), Cause> {
        self.stop_sharing(state)?;
        self.self_costs = Some(RecordedSelfCosts::new(self.totals(state)));
        self.watchers.calls = Some(Box::default());
        Ok(())
    }

    /// What in the records of the part `stacks` do not give, if anything.
    pub(super) fn misfit(&mut self, stacks: &Stacks, state: &ReadState) -> Option<&'static str> {
        self.end_function(state);
        let calls = self.watchers.calls.take();
        if !self.self_costs.take().is_some_and(|costs| costs.are_those_of(stacks)) {
            return Some("self costs");
        }
        (!calls.is_some_and(|calls| calls.cover(stacks, self.events.len()))).then_some("calls")
    }

    pub(super) fn mark_next_call(&mut self, marks: &[u8]) {
        for word in words(marks) {
            let mark = MARK_WORDS.iter().find(|(_, known)| known.as_bytes() == word);
            self.current.marks |= mark.map_or(Marks::NONE, |it| it.0);
            self.current.reenters |= word == REENTERS.as_bytes();
        }
    }

    pub(super) fn mark_shared_self(&mut self, state: &mut ReadState) -> Result<(), Overflow> {
        if !self.is_entered {
            self.enter(state)?;
        }
        state.builder.correct_total(&Correction::shared_self());
        Ok(())
    }

    /// Takes the total of the current function, if `text` is one and comes before its records.
    pub(super) fn state_total(
        &mut self,
        text: &[u8],
        state: &mut ReadState,
    ) -> Result<bool, Overflow> {
        if !self.is_entered {
            self.enter(state)?;
        }
        if text == DOUBTFUL.as_bytes() {
            state.builder.correct_total(&Correction::doubt());
            return Ok(true);
        }
        if text == GUESSED_PAIRS.as_bytes() {
            state.builder.correct_total(&Correction::guessed_pairs());
            return Ok(true);
        }
        // A later one is that of a function whose `fn=` line was lost.
        let Some(total) = self.figures.costs(text).filter(|_| !self.has_numbers) else {
            return Ok(false);
        };
        if !(self.current.is_inner && state.options.fold.recursion) {
            state.builder.state_total(total);
            self.batches.add(Step::StateTotal, &[], 0);
        }
        Ok(true)
    }

    /// Takes the lines of numbers that `text` starts with, raises `line` for each, and gives the
    /// rest. That may start with one that is malformed.
    #[inline]
    pub(super) fn add_numbers<'t>(
        &mut self,
        text: &'t [u8],
        line: &mut u64,
        state: &mut ReadState,
    ) -> Result<&'t [u8], Cause> {
        if !self.is_entered {
            self.batches.cut(text, *line, &self.figures, state)?;
            self.enter(state)?;
        }
        self.has_numbers = true;
        if self.batches.is_too_large() {
            self.catch_up(state)?;
        }
        let file = self.current.file;
        if self.batches.is_open() {
            return Ok(self.batches.add_numbers(text, file, line));
        }
        let sink = &mut Watched(&mut self.watchers, &mut state.builder);
        Ok(self.figures.add_numbers(text, file, line, sink, &mut state.warnings)?.0)
    }

    /// Takes a line of numbers that is indented or malformed, or opens its part.
    pub(super) fn add_odd_numbers(
        &mut self,
        line: &Line,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        self.catch_up(state)?;
        if !self.is_entered {
            self.enter(state)?;
        }
        self.has_numbers = true;
        let sink = &mut Watched(&mut self.watchers, &mut state.builder);
        self.figures.add_line(line, self.current.file, sink, &mut state.warnings)
    }

    /// Takes in all that other cores are reading, and shares no more of this part with them.
    pub(super) fn stop_sharing(&mut self, state: &mut ReadState) -> Result<(), Cause> {
        self.batches.forbid();
        self.catch_up(state)
    }

    /// The line of an error that another core has found.
    pub(super) fn failed_line(&self) -> Option<u64> {
        self.batches.failed_line
    }

    fn catch_up(&mut self, state: &mut ReadState) -> Result<(), Cause> {
        self.batches.catch_up(&mut self.figures, state)
    }

    /// Takes a `key=value` line, if it knows the key.
    #[inline]
    pub(super) fn add_line(
        &mut self,
        key: &[u8],
        value: &[u8],
        line: u64,
        state: &mut ReadState,
    ) -> Result<bool, Cause> {
        match key {
            b"fn" => {
                self.abandon_record(line, state)?;
                let name = self.name(value, line, state);
                self.start_function(name, state);
            }
            b"fl" => {
                self.current.file = self.file(value, line, state);
                self.current.function_file = Some(self.current.file);
            }
            b"fi" | b"fe" => self.current.file = self.file(value, line, state),
            b"ob" => self.current.object = self.object(value, line, state),
            b"cob" => self.current.callee_object = Some(self.object(value, line, state)),
            b"cfi" | b"cfl" => self.current.callee_file = Some(self.file(value, line, state)),
            b"cfn" => {
                self.current.callee_name = Some(self.name(value, line, state));
                self.current.callee = None;
            }
            b"jfi" => self.current.jump_file = Some(self.file(value, line, state)),
            // These matter only for the ids they may define.
            b"jfn" | b"frfn" => _ = self.name(value, line, state),
            // `--dump-bbs=yes` repeats what the cost lines say.
            b"rec" | b"bb" | b"ln" => {}
            b"calls" => {
                self.abandon_record(line, state)?;
                let call = self.call(state)?;
                self.start_record(call, value, line)?;
            }
            b"jump" | b"jcnd" => {
                self.abandon_record(line, state)?;
                let target_file = self.current.jump_file.take().unwrap_or(self.current.file);
                let jump = Start::Jump { target_file, is_conditional: key == b"jcnd" };
                self.start_record(jump, value, line)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Does what has to wait until the whole input is read.
    pub(super) fn finish(self, state: &mut ReadState) -> Result<(), Overflow> {
        self.place_callees(state)?;
        self.levels.finish(state)
    }

    /// Moves callees to where they turned out to be.
    fn place_callees(&self, state: &mut ReadState) -> Result<(), Overflow> {
        if !self.has_assumed_callees {
            return Ok(());
        }
        let places = self.functions.misplaced_callees(&state.builder.symbols);
        if places.is_empty() {
            return Ok(());
        }
        state.builder.redirect_calls(|callee| places.get(&callee).copied().unwrap_or(callee))
    }

    fn end_function(&mut self, state: &ReadState) {
        if let Some(mut self_costs) = self.self_costs.take() {
            self_costs.add_records(self.current.function.unwrap_or_default(), self.totals(state));
            self.self_costs = Some(self_costs);
        }
    }

    fn start_function(&mut self, Name { id: name, is_inner }: Name, state: &mut ReadState) {
        self.end_function(state);
        let (current, symbols) = (&mut self.current, &mut state.builder.symbols);
        // An old Python converter writes `fi=` where it means `fl=`.
        current.file = current.function_file.unwrap_or(current.file);
        let function = Function { object: current.object, file: current.file, name };
        let function = symbols.add_function(function);
        self.functions.mentions(function).is_defined = true;
        (current.function, current.is_inner) = (Some(function), is_inner);
        current.is_no_caller = self.dialect.has(Quirks::OURS)
            && current.file == FileId::UNKNOWN
            && symbols.name(name) == NO_CALLER;
        current.has_php_main |=
            self.dialect.ending == Ending::SummaryOrMain && symbols.name(name) == "{main}";
        self.is_entered = false;
    }

    fn enter(&mut self, state: &mut ReadState) -> Result<(), Overflow> {
        let Current { object, file, function, .. } = self.current;
        let nameless = Function { object, file, name: NameId::UNKNOWN };
        let function = function.unwrap_or_else(|| state.builder.symbols.add_function(nameless));
        (self.is_entered, self.has_numbers) = (true, false);
        if let Some(held) = &mut self.watchers.held {
            held.enter(function, &state.builder.symbols);
            return Ok(());
        }
        if let Some(balance) = &mut self.watchers.balance {
            balance.enter(state.builder.symbols.function(function).name);
        }
        if let Some(calls) = &mut self.watchers.calls {
            calls.enter(function);
        }
        state.builder.enter(&self.part, function)?;
        self.batches.add(Step::Enter(state.builder.entry()), &[], 0);
        self.levels.enter(function, self.current.is_inner, state);
        match (self.current.is_inner, state.options.fold.recursion) {
            (true, true) => {
                // What `f'2` costs is in the total of `f` already.
                state.builder.state_total(&[]);
                self.batches.add(Step::StateTotal, &[], 0);
            }
            // One name stands for all deeper levels.
            (true, false) => state.builder.correct_total(&Correction::doubt()),
            (false, _) => {}
        }
        Ok(())
    }

    #[inline]
    fn abandon_record(&mut self, line: u64, state: &mut ReadState) -> Result<(), Cause> {
        if self.batches.is_within_record() {
            self.catch_up(state)?;
        }
        if self.figures.abandon_record() {
            state.warnings.lost(line, "skipped a call or jump that lacks its second line");
        }
        Ok(())
    }

    #[inline]
    fn start_record(&mut self, start: Start, text: &[u8], line: u64) -> Result<(), Cause> {
        if !self.batches.is_open() {
            return self.figures.start_record(start, text).map_err(Cause::invalid);
        }
        self.batches.add(Step::Start(start), text, line);
        Ok(())
    }

    fn call(&mut self, state: &mut ReadState) -> Result<Start, Cause> {
        let callee = self.callee(state)?;
        let current = &mut self.current;
        let is_inner = current.callee_name.is_some_and(|name| name.is_inner);
        if is_inner {
            self.levels.add_inner_call(callee);
        }
        let reenters = std::mem::take(&mut current.reenters) || is_inner;
        let call = Start::Call { callee, marks: std::mem::take(&mut current.marks), reenters };
        Ok(if current.is_no_caller { Start::IgnoredCall } else { call })
    }

    /// The callee is bound this late because some writers put `cfi=` after `cfn=`.
    fn callee(&mut self, state: &mut ReadState) -> Result<FunctionId, Cause> {
        let current = &mut self.current;
        let (object, file) = (current.callee_object.take(), current.callee_file.take());
        if let (Some(callee), None, None) = (current.callee, object, file) {
            return Ok(callee);
        }
        let function = Function {
            object: object.unwrap_or(current.object),
            file: file.unwrap_or(current.file),
            name: current
                .callee_name
                .ok_or_else(|| Cause::invalid("`calls=` has no `cfn=` before it"))?
                .id,
        };
        let callee = state.builder.symbols.add_function(function);
        if !self.dialect.has(Quirks::PLACES_CALLEES) && (object.is_none() || file.is_none()) {
            let mentions = self.functions.mentions(callee);
            mentions.assumes_object |= object.is_none();
            mentions.assumes_file |= file.is_none();
            self.has_assumed_callees = true;
        }
        current.callee = Some(callee);
        Ok(callee)
    }

    #[inline]
    pub(super) fn object(&mut self, text: &[u8], line: u64, state: &mut ReadState) -> ObjectId {
        let object = self.objects.resolve(text, |path, _| state.builder.symbols.add_object(path));
        object.unwrap_or_else(|id| undefined("object", id, line, state))
    }

    #[inline]
    pub(super) fn file(&mut self, text: &[u8], line: u64, state: &mut ReadState) -> FileId {
        let file = self.files.resolve(text, |path, _| state.builder.symbols.add_file(path));
        file.unwrap_or_else(|id| undefined("file", id, line, state))
    }

    #[inline]
    pub(super) fn name(&mut self, text: &[u8], line: u64, state: &mut ReadState) -> Name {
        let is_go = self.dialect.has(Quirks::NUMBERED_CALLEES);
        let is_valgrinds = self.dialect.has(Quirks::VALGRIND_DUMP);
        let name = self.names.resolve(text, |name, names| {
            let spelled = is_valgrinds.then(|| names.spelled_out(name, &state.builder.symbols));
            let name = spelled.as_ref().and_then(Option::as_deref).unwrap_or(name);
            // Valgrind drops the hashes of Rust's symbols, unless it leaves them to us.
            let demangles = is_valgrinds && !state.options.keep_mangled;
            let name = if demangles { demangle_with_context(name) } else { name.into() };
            self.levels.name(if is_go { without_go_numbering(&name) } else { &name }, state)
        });
        name.unwrap_or_else(|id| {
            // Under its number it stays apart from other functions that have lost their names.
            let name = self.levels.name(format!("??? ({})", id.0).as_bytes(), state);
            undefined::<NameId>("function", id, line, state);
            name
        })
    }
}

#[cold]
fn undefined<T: Default>(
    kind: &str,
    Undefined(id): Undefined,
    line: u64,
    state: &mut ReadState,
) -> T {
    state.warnings.warn(
        line,
        format_args!("{kind} ({id}) is used before it is named, and counts as unknown"),
    );
    T::default()
}
