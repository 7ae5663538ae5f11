//! Reading any number of inputs into one profile.

use std::borrow::Cow;
use std::path::PathBuf;

use bstr::BString;

use super::callgrind::Runs;
use super::format::Syntax;
use super::input::json_in;
use super::lines::Lines;
use super::problem::Warnings;
use super::{Cause, Content, Error, Executable, Input, Warning, gmon, perf_data};
use crate::model::{
    Builder, Detail, Function, FunctionId, Grouping, NameId, Namesakes, Overflow, Profile,
};
use crate::names::{Fold, demangle};

/// What to keep while reading. The default is everything, with readable names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// How finely costs are kept.
    pub detail: Detail,
    /// Which parts are added up.
    pub grouping: Grouping,
    /// Which functions are joined.
    pub fold: Fold,
    /// Leave C++ and Rust symbols mangled. Of callgrind files, only Valgrind's own are demangled.
    pub keep_mangled: bool,
    /// The program of an OProfile report that does not name it.
    pub program: Option<BString>,
    /// How many callers to append to the names in perf's stacks, as Callgrind does: `f'g'main`.
    pub separate_callers: usize,
    /// Keep only pairs of caller and callee, even where the input has whole stacks.
    pub drop_stacks: bool,
    /// For perf: leave inlined code in the function that holds it.
    pub ignore_inlining: bool,
    /// For `perf.data`: a folder with copies of the recorded files, which is searched first.
    pub symfs: Option<PathBuf>,
}

/// Reads inputs of any format, one after another, as the parts of one [`Profile`].
///
/// With [`Grouping::Sum`] this merges them. The order and grouping of such merges change no cost,
/// and memory follows the number of distinct positions, not the length of the inputs.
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
    pub(super) builder: Builder,
    pub(super) options: ReadOptions,
    pub(super) warnings: Warnings,
    pub(super) runs: Runs,
}

impl Reader {
    /// A reader that has read nothing yet.
    pub fn new(options: ReadOptions) -> Self {
        let mut builder = Builder::new(options.detail, options.grouping);
        if options.drop_stacks {
            builder.ignore_stacks();
        }
        Self { builder, options, warnings: Warnings::default(), runs: Runs::default() }
    }

    /// Adds one input. After an error, the profile may hold some of it.
    pub fn read(&mut self, input: Input) -> Result<Vec<Warning>, Error> {
        if input.content == Content::PerfData {
            return self.gathering_warnings(|reader| Ok(perf_data::read(input, reader)?));
        }
        let Some(format) = input.content.format() else {
            return Err(input.advice.map_or_else(|| refusal(input.content), Cause::invalid).into());
        };
        self.gathering_warnings(|reader| match &format.0.syntax {
            Syntax::Lines { read, .. } => {
                let mut lines = Lines::new(input.into_stream());
                let result = read(&mut lines, reader);
                if lines.is_broken() {
                    reader.warnings.cut_short(lines.number(), "its gzip stream has no end");
                }
                result.map_err(|cause| Error { line: Some(lines.number().max(1)), cause })
            }
            Syntax::Json(document) => {
                let text = input.into_document()?;
                Ok((document.read)(json_in(&text).unwrap_or(&text), reader)?)
            }
            Syntax::Binary(document) => Ok((document.read)(&input.into_document()?, reader)?),
        })
    }

    /// Adds the `gmon.out` that a run of `executable` left.
    pub fn read_gmon(
        &mut self,
        executable: &Executable,
        data: &[u8],
    ) -> Result<Vec<Warning>, Error> {
        self.gathering_warnings(|reader| Ok(gmon::read(executable, data, reader)?))
    }

    /// Has the effect of reading the inputs of `later` here.
    pub(super) fn absorb(&mut self, later: Self) -> Result<Vec<Warning>, Error> {
        self.gathering_warnings(|reader| {
            let places = reader.builder.absorb(later.builder)?;
            reader.runs.absorb(later.runs, &places);
            Ok(())
        })
    }

    /// The profile.
    pub fn finish(mut self) -> Result<Profile, Overflow> {
        self.runs.share_levels(&mut self.builder);
        self.builder.finish()
    }

    fn gathering_warnings(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<Vec<Warning>, Error> {
        let result = read(self);
        let disagreements = self.builder.take_disagreements()?;
        if disagreements.stacks {
            self.warnings.note(
                "only some of the inputs have whole stacks, so their sum has none: totals in a recursion, and paths, may be estimates",
            );
        }
        if disagreements.formulas {
            let text = "the parts define a derived event differently; a column of its name wins, or else the first formula";
            self.warnings.warn(None, text);
        }
        if disagreements.events {
            let text =
                "the parts count different events; the sum has all, with 0 where one is missing";
            self.warnings.warn(None, text);
        }
        let warnings = self.warnings.take();
        self.builder.end_input(warnings.iter().filter_map(|warning| warning.caveat));
        result.map(|()| warnings)
    }

    /// The id of a name that a profiler took from a symbol table.
    pub(super) fn symbol_name(&mut self, symbol: &[u8]) -> NameId {
        self.plain_name(&self.readable(symbol))
    }

    pub(super) fn plain_name(&mut self, name: &[u8]) -> NameId {
        self.builder.symbols.add_name(&self.options.fold.apply(name))
    }

    /// A function of a symbol table, with the empty path for what is unknown.
    pub(super) fn function(&mut self, object: &[u8], file: &[u8], symbol: &[u8]) -> Function {
        Function {
            object: self.builder.symbols.add_object(object),
            file: self.builder.symbols.add_file(file),
            name: self.symbol_name(symbol),
        }
    }

    /// The same under its unfolded name, for [`add_namesake`](Self::add_namesake).
    pub(super) fn unfolded_function(
        &mut self,
        object: &[u8],
        file: &[u8],
        symbol: &[u8],
    ) -> Function {
        let (name, symbols) = (self.readable(symbol), &mut self.builder.symbols);
        let (object, file) = (symbols.add_object(object), symbols.add_file(file));
        Function { object, file, name: symbols.add_name(&name) }
    }

    /// Numbers a function apart from its `namesakes` first, so that what the fold joins stays joined.
    pub(super) fn add_namesake(
        &mut self,
        unfolded: Function,
        namesakes: &mut Namesakes,
    ) -> FunctionId {
        let numbered = namesakes.number(&mut self.builder.symbols, unfolded);
        self.add_folded(numbered)
    }

    pub(super) fn add_folded(&mut self, unfolded: Function) -> FunctionId {
        let name = self.builder.symbols.name(unfolded.name).to_vec();
        let name = self.plain_name(&name);
        self.builder.symbols.add_function(Function { name, ..unfolded })
    }

    fn readable<'a>(&self, symbol: &'a [u8]) -> Cow<'a, [u8]> {
        if self.options.keep_mangled { Cow::from(symbol) } else { demangle(symbol) }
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
