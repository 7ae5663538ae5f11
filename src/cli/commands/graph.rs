//! `callgrind2dot` and `callgrind2vcg`: one choice of graph, and two writers.

use std::io::{self, Write};

use clap::{Args, Parser};

use crate::analysis::{DrawOptions, Drawing, GroupBy, StartUp};
use crate::cli::options::detail_for;
use crate::cli::view::{OneEventArgs, matching};
use crate::cli::{Console, Extent, Outcome, Title, choice, group, pattern, percentage};
use crate::names::Pattern;
use crate::render::{ColorBy, Glyphs, Picture, dot, vcg};
use crate::transform::hide_arguments;

#[derive(Args)]
struct GraphArgs {
    /// Draw only what these functions call
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    root: Vec<Pattern>,
    /// Draw only what calls these functions
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    leaf: Vec<Pattern>,
    /// Go at most N calls from a root or a leaf
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Leave out nodes below this share
    #[arg(long, value_name = "PERCENT", default_value_t = DrawOptions::NODE_THRESHOLD, value_parser = percentage)]
    node_threshold: f64,
    /// Leave out edges below this share
    #[arg(long, value_name = "PERCENT", default_value_t = DrawOptions::EDGE_THRESHOLD, value_parser = percentage)]
    edge_threshold: f64,
    /// Draw at most N nodes; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = DrawOptions::MOST_NODES)]
    max_nodes: usize,
    /// Draw each member of a cycle
    #[arg(long)]
    expand_cycles: bool,
    /// Colour by self or total cost
    #[arg(long, value_name = "COST", default_value = "self", hide_possible_values = true)]
    #[arg(value_parser = choice(&[("self", ColorBy::Own), ("total", ColorBy::Total)]))]
    color: ColorBy,
    #[command(flatten)]
    title: Title,
    #[command(flatten)]
    common: OneEventArgs,
}

impl GraphArgs {
    fn draw(
        &self,
        cluster: Option<GroupBy>,
        glyphs: &Glyphs,
        write: fn(&Picture, &mut dyn Write) -> io::Result<()>,
        console: &mut Console,
    ) -> Outcome {
        let OneEventArgs { inputs, output, event, view_args } = &self.common;
        let mut profile = view_args.load(
            inputs,
            Extent::WholeRuns,
            view_args.options(detail_for(cluster)),
            console,
        )?;
        hide_arguments(&mut profile);
        let view = view_args.view_of_one(&profile, event.as_slice(), console)?;
        let (roots, leaves) =
            (matching(&view, &self.root, console), matching(&view, &self.leaf, console));
        let has_found =
            roots.is_empty() == self.root.is_empty() && leaves.is_empty() == self.leaf.is_empty();
        let start_up = match self.root.is_empty() && self.leaf.is_empty() {
            true => StartUp::find(&view),
            false => StartUp::default(),
        };
        let options = DrawOptions {
            start_up,
            node_threshold: self.node_threshold,
            edge_threshold: self.edge_threshold,
            most_nodes: match self.max_nodes {
                _ if !has_found => 0,
                0 => usize::MAX,
                most => most,
            },
            expand_cycles: self.expand_cycles,
            roots,
            leaves,
            depth: self.depth,
        };
        let picture = Picture::new(
            &view,
            &Drawing::new(&view, &options),
            self.color,
            cluster,
            self.title.text(),
            glyphs,
        );
        output.write(console, |out| write(&picture, out))
    }
}

/// Draw the call graph of a profile for Graphviz
#[derive(Parser)]
#[command(name = "callgrind2dot")]
#[command(
    after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind2dot | dot -Tsvg > app.svg"
)]
pub struct ToDot {
    /// Group nodes by package, object, file or class
    #[arg(long, value_name = "WHAT", value_parser = group(), hide_possible_values = true)]
    cluster: Option<GroupBy>,
    #[command(flatten)]
    graph: GraphArgs,
}

impl ToDot {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.graph.draw(self.cluster, &Glyphs::UNICODE, dot, console)
    }
}

/// Draw the call graph of a profile in the VCG language
#[derive(Parser)]
#[command(name = "callgrind2vcg")]
#[command(after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind2vcg > app.vcg")]
pub struct ToVcg {
    #[command(flatten)]
    graph: GraphArgs,
}

impl ToVcg {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.graph.draw(None, &Glyphs::ASCII, vcg, console)
    }
}
