//! From the recordings of each run to a callgrind file, and what those files are called.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::advice::Advice;
use super::run::Run;
use crate::cli::failure::place;
use crate::cli::file_names::file_names;
use crate::cli::files::{STANDARD_STREAM, folder_of};
use crate::cli::hidden::PrivateFolder;
use crate::cli::replacing::Guard;
use crate::cli::staged::cannot_write;
use crate::cli::view::empty_profile;
use crate::cli::{Console, Failure, Outcome, Output};
use crate::formats::{self, Format};
use crate::record::{Profiler, Request};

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
    pub advice: Advice,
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
        let (mut written, mut result) = (None, None::<PathBuf>);
        for (run, number) in runs.iter().zip(1..) {
            let mut has_lost_data = !run.recordings.is_empty();
            let mut convert = || {
                let profile = run.read(profiler, request, console)?;
                if profile.is_none() {
                    has_lost_data = false;
                    self.refuse_stale(number)?;
                    // A script expects its file, and a mean without the shortest runs is too high.
                    if self.given.is_none() && !self.is_folder {
                        return Ok(());
                    }
                }
                let path = result.take().map_or_else(|| self.create(), Ok)?;
                let result = &*result.insert(path);
                let file = if self.is_folder { run_file(result, number) } else { result.clone() };
                let output = Output::to_file(&file);
                let Some(profile) = profile else {
                    let empty = empty_profile()?;
                    return output.write_callgrind(console, |out| formats::write(&empty, out));
                };
                output.write_callgrind(console, |out| formats::write(&profile, out))?;
                if written.is_none() {
                    let advice = Advice::new(profile, profiler, request.measure)?;
                    written = Some(Written { file, result: result.clone(), advice });
                }
                Ok(())
            };
            match convert() {
                Err(Failure::Error(text)) if has_lost_data => {
                    let kept = place(folder_of(&run.recordings[0]), None);
                    folder.keep();
                    return Err(Failure::new(format!("{text}; the recording is kept in {kept}")));
                }
                outcome => outcome?,
            }
        }
        Ok(written)
    }

    /// An earlier result must not be taken for that of a run without one.
    fn refuse_stale(&self, number: usize) -> Outcome {
        let file =
            |path: &PathBuf| if self.is_folder { run_file(path, number) } else { path.clone() };
        match self.given.as_ref().map(file).filter(|file| file.is_file()) {
            Some(file) => {
                Err(Failure::in_file(&file, "this is still the result of an earlier run"))
            }
            None => Ok(()),
        }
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
