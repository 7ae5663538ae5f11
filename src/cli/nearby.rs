//! What to tell someone who has given a command no profile.

use std::cmp::Reverse;
use std::fs::{self, File};

use super::console::shell_word_of;
use super::invocation::as_invoked;
use crate::formats::{Content, Input};
use crate::model::ColdSort;

/// Each file costs a read of its start.
const MOST_OPENED: usize = 200;
const MOST_NAMED: usize = 5;

/// Names the newest profiles in the current folder, or else the way to record `program`.
pub(super) fn advice(program: &str) -> String {
    let entries = fs::read_dir(".").into_iter().flatten().flatten();
    let dated = |entry: fs::DirEntry| {
        let metadata = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
        Some((Reverse(metadata.modified().ok()?), entry.file_name()))
    };
    let mut files = Vec::from_iter(entries.filter_map(dated));
    files.cold_sort();
    let is_profile = |name: &_| {
        let content =
            File::open(name).ok().and_then(|file| Some(Input::open(file).ok()?.content()));
        content.is_some_and(|it| it.format().is_some() || it == Content::PerfData)
    };
    let profiles = files.into_iter().take(MOST_OPENED).map(|(_, name)| name).filter(is_profile);
    let names = Vec::from_iter(profiles.take(MOST_NAMED).map(|name| shell_word_of(&name)));
    match names.is_empty() {
        true => format!("record a profile with: {} {program}", as_invoked("callgrind-record")),
        false => format!("the newest profiles in this folder are: {}", names.join(" ")),
    }
}
