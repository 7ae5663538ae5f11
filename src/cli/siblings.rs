//! Callgrind spreads one run over `X`, `X.1` and `X-02`, and KCachegrind loads all that start
//! with `X`. Both surprise people, so both draw a warning.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::Console;
use super::failure::place;
use crate::names::printable;

/// The folder of a file, which can be opened even if the path names none.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn name_of(path: &Path) -> &[u8] {
    path.file_name().map_or(b"", OsStr::as_encoded_bytes)
}

/// `command` is the one to suggest, if this one cannot take more files.
pub(super) fn warn_of_unread_dumps(
    inputs: &[PathBuf],
    command: Option<&str>,
    console: &mut Console,
) {
    let read: BTreeMap<_, _> =
        inputs.iter().map(|path| ((folder_of(path), name_of(path)), path)).collect();
    let folders: BTreeSet<_> = read.keys().map(|&(folder, _)| folder).collect();
    let mut unread: BTreeMap<&PathBuf, usize> = BTreeMap::new();
    for folder in folders {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.as_encoded_bytes();
            let run = runs_of(name).find_map(|run| read.get(&(folder, run)).copied());
            if let Some(run) = run.filter(|_| !read.contains_key(&(folder, name))) {
                *unread.entry(run).or_default() += 1;
            }
        }
    }
    if let Some((path, count)) = unread.pop_first() {
        let (command, path) = (command.unwrap_or(console.command()).to_owned(), shell_word(path));
        let (dumps, them) = if count == 1 { ("dump", "it") } else { ("dumps", "them") };
        console.warn(format_args!(
            "{path} has {count} more {dumps} beside it; to include {them}: {command} {path} {path}[.-][0-9]*"
        ));
    }
}

/// The names that `name` is another dump of: `X.N`, `X-TT` and `X.N-TT` are dumps of `X`.
fn runs_of(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    fn without_number(name: &[u8], separator: u8, fewest_digits: usize) -> Option<&[u8]> {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        name[..name.len() - digits].strip_suffix(&[separator]).filter(|_| digits >= fewest_digits)
    }
    let without_thread = without_number(name, b'-', 2);
    without_thread.into_iter().chain(without_number(without_thread.unwrap_or(name), b'.', 1))
}

fn shell_word(path: &Path) -> String {
    let text = printable(path.as_os_str().as_encoded_bytes());
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+@:,=".contains(character);
    match text.chars().all(is_plain) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

pub(super) fn warn_if_extending_an_input(outputs: &[PathBuf], console: &mut Console) {
    let mut real_folders = BTreeMap::new();
    let mut real_folder = |path: &Path| {
        let folder = folder_of(path);
        real_folders
            .entry(folder.to_owned())
            .or_insert_with(|| fs::canonicalize(folder).ok())
            .clone()
    };
    let mut inputs: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for input in console.inputs.iter().filter(|_| !outputs.is_empty()) {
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
