//! Telling repeated runs from different jobs in one folder.
//!
//! Different jobs would pass for a great noise, and any regression for inconclusive.

use std::path::Path;

use bstr::BString;

use super::folders::name_of;
use crate::cli::failure::place;
use crate::cli::files::folder_of;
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
        let differ = |ours: Option<&[u8]>, theirs: Option<&[u8]>| {
            // Numbers tell repeats apart, in the names of files and of temporary folders.
            let is_kept = |byte: &&u8| !byte.is_ascii_digit();
            ours.zip(theirs)
                .is_some_and(|(a, b)| a.iter().filter(is_kept).ne(b.iter().filter(is_kept)))
        };
        let [ours, theirs] = [self, other].map(|run| run.program.as_ref().map(|it| base_name(it)));
        let [first, second] = [self, other].map(|run| printable(name_of(run.path)));
        let text = |sign: &str| {
            format!(
                "a benchmark's folder holds repeated runs, but {first} and {second} {sign}; give each job a folder of its own"
            )
        };
        let folder = folder_of(self.path);
        if differ(ours, theirs) {
            return Err(Failure::in_file(folder, text("are of different programs")));
        } else if is_far
            && self.command.as_ref().zip(other.command.as_ref()).is_some_and(|(a, b)| a != b)
        {
            return Err(Failure::in_file(
                folder,
                text("differ in their arguments and much in cost"),
            ));
        } else if is_far && differ(Some(name_of(self.path)), Some(name_of(other.path))) {
            console.warn(format_args!("{}: {}", place(folder, None), text("differ much in cost")));
        }
        Ok(())
    }
}
