//! Which existing files an output may replace. All of this is checked before anything is written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::files::{FilesRead, real_path};
use super::sources::has_source_suffix;
use super::staged::{cannot_write, replaceable_target};
use super::{Failure, Outcome};
use crate::formats::{Content, Format, Input, Run};

/// Tells whether a file is safe to replace.
pub(super) struct Guard {
    /// The format of the output, if it can be read again as a profile.
    written: Option<Format>,
    /// Both without links.
    profiles: FxHashSet<PathBuf>,
    others: FxHashSet<PathBuf>,
    is_all_left_out: bool,
}

impl Guard {
    pub(super) fn new(read: &FilesRead, written: Option<Format>) -> Self {
        let real_paths = |paths: &[PathBuf]| paths.iter().map(|path| real_path(path)).collect();
        Self {
            written,
            profiles: real_paths(&read.profiles),
            others: real_paths(&read.others),
            is_all_left_out: read.is_all_left_out,
        }
    }

    /// For a name that the user gave. It may be a link or a device, or a callgrind input of a filter.
    pub(super) fn check_given(&self, path: &Path) -> Outcome {
        let target = replaceable_target(path).map_err(|error| cannot_write(path, &error))?;
        match target.is_some_and(|target| target.exists()) {
            true => self.check(path, self.written == Some(Format::CALLGRIND)),
            false => Ok(()),
        }
    }

    /// For a name that was made from the input. Someone else may have prepared what lies there.
    pub(super) fn check_generated(&self, path: &Path) -> Outcome {
        match fs::symlink_metadata(path) {
            Err(_) => Ok(()),
            Ok(found) if found.is_file() => self.check(path, false),
            Ok(found) if found.is_symlink() => Err(refusal(path, "it is a symbolic link", REMOVE)),
            Ok(_) => Err(refusal(path, "it is no regular file", REMOVE)),
        }
    }

    fn check(&self, path: &Path, may_filter_in_place: bool) -> Outcome {
        let failed = |error| cannot_write(path, &error);
        // Root could open it anyway, and a rename asks only the folder.
        if fs::metadata(path).map_err(failed)?.permissions().readonly() {
            return Err(refusal(path, "it is read-only", REMOVE));
        }
        File::options().write(true).open(path).map_err(failed)?;
        let Ok(old) = Input::open(File::open(path).map_err(failed)?) else {
            return Err(refusal(path, "it cannot be read, and may be a recording", REMOVE));
        };

        let real = real_path(path);
        let is_input = self.profiles.contains(&real);
        if is_input && self.is_all_left_out {
            return Err(refusal(
                path,
                "it is an input, and the selection leaves nothing of it",
                "check the patterns",
            ));
        } else if is_input && may_filter_in_place && self.profiles.len() > 2 {
            let advice = "if it is an earlier sum, remove it first; to add to it, write to a new \
                          name and then rename that";
            return Err(refusal(path, "it is also one of the inputs that are added up", advice));
        } else if is_input && may_filter_in_place && old.content().format() == self.written {
            return Ok(());
        } else if is_input || self.others.contains(&real) {
            return Err(refusal(path, "it is an input", "write to another place"));
        }
        match self.what_is_lost(path, &old) {
            Some(what) => Err(refusal(path, &format!("it is {what}"), REMOVE)),
            None => Ok(()),
        }
    }

    /// What a file is, if it must stay. Our own output and ordinary text may go.
    fn what_is_lost(&self, path: &Path, old: &Input) -> Option<String> {
        Some(match old.content() {
            _ if old.is_ours() => return None,
            _ if old.is_executable() => "an executable".into(),
            Content::Empty if Run::ending_in(path).is_some() => "part of a run of Callgrind".into(),
            // Folded stacks have no place for the name of their writer.
            Content::Text(found) if found == Format::FOLDED && self.written == Some(found) => {
                return None;
            }
            Content::Text(found) | Content::Binary(found) => {
                format!("{}, which may be a recording", found.description())
            }
            Content::PerfData | Content::Gmon => "a recording".into(),
            _ if old.advice().is_some() => "a recording".into(),
            _ if old.is_binary() => "binary data, which may be a recording".into(),
            _ if has_source_suffix(path) => "source code".into(),
            _ => return None,
        })
    }
}

const REMOVE: &str = "write to another place, or remove it first";

fn refusal(path: &Path, reason: &str, advice: &str) -> Failure {
    Failure::in_file(path, format_args!("cannot write: {reason}; {advice}"))
}
