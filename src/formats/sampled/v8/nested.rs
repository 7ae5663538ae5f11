//! Trees in which each node holds its children, as in heap profiles and old CPU profiles.

use std::fmt;

use serde::Deserialize;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::frame::{CallFrame, Node};
use crate::formats::Cause;
use crate::formats::input::json;

/// The limit for frames on a stack. Node's own stack overflows at about 11,000.
const DEEPEST: usize = 20_000;

/// As [`json::parse`], for a document that holds such a tree.
pub(super) fn parse<T: DeserializeOwned>(text: &[u8], description: &str) -> Result<T, Cause> {
    let mut parser = serde_json::Deserializer::from_slice(text);
    parser.disable_recursion_limit();
    let document = T::deserialize(serde_stacker::Deserializer::new(&mut parser));
    let document = document.and_then(|document| parser.end().map(|()| document));
    document.map_err(|error| json::fault(&error, description))
}

/// The nodes as a list, parents first. Dropping a nested tree would recurse as deep as the tree.
pub(super) fn listed_nodes<'de, D: de::Deserializer<'de>>(head: D) -> Result<Vec<Node>, D::Error> {
    let mut nodes = Vec::new();
    Subtree { nodes: &mut nodes, parent: None, depth: 0 }.deserialize(head)?;
    Ok(nodes)
}

/// Adds a node and all below it to the list.
struct Subtree<'a> {
    nodes: &'a mut Vec<Node>,
    parent: Option<usize>,
    depth: usize,
}

/// The same for each node of an array.
struct Children<'a>(Subtree<'a>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Key {
    CallFrame,
    /// Old CPU profiles have the fields of the frame in the node itself.
    FunctionName,
    Url,
    ScriptId,
    LineNumber,
    ColumnNumber,
    Id,
    #[serde(alias = "selfSize")]
    HitCount,
    PositionTicks,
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
        let (index, mut found) = (nodes.len(), Node { parent, ..Node::default() });
        let mut has_name = false;
        nodes.push(Node::default());
        let from_zero = |number: i64| Some(number.saturating_sub(1));
        while let Some(key) = node.next_key()? {
            has_name |= matches!(key, Key::CallFrame | Key::FunctionName);
            match key {
                Key::CallFrame => found.frame = node.next_value::<CallFrame>()?,
                Key::FunctionName => found.frame.function_name = node.next_value()?,
                Key::Url => found.frame.url = node.next_value()?,
                Key::ScriptId => found.frame.script_id = node.next_value()?,
                Key::LineNumber => found.frame.line_number = from_zero(node.next_value()?),
                Key::ColumnNumber => found.frame.column_number = from_zero(node.next_value()?),
                Key::Id => found.id = node.next_value()?,
                Key::HitCount => found.count = Some(node.next_value()?),
                Key::PositionTicks => found.lines = node.next_value()?,
                Key::Children => {
                    let below = Subtree { nodes, parent: Some(index), depth: depth + 1 };
                    node.next_value_seed(Children(below))?;
                }
                Key::Other => _ = node.next_value::<IgnoredAny>()?,
            }
        }
        if !has_name {
            return Err(de::Error::missing_field("callFrame"));
        }
        nodes[index] = found;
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
