//! From the files on a command line to one profile.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::Args;
use indicatif::ProgressBar;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::console::shell_word_of;
use super::failure::place;
use super::files::STANDARD_STREAM;
use super::{Console, Failure, Outcome, nearby, options, siblings};
use crate::formats::{
    Cause, Content, FileError, FileReader, Format, Input, ReadOptions, Run, TemporaryCopy,
};
use crate::model::{Caveat, Header, Part, Profile};

/// What the last file of a run of Callgrind stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Only itself, so that a loop over all files counts nothing twice.
    NamedFiles,
    /// All dumps and threads of its run, unless some of those are named too.
    WholeRuns,
}

/// The files of one run, which are known already.
pub(super) struct Recording {
    pub path: PathBuf,
    /// If Callgrind has spread it over several files.
    run: Option<Run>,
    /// The files of Node's other threads.
    pub workers: Vec<PathBuf>,
}

impl Recording {
    /// With the files of its run that lie beside it.
    pub(super) fn named(path: &Path) -> Self {
        Self { run: Run::ending_in(path), ..Self::alone(path.into()) }
    }

    pub(super) fn alone(path: PathBuf) -> Self {
        Self { path, run: None, workers: Vec::new() }
    }

    pub(super) fn of_run(run: Run) -> Self {
        Self { path: run.path.clone(), run: Some(run), workers: Vec::new() }
    }
}

// The inputs of a filter or a view.
#[derive(Args)]
pub struct Inputs {
    /// Profiles in any format [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) loader: Loader,
}

impl Inputs {
    pub fn load(
        &self,
        extent: Extent,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        self.loader.load(&self.files, extent, options, console)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let standard_input = self.files.is_empty().then_some(Path::new(STANDARD_STREAM));
        self.files.iter().map(PathBuf::as_path).chain(standard_input)
    }

    /// Copies the inputs that can be read only once to temporary files without a name, so that
    /// they can be loaded again. Returns the size of all inputs.
    pub(super) fn keep_streams(&mut self) -> Outcome<u64> {
        let mut size = 0;
        for path in Vec::from_iter(self.files().map(main_file)) {
            size += match is_stream(&path) {
                true => self.loader.keep_copy(path)?,
                false => fs::metadata(path).map_or(0, |file| file.len()),
            };
        }
        Ok(size)
    }

    pub(super) fn symfs(&self) -> Option<&Path> {
        self.loader.symfs.as_deref()
    }

    /// Takes an option's optional value for the input, if none is named and the value is a profile.
    pub(super) fn claim(&mut self, path: &Path) -> bool {
        let content = || Some(Input::open(File::open(path).ok()?).ok()?.content());
        let is_profile = || {
            matches!(
                content(),
                Some(
                    Content::Text(_) | Content::Binary(_) | Content::Executable | Content::PerfData
                )
            )
        };
        // A pipe can be read only once, and is no source file.
        let is_claimed =
            self.files.is_empty() && (is_stream(path) || path.is_file() && is_profile());
        self.files.extend(is_claimed.then(|| path.into()));
        is_claimed
    }

    /// Adds the files that `list` names, one on each line.
    pub fn add_listed(&mut self, list: &Path, console: &mut Console) -> Outcome {
        console.files_read.others.push(list.into());
        let mut text = Vec::new();
        open(list)?.0.read_to_end(&mut text).map_err(|error| Failure::in_file(list, error))?;
        let names = text.lines().filter(|line| !line.trim_ascii().is_empty());
        self.files.extend(names.map(|name| name.to_path_lossy().into_owned()));
        match self.files.is_empty() {
            true => Err(Failure::in_file(list, "the list names no files")),
            false => Ok(()),
        }
    }
}

#[derive(Args, Default)]
pub struct Loader {
    /// Read as this format; --unit UNIT says what the input counts
    #[arg(long, value_name = "FORMAT", value_parser = options::format(), hide_possible_values = true)]
    from: Option<Format>,
    /// What an input without a unit counts: bytes, ns, us, ms, s or a word
    #[arg(long, value_name = "UNIT", value_parser = options::unit, hide = true)]
    unit: Option<String>,
    /// Seek executables and source maps in DIR; --no-source-maps uses no map
    #[arg(long, value_name = "DIR")]
    symfs: Option<PathBuf>,
    /// Show the JavaScript that ran, not its source
    #[arg(long, hide = true)]
    no_source_maps: bool,
    /// The only format that a converter takes.
    #[arg(skip)]
    only: Option<Format>,
    /// Of streams, each under the path that it was named by.
    #[arg(skip)]
    copies: Vec<(PathBuf, File)>,
}

impl Loader {
    pub(super) fn only(format: Format) -> Self {
        Self { only: Some(format), ..Self::default() }
    }

    pub fn load(
        &self,
        named: &[PathBuf],
        extent: Extent,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        let named = &Vec::from_iter(named.iter().map(|path| main_file(path)));
        let names = FxHashSet::from_iter(named);
        let is_wanted = |run: &Run| {
            extent == Extent::WholeRuns && !run.others.iter().any(|path| names.contains(path))
        };
        let (runs, unread): (Vec<_>, Vec<_>) =
            Run::unread_beside(named).into_iter().partition(is_wanted);
        siblings::warn_of_unread_dumps(&unread, named, console);

        self.read_runs(named.to_vec(), &runs, options, console)
    }

    pub(super) fn load_recording(
        &self,
        Recording { path, run, workers }: &Recording,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        let first = (run.is_none() || path.exists()).then(|| main_file(path));
        let files = first.into_iter().chain(workers.iter().cloned()).collect();
        self.read_runs(files, run.as_slice(), options, console)
    }

    /// Returns its size.
    fn keep_copy(&mut self, path: PathBuf) -> Outcome<u64> {
        let mut stream = open(&path)?.0;
        let copied = TemporaryCopy::new()
            .and_then(|mut copy| Ok((io::copy(&mut stream, &mut copy)?, copy.0)));
        let (size, copy) = copied.map_err(|error| Failure::in_file(&path, error))?;
        self.copies.push((path, copy));
        Ok(size)
    }

    /// As [`open`], which takes a stream's copy from its start.
    fn open(&self, path: &Path) -> Outcome<Opened> {
        let Some((_, copy)) = self.copies.iter().find(|(named, _)| named == path) else {
            return open(path);
        };
        let rewound = copy.try_clone().and_then(|mut copy| copy.rewind().map(|()| copy));
        let stream = rewound.map_err(|error| Failure::in_file(path, error))?;
        Ok((Box::new(stream), copy.try_clone().ok()))
    }

    /// What a file would be read as.
    pub(super) fn content(&self, path: &Path) -> Outcome<Content> {
        let input = Input::open(open(path)?.0);
        let mut input = input.map_err(|error| FileError(path.into(), error))?;
        if let Some(format) = self.from {
            input.assume(format);
        }
        Ok(input.content())
    }

    /// Reads `files`, and the others of `runs`.
    fn read_runs(
        &self,
        mut files: Vec<PathBuf>,
        runs: &[Run],
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        files.extend(runs.iter().flat_map(|run| run.others.iter().cloned()));
        let mut profile = self.read(&files, options, console)?;
        if !runs.is_empty() {
            siblings::tell_of_runs(runs, &mut profile, console);
        }
        Ok(profile)
    }

    fn read(
        &self,
        files: &[PathBuf],
        mut options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        options.symfs = options.symfs.or(self.symfs.clone());
        options.unstated_event.clone_from(&self.unit);
        options.ignore_source_maps = self.no_source_maps;
        options.has_several_files = files.len() > 1;
        let standard_input = [PathBuf::from(STANDARD_STREAM)];
        let files = if files.is_empty() { &standard_input } else { files };
        let size = files.iter().filter_map(|path| fs::metadata(path).ok()).map(|file| file.len());
        let progress = console.progress(size.sum());
        let may_have_data =
            |path: &Path| files.len() > 1 || FileReader::data_beside(path).is_some();
        let read = |files: &[PathBuf]| {
            let mut reader = FileReader::new(options.clone());
            let outcome = files
                .iter()
                .try_for_each(|path| self.add(path, may_have_data(path), &mut reader, &progress));
            let outcome = outcome.and_then(|()| Ok(reader.end_program()?));
            (reader, outcome)
        };
        let (mut reader, outcome) = match &batches(files)[..] {
            [all] => read(all),
            batches => {
                let all = batches.par_iter().map(|files| read(files)).reduce_with(joined);
                all.filter(|(reader, _)| !reader.depends_on_batches())
                    .unwrap_or_else(|| read(files))
            }
        };
        progress.finish_and_clear();
        let has_read = !reader.warnings.is_empty();
        reader.warnings.drain(..).for_each(|(path, warnings)| console.warn_about(&path, warnings));
        outcome?;
        if !has_read {
            return Err(Failure::in_file(&files[0], self.about_empty_input(&files[0])));
        }
        console.files_read.profiles.extend_from_slice(files);
        let lost = siblings::unexplained_empty_file(&reader.empty, files).cloned();
        let mut profile = reader.finish()?;
        if files.len() > 1 && has_several_peaks(&profile) {
            console.note("the peaks of several runs do not add up to a peak; `peak` is their sum");
        }
        if let Some(path) = lost {
            console.note(format_args!(
                "{} is empty, as after a run that was killed, so the sum is marked as incomplete",
                place(&path, None)
            ));
            profile.parts.iter_mut().for_each(|part| part.add_caveat(Caveat::Incomplete));
        }
        Ok(profile)
    }

    /// `may_have_data` is whether an executable could find a `gmon.out`.
    fn add(
        &self,
        path: &Path,
        may_have_data: bool,
        reader: &mut FileReader,
        progress: &ProgressBar,
    ) -> Outcome {
        let (source, file) = self.open(path)?;
        let input = Input::open_owned(progress.wrap_read(source), file);
        let mut input = input.map_err(|error| FileError(path.into(), error))?;
        if let Some(format) = self.from {
            input.assume(format);
        }
        if self.only.is_none()
            && input.is_executable()
            && input.content().format().is_none()
            && input.advice().is_none()
            && !may_have_data
        {
            let advice = nearby::advice(&shell_word_of(Path::new(".").join(path).as_ref()));
            return Err(Failure::in_file(
                path,
                format!("this is a program, not a profile; {advice}"),
            ));
        }
        let objection =
            || self.objection(input.content()).filter(|_| !reader.awaits(input.content()));
        match input.advice().map(String::from).or_else(objection) {
            Some(text) => Err(Failure::in_file(path, text)),
            None => Ok(reader.add(path, input)?),
        }
    }

    fn about_empty_input(&self, path: &Path) -> String {
        let advice = match self.only {
            Some(format) => format!("expected {}", format.description()),
            None if path.is_file() => return Cause::Empty.to_string(),
            None => "in a pipe, op2callgrind and callgrind-split need `-o -`".into(),
        };
        format!("{}; {advice}", Cause::Empty)
    }

    /// Why this command does not read such content, if the reader would not say it better.
    fn objection(&self, content: Content) -> Option<String> {
        let is_unknown = matches!(content, Content::UnknownText | Content::UnknownBinary);
        let Some(wanted) = self.only else {
            let names: Vec<_> = Format::ALL.iter().map(|format| format.name()).collect();
            return is_unknown.then(|| format!("{} ({})", Cause::Unrecognised, names.join(", ")));
        };
        let expected = wanted.description();
        match content {
            Content::Text(found) | Content::Binary(found) if found != wanted => Some(format!(
                "this is {}, not {expected}; {} reads it",
                found.description(),
                found.converter()
            )),
            Content::PerfData if wanted != Format::PERF => {
                Some(format!("this is perf's data, not {expected}; perf2callgrind reads it"))
            }
            Content::Executable if wanted != Format::GPROF => Some(format!(
                "this is an executable, not {expected}; gprof2callgrind reads one with its gmon.out"
            )),
            _ => is_unknown.then(|| format!("expected {expected}, but {}", Cause::Unrecognised)),
        }
    }
}

fn has_several_peaks(Profile { parts, .. }: &Profile) -> bool {
    let mut headers = parts.iter().map(Part::header);
    headers.clone().filter_map(Header::peak).count() > 1
        || headers.any(|it| it.has(Caveat::SumOfPeaks))
}

/// `perf record --threads` writes a folder, whose file `data` leads to the others.
fn main_file(path: &Path) -> PathBuf {
    Some(path.join("data")).filter(|data| data.is_file()).unwrap_or_else(|| path.into())
}

/// Runs of files of about equal size, one for each core. Streams and executables are read in order.
fn batches(files: &[PathBuf]) -> Vec<&[PathBuf]> {
    let size = |path: &PathBuf| {
        let size =
            fs::metadata(path).ok().filter(|it| it.is_file() && path != STANDARD_STREAM)?.len();
        (!Input::may_need_others(File::open(path).ok()?)).then_some(size)
    };
    let sizes = (files.len() > 1).then(|| files.iter().map(size).collect::<Option<Vec<_>>>());
    let Some(sizes) = sizes.flatten() else { return vec![files] };
    let (all, cores) =
        (sizes.iter().map(|&it| u128::from(it)).sum::<u128>(), rayon::current_num_threads());
    // A file goes to the batch that its middle lies in.
    let mut before = 0;
    let batch_of = |size: u64| {
        before += u128::from(size);
        (before - u128::from(size / 2)) * cores as u128 / (all + 1)
    };
    let (places, mut rest): (Vec<_>, _) = (sizes.into_iter().map(batch_of).collect(), files);
    places.chunk_by(PartialEq::eq).filter_map(|batch| rest.split_off(..batch.len())).collect()
}

/// What was read of two batches, as if the second had been read after the first.
fn joined(
    (mut reader, outcome): (FileReader, Outcome),
    later: (FileReader, Outcome),
) -> (FileReader, Outcome) {
    let outcome = outcome.and_then(|()| Ok(reader.absorb(later.0)?)).and(later.1);
    (reader, outcome)
}

fn is_stream(path: &Path) -> bool {
    path == STANDARD_STREAM || path.exists() && !path.is_file() && !path.is_dir()
}

/// A stream, and a second handle on its file.
type Opened = (Box<dyn Read + Send>, Option<File>);

fn open(path: &Path) -> Outcome<Opened> {
    if path != STANDARD_STREAM {
        let file = File::open(path).map_err(|error| Failure::in_file(path, error))?;
        let handle = file.try_clone().ok();
        return Ok((Box::new(file), handle));
    }
    match io::stdin() {
        terminal if terminal.is_terminal() => Err(Failure::NoInput),
        stream => {
            let is_file = fs::metadata("/dev/stdin").is_ok_and(|it| it.is_file());
            Ok((Box::new(stream), is_file.then(|| File::open("/dev/stdin").ok()).flatten()))
        }
    }
}
