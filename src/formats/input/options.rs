//! What a reader keeps.

use std::path::PathBuf;

use bstr::BString;

use crate::model::{Detail, Grouping, SampleDetail};
use crate::names::{Fold, Pattern};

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
    /// For V8: keep the names and lines of the scripts that ran.
    pub ignore_source_maps: bool,
    /// A folder with copies of the recorded files, which is searched first.
    pub symfs: Option<PathBuf>,
    /// The name of the event of an input that does not say what it counts, such as `Bytes`.
    pub(crate) unstated_event: Option<String>,
    /// Leave out py-spy's frame for each process in speedscope. Its id differs from run to run.
    pub(crate) drops_process_frames: bool,
    /// For `perf.data`: perf has started a launcher, which has turned into the program.
    pub(crate) starts_with_launcher: bool,
    /// The code that is charged to the line that it was inlined at, where addresses lead to that.
    pub(crate) inlined: Option<InlinedCode>,
    /// By default, that which the grouping keeps.
    pub(crate) samples: Option<SampleDetail>,
    /// A coarser grouping for the threads and programs of a sampled input. Its samples name their
    /// threads, so a selection needs no part for each.
    pub(crate) sampled_grouping: Option<Grouping>,
    /// Whether the inputs are several files, whose names may then tell threads apart.
    pub(crate) has_several_files: bool,
}

/// The system's code, and maybe that of packages.
#[derive(Clone, Debug)]
pub(crate) struct InlinedCode {
    pub of_packages: bool,
    /// For files that keep their lines.
    pub except: Vec<Pattern>,
}

impl InlinedCode {
    pub(crate) const ALL: Self = Self { of_packages: true, except: Vec::new() };
}

impl ReadOptions {
    pub(crate) fn sample_detail(&self) -> SampleDetail {
        self.samples.unwrap_or(self.grouping.sample_detail())
    }
}
