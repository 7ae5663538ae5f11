//! The body of a part: lines that name the current function, and its costs, calls and jumps.

use super::balance::Balance;
use super::checks::CountWatch;
use super::header::{Columns, HeaderLines, Key};
use super::held::HeldPart;
use super::levels::{Levels, Name};
use super::names::{Functions, IdTable, Undefined, without_go_numbering};
use super::numbers::{Coordinates, Malformed, Numbers, starts_numbers};
use super::self_costs::RecordedSelfCosts;
use super::writers::xdebug::Invocations;
use super::writers::xtree::Chains;
use super::writers::{Dialect, Ending, Quirks};
use super::{DOUBTFUL, GUESSED_PAIRS, MARK_WORDS, NO_CALLER, REENTERS};
use crate::formats::Cause;
use crate::formats::input::fields::words;
use crate::formats::input::state::ReadState;
use crate::model::{
    Builder, Call, Caveat, Correction, Event, Evidence, FileId, Function, FunctionId, Header, Jump,
    Marks, NameId, ObjectId, OpenPart, Overflow, Position, Symbols,
};
use crate::names::demangle_with_context;

/// The first line of a record, which the next line of numbers completes.
#[derive(Clone, Copy)]
enum Started {
    Call(Call),
    Jump(Jump),
    Ignored,
}

impl Started {
    #[inline(never)]
    fn complete(&self, at: Position, costs: &[u64], builder: &mut Builder) -> Result<(), Overflow> {
        match *self {
            Self::Call(call) => builder.add_call(Call { site: at, ..call }, costs),
            Self::Jump(jump) => {
                builder.add_jump(Jump { source: at, ..jump })?;
                if costs.is_empty() { Ok(()) } else { builder.add_cost(at, costs) }
            }
            Self::Ignored => Ok(()),
        }
    }

    #[inline(never)]
    fn hold(
        &self,
        at: Position,
        costs: &[u64],
        held: &mut HeldPart,
        symbols: &Symbols,
    ) -> Result<(), Overflow> {
        match *self {
            Self::Call(call) => held.add_call(Call { site: at, ..call }, costs, symbols),
            Self::Jump(jump) => {
                held.add_jump(Jump { source: at, ..jump });
                if costs.is_empty() { Ok(()) } else { held.add_cost(at, costs, symbols) }
            }
            Self::Ignored => Ok(()),
        }
    }
}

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
    position: Coordinates,
    position_before: Coordinates,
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
    /// Takes the records in place of the builder, if the part has to be mended.
    held: Option<Box<HeldPart>>,
    counts: CountWatch,
    /// Kept unless the writer is Valgrind or this crate, or its part gets mended.
    balance: Option<Box<Balance>>,
    functions: Functions,
    has_assumed_callees: bool,
    part: OpenPart,
    events: Vec<Event>,
    columns: Columns,
    dialect: Dialect,
    totals_before: Vec<u64>,
    /// Room for the costs of one line.
    costs: Vec<u64>,
    current: Current,
    is_entered: bool,
    started: Option<Started>,
}

impl Records {
    pub(super) fn open_part(&mut self, header: Header, lines: &HeaderLines, state: &mut ReadState) {
        let events = header.events.len();
        self.costs = vec![0; events];
        (self.columns, self.dialect) = (lines.columns, lines.dialect);
        (self.is_entered, self.started, self.counts) = (false, None, CountWatch::default());
        if lines.has(Key::Events) {
            self.current = Current { marks: self.current.marks, ..Current::default() };
        }
        if self.dialect.mend.is_some() {
            let follow = || Invocations::new(events, state.options.drop_stacks);
            let invocations = self.dialect.has(Quirks::BLOCK_PER_INVOCATION).then(follow);
            let chains = self.dialect.has(Quirks::CHAIN_PER_STACK).then(Chains::default);
            self.held = Some(Box::new(HeldPart::new(header, invocations, chains)));
        } else {
            self.balance = (self.dialect.ending != Ending::Totals).then(Box::default);
            self.open_in_builder(header, state);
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
        self.started.is_some()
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
        let (Some(mut held), Some(mend)) = (self.held.take(), self.dialect.mend) else {
            self.levels.close_part(stated);
            // Valgrind and this crate say what their counts are.
            if self.counts.are_counts_samples() && self.dialect.ending != Ending::Totals {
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
        self.balance.take().map(|balance| balance.unspent(self.events.len())).unwrap_or_default()
    }

    pub(super) fn keep_self_costs(&mut self, state: &ReadState) {
        self.self_costs = Some(RecordedSelfCosts::new(self.totals(state)));
    }

    pub(super) fn take_self_costs(&mut self, state: &ReadState) -> Option<RecordedSelfCosts> {
        self.end_function(state);
        self.self_costs.take()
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

    /// Takes the total of the current function, if `text` is one.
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
        let Ok(total) = Numbers::new(text).costs(&mut self.costs) else { return Ok(false) };
        if !(self.current.is_inner && state.options.fold.recursion) {
            state.builder.state_total(total);
        }
        Ok(true)
    }

    /// Takes the well-formed lines of numbers that `text` starts with, raises `line` for each,
    /// and gives the rest with what is wrong with its first line, if that is one of numbers too.
    pub(super) fn add_numbers<'t>(
        &mut self,
        mut text: &'t [u8],
        line: &mut u64,
        state: &mut ReadState,
    ) -> Result<(&'t [u8], Option<Malformed>), Overflow> {
        if !self.is_entered {
            self.enter(state)?;
        }
        let (columns, file) = (self.columns, self.current.file);
        while text.first().is_some_and(|&first| starts_numbers(first)) {
            let mut numbers = Numbers::new(text);
            let coordinates = match numbers.position(columns, self.current.position) {
                Ok(coordinates) => coordinates,
                Err(problem) => return Ok((text, Some(problem))),
            };
            let costs = match numbers.costs(&mut self.costs) {
                Ok(costs) => costs,
                Err(problem) => return Ok((text, Some(problem))),
            };
            *line += 1;
            let at = position(file, coordinates);
            if let Some(started) = &self.started {
                if let Started::Call(call) = started {
                    self.counts.add_call(call.count, costs);
                    if let Some(balance) = &mut self.balance {
                        balance.add_call(state.builder.symbols.function(call.callee).name, costs);
                    }
                }
                match &mut self.held {
                    Some(held) => started.hold(at, costs, held, &state.builder.symbols)?,
                    None => started.complete(at, costs, &mut state.builder)?,
                }
                self.started = None;
                if !self.dialect.has(Quirks::SECOND_LINE_STAYS) {
                    self.current.position = coordinates;
                }
            } else {
                match &mut self.held {
                    Some(held) => held.add_cost(at, costs, &state.builder.symbols)?,
                    None => state.builder.add_cost(at, costs)?,
                }
                if let Some(balance) = &mut self.balance {
                    balance.add_cost(costs);
                }
                self.current.position_before = self.current.position;
                self.current.position = coordinates;
            }
            if numbers.has_negative_cost {
                state.warnings.warn_with(
                    Caveat::NegativeCosts,
                    *line,
                    "a negative cost counts as 0",
                );
            }
            if numbers.has_negative_position {
                state.warnings.warn(*line, "a position below 0 counts as unknown");
            }
            text = numbers.next_lines();
        }
        Ok((text, None))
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
                self.abandon_record(line, state);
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
                self.abandon_record(line, state);
                let call = self.call(value, state)?;
                self.started = Some(match self.current.is_no_caller {
                    true => Started::Ignored,
                    false => Started::Call(call),
                });
            }
            b"jump" | b"jcnd" => {
                self.abandon_record(line, state);
                let jump = self.jump(value, key == b"jcnd").map_err(Cause::invalid)?;
                self.started = Some(Started::Jump(jump));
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
        self.is_entered = true;
        if let Some(held) = &mut self.held {
            held.enter(function, &state.builder.symbols);
            return Ok(());
        }
        if let Some(balance) = &mut self.balance {
            balance.enter(state.builder.symbols.function(function).name);
        }
        state.builder.enter(&self.part, function)?;
        self.levels.enter(function, self.current.is_inner, state);
        Ok(())
    }

    fn abandon_record(&mut self, line: u64, state: &mut ReadState) {
        if self.started.take().is_some() {
            state.warnings.lost(line, "skipped a call or jump that lacks its second line");
        }
    }

    fn call(&mut self, text: &[u8], state: &mut ReadState) -> Result<Call, Cause> {
        let mut numbers = Numbers::new(text);
        let (count, _) = numbers.count().map_err(Cause::invalid)?;
        let callee = self.callee(state)?;
        let current = &mut self.current;
        let base = match self.dialect.has(Quirks::TARGET_FROM_EARLIER_LINE) {
            true => current.position_before,
            false => current.position,
        };
        let target = position(current.file, numbers.target(self.columns, base));
        let is_inner = current.callee_name.is_some_and(|name| name.is_inner);
        if is_inner {
            self.levels.add_inner_call(callee);
        }
        let reenters = std::mem::take(&mut current.reenters) || is_inner;
        Ok(Call {
            reenters,
            target_address: target.address,
            target_line: target.line,
            marks: std::mem::take(&mut current.marks),
            ..Call::new(Position::default(), callee, count)
        })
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

    fn jump(&mut self, text: &[u8], is_conditional: bool) -> Result<Jump, Malformed> {
        let mut numbers = Numbers::new(text);
        // Callgrind writes `taken/executed`, and the specification `executed taken`.
        let (taken, executed) = match numbers.count()? {
            (taken, _) if !is_conditional => (taken, None),
            (taken, true) => (taken, Some(numbers.count()?.0)),
            (executed, false) => (numbers.count()?.0, Some(executed)),
        };
        let file = self.current.jump_file.take().unwrap_or(self.current.file);
        let target = position(file, numbers.target(self.columns, self.current.position));
        Ok(Jump { source: Position::default(), target, taken, executed })
    }

    #[inline]
    pub(super) fn object(&mut self, text: &[u8], line: u64, state: &mut ReadState) -> ObjectId {
        let object = self.objects.resolve(text, |path| state.builder.symbols.add_object(path));
        object.unwrap_or_else(|id| undefined("object", id, line, state))
    }

    #[inline]
    pub(super) fn file(&mut self, text: &[u8], line: u64, state: &mut ReadState) -> FileId {
        let file = self.files.resolve(text, |path| state.builder.symbols.add_file(path));
        file.unwrap_or_else(|id| undefined("file", id, line, state))
    }

    #[inline]
    pub(super) fn name(&mut self, text: &[u8], line: u64, state: &mut ReadState) -> Name {
        let is_go = self.dialect.has(Quirks::NUMBERED_CALLEES);
        let may_have_ids = self.dialect.has(Quirks::VALGRIND_DUMP) && text.contains(&b'\'');
        let spelled =
            may_have_ids.then(|| self.names.spelled_out(text, &state.builder.symbols)).flatten();
        let name = self.names.resolve(spelled.as_deref().unwrap_or(text), |name| {
            // Valgrind drops the hashes of Rust's symbols, unless it leaves them to us.
            let demangles = self.dialect.has(Quirks::VALGRIND_DUMP) && !state.options.keep_mangled;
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

/// A line number beyond 32 bits is no real one, and counts as unknown.
#[inline]
pub(super) fn position(file: FileId, Coordinates { address, line }: Coordinates) -> Position {
    Position { file, address, line: line.try_into().unwrap_or(0) }
}
