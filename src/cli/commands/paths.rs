//! `callgrind2folded` and `callgrind2map`, which both lay all cost out on paths.

use std::io::Write;

use clap::{Args, Parser};

use crate::analysis::{GroupBy, Paths, View, groups};
use crate::cli::options::detail_for;
use crate::cli::view::{OneEventArgs, SHARES_NOTE, postpone_folding};
use crate::cli::{Console, Extent, Outcome, Title, group, percentage};
use crate::formats::Format;
use crate::model::Detail;
use crate::render;
use crate::render::Treemap;
use crate::transform::hide_arguments;

#[derive(Args)]
struct PathArgs {
    /// Add paths below this share to their parent
    #[arg(long, value_name = "PERCENT", default_value_t = Paths::THRESHOLD, value_parser = percentage)]
    threshold: f64,
    #[command(flatten)]
    common: OneEventArgs,
}

impl PathArgs {
    fn write_folded(&self, console: &mut Console) -> Outcome {
        self.with_paths(Extent::NamedFiles, console, |view, paths, console| {
            let write = |out: &mut dyn Write| render::folded(view, paths, out);
            self.common.output.write_as(Some(Format::FOLDED), console, Box::new(write))?;
            if paths.has_shares && view.has_only_pairs() {
                console.note(SHARES_NOTE);
            }
            Ok(())
        })
    }

    fn write_map(&self, group: Option<GroupBy>, title: &Title, console: &mut Console) -> Outcome {
        let OneEventArgs { inputs, output, event, view_args } = &self.common;
        let Some(by) = group else {
            return self.with_paths(Extent::WholeRuns, console, |view, paths, console| {
                output.write(console, |out| Treemap::of_paths(view, paths).write(title.text(), out))
            });
        };
        let mut profile = view_args.load(
            inputs,
            Extent::WholeRuns,
            view_args.options(detail_for(group)),
            console,
        )?;
        hide_arguments(&mut profile);
        let view = view_args.view_of_one(&profile, event.as_slice(), console)?;
        output.write(console, |out| {
            Treemap::of_groups(&view, &groups(&view, by), by).write(title.text(), out)
        })
    }

    fn with_paths(
        &self,
        extent: Extent,
        console: &mut Console,
        show: impl FnOnce(&View, &Paths, &mut Console) -> Outcome,
    ) -> Outcome {
        let OneEventArgs { inputs, event, view_args, .. } = &self.common;
        let mut options = view_args.options(Detail::Function);
        let fold = postpone_folding(&mut options);
        let mut profile = view_args.load(inputs, extent, options, console)?;
        hide_arguments(&mut profile);
        let view = view_args.view_of_one(&profile, event.as_slice(), console)?;
        let paths = Paths::new(&view, fold, self.threshold);
        show(&view, &paths, console)
    }
}

/// Print a profile as folded stacks, for flame graphs
#[derive(Parser)]
#[command(name = "callgrind2folded")]
#[command(
    after_help = "Example:\n  callgrind2folded callgrind.out.1234 | flamegraph.pl > flames.svg"
)]
pub struct ToFolded {
    #[command(flatten)]
    paths: PathArgs,
}

impl ToFolded {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.paths.write_folded(console)
    }
}

/// Draw a profile as a treemap in SVG, with callees inside their callers
#[derive(Parser)]
#[command(name = "callgrind2map")]
#[command(after_help = "Example:\n  callgrind-strip callgrind.out.1234 | callgrind2map > map.svg")]
pub struct ToMap {
    /// Nest by package, object, file or class instead
    #[arg(long, value_name = "WHAT", value_parser = group(), hide_possible_values = true)]
    group: Option<GroupBy>,
    #[command(flatten)]
    title: Title,
    #[command(flatten)]
    paths: PathArgs,
}

impl ToMap {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.paths.write_map(self.group, &self.title, console)
    }
}
