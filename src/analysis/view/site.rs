//! The place in the user's code that a position stands for.

use crate::analysis::View;
use crate::model::{FileId, Position};
use crate::names::Owner;

/// Some lines of a file. Line 0 is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: FileId,
    pub first_line: u32,
    pub last_line: u32,
    /// Whether it stands for a library's code that was inlined at one of these lines.
    pub is_inlined: bool,
}

impl Site {
    /// A profile does not say at which line a library's code was inlined into a user's function. So
    /// such a position becomes the range of all lines that the function has in its own file.
    pub(in crate::analysis) fn new(
        view: &View,
        node: usize,
        Position { file, line, .. }: Position,
    ) -> Self {
        let verdict = view.ownership().verdict(view.graph.function(node));
        if verdict.owner != Owner::User || !view.ownership().is_foreign(file) {
            return Self { file, first_line: line, last_line: line, is_inlined: false };
        }
        let positions = view.graph.body(node).into_iter().flat_map(|body| {
            body.costs().map(|(at, _)| *at).chain(body.calls().map(|(call, _)| call.site))
        });
        let file = Some(verdict.home)
            .filter(|&home| !view.ownership().is_foreign(home))
            .unwrap_or_default();
        let lines = positions.filter(|at| at.file == file && at.line > 0).map(|at| at.line);
        Self {
            file,
            first_line: lines.clone().min().unwrap_or(0),
            last_line: lines.max().unwrap_or(0),
            is_inlined: true,
        }
    }
}
