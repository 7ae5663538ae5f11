//! The list of formats, and telling them apart.

use std::fmt;

use bstr::ByteSlice;

use super::callgrind;
use super::input::definition::{Definition, Signature, Syntax};
use super::input::lines::with_plain_spaces;
use super::memory::{dhat, heaptrack, massif};
use super::reports::{fnccheck, gprof, oprofile, pose, pstats};
use super::sampled::{folded, jfr, perf, pprof, speedscope, stackprof, trace, v8};

/// A format that can be read.
#[derive(Clone, Copy)]
pub struct Format(pub(super) &'static Definition);

impl Format {
    /// The format of Callgrind, Cachegrind, Xdebug and many others.
    pub const CALLGRIND: Self = Self(&callgrind::FORMAT);
    /// The output of OProfile's `opreport`.
    pub const OPROFILE: Self = Self(&oprofile::FORMAT);
    /// The report that `gprof` prints.
    pub const GPROF: Self = Self(&gprof::FORMAT);
    /// The reports of FunctionCheck.
    pub const FNCCHECK: Self = Self(&fnccheck::FORMAT);
    /// `Profile Results.txt` of the Palm OS Emulator.
    pub const POSE: Self = Self(&pose::FORMAT);
    /// The output of `perf script`.
    pub const PERF: Self = Self(&perf::FORMAT);
    /// Folded stacks: `a;b;c 12`.
    pub const FOLDED: Self = Self(&folded::FORMAT);
    /// The files of Python's cProfile, profile and yappi.
    pub const PSTATS: Self = Self(&pstats::FORMAT);
    /// V8's `.cpuprofile`, from Node, Deno or Chrome.
    pub const CPUPROFILE: Self = Self(&v8::cpuprofile::FORMAT);
    /// V8's `.heapprofile`.
    pub const HEAPPROFILE: Self = Self(&v8::heapprofile::FORMAT);
    /// speedscope's JSON, as py-spy, rbspy and dotnet-trace write it.
    pub const SPEEDSCOPE: Self = Self(&speedscope::FORMAT);
    /// The protocol buffer of pprof, which Go writes.
    pub const PPROF: Self = Self(&pprof::FORMAT);
    /// The JSON of Ruby's stackprof.
    pub const STACKPROF: Self = Self(&stackprof::FORMAT);
    /// Java Flight Recorder's files, from the JDK or async-profiler.
    pub const JFR: Self = Self(&jfr::FORMAT);
    /// Chrome's trace events, from DevTools, Node, py-spy, viztracer or Clang.
    pub const TRACE: Self = Self(&trace::FORMAT);
    /// The snapshots of Valgrind's Massif.
    pub const MASSIF: Self = Self(&massif::FORMAT);
    /// The JSON of Valgrind's DHAT and of the `dhat` crate.
    pub const DHAT: Self = Self(&dhat::FORMAT);
    /// The recordings of heaptrack.
    pub const HEAPTRACK: Self = Self(&heaptrack::FORMAT);

    /// All formats.
    pub const ALL: &[Self] = &[
        Self::CALLGRIND,
        Self::OPROFILE,
        Self::GPROF,
        Self::FNCCHECK,
        Self::POSE,
        Self::PERF,
        // Its lines end in numbers, so it must be tried before folded stacks.
        Self::HEAPTRACK,
        Self::FOLDED,
        Self::PSTATS,
        Self::CPUPROFILE,
        Self::HEAPPROFILE,
        Self::SPEEDSCOPE,
        Self::PPROF,
        Self::STACKPROF,
        Self::JFR,
        Self::TRACE,
        Self::MASSIF,
        Self::DHAT,
    ];

    /// Its name, as `--from` takes it.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub(crate) fn description(self) -> &'static str {
        self.0.description
    }

    pub(crate) fn converter(self) -> &'static str {
        self.0.converter
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self.0.syntax, Syntax::Binary(_))
    }

    /// The binary format that starts with these bytes.
    pub(super) fn of_bytes(head: &[u8]) -> Option<Self> {
        let fits = |format: &Self| matches!(&format.0.syntax, Syntax::Binary(binary) if (binary.starts)(head));
        Self::ALL.iter().copied().find(fits)
    }

    /// The format of the JSON that starts with this text.
    pub(super) fn of_json(head: &[u8]) -> Option<Self> {
        let fits = |format: &Self| matches!(&format.0.syntax, Syntax::Json(json, _) if (json.starts)(head));
        Self::ALL.iter().copied().find(fits)
    }

    fn signature(self) -> Option<&'static Signature> {
        match &self.0.syntax {
            Syntax::Lines { signature, .. } => Some(signature),
            Syntax::Json(..) | Syntax::Binary(_) => None,
        }
    }

    /// The format that the first lines of a text are in.
    pub(super) fn of_lines(head: &[u8]) -> Option<Self> {
        let lines = || head.lines().map(with_plain_spaces);
        let formats = || Self::ALL.iter().copied();
        let by_line = lines().find_map(|line| {
            let line = Some(line.trim_ascii()).filter(|line| !line.is_empty())?;
            formats()
                .find(|format| matches!(format.signature(), Some(Signature::Line(is) | Signature::Either(is, _)) if is(line)))
        });
        by_line.or_else(|| {
            let spaced: Vec<_> = lines().collect();
            let mut lines: Vec<_> = spaced.iter().map(|line| line.trim_ascii()).collect();
            lines.retain(|line| !line.is_empty());
            formats().find(
                |format| matches!(format.signature(), Some(Signature::Overall(is) | Signature::Either(_, is)) if is(&lines)),
            )
        })
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
