//! The call graph, pruned to what a picture can show.

pub(super) mod collapsed;
pub(super) mod drawing;
pub(super) mod options;
pub(super) mod pruner;
pub(super) mod shapes;
pub(super) mod stack_selection;
