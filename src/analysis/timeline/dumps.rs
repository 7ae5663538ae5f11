//! The timeline of a run that Callgrind wrote in several dumps.

use std::cmp::Reverse;

use super::bursts::{Burst, Bursts, LEAST_SIZE, Step};
use super::lanes::{lanes, name};
use super::phases::phases;
use super::samples::median;
use super::shapes::{Axis, Phase, Timeline};
use crate::analysis::View;
use crate::graph::CallGraph;
use crate::model::{ColdSort, IndexMap, Part, Thread};

/// A dump with under a fifth of the usual cost is too small for a phase.
const SIZE_OF_A_USUAL_DUMP: f64 = 5.0 * LEAST_SIZE;

/// What one thread did in one dump.
struct Piece<'a> {
    part: &'a Part,
    /// The place of the dump on the axis.
    place: u64,
    cost: u64,
}

impl Timeline {
    /// `parts` are in the order of their times, and `view` is of their sum. One dump has no
    /// timeline, unless a selection has left only that.
    pub fn of_dumps(
        view: &View,
        parts: &[Part],
        columns_for: impl Fn(&[String]) -> usize,
    ) -> Option<Self> {
        let (mut rows_of_dumps, mut by_thread) =
            (Vec::new(), IndexMap::<Thread, Vec<Piece>>::default());
        let mut places = 1..;
        for of_dump in parts.chunk_by(|a, b| dump(a) == dump(b)) {
            let rows: Vec<_> = of_dump
                .iter()
                .zip(&mut places)
                .map(|(part, place)| part.header().row.unwrap_or(place))
                .collect();
            for part in of_dump {
                let header = part.header();
                header.trigger()?;
                let thread =
                    Thread { process: header.process, id: header.thread, ..Thread::default() };
                let cost = view.metric().for_part(header).of(part.totals());
                by_thread.entry(thread).or_default().push(Piece {
                    part,
                    place: rows_of_dumps.len() as u64,
                    cost,
                });
            }
            rows_of_dumps.push((rows[0], rows[rows.len() - 1]));
        }
        if rows_of_dumps.len() < 2 && !view.is_selected() {
            return None;
        }

        let total =
            |pieces: &[Piece]| pieces.iter().map(|piece| piece.cost).fold(0, u64::saturating_add);
        let threads =
            by_thread.iter().map(|(thread, pieces)| (named(thread, &by_thread), total(pieces)));
        let threads: IndexMap<Thread, u64> = threads.collect();
        let (mut lanes, lane_of) = lanes(&threads);
        let names: Vec<_> = lanes.iter().map(|lane| lane.name.clone()).collect();
        let step = rows_of_dumps.len().div_ceil(columns_for(&names));
        let columns = rows_of_dumps.len().div_ceil(step);
        let axis =
            Axis { start: 0, step: step as u64, columns, rows_of_dumps: Some(rows_of_dumps) };
        for lane in &mut lanes {
            lane.costs = vec![0; columns];
        }
        for (pieces, lane) in by_thread.values().zip(lane_of) {
            for piece in pieces {
                let cost = &mut lanes[lane].costs[axis.column_of(piece.place)];
                *cost = cost.saturating_add(piece.cost);
            }
        }

        let (phases, phases_left_out) = phases(view, bursts(view, &by_thread), 1);
        let phase = |Burst { thread, node, span, .. }| {
            let pieces = by_thread[thread].iter().filter(|piece| span.contains(&piece.place));
            let cost = pieces.map(|piece| piece.cost).fold(0, u64::saturating_add);
            let (thread_name, thread) =
                (name(&threads.keys()[thread]), by_thread.keys()[thread].clone());
            Phase { span, thread, thread_name, needs_id: false, node, cost }
        };
        let mut phases: Vec<_> = phases.into_iter().map(phase).collect();
        phases.cold_sort_by_key(|phase| Reverse(phase.cost));
        Some(Self { axis, lanes, phases, phases_left_out })
    }
}

/// Callgrind's threads have no names, and it adds them up unless it is told not to.
fn named(thread: &Thread, all: &IndexMap<Thread, Vec<Piece>>) -> Thread {
    let name = match (thread.id, thread.process) {
        (Some(_), _) => String::new(),
        (None, Some(process)) if all.len() > 1 => format!("process {process}"),
        (None, _) => "all".into(),
    };
    Thread { name: name.into(), ..thread.clone() }
}

fn bursts(view: &View, by_thread: &IndexMap<Thread, Vec<Piece>>) -> Bursts {
    let costs = by_thread.values().flatten().map(|piece| piece.cost).filter(|&cost| cost > 0);
    let scale = SIZE_OF_A_USUAL_DUMP / median(costs.collect()).unwrap_or(1) as f64;
    // Without stacks, a function counts as deeper than all that can call it.
    let topology = view.graph.topology();
    let depth = |node| topology.components().end - topology.component_of(node);
    let mut bursts = Bursts::new(view.graph.nodes().len(), None);
    for pieces in by_thread.values() {
        for &Piece { part, place, cost } in pieces {
            let graph = CallGraph::new(part);
            let costs = graph.costs(&view.metric().for_part(part.header()));
            let hit = |node| {
                let total = Some(costs.inclusive(node).value.min(cost)).filter(|&it| it > 0)?;
                let node = view.graph.node(graph.function(node))?;
                Some((node, depth(node), total as f64 * scale))
            };
            let step = Step { span: place..place + 1, size: cost as f64 * scale };
            bursts.add_step(&step, graph.nodes().filter_map(hit));
        }
        bursts.end_thread();
    }
    bursts
}

/// What the parts of one dump have in common, also after a filter has numbered them anew.
fn dump(part: &Part) -> (Option<u64>, Option<&[u8]>, Option<u64>) {
    let header = part.header();
    (header.process, header.time_range(), header.dump.filter(|_| header.time_range().is_none()))
}
