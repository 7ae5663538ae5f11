//! Reading the figures of a large part on other cores.
//!
//! An id of a name depends on all lines before it, so the reader's own thread takes the lines with
//! names. It only copies the others into a [`Batch`], each with the ids that it needs. A worker
//! parses those, and sorts and packs the records in a fork of the builder. The forks are joined in
//! their order, so the profile is the same as from one thread.
//!
//! Handing over only the parsed numbers would gain nothing: that costs as much as parsing them.
//!
//! A batch starts at a function whose first position is absolute. Before anything unusual, the reader
//! [catches up](Batches::catch_up) and goes on alone until the next such function.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use memchr::{memchr, memchr_iter, memchr3, memrchr};

use super::figures::{Figures, Start};
use super::numbers::starts_numbers;
use crate::formats::Cause;
use crate::formats::input::lines::Line;
use crate::formats::input::problem::Warnings;
use crate::formats::input::state::ReadState;
use crate::model::{Builder, Entry, FileId, OpenPart, has_helpers};

/// A shorter part is read before the threads have started. A fuzzer has only short ones.
const FEWEST_LINES: u64 = if cfg!(fuzzing) { 2 } else { 20_000 };

/// Of a batch with its steps: worth the handing over, and still in the processor's cache.
const USUAL_SIZE: usize = if cfg!(fuzzing) { 500 } else { 192 << 10 };

/// The reader takes the rest of a longer function itself, since its lines may add up to little.
const LARGEST_SIZE: usize = 20 * USUAL_SIZE;

/// The reader's own share of the work keeps no more workers than these busy.
const MOST_WAITING: usize = 5;

const END: &[u8] = b"\n=";

#[derive(Clone, Copy)]
pub(super) enum Step {
    Enter(Entry),
    /// The records of this block add nothing to its function's total, beyond what was stated.
    StateTotal,
    Start(Start),
    Numbers(FileId),
}

#[derive(Default)]
struct Script {
    /// [`END`] follows that of each step, so that parsing stops there and may look beyond it.
    text: Vec<u8>,
    /// Each with the start of its text, and the number of its first line.
    steps: Vec<(Step, u32, u64)>,
}

struct Batch {
    script: Script,
    figures: Figures,
    fork: Builder,
    warnings: Warnings,
    /// The latest that was read.
    line: u64,
    failure: Option<Cause>,
}

impl Batch {
    fn size(&self) -> usize {
        self.script.text.len() + size_of_val(&self.script.steps[..])
    }

    fn run(mut self: Box<Self>) -> Box<Self> {
        self.failure = self.take_steps().err();
        self
    }

    fn take_steps(&mut self) -> Result<(), Cause> {
        let Self { script, figures, fork, warnings, line, .. } = self;
        for &(step, start, first_line) in &script.steps {
            let mut text = &script.text[start as usize..];
            match step {
                Step::Enter(entry) => fork.reenter(entry)?,
                Step::StateTotal => fork.state_total(&[]),
                Step::Start(start) => {
                    *line = first_line;
                    figures.start_record(start, text).map_err(Cause::invalid)?;
                }
                Step::Numbers(file) => {
                    *line = first_line - 1;
                    loop {
                        (text, _) = figures.add_numbers(text, file, line, fork, warnings)?;
                        if text.starts_with(b"=") {
                            break;
                        }
                        let (odd, rest) =
                            text.split_at(memchr(b'\n', text).expect("the step has an end"));
                        (text, *line) = (&rest[1..], *line + 1);
                        let odd =
                            Line { text: odd.trim_ascii(), number: *line, is_unterminated: false };
                        match odd.text {
                            [] => {}
                            &[first, ..] if starts_numbers(first) => {
                                figures.add_line(&odd, file, fork, warnings)?;
                            }
                            _ => warnings.unreadable(&odd),
                        }
                    }
                }
            }
        }
        Ok(fork.flush()?)
    }
}

#[derive(Default)]
pub(super) struct Batches {
    part: OpenPart,
    /// From where on the part is shared. It is not, if this is unset.
    first_line: Option<u64>,
    open: Option<Box<Batch>>,
    /// Whether its latest step starts a record.
    is_within_record: bool,
    waiting: VecDeque<Receiver<Box<Batch>>>,
    spare: Vec<Script>,
    /// Where a batch has failed.
    pub failed_line: Option<u64>,
}

impl Batches {
    /// Shares the work on `part`, if it goes on for long after `line`.
    pub(super) fn allow(&mut self, part: &OpenPart, line: u64) {
        (self.part, self.first_line) = (part.clone(), Some(line + FEWEST_LINES));
    }

    /// Starts no more batches in this part.
    pub(super) fn forbid(&mut self) {
        self.first_line = None;
    }

    /// Whether figures go here. Otherwise the reader has caught up.
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Whether the reader should catch up before it starts another record or function.
    #[inline]
    pub(super) fn is_within_record(&self) -> bool {
        self.is_open() && self.is_within_record
    }

    #[inline]
    pub(super) fn is_too_large(&self) -> bool {
        self.open.as_ref().is_some_and(|batch| batch.size() > LARGEST_SIZE)
    }

    /// Starts a batch if one is due. `text` holds the first numbers of a function.
    #[inline]
    pub(super) fn cut(
        &mut self,
        text: &[u8],
        line: u64,
        figures: &Figures,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        let is_due = match &self.open {
            Some(batch) => batch.size() >= USUAL_SIZE && !self.is_within_record,
            None => self.first_line.is_some_and(|it| line >= it) && !figures.is_within_record(),
        };
        if is_due && figures.is_absolute(text) { self.start(figures, state) } else { Ok(()) }
    }

    #[inline(never)]
    fn start(&mut self, figures: &Figures, state: &mut ReadState) -> Result<(), Cause> {
        if !has_helpers() {
            self.forbid();
            return Ok(());
        }
        if let Some(batch) = self.open.take() {
            let (sender, result) = sync_channel(1);
            rayon::spawn_fifo(move || _ = sender.send(batch.run()));
            self.waiting.push_back(result);
        }
        while let Some(batch) = self.next_done(self.waiting.len() > MOST_WAITING) {
            self.join(*batch, state)?;
        }
        self.is_within_record = false;
        self.open = Some(Box::new(Batch {
            script: self.spare.pop().unwrap_or_default(),
            figures: figures.clone(),
            fork: state.builder.fork(&self.part),
            warnings: Warnings::default(),
            line: 0,
            failure: None,
        }));
        Ok(())
    }

    /// Does nothing unless a batch is open.
    #[inline]
    pub(super) fn add(&mut self, step: Step, text: &[u8], line: u64) {
        let Some(batch) = &mut self.open else { return };
        let script = &mut batch.script;
        script.steps.push((step, script.text.len() as u32, line));
        script.text.extend_from_slice(text);
        script.text.extend_from_slice(END);
        match step {
            Step::Start(_) => self.is_within_record = true,
            Step::Numbers(_) => self.is_within_record = false,
            Step::Enter(_) | Step::StateTotal => {}
        }
    }

    /// Takes the lines before the first name, header line or comment, raises `line` for each, and
    /// gives the rest. That search is far quicker than a look at each line.
    #[inline]
    pub(super) fn add_numbers<'t>(
        &mut self,
        text: &'t [u8],
        file: FileId,
        line: &mut u64,
    ) -> &'t [u8] {
        let other = memchr3(b'=', b':', b'#', text).unwrap_or(text.len());
        let Some(end) = memrchr(b'\n', &text[..other]) else { return text };
        self.add(Step::Numbers(file), &text[..end], *line + 1);
        *line += memchr_iter(b'\n', &text[..=end]).count() as u64;
        &text[end + 1..]
    }

    /// Leaves `figures` and the builder as if this thread had read all lines so far.
    pub(super) fn catch_up(
        &mut self,
        figures: &mut Figures,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        let Some(last) = self.open.take().map(Batch::run) else { return Ok(()) };
        while let Some(batch) = self.next_done(true) {
            self.join(*batch, state)?;
        }
        *figures = self.join(*last, state)?;
        Ok(())
    }

    fn next_done(&mut self, waits: bool) -> Option<Box<Batch>> {
        let first = self.waiting.front()?;
        let batch = match waits {
            true => first.recv().expect("a worker does not panic"),
            false => first.try_recv().ok()?,
        };
        self.waiting.pop_front();
        Some(batch)
    }

    fn join(&mut self, batch: Batch, state: &mut ReadState) -> Result<Figures, Cause> {
        let Batch { mut script, figures, fork, warnings, line, failure } = batch;
        let joined = failure.map_or_else(|| Ok(state.builder.join(&self.part, fork)?), Err);
        if let Err(cause) = joined {
            self.failed_line = Some(line);
            self.waiting.clear();
            return Err(cause);
        }
        state.warnings.absorb(warnings);
        script.text.clear();
        script.steps.clear();
        self.spare.push(script);
        Ok(figures)
    }
}
