//! Finding source files, and reading some of their lines.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use crate::model::IndexMap;
use crate::render::Excerpt;

/// A minified script may be one line of many megabytes.
const LONGEST_LINE: u64 = 2000;

/// No build puts a file in deeper folders that a copy of it would still have.
const LONGEST_TAIL: usize = 64;

/// Tries ever shorter tails of the path in the given folders, and then the path itself.
pub(super) fn find(path: &[u8], folders: &[PathBuf]) -> Option<PathBuf> {
    let path = path.to_path_lossy();
    let components: Vec<_> = path.components().collect();
    let skipped = components.len().saturating_sub(LONGEST_TAIL)..components.len();
    let tails = skipped
        .map(|skipped| PathBuf::from_iter(&components[skipped..]))
        .filter(|it| it.is_relative());
    let in_folders = tails.flat_map(|tail| folders.iter().map(move |it| it.join(&tail)));
    // A profile may name anything, and a device or a pipe would never end.
    in_folders.chain([path.to_path_buf()]).find(|path| path.is_file())
}

/// Those of the `wanted` lines that the file has, if it can be found and read.
pub(super) fn excerpt(path: &[u8], wanted: &BTreeSet<u32>, folders: &[PathBuf]) -> Option<Excerpt> {
    read(&find(path, folders)?, wanted.last().copied().unwrap_or(0), |line| wanted.contains(&line))
        .ok()
}

/// The same for lines of several files, by path.
pub(super) fn excerpts<'a>(
    lines: impl Iterator<Item = (&'a [u8], u32)>,
    folders: &[PathBuf],
) -> IndexMap<BString, Excerpt> {
    let mut wanted: IndexMap<&[u8], BTreeSet<u32>> = IndexMap::default();
    lines.for_each(|(path, line)| _ = wanted.entry(path).or_default().insert(line));
    wanted
        .iter()
        .filter_map(|(&path, lines)| Some((path.into(), excerpt(path, lines, folders)?)))
        .collect()
}

pub(super) fn read(path: &Path, last: u32, is_wanted: impl Fn(u32) -> bool) -> io::Result<Excerpt> {
    let (mut file, mut excerpt, mut text) =
        (BufReader::new(File::open(path)?), Excerpt::new(), Vec::new());
    for line in 1..=last {
        text.clear();
        if file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut text)? == 0 {
            break;
        } else if !text.ends_with(b"\n") && file.skip_until(b'\n')? > 0 {
            text.extend("…".bytes());
        }
        if is_wanted(line) {
            excerpt.insert(line, text.trim_end_with(|it| it == '\n' || it == '\r').into());
        }
    }
    Ok(excerpt)
}
