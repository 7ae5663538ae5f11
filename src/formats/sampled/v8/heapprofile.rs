//! `.heapprofile`: nested nodes, each with the bytes that were allocated there and are still alive.

use std::{panic, thread};

use serde::Deserialize;

use super::{CallFrame, Node, stacks_of};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "heapprofile",
    description: "a heap profile of V8",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }),
};

/// The limit for frames on a stack. Node's own stack overflows at about 11,000.
const DEEPEST: usize = 20_000;

/// What the parser may need of its thread's stack for each frame, even if it is not optimised.
const STACK_PER_FRAME: usize = 8 << 10;

fn starts(head: &[u8]) -> bool {
    json::has_any(head, &["head.selfSize", "head.children", "samples.nodeId"])
}

/// Its `samples` are left out: they name nodes that do not exist.
#[derive(Deserialize)]
struct Recording {
    head: NestedNode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NestedNode {
    call_frame: CallFrame,
    self_size: u64,
    #[serde(default)]
    children: Vec<NestedNode>,
}

struct ListedNode {
    parent: Option<usize>,
    frame: CallFrame,
    bytes: u64,
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let listed = parse(text)?;
    let nodes: Vec<_> =
        listed.iter().map(|node| Node { parent: node.parent, frame: &node.frame }).collect();
    let (mut stacks, stack_of) = stacks_of(&nodes, state);
    for (node, stack) in listed.iter().zip(stack_of).filter(|(node, _)| node.bytes > 0) {
        stacks.tally_mut(stack).add_samples(1)?;
        stacks.tally_mut(stack).add_cost(0, node.bytes)?;
    }
    let part = state.builder.open_part(Header::new([Event::new("Bytes")]));
    Ok(state.builder.add_stacks(&part, &stacks)?)
}

/// Serde recurses, so it gets only text of a known depth, and a stack that is large enough for that.
fn parse(text: &[u8]) -> Result<Vec<ListedNode>, Cause> {
    // A frame is an array and an object. The document, the root and what the leaf holds add three.
    if json::nests_deeper(text, 2 * DEEPEST + 3) {
        return Err(Cause::invalid(format_args!(
            "the profile nests deeper than the limit of {DEEPEST} frames"
        )));
    }
    let parse = || {
        let mut parser = serde_json::Deserializer::from_slice(text);
        parser.disable_recursion_limit();
        let nodes = flattened(Recording::deserialize(&mut parser)?.head);
        parser.end().map(|()| nodes)
    };
    let parsed = thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(DEEPEST * STACK_PER_FRAME);
        parser.spawn_scoped(scope, parse).map(thread::ScopedJoinHandle::join)
    })?;
    let parsed = parsed.unwrap_or_else(|payload| panic::resume_unwind(payload));
    parsed.map_err(|error| json::fault(&error, FORMAT.description))
}

/// The nodes with parents first.
fn flattened(root: NestedNode) -> Vec<ListedNode> {
    let (mut nodes, mut waiting) = (Vec::new(), vec![(None, root)]);
    while let Some((parent, node)) = waiting.pop() {
        waiting.extend(node.children.into_iter().map(|child| (Some(nodes.len()), child)));
        nodes.push(ListedNode { parent, frame: node.call_frame, bytes: node.self_size });
    }
    nodes
}
