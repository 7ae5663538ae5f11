//! What a picture is to show.

use crate::analysis::{StartUp, View};

pub struct DrawOptions {
    /// Percentages of the total, or of the cost of the roots or leaves if there are any.
    pub node_threshold: f64,
    pub edge_threshold: f64,
    pub most_nodes: usize,
    pub expand_cycles: bool,
    /// Nodes of the call graph.
    pub roots: Vec<usize>,
    pub leaves: Vec<usize>,
    pub depth: Option<usize>,
    pub start_up: StartUp,
}

impl DrawOptions {
    pub const NODE_THRESHOLD: f64 = 0.5;
    pub const EDGE_THRESHOLD: f64 = 0.1;
    pub const MOST_NODES: usize = 60;

    /// The whole program, as it is drawn with no options.
    pub(in crate::analysis) fn usual(view: &View) -> Self {
        Self {
            node_threshold: Self::NODE_THRESHOLD,
            edge_threshold: Self::EDGE_THRESHOLD,
            most_nodes: Self::MOST_NODES,
            expand_cycles: false,
            roots: Vec::new(),
            leaves: Vec::new(),
            depth: None,
            start_up: StartUp::find(view),
        }
    }
}
