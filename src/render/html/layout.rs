//! Placing the nodes and edges of a picture, so that the page needs no Graphviz.

use rust_sugiyama::configure::Config;
use rust_sugiyama::from_vertices_and_edges;
use serde::Serialize;

use super::compact::compacted;
use crate::model::{ColdSort, IndexSet};

const PADDING: f64 = 8.0;
const GAP: f64 = 20.0;

/// Unconnected pieces stand in rows of about this width.
const ROW_WIDTH: f64 = 900.0;

/// With more points than this, the transpose step, which reduces crossings, takes seconds.
const MOST_TRANSPOSED: usize = 300;

/// The middle of something, and its size.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Area {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

pub(super) struct Layout {
    pub nodes: Vec<Area>,
    /// By edge: the points between its ends, from the caller on. The first has room for its label.
    pub bends: Vec<Vec<Area>>,
}

pub(super) type Size = (f64, f64);

pub(super) struct Arrow {
    pub caller: usize,
    pub callee: usize,
    pub weight: u64,
    pub label: Size,
}

/// A piece of an arrow, from one layer to the next, and how much it should be upright.
type Segment = (usize, usize, f64);

impl Layout {
    /// `rust_sugiyama` places only nodes. So each edge becomes a chain of points, one in each layer
    /// that it crosses, and a layer for labels lies between any two layers of nodes.
    pub(super) fn new(nodes: &[Size], arrows: &[Arrow]) -> Self {
        let (mut sizes, count) = (nodes.to_vec(), nodes.len());
        let ends = downward_edges(count, arrows);
        let distinct: IndexSet<_> = ends.iter().copied().filter(|(a, b)| a != b).collect();
        let mut layers = vec![0; count];
        for piece in arranged(&vec![(1.0, 1.0); count], &Vec::from_iter(distinct)) {
            for (layer, members) in layers_of(piece).into_iter().enumerate() {
                members.into_iter().for_each(|node| layers[node] = layer);
            }
        }

        let (mut segments, mut chains) = (Vec::new(), Vec::new());
        let heaviest = arrows.iter().map(|arrow| arrow.weight).fold(1, u64::max) as f64;
        for (edge, &(upper, lower)) in arrows.iter().zip(&ends) {
            let length = (2 * layers[lower].saturating_sub(layers[upper])).saturating_sub(1);
            let mut chain: Vec<usize> = (sizes.len()..).take(length).collect();
            sizes.resize(sizes.len() + length, (0.0, 0.0));
            let whole: Vec<usize> =
                [upper].into_iter().chain(chain.iter().copied()).chain([lower]).collect();
            let pull = 1.0 + 30.0 * edge.weight as f64 / heaviest;
            let pieces = whole.windows(2).map(|pair| (pair[0], pair[1], pull));
            segments.extend(pieces.filter(|(a, b, _)| a != b));
            if upper != edge.caller {
                chain.reverse();
            }
            // Reserve space for the label: at the edge's first point, or to the right of the node
            // for a call to itself.
            let (width, height) = edge.label;
            match chain.first() {
                Some(&first) => sizes[first] = (width, height + GAP),
                None => sizes[upper].0 += 2.0 * (width + GAP),
            }
            chains.push(chain);
        }
        let mut areas = packed(&sizes, &segments);
        let bends =
            chains.iter().map(|chain| chain.iter().map(|&point| areas[point]).collect()).collect();
        areas.truncate(count);
        areas.iter_mut().zip(nodes).for_each(|(area, size)| area.width = size.0 as i32);
        Self { nodes: areas, bends }
    }
}

/// The ends of each edge, swapped for those that close a cycle. The costliest nodes come first.
fn downward_edges(nodes: usize, arrows: &[Arrow]) -> Vec<(usize, usize)> {
    let mut graph = petgraph::graph::DiGraph::<(), (), usize>::default();
    for _ in 0..nodes {
        graph.add_node(());
    }
    let mut edges: Vec<_> = arrows.iter().collect();
    edges.cold_sort_by_key(|arrow| std::cmp::Reverse(arrow.weight));
    let mut upward = IndexSet::default();
    for edge in edges.into_iter().filter(|edge| edge.caller != edge.callee) {
        let (caller, callee) = (edge.caller.into(), edge.callee.into());
        if petgraph::algo::has_path_connecting(&graph, callee, caller, None) {
            upward.insert((edge.caller, edge.callee));
        } else {
            graph.add_edge(caller, callee, ());
        }
    }
    let ends = arrows.iter().map(|edge| (edge.caller, edge.callee));
    ends.map(
        |(caller, callee)| {
            if upward.contains(&(caller, callee)) { (callee, caller) } else { (caller, callee) }
        },
    )
    .collect()
}

/// For each connected piece, the middle of each of its points.
fn arranged(sizes: &[Size], edges: &[(usize, usize)]) -> Vec<Vec<(usize, (f64, f64))>> {
    let points: Vec<_> = (0..).zip(sizes.iter().copied()).collect();
    let edges: Vec<_> = edges.iter().map(|&(from, to)| (from as u32, to as u32)).collect();
    let config = Config {
        vertex_spacing: PADDING,
        transpose: sizes.len() <= MOST_TRANSPOSED,
        ..Config::default()
    };
    from_vertices_and_edges(&points, &edges, &config)
        .into_iter()
        .map(|(points, _, _)| points)
        .collect()
}

/// The points of a piece, from the top down and from left to right.
fn layers_of(mut piece: Vec<(usize, (f64, f64))>) -> Vec<Vec<usize>> {
    piece.cold_sort_by_key(|&(_, (x, y))| (y as i64, x as i64));
    let layers = piece.chunk_by(|(_, a), (_, b)| a.1 as i64 == b.1 as i64);
    layers.map(|layer| layer.iter().map(|&(point, _)| point).collect()).collect()
}

fn packed(sizes: &[Size], segments: &[Segment]) -> Vec<Area> {
    let mut pulls = vec![Vec::new(); sizes.len()];
    for &(upper, lower, pull) in segments {
        pulls[upper].push((lower, pull));
        pulls[lower].push((upper, pull));
    }
    let widths: Vec<f64> = sizes.iter().map(|size| size.0 + PADDING).collect();
    let mut pieces = arranged(sizes, &Vec::from_iter(segments.iter().map(|it| (it.0, it.1))));
    pieces.cold_sort_by_key(|piece| piece.iter().map(|&(point, _)| point).min());
    let mut areas = vec![Area::default(); sizes.len()];
    let (mut left, mut top, mut bottom) = (0.0, 0.0, 0.0_f64);
    for layers in pieces.into_iter().map(layers_of) {
        let middles = compacted(&layers, &widths, &pulls);
        let reach = |sign: f64| {
            let points = layers.iter().flatten();
            points.map(|&it| sign * middles[it] + widths[it] / 2.0).fold(f64::MIN, f64::max)
        };
        let (to_the_left, width) = (reach(-1.0), reach(-1.0) + reach(1.0));
        if left > 0.0 && left + width > ROW_WIDTH {
            (left, top) = (0.0, bottom + GAP);
        }
        let mut y = top;
        for layer in &layers {
            let height = layer.iter().map(|&point| sizes[point].1).fold(0.0, f64::max);
            for &point in layer {
                let (x, y) =
                    ((left + to_the_left + middles[point]) as i32, (y + height / 2.0) as i32);
                areas[point] =
                    Area { x, y, width: sizes[point].0 as i32, height: sizes[point].1 as i32 };
            }
            y += height + PADDING;
        }
        (left, bottom) = (left + width + GAP, bottom.max(y));
    }
    areas
}
