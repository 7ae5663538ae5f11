//! The CPU samples of one thread, from a `.cpuprofile` or a trace.

use std::ops::Range;

use super::frame::{LineTicks, Node};
use super::linked::NodeIndexes;
use super::ticks::LineDealer;
use super::tree::Tree;
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Header, IndexMap, LabelSet, Overflow, Sample, Stacks, Thread};

/// Of a recording with times.
pub(in crate::formats::sampled) const EVENTS: [&str; 2] = ["Microseconds", "Samples"];

/// A sample as a file has it. Its time is in microseconds since the start.
pub(super) struct Timed {
    pub id: u64,
    pub time: f64,
    pub line: Option<i64>,
}

pub(in crate::formats::sampled) struct Recording {
    pub thread: Thread,
    nodes: Vec<Node>,
    /// The time and the node of each, in order. Times are in microseconds.
    samples: Vec<(i64, usize)>,
    end: i64,
}

impl Recording {
    pub(super) fn new(
        thread: Thread,
        mut nodes: Vec<Node>,
        start: f64,
        timed: impl ExactSizeIterator<Item = Timed>,
        length: Option<f64>,
    ) -> Result<Self, Cause> {
        let whole = |time: f64| match time.abs() < i64::MAX as f64 {
            true => (start as i64).checked_add(time.round() as i64).ok_or(Overflow),
            false => Err(Overflow),
        };
        let (mut samples, mut ticks) =
            (Vec::with_capacity(timed.len()), IndexMap::<_, u32>::default());
        let mut timed = timed.peekable();
        if timed.peek().is_some() {
            let indexes = NodeIndexes::new(nodes.iter().map(|node| node.id))?;
            for Timed { id, time, line } in timed {
                let node = indexes.of(id)?;
                samples.push((whole(time)?, node));
                if let Some(line @ 1..) = line {
                    *ticks.entry((node, line)).or_default() += 1;
                }
            }
        }
        for ((node, line), ticks) in ticks {
            nodes[node].lines.push(LineTicks { line, ticks });
        }
        // A negative delta is a sample that was written late.
        samples.sort_by_key(|&(time, _)| time);
        let last = samples.last().map_or(i64::MIN, |&(time, _)| time);
        Ok(Self { thread, nodes, samples, end: length.map_or(Ok(last), whole)?.max(last) })
    }

    /// Whether it has more than a count for each node.
    pub(super) fn is_timed(&self) -> bool {
        !self.samples.is_empty() || self.nodes.iter().all(|node| node.count.unwrap_or(0) == 0)
    }

    pub(in crate::formats::sampled) fn times(&self) -> Range<i64> {
        self.samples.first().map_or(self.end, |&(time, _)| time)..self.end
    }
}

/// The recordings are those of one input, so that their functions get the same names.
pub(in crate::formats::sampled) fn add_samples(
    mut recordings: Vec<Recording>,
    stacks: &mut Stacks,
    header: &mut Header,
    state: &mut ReadState,
) -> Result<(), Overflow> {
    let (mut nodes, mut layouts) = (Vec::new(), Vec::new());
    for recording in &mut recordings {
        let (first, is_timed) = (nodes.len(), recording.is_timed());
        let shifted = |node: Node| Node { parent: node.parent.map(|it| first + it), ..node };
        nodes.extend(recording.nodes.drain(..).map(shifted));
        layouts.push((first..nodes.len(), is_timed));
    }
    let process = recordings.first().and_then(|recording| recording.thread.process);
    let mut tree = Tree::new(&nodes, process, stacks, header, state);
    for (Recording { thread, samples, end, .. }, (own, is_timed)) in
        recordings.into_iter().zip(layouts)
    {
        let labels = stacks.samples.add_labels(LabelSet::of_thread(thread));
        let mut counts = Vec::from_iter(
            nodes[own.clone()].iter().map(|it| it.count.filter(|_| !is_timed).unwrap_or(0)),
        );
        samples.iter().for_each(|&(_, node)| counts[node] += 1);
        let dealer = |(node, count)| LineDealer::new(tree.lines_of(node, stacks, state), count);
        let mut dealers = Vec::from_iter(own.zip(counts).map(dealer));
        for (index, &(time, node)) in samples.iter().enumerate() {
            let next = samples.get(index + 1).map_or(end, |&(next, _)| next);
            let (stack, costs) = (dealers[node].next_stack(), &[next.abs_diff(time), 1]);
            stacks.add_sample(Sample {
                stack,
                labels,
                time: time.checked_mul(1000),
                length: 0,
                count: 1,
                costs,
            })?;
        }
        for (stack, count) in dealers.iter().flat_map(LineDealer::shares).filter(|_| !is_timed) {
            stacks.add_sample(Sample {
                stack,
                labels,
                count,
                costs: &[count],
                ..Sample::default()
            })?;
        }
    }
    if nodes.iter().any(|node| !node.lines.is_empty()) {
        header.add(Caveat::EstimatedLines);
    }
    Ok(())
}
