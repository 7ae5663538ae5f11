//! `.heapprofile`: nested nodes, each with the bytes that were allocated there and are still alive.

use serde::Deserialize;

use super::frame::Node;
use super::nested::{self, listed_nodes};
use super::tree::Tree;
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::footprint::Footprint;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header, Sample};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "heapprofile",
    description: "a heap profile of V8",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }, Footprint { object: 400, array: 0, value: 36 }),
};

fn starts(head: &[u8]) -> bool {
    json::has_any(head, &["head.selfSize", "head.children", "samples.nodeId"])
}

/// Its `samples` are left out: they name nodes that do not exist.
#[derive(Deserialize)]
struct Recording {
    #[serde(deserialize_with = "listed_nodes")]
    head: Vec<Node>,
}

/// V8 does not state it. A small block stands for about one period, and the usual ones are powers of two.
fn period(nodes: &[Node]) -> u64 {
    const OF_NODE: u64 = 512 << 10;
    let smallest = nodes.iter().filter_map(|node| node.count).filter(|&bytes| bytes > 0).min();
    let period = smallest.unwrap_or(OF_NODE).min(OF_NODE);
    1 << (period + period / 2).ilog2()
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let Recording { head: nodes } = nested::parse(text, FORMAT.description)?;
    let (mut header, mut stacks) = (Header::new([Event::new("Bytes")]), state.new_stacks());
    let tree = Tree::new(&nodes, None, &mut stacks, &mut header, state);
    let lacks_script = |node: &&Node| {
        node.frame.url.is_empty() && node.frame.script_id.is_some() && !node.frame.is_built_in()
    };
    let bytes = |node: &Node| u128::from(node.count.unwrap_or(0));
    if 10 * nodes.iter().filter(lacks_script).map(bytes).sum::<u128>()
        > nodes.iter().map(bytes).sum()
    {
        state.warnings.note(
            "V8 names no file for CommonJS in a heap profile, so such code has no lines or source maps, and counts as yours; ES modules have them",
        );
    }
    header.set_heap_period(period(&nodes));
    for (node, stack) in nodes.iter().zip(tree.stacks) {
        let bytes = node
            .count
            .ok_or_else(|| Cause::invalid("a node of the heap profile has no `selfSize`"))?;
        if bytes > 0 {
            stacks.add_sample(Sample { stack, count: 1, costs: &[bytes], ..Sample::default() })?;
        }
    }
    Ok(state.add_part(header, &stacks)?)
}
