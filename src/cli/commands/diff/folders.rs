//! The benchmarks in a folder, and the runs of each.
//!
//! Whatever is skipped counts as gone, and so passes. Therefore only what is surely no benchmark is.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cli::failure::place;
use crate::cli::files::{name_of, real_path};
use crate::cli::load::Recording;
use crate::cli::{Console, Failure, Loader, Outcome};
use crate::formats::{Content, Run};
use crate::model::ColdSort;

/// One side of a benchmark.
pub(super) struct Entry {
    pub path: PathBuf,
    /// There is at least one.
    pub runs: Vec<Recording>,
    /// Whether it was found in a folder, where nobody has vouched for it.
    pub is_found: bool,
}

/// What is given as the old or the new side.
pub(super) enum Given {
    Benchmark(Entry),
    Suite(Suite),
}

pub(super) struct Suite {
    pub folder: PathBuf,
    pub entries: Vec<Entry>,
    pub skipped: Vec<PathBuf>,
}

/// What a folder holds, in the order of the names.
#[derive(Default)]
struct Listing {
    recordings: Vec<Recording>,
    folders: Vec<PathBuf>,
    skipped: Vec<PathBuf>,
}

impl Given {
    pub(super) fn at(path: &Path, loader: &Loader, console: &Console) -> Outcome<Self> {
        if !path.is_dir() || is_of_perf(path) {
            let runs = vec![Recording::named(path)];
            return Ok(Self::Benchmark(Entry { path: path.into(), runs, is_found: false }));
        }
        let listing = Listing::of(path, loader)?;
        let has_only_runs = listing.recordings.iter().all(|run| is_named_as_run(&run.path));
        if has_only_runs
            && !listing.recordings.is_empty()
            && !listing.has_benchmark_folders(loader)?
        {
            let mut skipped = Vec::new();
            let entry = listing.into_runs(path, loader, &mut skipped)?;
            tell_of_skipped(&skipped, console);
            return Ok(Self::Benchmark(entry));
        }
        let Listing { recordings, folders, mut skipped } = listing;
        let of_file =
            |run: Recording| Entry { path: run.path.clone(), runs: vec![run], is_found: true };
        let mut entries = Vec::from_iter(recordings.into_iter().map(of_file));
        for folder in folders {
            let listing = Listing::of(&folder, loader)?;
            if listing.recordings.is_empty()
                && listing.folders.is_empty()
                && listing.has_other_files()
            {
                skipped.push(folder);
            } else if listing.recordings.len() > 1
                && after_run_number(name_of(&folder)) == Some(b"")
            {
                let text = "a suite has a folder for each benchmark with its runs in it, not one for each run";
                return Err(Failure::in_file(&folder, text));
            } else {
                entries.push(listing.into_runs(&folder, loader, &mut skipped)?);
            }
        }
        tell_of_skipped(&skipped, console);
        match entries.is_empty() {
            true => Err(Failure::in_file(path, "this folder holds no profile")),
            false => Ok(Self::Suite(Suite { folder: path.into(), entries, skipped })),
        }
    }
}

impl Listing {
    fn of(folder: &Path, loader: &Loader) -> Outcome<Self> {
        let paths = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut paths: Vec<PathBuf> = paths.map_err(|error| Failure::in_file(folder, error))?;
        paths.cold_sort();
        let runs = Run::all_among(&paths);
        let in_runs = runs.iter().flat_map(|run| run.others.iter().chain([&run.path]));
        let in_runs = FxHashSet::from_iter(in_runs.cloned());
        let mut listing = Self {
            recordings: runs.into_iter().map(Recording::of_run).collect(),
            ..Self::default()
        };
        // A shell has emptied the file that it sends our output to.
        let output = real_path(Path::new("/dev/stdout"));
        for path in paths.into_iter().filter(|path| !in_runs.contains(path)) {
            if name_of(&path).starts_with(b".") || real_path(&path) == output {
                listing.skipped.push(path);
            } else if path.is_dir() && !is_of_perf(&path) {
                listing.folders.push(path);
            } else if path.is_dir() || is_profile(&path, loader)? {
                listing.recordings.push(Recording::alone(path));
            } else {
                listing.skipped.push(path);
            }
        }
        listing.recordings = with_workers_joined(listing.recordings);
        listing.recordings.cold_sort_by(|a, b| a.path.cmp(&b.path));
        Ok(listing)
    }

    /// As a folder of logs has.
    fn has_other_files(&self) -> bool {
        self.skipped.iter().any(|path| !name_of(path).starts_with(b"."))
    }

    fn has_benchmark_folders(&self, loader: &Loader) -> Outcome<bool> {
        for folder in &self.folders {
            if !Self::of(folder, loader)?.recordings.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn into_runs(self, path: &Path, loader: &Loader, skipped: &mut Vec<PathBuf>) -> Outcome<Entry> {
        if self.has_benchmark_folders(loader)? {
            let text = "the folder of a benchmark holds its runs, but this has folders of profiles; \
                        compare it as a suite of its own";
            return Err(Failure::in_file(path, text));
        } else if self.recordings.is_empty() {
            let text =
                "this benchmark has no runs; if it is no benchmark, move it out of the suite";
            return Err(Failure::in_file(path, text));
        }
        let is_like_run = |path: &&PathBuf| {
            differ_only_in_digits(name_of(path), name_of(&self.recordings[0].path))
        };
        if let Some(path) = self.skipped.iter().find(is_like_run) {
            return Err(Failure::in_file(path, "this is named like a run, but is no profile"));
        }
        skipped.extend(self.skipped.into_iter().chain(self.folders));
        Ok(Entry { path: path.into(), runs: self.recordings, is_found: true })
    }
}

/// Node writes `CPU.DATE.TIME.PROCESS.THREAD.NUMBER.cpuprofile` for each thread, and the main one is 0.
fn with_workers_joined(recordings: Vec<Recording>) -> Vec<Recording> {
    let (mut joined, mut place_of_process) = (Vec::<Recording>::new(), FxHashMap::default());
    for recording in recordings {
        let pieces = Vec::from_iter(unpacked(name_of(&recording.path)).split_str("."));
        if let [
            kind @ (b"CPU" | b"Heap"),
            _,
            _,
            process,
            thread,
            _,
            b"cpuprofile" | b"heapprofile",
        ] = pieces[..]
        {
            // In containers, each run may have the same process id.
            let (place, has_main) =
                place_of_process.entry([kind, process].concat()).or_insert((joined.len(), false));
            if *has_main && thread == b"0" {
                *place = joined.len();
            }
            *has_main |= thread == b"0";
            if let Some(run) = joined.get_mut(*place) {
                run.workers.push(recording.path);
                continue;
            }
        }
        joined.push(recording);
    }
    joined
}

/// Whether it is the folder of `perf record --threads`.
fn is_of_perf(folder: &Path) -> bool {
    let content = || Loader::default().content(&folder.join("data")).ok();
    folder.join("data.0").is_file() && content() == Some(Content::PerfData)
}

fn is_profile(path: &Path, loader: &Loader) -> Outcome<bool> {
    if path.exists() && !path.is_file() {
        return Ok(false);
    }
    let name = name_of(path);
    Ok(match loader.content(path)? {
        Content::Empty if [".log", ".err", ".md"].iter().any(|it| name.ends_with_str(it)) => false,
        Content::Empty => {
            let text =
                "this is empty, as after a run that was killed; record it again, or remove it";
            return Err(Failure::in_file(path, text));
        }
        // perf keeps the recording that it replaces.
        Content::PerfData if name.ends_with(b".old") => !path.with_extension("").exists(),
        // Reading it will say what is wrong.
        Content::UnknownText | Content::UnknownBinary | Content::Executable => {
            let suffixes =
                [".callgrind", ".cpuprofile", ".heapprofile", ".folded", ".pprof", ".jfr"];
            suffixes.iter().any(|suffix| unpacked(name).ends_with_str(suffix))
        }
        _ => true,
    })
}

pub(super) fn unpacked(name: &[u8]) -> &[u8] {
    name.strip_suffix(b".gz").or(name.strip_suffix(b".zst")).unwrap_or(name)
}

/// Numbers tell repeats apart, in the names of files and of temporary programs.
pub(super) fn differ_only_in_digits(ours: &[u8], theirs: &[u8]) -> bool {
    let is_kept = |byte: &&u8| !byte.is_ascii_digit();
    ours.iter().filter(is_kept).eq(theirs.iter().filter(is_kept))
}

/// As by `callgrind-record --runs`.
pub(super) fn is_named_as_run(path: &Path) -> bool {
    after_run_number(unpacked(name_of(path))) == Some(b".callgrind")
}

/// What follows `run-N`.
fn after_run_number(name: &[u8]) -> Option<&[u8]> {
    let rest = name.strip_prefix(b"run-")?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then(|| &rest[digits..])
}

fn tell_of_skipped(paths: &[PathBuf], console: &Console) {
    const MOST: usize = 5;
    let mut names = Vec::from_iter(paths.iter().take(MOST).map(|path| place(path, None)));
    names.extend((paths.len() > MOST).then(|| format!("and {} more", paths.len() - MOST)));
    if !names.is_empty() {
        console
            .note(format_args!("skipped what is no profile of a benchmark: {}", names.join(", ")));
    }
}
