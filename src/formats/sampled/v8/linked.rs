//! Trees whose nodes name each other by id.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::frame::{CallFrame, LineTicks, Node};
use crate::formats::Cause;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::formats::sampled) struct LinkedNode {
    id: u64,
    call_frame: CallFrame,
    children: Option<Vec<u64>>,
    parent: Option<u64>,
    hit_count: Option<u64>,
    position_ticks: Option<Vec<LineTicks>>,
}

/// Where the node of each id is in a list.
pub(super) struct NodeIndexes(FxHashMap<u64, usize>);

impl NodeIndexes {
    pub(super) fn new(ids: impl Iterator<Item = u64>) -> Result<Self, Cause> {
        let mut places = FxHashMap::default();
        for (place, id) in ids.enumerate() {
            if places.insert(id, place).is_some() {
                return Err(Cause::invalid(format_args!("two nodes have the id {id}")));
            }
        }
        Ok(Self(places))
    }

    pub(super) fn of(&self, id: u64) -> Result<usize, Cause> {
        let unknown = || Cause::invalid(format_args!("node {id} is used but not defined"));
        self.0.get(&id).copied().ok_or_else(unknown)
    }
}

/// The nodes with parents first, if they are a tree.
pub(super) fn listed(mut linked: Vec<LinkedNode>) -> Result<Vec<Node>, Cause> {
    let parents = parents(&linked)?;
    let (mut order, mut children) = (Vec::new(), vec![Vec::new(); linked.len()]);
    for (node, parent) in parents.into_iter().enumerate() {
        match parent {
            Some(parent) => children[parent].push(node),
            None => order.push((None, node)),
        }
    }
    let mut place = 0;
    while let Some(&(_, node)) = order.get(place) {
        order.extend(children[node].iter().map(|&child| (Some(place), child)));
        place += 1;
    }
    if order.len() < linked.len() {
        return Err(Cause::invalid("the nodes are no tree: some of them form a cycle"));
    }
    let node = |(parent, index): (_, usize)| {
        let LinkedNode { id, call_frame, hit_count, position_ticks, .. } = &mut linked[index];
        let (frame, lines) =
            (std::mem::take(call_frame), position_ticks.take().unwrap_or_default());
        Node { parent, frame, id: *id, count: *hit_count, lines }
    };
    Ok(order.into_iter().map(node).collect())
}

/// A link may be stated at either of its ends, or at both.
fn parents(linked: &[LinkedNode]) -> Result<Vec<Option<usize>>, Cause> {
    let places = NodeIndexes::new(linked.iter().map(|node| node.id))?;
    let mut parents = vec![None; linked.len()];
    for node in linked {
        let below = node.children.iter().flatten().map(|&child| (node.id, child));
        for (parent, child) in below.chain(node.parent.map(|parent| (parent, node.id))) {
            let parent = places.of(parent)?;
            if *parents[places.of(child)?].get_or_insert(parent) != parent {
                return Err(Cause::invalid(format_args!(
                    "the nodes are no tree: node {child} has two parents"
                )));
            }
        }
    }
    Ok(parents)
}
