//! Reading any number of inputs into one profile.

use std::sync::Arc;

use super::input::declarations::Declarations;
use super::input::definition::Syntax;
use super::input::json::json_in;
use super::input::lines::Lines;
use super::input::options::ReadOptions;
use super::input::problem::Warnings;
use super::input::runs::Runs;
use super::input::state::ReadState;
use super::reports::gmon;
use super::sampled::perf_data;
use super::symbols::search::FileSearch;
use super::{Cause, Content, Error, Executable, Input, Warning, inlined};
use crate::model::{Builder, Detail, Overflow, Part, Profile, SampleDetail};
use crate::names::is_system_object;

/// Reads inputs of any format, one after another, as the parts of one [`Profile`].
///
/// With [`Grouping::Sum`](crate::model::Grouping::Sum) this merges them. The order and grouping of
/// such merges change no cost, and memory follows the number of distinct positions, not the length
/// of the inputs.
///
/// ```
/// use callgrind_tools::formats::{Input, ReadOptions, Reader};
/// use callgrind_tools::model::Grouping;
///
/// let mut options = ReadOptions::default();
/// options.grouping = Grouping::Sum;
/// let mut reader = Reader::new(options);
/// for run in ["main;parse 30\n", "main;parse 10\nmain 2\n"] {
///     let warnings = reader.read(Input::open(run.as_bytes())?)?;
///     assert!(warnings.is_empty());
/// }
/// assert_eq!(reader.finish()?.parts[0].totals(), [42]);
/// # Ok::<(), callgrind_tools::formats::Error>(())
/// ```
pub struct Reader {
    pub(super) state: ReadState,
    /// Whether stacks were kept only to count the calls of joined templates.
    drops_stacks_at_end: bool,
}

impl Reader {
    /// A reader that has read nothing yet.
    pub fn new(mut options: ReadOptions) -> Self {
        let drops_stacks_at_end = options.drop_stacks && options.fold.templates;
        options.drop_stacks &= !drops_stacks_at_end;
        let mut builder = Builder::new(options.detail, options.grouping);
        builder.sample_detail = options.sample_detail();
        if options.inlined.is_some() && options.detail == Detail::Line {
            builder.is_looked_up = Some(|object| !is_system_object(object));
        }
        if options.drop_stacks {
            builder.sample_detail = SampleDetail::NONE;
            builder.ignore_stacks();
        }
        Self {
            drops_stacks_at_end,
            state: ReadState {
                builder,
                options,
                warnings: Warnings::default(),
                runs: Runs::default(),
                declarations: Declarations::default(),
                symbol_cache: Arc::default(),
                lacks_unit: false,
            },
        }
    }

    /// Adds one input. After an error, the profile may hold some of it.
    pub fn read(&mut self, input: Input) -> Result<Vec<Warning>, Error> {
        self.reading(|state| read_input(input, state))
    }

    /// Adds the `gmon.out` that a run of `executable` left.
    pub fn read_gmon(
        &mut self,
        executable: &Executable,
        data: &[u8],
    ) -> Result<Vec<Warning>, Error> {
        self.reading(|state| Ok(gmon::read(executable, data, state)?))
    }

    /// Has the effect of reading the inputs of `later` here.
    pub(super) fn absorb(&mut self, later: Self) -> Result<Vec<Warning>, Error> {
        self.gathering_warnings(|state| {
            let places = state.builder.absorb(later.state.builder)?;
            state.runs.absorb(later.state.runs, &places);
            state.declarations.absorb(later.state.declarations);
            Ok(())
        })
    }

    /// The profile.
    pub fn finish(mut self) -> Result<Profile, Overflow> {
        self.state.runs.share_levels(&mut self.state.builder);
        self.state.runs.share_dumps(&mut self.state.builder);
        let ReadState { builder, declarations, options, .. } = self.state;
        let mut profile = declarations.settle(builder)?.finish()?;
        if options.fold.templates {
            profile.recount_sampled_calls()?;
        }
        if self.drops_stacks_at_end {
            profile.parts.iter_mut().for_each(Part::drop_stacks);
        }
        if let Some(code) = &options.inlined {
            inlined::charge_to_callers(
                &mut profile,
                code,
                &FileSearch::new(options.symfs.as_deref()),
            )?;
            if options.detail == Detail::Line {
                profile.parts.iter_mut().try_for_each(Part::drop_addresses)?;
            }
        }
        Ok(profile)
    }

    fn reading(
        &mut self,
        read: impl FnOnce(&mut ReadState) -> Result<(), Error>,
    ) -> Result<Vec<Warning>, Error> {
        self.gathering_warnings(|state| {
            read(state)?;
            if !std::mem::take(&mut state.lacks_unit) && state.options.unstated_event.is_some() {
                state
                    .warnings
                    .note("this input says what it counts, so --unit does not apply to it");
            }
            Ok(())
        })
    }

    fn gathering_warnings(
        &mut self,
        read: impl FnOnce(&mut ReadState) -> Result<(), Error>,
    ) -> Result<Vec<Warning>, Error> {
        let result = read(&mut self.state);
        let result = result.and_then(|()| {
            let too_many =
                |problem| Cause::invalid(format_args!("with this input added, {problem}"));
            Ok(self.state.builder.check_events().map_err(too_many)?)
        });
        let disagreements = self.state.builder.take_disagreements()?;
        if disagreements.stacks {
            self.state.warnings.note(
                "only some of the inputs have whole stacks, so their sum has none: totals in a recursion, and paths, may be estimates",
            );
        }
        if disagreements.formulas {
            let text = "the parts define a derived event differently; a column of its name wins, or else the first formula";
            self.state.warnings.warn(None, text);
        }
        if disagreements.events {
            let text =
                "the parts count different events; the sum has all, with 0 where one is missing";
            self.state.warnings.warn(None, text);
        }
        let warnings = self.state.warnings.take();
        self.state.builder.end_input(warnings.iter().filter_map(|warning| warning.caveat));
        result.map(|()| warnings)
    }
}

fn read_input(input: Input, state: &mut ReadState) -> Result<(), Error> {
    if input.content == Content::PerfData {
        return Ok(perf_data::read(input.stream, state)?);
    }
    let Some(format) = input.content.format() else {
        return Err(input.advice.map_or_else(|| refusal(input.content), Cause::invalid).into());
    };
    match &format.0.syntax {
        Syntax::Lines { read, .. } => {
            let mut lines = Lines::new(input.into_stream().into_source());
            let result = read(&mut lines, state);
            if lines.is_broken() {
                state.warnings.cut_short(lines.number(), "its compressed stream has no end");
            }
            // A sum is made long after its terms were read, so it has no line.
            let line = |cause: &Cause| {
                (!matches!(cause, Cause::Overflow(_))).then(|| lines.number().max(1))
            };
            result.map_err(|cause| Error { line: line(&cause), cause })
        }
        Syntax::Json(document, footprint) => {
            let text = input.into_stream().into_document()?;
            footprint.require(&text)?;
            Ok((document.read)(json_in(&text).unwrap_or(&text), state)?)
        }
        Syntax::Binary(document) => {
            Ok((document.read)(&input.into_stream().into_document()?, state)?)
        }
    }
}

fn refusal(content: Content) -> Cause {
    match content {
        Content::Empty => Cause::Empty,
        Content::Executable => Cause::invalid("this is an executable, not a profile"),
        Content::Gmon => Cause::invalid(
            "gprof's data has addresses only; name its executable first: gprof2callgrind ./app gmon.out",
        ),
        _ => Cause::Unrecognised,
    }
}
