//! The commands that turn a profiler's output into the callgrind format.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;

use super::converter::{Converter, Demangling};
use crate::cli::{Console, FilterFolding, Folding, Loader, Outcome, SelectArgs};
use crate::formats::Format;

/// Convert a profile of any supported format to the callgrind format
#[derive(Parser)]
#[command(name = "any2callgrind")]
#[command(after_help = "Example:\n  any2callgrind cpu.pprof > callgrind.out.app")]
pub struct AnyToCallgrind {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    loader: Loader,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    folding: FilterFolding,
    /// Keep threads, CPUs and dumps as parts
    #[arg(long)]
    keep_parts: bool,
    /// Select one program, or name it where the input does not
    #[arg(long, value_name = "NAME")]
    program: Option<OsString>,
    /// For perf: keep N callers in each name, as Callgrind does: f'g'main
    #[arg(long, value_name = "N", default_value_t = 0)]
    separate_callers: u8,
    /// Leave inlined code in the function that holds it
    #[arg(long)]
    no_inline: bool,
    #[command(flatten)]
    demangling: Demangling,
}

impl AnyToCallgrind {
    pub fn run(self, console: &mut Console) -> Outcome {
        let mut reading = self.demangling.options(self.keep_parts);
        reading.separate_callers = self.separate_callers.into();
        reading.program = self.program.map(|name| name.into_encoded_bytes().into());
        reading.ignore_inlining = self.no_inline;
        Folding::apply(&self.folding.fold, &mut reading);
        self.converter.convert_any(&self.loader, self.select.options(), reading, console)
    }
}

/// Convert an OProfile report into one callgrind file per program: oprof.out.PROGRAM
#[derive(Parser)]
#[command(name = "op2callgrind", after_help = "Example:\n  opreport -gdf | op2callgrind")]
pub struct OpToCallgrind {
    #[command(flatten)]
    converter: Converter,
    /// Select one program, or name it where the report does not
    #[arg(long, value_name = "NAME")]
    program: Option<OsString>,
    /// Keep CPUs, threads and processes as parts
    #[arg(long)]
    keep_parts: bool,
    #[command(flatten)]
    demangling: Demangling,
}

impl OpToCallgrind {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.converter.convert_oprofile(
            self.program.as_deref(),
            self.demangling.options(self.keep_parts),
            console,
        )
    }
}

/// Convert an executable with its gmon.out, or gprof's report, to the callgrind format
#[derive(Parser)]
#[command(name = "gprof2callgrind")]
#[command(
    after_help = "Examples:\n  gprof -b ./app | gprof2callgrind > callgrind.out.app\n  gprof2callgrind ./app gmon.out > callgrind.out.app"
)]
pub struct GprofToCallgrind {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    demangling: Demangling,
}

impl GprofToCallgrind {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.converter.convert(Format::GPROF, self.demangling.options(false), console)
    }
}

/// Convert perf.data, or the output of `perf script`, to the callgrind format
#[derive(Parser)]
#[command(name = "perf2callgrind")]
#[command(after_help = "Example:\n  perf2callgrind perf.data > callgrind.out.app")]
pub struct PerfToCallgrind {
    #[command(flatten)]
    converter: Converter,
    /// Keep threads as parts
    #[arg(long)]
    keep_parts: bool,
    /// Keep N callers in each name, as Callgrind does: f'g'main
    #[arg(long, value_name = "N", default_value_t = 0)]
    separate_callers: u8,
    /// Leave inlined code in the function that holds it
    #[arg(long)]
    no_inline: bool,
    /// Look for the recorded files in DIR first
    #[arg(long, value_name = "DIR")]
    symfs: Option<PathBuf>,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    folding: FilterFolding,
    #[command(flatten)]
    demangling: Demangling,
}

impl PerfToCallgrind {
    pub fn run(self, console: &mut Console) -> Outcome {
        let mut reading = self.demangling.options(self.keep_parts);
        reading.separate_callers = self.separate_callers.into();
        reading.ignore_inlining = self.no_inline;
        Folding::apply(&self.folding.fold, &mut reading);
        reading.symfs = self.symfs;
        self.converter.convert_any(
            &Loader::only(Format::PERF),
            self.select.options(),
            reading,
            console,
        )
    }
}

/// Convert a FunctionCheck report to the callgrind format
#[derive(Parser)]
#[command(name = "fnccheck2callgrind")]
#[command(
    after_help = "Example:\n  fncdump +calls -no-decoration ./app | fnccheck2callgrind > callgrind.out.app"
)]
pub struct FnccheckToCallgrind {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    demangling: Demangling,
}

impl FnccheckToCallgrind {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.converter.convert(Format::FNCCHECK, self.demangling.options(false), console)
    }
}

/// Convert a profile of the Palm OS Emulator to the callgrind format
#[derive(Parser)]
#[command(name = "pose2callgrind")]
#[command(after_help = "Example:\n  pose2callgrind 'Profile Results.txt' > callgrind.out.app")]
pub struct PoseToCallgrind {
    #[command(flatten)]
    converter: Converter,
    #[command(flatten)]
    demangling: Demangling,
}

impl PoseToCallgrind {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.converter.convert(Format::POSE, self.demangling.options(false), console)
    }
}
