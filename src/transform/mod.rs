//! From profile to profile: selecting, stripping, folding, merging and splitting.

mod arguments;
mod build;
mod fold;
mod merge;
mod repeats;
mod select;
mod split;
mod strip;

pub(crate) use arguments::hide_arguments;
pub use fold::{FoldOptions, fold};
pub(crate) use fold::{fold_parts, is_folded};
pub(crate) use merge::{coarsened, sort_by_time, sum};
pub use merge::{merge, renumber};
pub(crate) use repeats::{RunSum, multiplied};
pub(crate) use select::{Lack, SampleFilter, Selection, TimeRange, require, seconds};
pub use select::{SelectOptions, Selected, select};
pub use split::{Piece, Split, SplitBy, split};
pub use strip::{Charge, Patterns, Reason, Removal, StripOptions, Stripped, strip};
pub(crate) use strip::{Remark, StripPlan};
