//! `callgrind2folded` and `callgrind2map`, which both lay all cost out on paths.

use std::io::Write;

use clap::Args;

use super::options::detail_for;
use super::view::Viewed;
use super::{Console, Extent, Outcome, Title, percentage};
use crate::analysis::{GroupBy, Paths, View, groups};
use crate::formats::{Format, ReadOptions};
use crate::model::Detail;
use crate::names::Fold;
use crate::render::{self, Treemap};
use crate::transform::hide_arguments;

pub(super) const SHARES_NOTE: &str = "the profile holds pairs of caller and callee, not stacks, so \
    paths through a cycle or a function with several callers are estimated shares";

#[derive(Args)]
pub struct Traced {
    /// Add paths below this share to their parent
    #[arg(long, value_name = "PERCENT", default_value = "0.01", value_parser = percentage)]
    threshold: f64,
    #[command(flatten)]
    viewed: Viewed,
}

impl Traced {
    pub fn write_folded(&self, console: &mut Console) -> Outcome {
        self.with_paths(Extent::NamedFiles, console, |view, paths, console| {
            let write = |out: &mut dyn Write| render::folded(view, paths, out);
            self.viewed.output.write_as(Some(Format::FOLDED), console, write)?;
            if paths.has_shares {
                console.note(SHARES_NOTE);
            }
            Ok(())
        })
    }

    pub fn write_map(
        &self,
        group: Option<GroupBy>,
        title: &Title,
        console: &mut Console,
    ) -> Outcome {
        let Viewed { inputs, output, event, naming } = &self.viewed;
        let Some(by) = group else {
            return self.with_paths(Extent::WholeRuns, console, |view, paths, console| {
                output.write(console, |out| Treemap::of_paths(view, paths).write(title.text(), out))
            });
        };
        let mut profile =
            naming.load(inputs, Extent::WholeRuns, naming.options(detail_for(group)), console)?;
        hide_arguments(&mut profile);
        let view = naming.view_of_one(&profile, event.as_slice(), console)?;
        output.write(console, |out| {
            Treemap::of_groups(&view, &groups(&view, by)).write(title.text(), out)
        })
    }

    fn with_paths(
        &self,
        extent: Extent,
        console: &mut Console,
        show: impl FnOnce(&View, &Paths, &mut Console) -> Outcome,
    ) -> Outcome {
        let Viewed { inputs, event, naming, .. } = &self.viewed;
        let mut options = naming.options(Detail::Function);
        let fold = postpone_folding(&mut options);
        let mut profile = naming.load(inputs, extent, options, console)?;
        hide_arguments(&mut profile);
        let view = naming.view_of_one(&profile, event.as_slice(), console)?;
        let paths = Paths::new(&view, fold, self.threshold);
        show(&view, &paths, console)
    }
}

/// Takes out of `options` what may be folded only once the paths are known.
pub(super) fn postpone_folding(options: &mut ReadOptions) -> Fold {
    let recursion = std::mem::take(&mut options.fold.recursion);
    let contexts = std::mem::take(&mut options.fold.contexts);
    Fold { recursion, contexts, ..Fold::default() }
}
