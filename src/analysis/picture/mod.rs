//! The call graph, pruned to what a picture can show.
//!
//! [`CollapsedGraph`](collapsed::CollapsedGraph) turns functions and cycles into shapes, with
//! figures from a [`StackSelection`](stack_selection::StackSelection) if the profile has stacks.
//! [`GraphPruner`](pruner::GraphPruner) picks the shapes and links for the
//! [`Drawing`](drawing::Drawing).

pub(super) mod collapsed;
pub(super) mod drawing;
pub(super) mod options;
pub(super) mod pruner;
pub(super) mod shapes;
pub(super) mod stack_selection;
