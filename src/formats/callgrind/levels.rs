//! Callgrind's recursion levels: it names a function `f'2` whenever `f` is running already.
//!
//! `--separate-recs=1` turns that off without saying so, so levels are trusted only where one shows.

use std::mem::take;

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::writers::{Dialect, Quirks};
use crate::formats::input::runs::{Place, RunKey, RunPart};
use crate::formats::input::state::ReadState;
use crate::model::{
    Builder, Caveat, Correction, Dumps, Evidence, FunctionId, Header, NameId, OpenPart, Overflow,
};
use crate::names::Context;

#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    /// After folding.
    pub id: NameId,
    /// Whether it had a level.
    pub is_inner: bool,
}

struct Dump {
    part: OpenPart,
    /// If Callgrind wrote it: its run, and its number and thread there.
    origin: Option<(RunKey, Place)>,
    stated: Option<Evidence>,
    is_requested: bool,
    has_false_levels: bool,
}

/// The levels of one input.
#[derive(Default)]
pub(super) struct Levels {
    shows_one: bool,
    dumps: Vec<Dump>,
    /// For a fold that joins different functions: the first that it gave each name.
    originals: FxHashMap<NameId, BString>,
    /// The names that it gave to several. One of those may run inside another without a level.
    joined: FxHashSet<NameId>,
    /// The functions that a join may turn out to concern, by dump.
    entered: FxHashSet<(usize, FunctionId)>,
    /// The functions that have a block with a level in the current dump, and those called so.
    inner_blocks: FxHashSet<FunctionId>,
    inner_callees: FxHashSet<FunctionId>,
}

impl Levels {
    pub(super) fn open_part(
        &mut self,
        header: Header,
        dialect: Dialect,
        builder: &mut Builder,
    ) -> OpenPart {
        let run = header.process.filter(|_| dialect.has(Quirks::VALGRIND_DUMP));
        let origin = run.map(|it| ((it, header.command.clone()), Place::of(&header)));
        let is_requested = header.trigger().is_some_and(|trigger| {
            let requests = ["Client Request", "--dump-before=", "--dump-after="];
            requests.iter().any(|request| trigger.starts_with(request.as_bytes()))
        });
        // Unless the part says more, the calls above discarded cost are only estimates.
        let stated = header.has(Caveat::CostDiscarded).then_some(Evidence::Pairs);
        // Other threads may start late, and the first is in every dump.
        let dump = run.zip(header.dump).filter(|_| header.thread.is_none_or(|thread| thread == 1));
        let is_last = header.ends_its_run();
        let part = builder.open_part(header);
        if let Some((process, number)) = dump {
            builder.add_dump(&part, process, Dumps::one(number, is_last));
        }
        if dialect.has(Quirks::VALGRIND_DUMP) {
            builder.set_signed_by_callgrind(&part);
        }
        self.dumps.push(Dump {
            part: part.clone(),
            origin,
            stated,
            is_requested,
            has_false_levels: false,
        });
        part
    }

    pub(super) fn close_part(&mut self, stated: Option<Evidence>) {
        // After a second start of the instrumentation, Callgrind takes the functions that were running
        // at the stop for running still. `main` is then a `main'2` that nothing calls.
        let has_false_levels =
            !take(&mut self.inner_blocks).is_subset(&take(&mut self.inner_callees));
        if let Some(dump) = self.dumps.last_mut() {
            dump.stated = stated.or(dump.stated);
            if has_false_levels && dump.origin.is_some() {
                dump.stated = Some(Evidence::Pairs);
                dump.has_false_levels = true;
            }
        }
    }

    pub(super) fn add_inner_call(&mut self, callee: FunctionId) {
        self.inner_callees.insert(callee);
    }

    pub(super) fn name(&mut self, text: &[u8], state: &mut ReadState) -> Name {
        let name = Name { id: state.plain_name(text), is_inner: Context::is_inner_level(text) };
        self.shows_one |= name.is_inner;
        if state.options.fold.joins_functions() {
            let function = Context::parse(text).function;
            if *self.originals.entry(name.id).or_insert_with(|| function.into()) != function {
                self.joined.insert(name.id);
            }
        }
        name
    }

    pub(super) fn enter(&mut self, function: FunctionId, is_inner: bool, state: &ReadState) {
        if is_inner {
            self.inner_blocks.insert(function);
        }
        if state.options.fold.joins_functions() {
            self.entered.insert((self.dumps.len() - 1, function));
        }
    }

    pub(super) fn finish(self, state: &mut ReadState) -> Result<(), Overflow> {
        let builder = &mut state.builder;
        for &(dump, function) in &self.entered {
            if self.joined.contains(&builder.symbols.function(function).name) {
                builder.enter(&self.dumps[dump].part, function)?;
                builder.correct_total(&Correction::doubt());
            }
        }
        let shown = if self.shows_one { Evidence::Levels } else { Evidence::Pairs };
        for Dump { part, origin, stated, is_requested, has_false_levels } in self.dumps {
            builder.set_evidence(&part, stated.unwrap_or(shown));
            if let Some((run, place)) = origin {
                state.runs.add(
                    run,
                    place,
                    RunPart { part, is_requested, has_false_levels },
                    self.shows_one,
                );
            }
        }
        Ok(())
    }
}
