//! `callgrind2dot` and `callgrind2vcg`: one choice of graph, and two writers.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Parser};

use crate::analysis::{Diff, DrawOptions, Drawing, GroupBy, StartUp, View};
use crate::cli::comparing::{refuse_two_streams, views};
use crate::cli::options::detail_for;
use crate::cli::view::{OneEventArgs, matching, with_a_part};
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
    /// Draw what has changed since this profile, with growth as colour
    #[arg(long, value_name = "OLD")]
    base: Option<PathBuf>,
    /// Colour by self or total cost [default: self; total with a base]
    #[arg(long, value_name = "COST", hide_possible_values = true)]
    #[arg(value_parser = choice(&[("self", ColorBy::Own), ("total", ColorBy::Total)]))]
    color: Option<ColorBy>,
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
        let picture = match &self.base {
            Some(base) => self.of_change(base, cluster, glyphs, console)?,
            None => self.of_profile(cluster, glyphs, console)?,
        };
        self.common.output.write(console, |out| write(&picture, out))
    }

    fn of_profile(
        &self,
        cluster: Option<GroupBy>,
        glyphs: &Glyphs,
        console: &mut Console,
    ) -> Outcome<Picture> {
        let OneEventArgs { inputs, event, view_args, .. } = &self.common;
        let options = view_args.options(detail_for(cluster));
        let mut profile = view_args.load(inputs, Extent::WholeRuns, options, console)?;
        hide_arguments(&mut profile);
        let view = view_args.view_of_one(&profile, event.as_slice(), console)?;
        let mut options = self
            .options(matching(&view, &self.root, console), matching(&view, &self.leaf, console));
        if self.root.is_empty() && self.leaf.is_empty() {
            options.start_up = StartUp::find(&view);
        }
        let (drawing, color) = (Drawing::new(&view, &options), self.color.unwrap_or(ColorBy::Own));
        Ok(Picture::new(&view, &drawing, color, cluster, self.title.text(), glyphs))
    }

    fn of_change(
        &self,
        base: &Path,
        cluster: Option<GroupBy>,
        glyphs: &Glyphs,
        console: &mut Console,
    ) -> Outcome<Picture> {
        let OneEventArgs { inputs, event, view_args, .. } = &self.common;
        refuse_two_streams(inputs.files().chain([base]))?;
        let mut options = view_args.options(detail_for(cluster));
        options.fold.clones = true;
        let pipeline = view_args.pipeline();
        let read = |options, console: &mut _| {
            inputs.loader.load(&[base.into()], Extent::WholeRuns, options, console)
        };
        let (old, misses_in_old) = pipeline.run_with_misses(options.clone(), console, read)?;
        let read = |options, console: &mut _| inputs.load(Extent::WholeRuns, options, console);
        let (new, misses_in_new) = pipeline.run_with_misses(options, console, read)?;
        misses_in_old.shared_with(&misses_in_new).warn(console);
        let mut profiles = [with_a_part(old)?, with_a_part(new)?];
        profiles.iter_mut().for_each(|profile| hide_arguments(profile));

        let event = event.as_ref().map(String::as_bytes);
        let [old, new] = views(event, profiles.each_ref().map(|it| &**it), view_args.full_names)?;
        let diff = Diff::new(&old, &new, true, false);
        let mut functions = |patterns: &[Pattern]| {
            let (in_old, only_new): (Vec<_>, Vec<_>) =
                patterns.iter().cloned().partition(|it| !old.matching(it).is_empty());
            let nodes =
                |view: &View| Vec::from_iter(in_old.iter().flat_map(|it| view.matching(it)));
            diff.functions_at([
                nodes(&old),
                [nodes(&new), matching(&new, &only_new, console)].concat(),
            ])
        };
        let drawing = diff.drawing(&self.options(functions(&self.root), functions(&self.leaf)));
        let color = self.color.unwrap_or(ColorBy::Total);
        Ok(Picture::of_change(&diff, &drawing, color, cluster, self.title.text(), glyphs))
    }

    /// `roots` and `leaves` are what the patterns match.
    fn options(&self, roots: Vec<usize>, leaves: Vec<usize>) -> DrawOptions {
        let has_found =
            roots.is_empty() == self.root.is_empty() && leaves.is_empty() == self.leaf.is_empty();
        DrawOptions {
            start_up: StartUp::default(),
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
        }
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
