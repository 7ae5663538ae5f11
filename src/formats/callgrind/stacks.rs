//! The comments that carry whole stacks through a callgrind file, beside its ordinary records.

use super::header::Columns;
use super::numbers::{Coordinates, Numbers};
use super::records::Records;
use super::samples::SampleLines;
use crate::formats::input::fields::{first_word, words};
use crate::formats::input::lines::Line;
use crate::formats::input::state::ReadState;
use crate::model::{Frame, Function, Overflow, SampleDetail, StackId, Stacks};

/// `OBJECT FILE FUNCTION FILE POSITION WORD…`, with names as ids.
pub(super) const FRAME_COMMENT: &str = "# frame:";
pub(super) const INLINED: &str = "inlined";
pub(super) const THROUGH_REMOVED: &str = "through-removed";

/// `DEPTH FRAME CALLS SAMPLES COST…`, on top of the latest stack that is one less deep.
pub(super) const STACK_COMMENT: &str = "# stack:";

/// The stacks of one part, as far as they have been read.
#[derive(Default)]
pub(super) struct StackLines {
    columns: Columns,
    frames: Vec<Frame>,
    stacks: Stacks,
    /// The latest stack of each depth.
    latest: Vec<StackId>,
    samples: SampleLines,
    numbers: Vec<u64>,
    is_damaged: bool,
}

impl StackLines {
    pub(super) fn new(columns: Columns, detail: SampleDetail) -> Self {
        Self { columns, stacks: Stacks::keeping(detail), ..Self::default() }
    }

    /// Takes a comment, if it is about stacks.
    pub(super) fn add_line(
        &mut self,
        line: &Line,
        records: &mut Records,
        state: &mut ReadState,
    ) -> Result<bool, Overflow> {
        let after = |start: &str| line.text.strip_prefix(start.as_bytes()).map(<[u8]>::trim_ascii);
        if let Some(text) = after(STACK_COMMENT) {
            self.is_damaged |= !self.add_stack(text, records.events().len())?;
        } else if let Some(text) = after(FRAME_COMMENT) {
            let frame = self.frame(text, line.number, records, state);
            self.is_damaged |= frame.is_none();
            self.frames.extend(frame);
        } else if let Some(text) = after("# ob=") {
            records.object(text, line.number, state);
        } else if let Some(text) = after("# fl=") {
            records.file(text, line.number, state);
        } else if let Some(text) = after("# fn=") {
            records.name(text, line.number, state);
        } else {
            return Ok(self.samples.add_line(line.text, records.events().len(), &mut self.stacks));
        }
        Ok(true)
    }

    /// Gives the stacks to their part, unless someone has edited either.
    pub(super) fn attach(
        mut self,
        line: u64,
        records: &mut Records,
        state: &mut ReadState,
    ) -> Result<(), Overflow> {
        let misfit = records.misfit(&self.stacks, state);
        if let Some(what) = self.is_damaged.then_some("self costs").or(misfit) {
            let text = format_args!(
                "the stacks in the comments do not give the {what} of the records, so they are left out; was the file edited or cut?"
            );
            state.warnings.warn(line, text);
            return Ok(());
        }
        if !self.samples.fit(&self.stacks) {
            let text = "the samples in the comments do not add up to the stacks, so times, threads and labels are left out; was the file edited or cut?";
            state.warnings.warn(line, text);
            self.stacks.drop_samples();
        }
        state.builder.attach_stacks(records.part(), &self.stacks).map(drop)
    }

    fn frame(
        &self,
        mut text: &[u8],
        line: u64,
        records: &mut Records,
        state: &mut ReadState,
    ) -> Option<Frame> {
        let mut id = || {
            let word;
            (word, text) = first_word(text);
            matches!(word, [b'(', .., b')']).then_some(word)
        };
        let function = Function {
            object: records.object(id()?, line, state),
            file: records.file(id()?, line, state),
            name: records.name(id()?, line, state).id,
        };
        let file = records.file(id()?, line, state);
        let mut numbers = Numbers::new(text);
        let coordinates = numbers.position(self.columns, Coordinates::default()).ok()?;
        let has = |wanted: &str| words(numbers.rest()).any(|word| word == wanted.as_bytes());
        Some(Frame {
            function: state.builder.symbols.add_function(function),
            position: coordinates.in_file(file),
            is_inlined: has(INLINED),
            through_removed: has(THROUGH_REMOVED),
        })
    }

    /// Whether the line could be read.
    fn add_stack(&mut self, text: &[u8], events: usize) -> Result<bool, Overflow> {
        self.numbers.resize(4 + events, 0);
        let (depth, frame, calls, samples, costs) =
            match Numbers::new(text).costs(&mut self.numbers) {
                Ok(&[depth, frame]) => (depth, frame, 0, 0, &[][..]),
                Ok(&[depth, frame, calls, samples, ref costs @ ..]) => {
                    (depth, frame, calls, samples, costs)
                }
                _ => return Ok(false),
            };
        let frame = usize::try_from(frame).ok().and_then(|it| self.frames.get(it.checked_sub(1)?));
        let Some(&frame) = frame.filter(|_| depth <= self.latest.len() as u64) else {
            return Ok(false);
        };
        self.latest.truncate(depth as usize);
        let stack = self.stacks.push(self.latest.last().copied(), frame);
        self.latest.push(stack);
        self.samples.add_stack(stack);
        let tally = self.stacks.tally_mut(stack);
        tally.add_calls(calls)?;
        tally.add_samples(samples)?;
        tally.add_costs(costs)?;
        Ok(true)
    }
}
