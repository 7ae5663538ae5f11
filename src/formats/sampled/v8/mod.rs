//! The profiles of V8, which runs Node, Deno and Chrome. Both are a tree of call frames.

pub(in crate::formats) mod cpuprofile;
pub(in crate::formats) mod heapprofile;

use bstr::BString;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{Frame, FunctionId, Position, StackId, Stacks};

/// The object of what is built into V8. It has no URL, but the user's scripts may lack one too.
const ENGINE: &[u8] = b"[v8]";

/// Names are bytes, since JavaScript allows half a surrogate pair in them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: BString,
    /// A string or a number.
    script_id: Option<Box<RawValue>>,
    #[serde(default)]
    url: BString,
    /// Lines and columns count from 0, and are -1 if unknown.
    line_number: Option<i64>,
    column_number: Option<i64>,
}

impl CallFrame {
    fn is_built_in(&self) -> bool {
        self.url.is_empty()
            && self.script_id.as_ref().is_some_and(|id| matches!(id.get(), "0" | "\"0\""))
    }

    fn declared<'a>(&'a self, file: &'a [u8]) -> DeclaredFunction<'a> {
        let from_one = |number: Option<i64>| u32::try_from(number?.checked_add(1)?).ok();
        DeclaredFunction {
            object: if self.is_built_in() { ENGINE } else { b"" },
            file,
            name: &self.function_name,
            line: from_one(self.line_number).unwrap_or(0),
            column: from_one(self.column_number).unwrap_or(0),
        }
    }
}

/// A node in a list that has parents before their children.
struct Node<'a> {
    parent: Option<usize>,
    frame: &'a CallFrame,
}

/// The stacks of a tree, and that of each node. A frame is at the first line of its function.
fn stacks_of(
    nodes: &[Node],
    process: Option<u64>,
    state: &mut ReadState,
) -> (Stacks, Vec<StackId>) {
    let files: Vec<_> = nodes.iter().map(|node| json::path_of(&node.frame.url)).collect();
    let declared: Vec<_> =
        nodes.iter().zip(&files).map(|(node, file)| node.frame.declared(file)).collect();
    let functions = state.declare_in_process(&declared, process);

    // `(root)` is not a frame. Its self cost was measured with an empty stack.
    let is_root = |node: &Node| node.parent.is_none() && node.frame.function_name == "(root)";
    let (mut stacks, mut stack_of) = (state.new_stacks(), Vec::with_capacity(nodes.len()));
    for ((node, declared), function) in nodes.iter().zip(&declared).zip(functions) {
        let function = if is_root(node) { FunctionId::UNKNOWN } else { function };
        let file = state.builder.symbols.function(function).file;
        let frame = Frame::new(function, Position::at_line(file, declared.line));
        let caller = node.parent.filter(|&parent| !is_root(&nodes[parent]));
        stack_of.push(stacks.push(caller.map(|caller| stack_of[caller]), frame));
    }
    (stacks, stack_of)
}
