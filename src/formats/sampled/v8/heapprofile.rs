//! `.heapprofile`: nested nodes, each with the bytes that were allocated there and are still alive.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{CallFrame, Node, stacks_of};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header, Sample};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "heapprofile",
    description: "a heap profile of V8",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }),
};

/// The limit for frames on a stack. Node's own stack overflows at about 11,000.
const DEEPEST: usize = 20_000;

fn starts(head: &[u8]) -> bool {
    json::has_any(head, &["head.selfSize", "head.children", "samples.nodeId"])
}

/// Its `samples` are left out: they name nodes that do not exist.
#[derive(Deserialize)]
struct Recording {
    #[serde(deserialize_with = "listed_nodes")]
    head: Vec<ListedNode>,
}

#[derive(Default)]
struct ListedNode {
    parent: Option<usize>,
    frame: CallFrame,
    bytes: u64,
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let listed = parse(text)?;
    let nodes: Vec<_> =
        listed.iter().map(|node| Node { parent: node.parent, frame: &node.frame }).collect();
    let (mut stacks, stack_of) = stacks_of(&nodes, None, state);
    for (node, stack) in listed.iter().zip(stack_of).filter(|(node, _)| node.bytes > 0) {
        stacks.add_sample(Sample { stack, count: 1, costs: &[node.bytes], ..Sample::default() })?;
    }
    Ok(state.add_part(Header::new([Event::new("Bytes")]), &stacks)?)
}

fn parse(text: &[u8]) -> Result<Vec<ListedNode>, Cause> {
    let mut parser = serde_json::Deserializer::from_slice(text);
    parser.disable_recursion_limit();
    let recording = Recording::deserialize(serde_stacker::Deserializer::new(&mut parser));
    let nodes = recording.and_then(|recording| parser.end().map(|()| recording.head));
    nodes.map_err(|error| json::fault(&error, FORMAT.description))
}

/// The nodes as a list, parents first. Dropping a nested tree would recurse as deep as the tree.
fn listed_nodes<'de, D: de::Deserializer<'de>>(head: D) -> Result<Vec<ListedNode>, D::Error> {
    let mut nodes = Vec::new();
    Subtree { nodes: &mut nodes, parent: None, depth: 0 }.deserialize(head)?;
    Ok(nodes)
}

/// Adds a node and all below it to the list.
struct Subtree<'a> {
    nodes: &'a mut Vec<ListedNode>,
    parent: Option<usize>,
    depth: usize,
}

/// The same for each node of an array.
struct Children<'a>(Subtree<'a>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Key {
    CallFrame,
    SelfSize,
    Children,
    #[serde(other)]
    Other,
}

impl<'de> DeserializeSeed<'de> for Subtree<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, node: D) -> Result<(), D::Error> {
        node.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Subtree<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a node")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut node: A) -> Result<(), A::Error> {
        let Self { nodes, parent, depth } = self;
        if depth > DEEPEST {
            let text = format_args!("it nests deeper than the limit of {DEEPEST} frames");
            return Err(de::Error::custom(text));
        }
        let (index, mut frame, mut bytes) = (nodes.len(), None, None);
        nodes.push(ListedNode::default());
        while let Some(key) = node.next_key()? {
            match key {
                Key::CallFrame => frame = Some(node.next_value()?),
                Key::SelfSize => bytes = Some(node.next_value()?),
                Key::Children => {
                    let below = Subtree { nodes, parent: Some(index), depth: depth + 1 };
                    node.next_value_seed(Children(below))?;
                }
                Key::Other => _ = node.next_value::<IgnoredAny>()?,
            }
        }
        nodes[index] = ListedNode {
            parent,
            frame: frame.ok_or_else(|| de::Error::missing_field("callFrame"))?,
            bytes: bytes.ok_or_else(|| de::Error::missing_field("selfSize"))?,
        };
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Children<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, array: D) -> Result<(), D::Error> {
        array.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array of nodes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        let Subtree { nodes, parent, depth } = self.0;
        while array.next_element_seed(Subtree { nodes, parent, depth })?.is_some() {}
        Ok(())
    }
}
