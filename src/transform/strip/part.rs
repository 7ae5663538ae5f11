//! One part, and which of its functions are removed.

use super::Charge;
use super::removals::Removals;
use super::removed_cost::Line;
use super::stand_ins::StandIns;
use crate::graph::CallGraph;
use crate::model::{FunctionId, Part, Position};

pub(super) struct PartToStrip<'a> {
    pub part: &'a Part,
    pub graph: CallGraph<'a>,
    /// By node.
    pub is_removed: &'a [bool],
    pub stand_ins: &'a StandIns,
    pub removals: &'a Removals,
}

impl PartToStrip<'_> {
    /// The user's line within a removed function keeps its cost, unless that goes elsewhere.
    pub(super) fn users_line(&self, function: FunctionId, at: Position) -> Option<Line> {
        let is_kept =
            self.stand_ins.charge == Charge::Caller && self.removals.is_users_line(function, at);
        is_kept.then_some((at.file, at.line))
    }

    pub(super) fn removes(&self, function: FunctionId) -> bool {
        self.graph.node(function).is_some_and(|node| self.is_removed[node])
    }
}
