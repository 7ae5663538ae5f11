//! Finding the files that a profile names, in folders that hold a copy of them.
//!
//! `/build/a/util.c` is looked for as `DIR/build/a/util.c`, `DIR/a/util.c` and `DIR/util.c`, and
//! last under its own path. If `/build/b/util.c` leads to the same copy, the better match gets it.
//! If they match equally well, neither does.

use std::cmp::Reverse;
use std::fs;
use std::path::{self, Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::RecordedFile;
use crate::model::ColdSort;

/// No build puts a file in deeper folders that a copy of it would still have.
const LONGEST_TAIL: usize = 64;

pub(super) enum Location {
    At(PathBuf),
    /// Only its name speaks for this file, and another lies at the recorded path.
    ByName(PathBuf),
    /// The only file of this name may be another of the profile's.
    Ambiguous,
    Missing,
}

/// A file in one of the folders that has a tail of a recorded path.
struct Match {
    path: PathBuf,
    /// Without links.
    real_path: PathBuf,
    folder: usize,
    /// The start of the recorded path, which the folder stands for.
    prefix: PathBuf,
    /// How many components the two paths have in common at their end.
    shared: usize,
}

/// The location of each file.
pub(super) fn locate(files: &[RecordedFile], folders: &[PathBuf]) -> Vec<Location> {
    let paths: Vec<PathBuf> = files.iter().map(|file| normalised(file.path)).collect();
    let mut matches: Vec<_> = paths.iter().map(|path| best_match(path, folders)).collect();

    // By folder and prefix: how many of the user's files were found that way.
    let mut support: FxHashMap<(usize, PathBuf), usize> = FxHashMap::default();
    for (file, found) in files.iter().zip(&matches) {
        if let Some(found) = found.as_ref().filter(|_| !file.is_foreign) {
            *support.entry((found.folder, found.prefix.clone())).or_default() += 1;
        }
    }
    let support_of =
        |found: &Match| support.get(&(found.folder, found.prefix.clone())).copied().unwrap_or(0);
    // The `src/lib.rs` in the user's folder is not that of the standard library.
    let users_folders: FxHashSet<usize> = support.keys().map(|&(folder, _)| folder).collect();
    for found in &mut matches {
        found.take_if(|found| users_folders.contains(&found.folder) && support_of(found) == 0);
    }

    let mut claims: FxHashMap<&Path, Vec<_>> = FxHashMap::default();
    for (index, found) in matches.iter().enumerate() {
        if let Some(found) = found {
            let rank = (found.shared, !files[index].is_foreign, support_of(found));
            claims.entry(&found.real_path).or_default().push((Reverse(rank), index));
        }
    }
    let mut owners: FxHashMap<&Path, &Path> = FxHashMap::default();
    for (real_path, mut claims) in claims {
        claims.cold_sort();
        let (best_rank, best) = claims[0];
        let mut equals = claims.iter().take_while(|&&(rank, _)| rank == best_rank);
        if equals.all(|&(_, other)| is_same_file(&paths[best], &paths[other])) {
            owners.insert(real_path, &paths[best]);
        }
    }

    let is_guess = |found: &Match, own_path: &Path| {
        let is_alone = found.shared == 1 && support_of(found) <= 1;
        is_alone && own_path.is_file() && size(own_path) != size(&found.path)
    };
    let location = |((file, path), found): ((&RecordedFile, &PathBuf), &Option<Match>)| {
        let is_its_own = |found: &Match| {
            owners.get(found.real_path.as_path()).is_some_and(|owner| is_same_file(owner, path))
        };
        match (found, file.path.to_path_lossy()) {
            (_, class) if file.is_class => {
                of_class(&class, folders).map_or(Location::Missing, Location::At)
            }
            (Some(found), own_path) if is_its_own(found) && is_guess(found, &own_path) => {
                match file.is_foreign {
                    true => Location::At(own_path.into()),
                    false => Location::ByName(found.path.clone()),
                }
            }
            (Some(found), _) if is_its_own(found) => Location::At(found.path.clone()),
            (_, own_path) if own_path.exists() => Location::At(own_path.into()),
            (Some(_), _) => Location::Ambiguous,
            (None, _) => Location::Missing,
        }
    };
    files.iter().zip(&paths).zip(&matches).map(location).collect()
}

/// The source of a class, in a folder or where Maven and Gradle keep it below that.
fn of_class(class: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    const LANGUAGES: [(&str, &str); 4] =
        [("java", "java"), ("kotlin", "kt"), ("scala", "scala"), ("groovy", "groovy")];
    // Kotlin puts the functions of `Stone.kt` into a class `StoneKt`.
    let classes = [class.to_str()?, class.to_str()?.trim_end_matches("Kt")];
    let paths = LANGUAGES.iter().flat_map(|(language, suffix)| {
        let roots = [
            String::new(),
            "src/".into(),
            format!("src/main/{language}/"),
            format!("src/test/{language}/"),
        ];
        roots
            .into_iter()
            .flat_map(move |root| classes.map(|class| format!("{root}{class}.{suffix}")))
    });
    let folders = folders.iter().map(PathBuf::as_path).chain([Path::new("")]);
    folders
        .flat_map(|folder| paths.clone().map(|path| folder.join(path)))
        .find(|path| path.is_file())
}

/// The first file in these folders that has a tail of the path, or else the one at the path itself.
pub(in crate::cli) fn find_file(path: &[u8], folders: &[PathBuf]) -> Option<PathBuf> {
    let copy = best_match(&normalised(path), folders).map(|found| found.path);
    copy.or_else(|| Some(path.to_path_lossy().into_owned()).filter(|path| path.is_file()))
}

fn best_match(path: &Path, folders: &[PathBuf]) -> Option<Match> {
    let components: Vec<_> = path.components().collect();
    let mut matches = Vec::new();
    for skipped in components.len().saturating_sub(LONGEST_TAIL)..components.len() {
        let tail = PathBuf::from_iter(&components[skipped..]);
        for (folder, candidate) in folders.iter().map(|folder| folder.join(&tail)).enumerate() {
            if tail.is_relative()
                && candidate.is_file()
                && let Ok(real_path) = fs::canonicalize(&candidate)
                && let Ok(absolute) = path::absolute(&candidate)
            {
                let pairs = absolute.iter().rev().zip(path.iter().rev());
                let shared = pairs.take_while(|(found, recorded)| found == recorded).count();
                let prefix = PathBuf::from_iter(&components[..skipped]);
                matches.push(Match { path: candidate, real_path, folder, prefix, shared });
            }
        }
    }
    matches.into_iter().min_by_key(|found| Reverse(found.shared))
}

fn size(file: &Path) -> Option<u64> {
    Some(file.metadata().ok()?.len())
}

/// Without `.` and inner `..`, and with the separators of Windows as this system's.
fn normalised(path: &[u8]) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.replace("\\", "/").to_path_lossy().components() {
        match component {
            path::Component::CurDir => {}
            path::Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

/// One compiler may name a file by its whole path, and another from the folder of the build.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.is_absolute() && a.ends_with(b) || b.is_absolute() && b.ends_with(a)
}
