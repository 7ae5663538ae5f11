//! Telling repeated runs from different jobs in one folder.
//!
//! Different jobs would pass for a great noise, and any regression for inconclusive.

use std::path::Path;

use bstr::BString;

use super::folders::differ_only_in_digits;
use crate::cli::failure::place;
use crate::cli::files::{folder_of, name_of};
use crate::cli::{Console, Failure, Outcome};
use crate::names::{base_name, printable};

/// Runs that differ by this factor need to be alike otherwise.
const MOST_RATIO: f64 = 1.5;

/// What shows which job a run was of.
pub(super) struct Likeness<'a> {
    pub path: &'a Path,
    pub program: Option<BString>,
    pub command: Option<BString>,
    pub total: u64,
}

impl Likeness<'_> {
    pub(super) fn require_repeat(&self, other: &Self, console: &mut Console) -> Outcome {
        let (low, high) = (self.total.min(other.total), self.total.max(other.total));
        let is_far = high as f64 > MOST_RATIO * low as f64;
        let programs = self.program.as_ref().zip(other.program.as_ref());
        let commands = self.command.as_ref().zip(other.command.as_ref());
        let [first, second] = [self, other].map(|run| name_of(run.path));
        let (sign, is_certain) =
            if programs.is_some_and(|(a, b)| !differ_only_in_digits(base_name(a), base_name(b))) {
                ("are of different programs", is_far)
            } else if is_far && commands.is_some_and(|(a, b)| a != b) {
                ("differ in their arguments and much in cost", true)
            } else if is_far && !differ_only_in_digits(first, second) {
                ("differ much in cost", false)
            } else {
                return Ok(());
            };
        let text = format!(
            "{}: a benchmark's folder holds repeated runs, but {} and {} {sign}; give each job a folder of its own",
            place(folder_of(self.path), None),
            printable(first),
            printable(second)
        );
        if is_certain {
            return Err(Failure::new(text));
        }
        console.warn(text);
        Ok(())
    }
}
