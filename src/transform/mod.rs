//! From profile to profile: stripping, folding, merging and splitting.

mod arguments;
mod build;
mod fold;
mod merge;
mod split;
mod strip;

pub(crate) use arguments::hide_arguments;
pub use fold::{FoldOptions, fold};
pub(crate) use merge::sort_by_time;
pub use merge::{merge, renumber};
pub use split::{Piece, Split, SplitBy, split};
pub(crate) use strip::Remark;
pub use strip::{Charge, Patterns, Reason, Removal, StripOptions, Stripped, strip};
