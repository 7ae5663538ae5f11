//! What V8 says about a node of its tree.

use bstr::BString;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::symbols::source_maps::Point;

/// Names are bytes, since JavaScript allows half a surrogate pair in them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CallFrame {
    pub function_name: BString,
    /// A string or a number.
    pub script_id: Option<Box<RawValue>>,
    #[serde(default)]
    pub url: BString,
    /// Lines and columns count from 0, and are -1 if unknown.
    pub line_number: Option<i64>,
    pub column_number: Option<i64>,
}

impl CallFrame {
    pub(super) fn is_built_in(&self) -> bool {
        self.url.is_empty()
            && self.script_id.as_ref().is_some_and(|id| matches!(id.get(), "0" | "\"0\""))
    }

    /// The place of its parameters.
    pub(super) fn start(&self) -> Option<Point> {
        let known = |number: Option<i64>| u32::try_from(number?).ok().filter(|&it| it < u32::MAX);
        Some(Point {
            line: known(self.line_number)?,
            column: known(self.column_number).unwrap_or(0),
        })
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct LineTicks {
    /// It counts from 1.
    pub line: i64,
    pub ticks: u32,
}

/// A node in a list that has parents before their children.
#[derive(Default)]
pub(super) struct Node {
    pub parent: Option<usize>,
    pub frame: CallFrame,
    pub id: u64,
    /// Its `hitCount`, or in a heap profile its `selfSize`.
    pub count: Option<u64>,
    pub lines: Vec<LineTicks>,
}

impl Node {
    /// `(root)` is not a frame. Its self cost was measured with an empty stack.
    pub(super) fn is_root(&self) -> bool {
        self.parent.is_none() && self.frame.function_name == "(root)"
    }
}
