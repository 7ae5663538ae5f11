//! `.cpuprofile`: nodes that name each other by id, and the node and time of each sample.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{CallFrame, Node, stacks_of};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::fields::decimal;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header, LabelSet, Overflow, Sample, Thread};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "cpuprofile",
    description: "a CPU profile of V8",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }),
};

/// The start of a file may show only one of the long arrays, so any one is enough.
fn starts(head: &[u8]) -> bool {
    let samples = json::value_at(head, "samples").and_then(|value| value.strip_prefix(b"["));
    json::has_any(head, &["nodes.callFrame", "timeDeltas"])
        || samples
            .and_then(|array| array.trim_ascii_start().first())
            .is_some_and(u8::is_ascii_digit)
}

/// Times are in microseconds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recording {
    nodes: Vec<LinkedNode>,
    start_time: f64,
    end_time: f64,
    samples: Vec<u64>,
    /// The time before each sample.
    time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LinkedNode {
    id: u64,
    call_frame: CallFrame,
    children: Option<Vec<u64>>,
    parent: Option<u64>,
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let recording: Recording = json::parse(text, FORMAT.description)?;
    let (nodes, places) = tree(&recording.nodes)?;
    let thread = thread(state);
    let (mut stacks, stack_of) = stacks_of(&nodes, thread.process, state);
    let labels = stacks.samples.add_labels(LabelSet::of_thread(thread));
    for (id, time, duration) in recording.timeline()? {
        let (stack, costs) = (stack_of[places.of(id)?], &[duration, 1]);
        let time =
            (recording.start_time as i64).checked_add(time).and_then(|it| it.checked_mul(1000));
        stacks.add_sample(Sample { stack, labels, time, length: 0, count: 1, costs })?;
    }
    Ok(state.add_part(Header::new(["Microseconds", "Samples"].map(Event::new)), &stacks)?)
}

/// A file is one thread, and only its name says which. Node writes
/// `CPU.DATE.TIME.PROCESS.THREAD.NUMBER.cpuprofile`, where the main thread is 0.
fn thread(state: &ReadState) -> Thread {
    let name = state.builder.input.as_ref().and_then(|path| path.file_name());
    let name = name.map_or(&[][..], |name| name.as_encoded_bytes());
    let name = name.strip_suffix(b".gz").unwrap_or(name);
    let stem = name.strip_suffix(b".cpuprofile").unwrap_or(name);
    let numbers = stem.strip_prefix(b"CPU.").map(|rest| rest.split_str(".").map(decimal));
    match numbers.and_then(Iterator::collect::<Option<Vec<_>>>).as_deref() {
        Some(&[_, _, process, id, _]) => {
            let name = if id == 0 { "main".into() } else { format!("worker {id}").into() };
            Thread { process: Some(process), id: Some(id), name }
        }
        // A file alone gives the same profile under any name.
        _ if !state.options.has_several_files => {
            Thread { name: "JavaScript".into(), ..Thread::default() }
        }
        _ => Thread { name: stem.into(), ..Thread::default() },
    }
}

impl Recording {
    /// The node of each sample, its time since the start, and the time until the next one or the
    /// end.
    fn timeline(&self) -> Result<impl Iterator<Item = (u64, i64, u64)>, Cause> {
        let (samples, deltas) = (self.samples.len(), self.time_deltas.len());
        if samples != deltas {
            return Err(Cause::invalid(format_args!(
                "the profile has {samples} `samples` but {deltas} `timeDeltas`"
            )));
        }
        let whole = |time: f64| match time.abs() < i64::MAX as f64 {
            true => Ok(time.round() as i64),
            false => Err(Overflow),
        };
        let (mut timeline, mut time) = (Vec::with_capacity(samples), 0.0);
        for (&id, delta) in self.samples.iter().zip(&self.time_deltas) {
            time += delta;
            timeline.push((whole(time)?, id));
        }
        // A negative delta is a sample that was written late.
        timeline.sort_by_key(|&(time, _)| time);
        let end = whole(self.end_time - self.start_time)?;
        Ok((0..samples).map(move |index| {
            let (time, id) = timeline[index];
            let next = timeline.get(index + 1).map_or(end.max(time), |&(next, _)| next);
            (id, time, next.abs_diff(time))
        }))
    }
}

/// Where the node of each id is in a list.
struct NodeIndexes(FxHashMap<u64, usize>);

impl NodeIndexes {
    fn new(ids: impl Iterator<Item = u64>) -> Result<Self, Cause> {
        let mut places = FxHashMap::default();
        for (place, id) in ids.enumerate() {
            if places.insert(id, place).is_some() {
                return Err(Cause::invalid(format_args!("two nodes have the id {id}")));
            }
        }
        Ok(Self(places))
    }

    fn of(&self, id: u64) -> Result<usize, Cause> {
        let unknown = || Cause::invalid(format_args!("node {id} is used but not defined"));
        self.0.get(&id).copied().ok_or_else(unknown)
    }
}

/// The nodes with parents first, if they are a tree.
fn tree(linked: &[LinkedNode]) -> Result<(Vec<Node<'_>>, NodeIndexes), Cause> {
    let parents = parents(linked)?;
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
    let nodes =
        order.iter().map(|&(parent, node)| Node { parent, frame: &linked[node].call_frame });
    Ok((nodes.collect(), NodeIndexes::new(order.iter().map(|&(_, node)| linked[node].id))?))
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
