//! Each command, with its options and its flow.

mod browse;
mod convert;
mod converter;
mod diff;
mod graph;
mod html;
mod merge;
mod paths;
mod pprof;
#[cfg(target_os = "linux")]
mod record;
mod report;
mod split;
mod strip;

pub use browse::Browse;
pub use convert::{
    AnyToCallgrind, FnccheckToCallgrind, GprofToCallgrind, OpToCallgrind, PerfToCallgrind,
    PoseToCallgrind,
};
pub use diff::Compare;
pub use graph::{ToDot, ToVcg};
pub use html::ToHtml;
pub use merge::Merge;
pub use paths::{ToFolded, ToMap};
pub use pprof::ToPprof;
#[cfg(target_os = "linux")]
pub use record::Record;
pub use report::Report;
pub use split::SplitUp;
pub use strip::Strip;
