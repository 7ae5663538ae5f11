//! Finding each benchmark of one suite in the other.

use std::path::{Path, PathBuf};

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::folders::{Entry, Suite, unpacked};
use crate::cli::failure::place;
use crate::cli::files::{name_of, real_path};
use crate::cli::{Failure, Outcome};
use crate::model::ColdSort;

/// A benchmark that is in one suite at least.
pub(super) struct Match {
    pub name: BString,
    pub entries: [Option<Entry>; 2],
}

/// The benchmarks of both suites, in the order of their names.
pub(super) fn matches([old, new]: [Suite; 2]) -> Outcome<Vec<Match>> {
    for (suite, other) in [(&old, &new), (&new, &old)] {
        let names = FxHashSet::from_iter(other.entries.iter().map(|entry| name_of(&entry.path)));
        let is_own = |path: &&PathBuf| path.parent() == Some(&suite.folder);
        if let Some(path) =
            suite.skipped.iter().filter(is_own).find(|it| names.contains(name_of(it)))
        {
            let text = "this is no profile, but the other side has a benchmark of this name";
            return Err(Failure::in_file(path, text));
        }
    }
    let examples = [&old, &new].map(|suite| place(&suite.entries[0].path, None));
    let (mut matches, mut unmatched) = (Vec::new(), [old.entries, new.entries]);
    for key in [name_of, loose_name_of] {
        unmatched = match_by(key, unmatched, &mut matches);
    }
    if matches.is_empty() {
        return Err(Failure::new(format!(
            "the folders have no benchmark in common, as {} and {} show; give each the same name on both sides. Repeated runs go in a folder within the suite, or are named run-1.callgrind and so on",
            examples[0], examples[1]
        )));
    }
    let [gone, new] = unmatched;
    matches.extend(gone.into_iter().map(|entry| Match::new([Some(entry), None])));
    matches.extend(new.into_iter().map(|entry| Match::new([None, Some(entry)])));
    matches.cold_sort_by(|a, b| a.name.cmp(&b.name));
    Ok(matches)
}

/// Returns the entries that are left.
fn match_by(
    key: fn(&Path) -> &[u8],
    [old, new]: [Vec<Entry>; 2],
    matches: &mut Vec<Match>,
) -> [Vec<Entry>; 2] {
    let key_of = |entry: &Entry| key(&entry.path).to_vec();
    let places: FxHashMap<_, usize> = old.iter().map(key_of).zip(0..).collect();
    let (mut old, mut left) = (Vec::from_iter(old.into_iter().map(Some)), Vec::new());
    for entry in new {
        match places.get(&key_of(&entry)).and_then(|&place| old[place].take()) {
            Some(earlier) => matches.push(Match::new([Some(earlier), Some(entry)])),
            None => left.push(entry),
        }
    }
    [old.into_iter().flatten().collect(), left]
}

impl Match {
    pub(super) fn new(entries: [Option<Entry>; 2]) -> Self {
        let latest = &entries.iter().flatten().last().expect("it is in one at least").path;
        Self { name: name_of(&real_name(latest)).into(), entries }
    }
}

/// `.` has no name of its own.
fn real_name(path: &Path) -> PathBuf {
    if path.file_name().is_some() { path.into() } else { real_path(path) }
}

/// A stored side may be packed, or have one file where the other has a folder of runs.
fn loose_name_of(path: &Path) -> &[u8] {
    let name = unpacked(name_of(path));
    name.strip_suffix(b".callgrind").unwrap_or(name)
}
