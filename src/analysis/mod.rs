//! What views show: tables, pruned graphs, trees, paths and differences. No text is made here.

mod coverage;
mod diff;
mod drawing;
mod files;
mod flows;
mod focus;
mod forest;
mod groups;
mod instructions;
mod lines;
mod options;
mod outline;
mod parts;
mod paths;
mod region;
mod samples;
mod shapes;
mod site;
mod source;
mod start_up;
mod survey;
mod trace;
mod tree;
mod view;
mod why;

pub use coverage::Portion;
pub use diff::{
    Bound, Cause, Causes, Change, Check, CostLimit, Diff, Figures, GroupChange, Manner, Obstacle,
    Side,
};
pub use drawing::Drawing;
pub use files::{RecordedFile, recorded_files};
pub use groups::{Group, GroupBy, groups};
pub(crate) use instructions::{AnnotatedInstruction, annotate, recorded_code};
pub use lines::{CostlyLine, costly_lines};
pub use options::DrawOptions;
pub use parts::{PartSummary, summarise_parts};
pub use paths::Paths;
pub use samples::Samples;
pub use shapes::{Link, Shape};
pub use site::Site;
pub use source::{LineCall, LineCosts, SourceFile, source_files};
pub use start_up::StartUp;
pub use survey::{Cut, PathRow, Survey, Views};
pub use tree::{Repeat, TreeOptions, TreeRow, tree};
pub use view::{Measure, Order, View};
pub use why::{Explanation, Multiplier, explain};
