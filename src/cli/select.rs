//! `--focus`, `--ignore` and `--hide`, and what there is to say about a selection.

use clap::Args;

use super::{Console, pattern};
use crate::model::Profile;
use crate::names::Pattern;
use crate::transform::SelectOptions;

#[derive(Args)]
pub struct SelectArgs {
    /// Keep only the cost that arose while these functions ran
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    focus: Vec<Pattern>,
    /// Leave out the cost that arose while these functions ran
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    ignore: Vec<Pattern>,
    /// Remove these functions, and charge their cost to their callers
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    hide: Vec<Pattern>,
}

impl SelectArgs {
    pub(super) fn options(&self) -> SelectOptions {
        SelectOptions {
            focus: self.focus.clone(),
            ignore: self.ignore.clone(),
            hide: self.hide.clone(),
        }
    }
}

/// The ways in which a selection may have missed what the user meant.
#[derive(Default)]
pub(super) struct Misses {
    /// Each with the names that come closest.
    pub unmatched: Vec<(Pattern, Vec<String>)>,
    pub leaves_nothing: bool,
}

impl Misses {
    /// Those that another profile has too. A function may well be in only one of two.
    pub(super) fn shared_with(mut self, other: &Self) -> Self {
        self.unmatched.retain(|(pattern, _)| other.lacks(pattern));
        self.leaves_nothing &= other.leaves_nothing;
        self
    }

    pub(super) fn lacks(&self, pattern: &Pattern) -> bool {
        self.unmatched.iter().any(|(unmatched, _)| unmatched == pattern)
    }

    pub(super) fn warn(&self, console: &mut Console) {
        for (pattern, closest) in &self.unmatched {
            console.warn_unmatched(pattern, closest);
        }
        if self.leaves_nothing {
            console.warn("the selection leaves no cost");
            console.files_read.is_all_left_out = true;
        }
    }
}

pub(super) fn has_cost(profile: &Profile) -> bool {
    profile.parts.iter().flat_map(|part| part.totals()).any(|&total| total > 0)
}
