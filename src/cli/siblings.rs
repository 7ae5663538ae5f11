//! Callgrind spreads one run over `X`, `X.1` and `X-02`, and KCachegrind loads all that start
//! with `X`. Both surprise people, so these messages tell of them.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Console;
use super::console::shell_word;
use super::failure::place;
use super::files::{STANDARD_STREAM, folder_of, name_of, real_path};
use super::staged::asks_for_gzip;
use crate::formats::Run;
use crate::model::{Caveat, Profile, Topic};
use crate::names::printable;

/// For a command that takes only the files that are named.
pub(super) fn warn_of_unread_dumps(runs: &[Run], named: &[PathBuf], console: &mut Console) {
    let Some(run) = runs.first() else { return };
    let named = FxHashSet::from_iter(named);
    let count = run.others.iter().filter(|path| !named.contains(path)).count();
    let (command, path) = (console.command().to_owned(), shell_path(&run.path));
    let (dumps, them) = if count == 1 { ("dump", "it") } else { ("dumps", "them") };
    let others = match path.strip_suffix(".gz") {
        _ if run.has_strangers => {
            Vec::from_iter(run.others.iter().map(|path| shell_path(path))).join(" ")
        }
        Some(stem) => format!("{stem}[.-][0-9]*.gz"),
        None => format!("{path}[.-][0-9]*"),
    };
    console.warn(format_args!(
        "{path} has {count} more {dumps} beside it; to include {them}: {command} {path} {others}"
    ));
}

/// For a view that has read the whole of these runs. Its heading will say so.
pub(super) fn tell_of_runs(runs: &[Run], profile: &mut Profile, console: &mut Console) {
    let count: usize = runs.iter().map(|run| 1 + run.others.len()).sum();
    let broken = runs.iter().find(|run| !run.is_whole);
    let text = match (broken, runs.len()) {
        (Some(_), _) => format!("from {count} files"),
        (None, 1) => format!("the whole run, from {count} files"),
        (None, runs) => format!("{runs} whole runs, from {count} files"),
    };
    for part in &mut profile.parts {
        part.add_note(Topic::Run, text.as_bytes());
        if broken.is_some() {
            part.add_caveat(Caveat::Incomplete);
        }
    }
    if let Some(run) = broken {
        console
            .warn(format_args!("some dumps of the run of {} are missing", place(&run.path, None)));
    }
}

/// The first of the `empty` inputs that should have held a profile. Callgrind leaves one beside those
/// of its threads, and a shell empties the file that it sends our output to.
pub(super) fn unexplained_empty_file<'a>(
    empty: &'a [PathBuf],
    inputs: &[PathBuf],
) -> Option<&'a PathBuf> {
    if empty.is_empty() {
        return None;
    }
    let run_ends: FxHashSet<_> = inputs.iter().flat_map(|path| Run::ends_named_by(path)).collect();
    let output = real_path(Path::new("/dev/stdout"));
    empty.iter().find(|path| {
        let unpacked =
            if asks_for_gzip(path) { path.with_extension("") } else { path.to_path_buf() };
        !run_ends.contains(&unpacked) && real_path(path) != output
    })
}

fn shell_path(path: &Path) -> String {
    shell_word(&printable(path.as_os_str().as_encoded_bytes()))
}

pub(super) fn warn_if_extending_an_input(outputs: &[PathBuf], console: &mut Console) {
    let mut real_folders = FxHashMap::default();
    let mut real_folder = |path: &Path| {
        let folder = folder_of(path);
        real_folders
            .entry(folder.to_owned())
            .or_insert_with(|| fs::canonicalize(folder).ok())
            .clone()
    };
    let mut inputs: FxHashMap<_, FxHashMap<_, _>> = FxHashMap::default();
    let files = console.files_read.profiles.iter().filter(|path| *path != STANDARD_STREAM);
    for input in files.filter(|_| !outputs.is_empty()) {
        inputs.entry(real_folder(input)).or_default().insert(name_of(input), input);
    }
    let clash = outputs.iter().find_map(|output| {
        let (beside, name) = (inputs.get(&real_folder(output))?, name_of(output));
        let input = (1..name.len()).find_map(|length| beside.get(&name[..length]))?;
        Some((place(input, None), place(output, None)))
    });
    if let Some((input, output)) = clash {
        console.warn(format_args!(
            "KCachegrind, asked for {input}, will also load {output}, whose name extends it"
        ));
    }
}
