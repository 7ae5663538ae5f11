//! What views show: tables, pruned graphs, trees, paths and differences. No text is made here.

mod annotate;
mod call_tree;
mod diff;
pub(crate) mod page;
mod picture;
mod sum;
mod tables;
mod timeline;
mod view;
mod why;

pub use annotate::files::{RecordedFile, recorded_files};
pub(crate) use annotate::instructions::{AnnotatedInstruction, annotate, recorded_code};
pub use annotate::lines::{CostlyLine, costly_lines};
pub use annotate::source::{LineCall, LineCosts, SourceFile, source_files, source_of_function};
pub use call_tree::flame::{Flame, FlameFrame};
pub use call_tree::paths::Paths;
pub use call_tree::rows::{Repeat, TreeOptions, TreeRow, tree};
pub use call_tree::whole_stacks::WholeStacks;
pub use diff::{
    Allowance, CallChange, Cause, Causes, Change, ChangeDrawing, ChangeKind, ChangeRow, Check,
    CostLimit, Diff, Figures, GroupChange, Growth, Judge, Obstacle, RunFigures, Side, Verdict,
    run_figure,
};
pub use picture::drawing::Drawing;
pub use picture::options::DrawOptions;
pub use picture::shapes::{Link, Shape};
pub(crate) use sum::Sum;
pub use tables::groups::{Group, GroupBy, groups};
pub use tables::labels::{GroupKey, NO_VALUE, groups_of_samples};
pub use tables::parts::{PartSummary, summarise_parts};
pub(crate) use tables::threads::{ThreadCost, threads};
pub use timeline::{Axis, Lane, Phase, Timeline};
pub use view::coverage::FractionalCost;
pub use view::repeats::Repeats;
pub use view::site::Site;
pub use view::start_up::StartUp;
pub use view::{Measure, Order, View};
pub use why::{Answer, Contexts, Cycle, Explanation, Fork, Multiplier, Step, explain};
