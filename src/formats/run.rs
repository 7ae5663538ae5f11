//! The files of one run of Callgrind.
//!
//! Callgrind writes dump `N` to `X.N`, and the last one to `X`. With separate threads, each name
//! gains `-TT` for its thread, and `X` stays empty. Files of other runs can have such names too, so
//! the headers decide.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::input::fields::decimal;
use super::{Content, Format, Input, callgrind};
use crate::model::{ColdSort, Header};

/// A file `X`, and the other files of its run that lie beside it.
pub(crate) struct Run {
    /// `X`.
    pub path: PathBuf,
    /// In the order of their dumps and threads. There is at least one.
    pub others: Vec<PathBuf>,
    /// Whether none of the run's dumps or threads is seen to be missing.
    pub is_whole: bool,
    /// Whether files of other runs are named like these.
    pub has_strangers: bool,
}

/// The numbers in `X.N-TT`.
#[derive(Clone, Copy)]
struct Suffix {
    dump: Option<u64>,
    thread: Option<u64>,
}

/// A file that is named like one of a run.
struct Candidate {
    path: PathBuf,
    suffix: Suffix,
}

impl Run {
    /// The run of each of `paths`, if that run has further files in the same folder that are not in
    /// `paths`.
    pub(crate) fn unread_beside(paths: &[PathBuf]) -> Vec<Self> {
        let named: FxHashSet<&PathBuf> = paths.iter().collect();
        // Headers are read only where the names leave a doubt.
        let doubtful = Self::candidates(paths)
            .filter(|(_, found)| !found.iter().all(|file| named.contains(&file.path)));
        let runs =
            doubtful.filter_map(|(path, found)| Self::among(path, first_header(path)?, found));
        runs.filter(|run| !run.others.iter().all(|path| named.contains(path))).collect()
    }

    /// The runs of several files among the `paths` of one folder. Their `X` may be missing, since
    /// some ways of copying drop empty files.
    pub(crate) fn all_among(paths: &[PathBuf]) -> Vec<Self> {
        let present: FxHashSet<PathBuf> = paths.iter().map(|it| without_gzip(it)).collect();
        let ends = paths.iter().flat_map(|path| Self::ends_named_by(path));
        let missing = ends.filter(|end| !present.contains(end));
        let ends = Vec::from_iter(paths.iter().cloned().chain(missing));
        let runs = Self::candidates(&ends).filter_map(|(path, found)| match path.exists() {
            _ if found.is_empty() => None,
            true => Self::among(path, first_header(path)?, found),
            // One file may be named so by chance, as `run.1` is.
            false => Self::among(path, None, found).filter(|run| run.others.len() > 1),
        });
        runs.collect()
    }

    /// Each of `paths`, with the files beside it that are named like others of its run.
    fn candidates(paths: &[PathBuf]) -> impl Iterator<Item = (&Path, Vec<Candidate>)> {
        let mut candidates: BTreeMap<_, (&Path, Vec<Candidate>)> = BTreeMap::new();
        for path in paths {
            let Some((folder, name)) = path.parent().zip(path.file_name()) else { continue };
            candidates.insert((folder, unpacked(name).to_vec()), (path, Vec::new()));
        }
        let folders: FxHashSet<&Path> = candidates.keys().map(|&(folder, _)| folder).collect();
        for folder in folders {
            for entry in fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
                let name = entry.file_name();
                for (stem, suffix) in stems(unpacked(&name)) {
                    if let Some((_, found)) = candidates.get_mut(&(folder, stem.to_vec())) {
                        found.push(Candidate { path: folder.join(&name), suffix });
                    }
                }
            }
        }
        candidates.into_values()
    }

    /// The run of `path`, if it has more files beside it.
    pub(crate) fn ending_in(path: &Path) -> Option<Self> {
        Self::unread_beside(&[path.into()]).pop()
    }

    /// The `X` that a file is named after, if it is named like that of a thread or a dump.
    pub(crate) fn ends_named_by(path: &Path) -> impl Iterator<Item = PathBuf> {
        let name = path.file_name().map_or(&[][..], unpacked);
        stems(name).map(|(stem, _)| path.with_file_name(stem.to_os_str_lossy()))
    }

    /// `own_header` is that of `path`, unless it is empty.
    fn among(
        path: &Path,
        own_header: Option<Header>,
        mut candidates: Vec<Candidate>,
    ) -> Option<Self> {
        // The first file may be the model for the others. Every run overwrites the lowest numbers,
        // so those are never left over from an earlier run.
        candidates
            .cold_sort_by_key(|file| (file.suffix.dump, file.suffix.thread, file.path.clone()));
        let with_header = |file: Candidate| {
            let header = first_header(&file.path)??;
            let Suffix { dump, thread } = file.suffix;
            let fits_name =
                dump.is_none_or(|dump| header.dump == Some(dump)) && thread == header.thread;
            fits_name.then_some((file, header))
        };
        let candidate_count = candidates.len();
        let files: Vec<_> = candidates.into_iter().filter_map(with_header).collect();
        let (model, has_end) = match &own_header {
            Some(header) => (header, true),
            None => files.first().map(|(file, header)| (header, file.suffix.dump.is_none()))?,
        };
        let last_dump = if has_end { model.dump? } else { u64::MAX };

        let mut others = BTreeMap::new();
        for (file, header) in &files {
            let is_in_time = match file.suffix.dump {
                Some(dump) => dump < last_dump,
                None => own_header.is_none() && header.dump == Some(last_dump),
            };
            let is_same_process =
                (header.process, &header.command) == (model.process, &model.command);
            if is_in_time && is_same_process && header.process.is_some() {
                others.entry((header.dump, header.thread)).or_insert_with(|| file.path.clone());
            }
        }
        let dumps: BTreeSet<u64> = others.keys().filter_map(|&(dump, _)| dump).collect();
        let earlier = dumps.iter().filter(|dump| (1..last_dump).contains(dump)).count();
        let threads: BTreeSet<u64> = others.keys().filter_map(|&(_, thread)| thread).collect();
        let has_all_threads = threads.iter().copied().eq(1..=threads.len() as u64);
        let is_whole = has_end && earlier as u64 + 1 >= last_dump && has_all_threads;
        let has_strangers = others.len() < candidate_count;
        let others = Vec::from_iter(others.into_values());
        (!others.is_empty()).then(|| Self { path: path.into(), others, is_whole, has_strangers })
    }
}

/// The first header of a callgrind file, `Some(None)` for an empty file, and `None` for any other.
fn first_header(path: &Path) -> Option<Option<Header>> {
    // A pipe can be read only once.
    let input = Input::open(File::open(path.is_file().then_some(path)?).ok()?).ok()?;
    match input.content() {
        Content::Empty => Some(None),
        Content::Text(format) if format == Format::CALLGRIND => {
            Some(Some(callgrind::first_header(input.stream.head())))
        }
        _ => None,
    }
}

fn without_gzip(path: &Path) -> PathBuf {
    path.with_file_name(path.file_name().map_or(&[][..], unpacked).to_os_str_lossy())
}

fn unpacked(name: &OsStr) -> &[u8] {
    let name = name.as_encoded_bytes();
    name.strip_suffix(b".gz").unwrap_or(name)
}

/// Each `X` that `name` may belong to. `a.7-01` is a thread of `a.7`, or of dump 7 of `a`.
fn stems(name: &[u8]) -> impl Iterator<Item = (&[u8], Suffix)> {
    fn split_number(name: &[u8], separator: u8) -> Option<(&[u8], u64)> {
        let at = name.iter().rposition(|&byte| byte == separator)?;
        Some((&name[..at], decimal(&name[at + 1..])?))
    }
    let (rest, thread) = split_number(name, b'-').unzip();
    let of_thread = rest.map(|stem| (stem, Suffix { dump: None, thread }));
    let of_dump = split_number(rest.unwrap_or(name), b'.');
    of_thread
        .into_iter()
        .chain(of_dump.map(|(stem, dump)| (stem, Suffix { dump: Some(dump), thread })))
}
