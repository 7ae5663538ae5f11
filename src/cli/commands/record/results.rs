//! From the recordings of each run to a callgrind file, and what those files are called.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use rustix::fs::{Access, access};

use crate::cli::commands::converter::number_if_several;
use crate::cli::failure::place;
use crate::cli::file_names::file_names;
use crate::cli::files::{STANDARD_STREAM, folder_of};
use crate::cli::hidden::PrivateFolder;
use crate::cli::replacing::Guard;
use crate::cli::staged::cannot_write;
use crate::cli::{Console, Extent, Failure, Loader, Outcome, Output};
use crate::formats::{self, Format, InlinedCode, ReadOptions};
use crate::model::{Grouping, Part, Profile};
use crate::names::IDLE;
use crate::record::{Measure, Profiler, Request};

/// With fewer, the shares of a table are mostly chance.
const FEWEST_SAMPLES: u64 = 10;

/// What one run has left.
pub(super) struct Run {
    pub recordings: Vec<PathBuf>,
    pub status: ExitStatus,
}

pub(super) struct Results {
    /// The user's choice.
    given: Option<PathBuf>,
    is_folder: bool,
    /// For a name of our own.
    program: String,
}

/// The first file that was written.
pub(super) struct Written {
    pub file: PathBuf,
    /// The folder of several runs, or else that file.
    pub result: PathBuf,
    /// What was asked for, unless that is the first event.
    pub event: Option<String>,
    pub has_times: bool,
    /// Whether V8 has recorded the time in which there was nothing to do.
    pub has_idle: bool,
}

impl Results {
    /// Fails now if it is clear that the results could not be written.
    pub(super) fn plan(
        given: Option<&Path>,
        runs: Option<u16>,
        program: &OsStr,
        console: &Console,
    ) -> Outcome<Self> {
        let path = given.unwrap_or(Path::new("callgrind.out.*"));
        if path == STANDARD_STREAM {
            return Err(Failure::new(
                "standard output is the program's; give -o the name of a file",
            ));
        } else if path.exists() && path.is_dir() != runs.is_some() {
            return Err(Failure::in_file(path, "-o takes a folder with --runs, and else a file"));
        }
        let place = if path.exists() { path } else { folder_of(path) };
        access(place, Access::WRITE_OK).map_err(|error| cannot_write(path, &error.into()))?;
        let guard = Guard::new(&console.files_read, Some(Format::CALLGRIND));
        match runs.map(usize::from) {
            None => guard.check_given(path)?,
            Some(_) if !path.exists() => {}
            Some(runs) if run_file(path, runs + 1).exists() => {
                return Err(Failure::in_file(
                    path,
                    "it has more runs than would be replaced; remove them first",
                ));
            }
            Some(runs) => {
                (1..=runs).try_for_each(|number| guard.check_given(&run_file(path, number)))?
            }
        }
        // A name that ends in `.py` or `.go` would be taken for source code.
        let program = file_names(&[program.as_encoded_bytes()]).concat().replace('.', "_");
        Ok(Self { given: given.map(Into::into), is_folder: runs.is_some(), program })
    }

    /// `folder` has the recordings. It stays if one of them cannot be read or written.
    pub(super) fn write(
        &self,
        runs: &[Run],
        folder: PrivateFolder,
        (profiler, request): (&Profiler, &Request),
        console: &mut Console,
    ) -> Outcome<Option<Written>> {
        folder.remove_on_signal();
        let mut written: Option<Written> = None;
        for (run, number) in runs.iter().zip(1..) {
            let mut convert = || {
                let Some(profile) = read(run, profiler, request, console)? else { return Ok(()) };
                let result =
                    written.as_ref().map_or_else(|| self.create(), |it| Ok(it.result.clone()))?;
                let file = if self.is_folder { run_file(&result, number) } else { result.clone() };
                Output::to_file(&file)
                    .write_callgrind(console, |out| formats::write(&profile, out))?;
                let has_times = profile.parts.iter().any(has_times);
                let has_idle =
                    profile.symbols.names().any(|name| profile.symbols.name(name) == IDLE);
                let event = event(&profile, profiler, request.measure);
                written.get_or_insert(Written { file, result, event, has_times, has_idle });
                Ok(())
            };
            match convert() {
                Err(Failure::Error(text)) if !run.recordings.is_empty() => {
                    let kept = place(folder_of(&run.recordings[0]), None);
                    folder.keep();
                    return Err(Failure::new(format!("{text}; the recording is kept in {kept}")));
                }
                outcome => outcome?,
            }
        }
        Ok(written)
    }

    /// The file or the folder. With the number first, no name starts with another, which KCachegrind
    /// would load too.
    fn create(&self) -> Outcome<PathBuf> {
        if let Some(path) = &self.given {
            if self.is_folder {
                fs::create_dir_all(path).map_err(|error| cannot_write(path, &error))?;
            }
            return Ok(path.clone());
        }
        let number_of = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (number, program) = name.strip_prefix("callgrind.out.")?.split_once('-')?;
            // Callgrind's own `PID-THREAD` is none of ours.
            number.parse().ok().filter(|_| program.parse::<u64>().is_err())
        };
        let entries = fs::read_dir(".").into_iter().flatten().flatten();
        let mut number: u64 = entries.filter_map(number_of).max().map_or(0, u32::into);
        loop {
            number += 1;
            let path = PathBuf::from(format!("callgrind.out.{number}-{}", self.program));
            match if self.is_folder {
                fs::create_dir(&path)
            } else {
                File::create_new(&path).map(drop)
            } {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => {
                    return created
                        .map(|()| path.clone())
                        .map_err(|error| cannot_write(&path, &error));
                }
            }
        }
    }
}

fn run_file(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("run-{number}.callgrind"))
}

/// The profile of a run, unless that was too short to give one.
fn read(
    run: &Run,
    profiler: &Profiler,
    request: &Request,
    console: &mut Console,
) -> Outcome<Option<Profile>> {
    let is_sampled = profiler.samples && request.measure == Measure::Time;
    let too_short = "the run was too short to sample; --with callgrind counts every instruction";
    if run.recordings.is_empty() {
        if profiler.gives_up_on_short_runs && run.status.code().is_some() {
            console.note(too_short);
            return Ok(None);
        }
        let cause = match run.status.success() {
            true => "; the program may be static, or have ended without its exit handlers".into(),
            false => format!("; the program ended with {}", run.status),
        };
        return Err(Failure::new(format!("{} has written no profile{cause}", profiler.name)));
    }
    // Inlined code is placed now, since the file must stand without the executable.
    let inlined = (!profiler.samples).then_some(InlinedCode::ALL);
    let options = ReadOptions {
        grouping: Grouping::Programs,
        inlined,
        drops_process_frames: true,
        ..ReadOptions::default()
    };
    let mut profile =
        Loader::default().load(&run.recordings, Extent::NamedFiles, options, console)?;
    profile
        .parts
        .iter_mut()
        .for_each(|part| part.name_program(request.target.name.as_encoded_bytes()));
    number_if_several(&mut profile);
    if is_sampled && profile.parts.iter().map(sample_count).sum::<u64>() < FEWEST_SAMPLES {
        console.note(too_short);
    } else if profile.parts.is_empty() {
        console.note(format_args!("{} has recorded nothing in this run", profiler.name));
    }
    Ok(Some(profile).filter(|profile| !profile.parts.is_empty()))
}

fn sample_count(part: &Part) -> u64 {
    let counts =
        part.stacks().into_iter().flat_map(|it| it.all().map(|stack| it.tally(stack).samples));
    counts.fold(0, u64::saturating_add)
}

fn has_times(part: &Part) -> bool {
    part.header().heap_sizes.is_some()
        || part.samples().is_some_and(|it| it.timed().next().is_some())
}

fn event(profile: &Profile, profiler: &Profiler, measure: Measure) -> Option<String> {
    let (_, names) = profiler.events_of.iter().find(|(of, _)| *of == measure)?;
    let is_recorded =
        |name: &&str| profile.parts.iter().any(|it| it.header().metric(name.as_bytes()).is_some());
    Some(Vec::from_iter(names.iter().copied().filter(is_recorded)).join("+"))
        .filter(|sum| !sum.is_empty())
}
