//! The commands that have a flow of their own, each with its options.

mod diff;
mod html;
mod pprof;
mod report;
mod split;
mod strip;

pub use diff::Compare;
pub use html::ToHtml;
pub use pprof::ToPprof;
pub use report::Report;
pub use split::SplitUp;
pub use strip::Strip;
