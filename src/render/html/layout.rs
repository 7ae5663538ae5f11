//! Placing the nodes and edges of a picture, so that the page needs no Graphviz.

use rust_sugiyama::configure::Config;
use rust_sugiyama::from_vertices_and_edges;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::model::IndexSet;
use crate::render::Picture;

/// The width of a character in the monospace font that the page draws graphs in.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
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

type Size = (f64, f64);

fn size_of(label: &[String]) -> Size {
    let width = label.iter().map(|line| line.width()).max().unwrap_or(0) as f64 * CHARACTER_WIDTH;
    (width + 2.0 * PADDING, label.len() as f64 * LINE_HEIGHT + PADDING)
}

impl Layout {
    /// `rust_sugiyama` places only nodes. So each edge becomes a chain of points, one in each layer
    /// that it crosses, and a layer for labels lies between any two layers of nodes.
    pub(super) fn new(picture: &Picture) -> Self {
        let mut sizes: Vec<Size> = picture.nodes.iter().map(|node| size_of(&node.label)).collect();
        for size in &mut sizes {
            size.0 += PADDING;
        }
        let (ends, count) = (downward_edges(picture), sizes.len());
        let distinct: IndexSet<_> = ends.iter().copied().filter(|(a, b)| a != b).collect();
        let mut layers = vec![0; count];
        for piece in arranged(&vec![(1.0, 1.0); count], &Vec::from_iter(distinct)) {
            let mut heights: Vec<i64> = piece.iter().map(|&(_, (_, y))| y as i64).collect();
            heights.sort_unstable();
            heights.dedup();
            for &(node, (_, y)) in &piece {
                layers[node] = heights.partition_point(|&height| height < y as i64);
            }
        }

        let (mut segments, mut chains) = (Vec::new(), Vec::new());
        for (edge, &(upper, lower)) in picture.edges.iter().zip(&ends) {
            let length = (2 * layers[lower].saturating_sub(layers[upper])).saturating_sub(1);
            let mut chain: Vec<usize> = (sizes.len()..).take(length).collect();
            sizes.resize(sizes.len() + length, (0.0, 0.0));
            let whole: Vec<usize> =
                [upper].into_iter().chain(chain.iter().copied()).chain([lower]).collect();
            segments
                .extend(whole.windows(2).map(|pair| (pair[0], pair[1])).filter(|(a, b)| a != b));
            if upper != edge.caller {
                chain.reverse();
            }
            // Reserve space for the label: at the edge's first point, or to the right of the node
            // for a call to itself.
            let (width, height) = size_of(&edge.label);
            match chain.first() {
                Some(&first) => sizes[first] = (width - 2.0 * PADDING, height + GAP),
                None => sizes[upper].0 += 2.0 * (width + GAP),
            }
            chains.push(chain);
        }
        let mut areas = packed(&sizes, &segments);
        let bends =
            chains.iter().map(|chain| chain.iter().map(|&point| areas[point]).collect()).collect();
        areas.truncate(count);
        for (area, node) in areas.iter_mut().zip(&picture.nodes) {
            area.width = size_of(&node.label).0 as i32;
        }
        Self { nodes: areas, bends }
    }
}

/// The ends of each edge, swapped for those that close a cycle. The costliest nodes come first.
fn downward_edges(picture: &Picture) -> Vec<(usize, usize)> {
    let mut graph = petgraph::graph::DiGraph::<(), (), usize>::default();
    for _ in &picture.nodes {
        graph.add_node(());
    }
    let mut edges: Vec<_> = picture.edges.iter().collect();
    edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut upward = IndexSet::default();
    for edge in edges.into_iter().filter(|edge| edge.caller != edge.callee) {
        let (caller, callee) = (edge.caller.into(), edge.callee.into());
        if petgraph::algo::has_path_connecting(&graph, callee, caller, None) {
            upward.insert((edge.caller, edge.callee));
        } else {
            graph.add_edge(caller, callee, ());
        }
    }
    let ends = picture.edges.iter().map(|edge| (edge.caller, edge.callee));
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

fn packed(sizes: &[Size], edges: &[(usize, usize)]) -> Vec<Area> {
    let mut pieces = arranged(sizes, edges);
    pieces.sort_by_key(|piece| piece.iter().map(|&(point, _)| point).min());
    let mut areas = vec![Area::default(); sizes.len()];
    let (mut x, mut y, mut bottom) = (0.0, 0.0, 0.0_f64);
    for piece in pieces {
        let extent = |sign: f64, of: fn(Size) -> f64| {
            piece
                .iter()
                .map(|&(point, at)| sign * of(at) + of(sizes[point]) / 2.0)
                .fold(f64::MIN, f64::max)
        };
        let (left, top) = (extent(-1.0, |it| it.0), extent(-1.0, |it| it.1));
        let (width, height) = (left + extent(1.0, |it| it.0), top + extent(1.0, |it| it.1));
        if x > 0.0 && x + width > ROW_WIDTH {
            (x, y) = (0.0, bottom + GAP);
        }
        for &(point, at) in &piece {
            let (width, height) = (sizes[point].0 as i32, sizes[point].1 as i32);
            areas[point] =
                Area { x: (x + left + at.0) as i32, y: (y + top + at.1) as i32, width, height };
        }
        (x, bottom) = (x + width + GAP, bottom.max(y + height));
    }
    areas
}
