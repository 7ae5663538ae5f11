//! From the files on a command line to one profile.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::Args;
use indicatif::ProgressBar;

use super::{Console, Failure, Outcome, options, siblings};
use crate::formats::{Cause, Content, Error, Executable, Format, Input, ReadOptions, Reader};
use crate::model::Profile;

pub(super) const STANDARD_STREAM: &str = "-";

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
    pub fn load(&self, options: ReadOptions, console: &mut Console) -> Outcome<Profile> {
        siblings::warn_of_unread_dumps(&self.files, None, console);
        self.loader.load(&self.files, options, console)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let standard_input = self.files.is_empty().then_some(Path::new(STANDARD_STREAM));
        self.files.iter().map(PathBuf::as_path).chain(standard_input)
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
        let is_stream =
            path == STANDARD_STREAM || path.exists() && !path.is_file() && !path.is_dir();
        let is_claimed = self.files.is_empty() && (is_stream || path.is_file() && is_profile());
        self.files.extend(is_claimed.then(|| path.into()));
        is_claimed
    }

    /// Adds the files that `list` names, one on each line.
    pub fn add_listed(&mut self, list: &Path) -> Outcome {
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
    /// Read the input as this format, whatever it looks like
    #[arg(long, value_name = "FORMAT", value_parser = options::format())]
    from: Option<Format>,
    /// For perf.data: look for the recorded files in DIR first
    #[arg(long, value_name = "DIR")]
    symfs: Option<PathBuf>,
    /// The only format that a converter takes.
    #[arg(skip)]
    only: Option<Format>,
}

impl Loader {
    pub(super) fn only(format: Format) -> Self {
        Self { only: Some(format), ..Self::default() }
    }

    pub fn load(
        &self,
        files: &[PathBuf],
        mut options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        options.symfs = options.symfs.or(self.symfs.clone());
        let standard_input = [PathBuf::from(STANDARD_STREAM)];
        let files = if files.is_empty() { &standard_input } else { files };
        let size = files.iter().filter_map(|path| fs::metadata(path).ok()).map(|file| file.len());
        let mut reading = Reading {
            loader: self,
            reader: Reader::new(options),
            progress: console.progress(size.sum()),
            console,
            program: None,
            has_read: false,
        };
        let outcome = files.iter().try_for_each(|path| reading.add(path));
        reading.progress.finish_and_clear();
        outcome?;
        reading.end_program()?;
        if !reading.has_read {
            return Err(Failure::in_file(&files[0], self.about_empty_input(&files[0])));
        }
        let profile = reading.reader.finish()?;
        console.inputs.extend(files.iter().filter(|path| *path != STANDARD_STREAM).cloned());
        Ok(profile)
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

/// An executable, which the `gmon.out` files after it belong to.
struct Program {
    path: PathBuf,
    executable: Executable,
    has_data: bool,
}

struct Reading<'a> {
    loader: &'a Loader,
    reader: Reader,
    console: &'a mut Console,
    progress: ProgressBar,
    program: Option<Program>,
    has_read: bool,
}

impl Reading<'_> {
    fn add(&mut self, path: &Path) -> Outcome {
        let failure = |error: Error| Failure::reading(path, error);
        let bytes = |input: Input| input.into_bytes().map_err(|error| failure(error.into()));
        let (source, file) = open(path)?;
        let mut input = Input::open(self.progress.wrap_read(source)).map_err(failure)?;
        file.map_or(Ok(()), |file| input.backed_by(file)).map_err(|error| failure(error.into()))?;
        if let Some(format) = self.loader.from {
            input.assume(format);
        }
        let content = input.content();
        if let Some(advice) = input.advice() {
            return Err(Failure::in_file(path, advice));
        }
        let is_data = matches!(content, Content::Gmon | Content::UnknownBinary | Content::Empty);
        let warnings = if let Some(program) = self.program.as_mut().filter(|_| is_data) {
            program.has_data = true;
            self.reader.read_gmon(&program.executable, &bytes(input)?)
        } else if let Some(objection) = self.loader.objection(content) {
            return Err(Failure::in_file(path, objection));
        } else if content == Content::Executable {
            self.end_program()?;
            let name = path.as_os_str().as_encoded_bytes();
            let executable = Executable::parse(name, bytes(input)?).map_err(failure)?;
            self.program = Some(Program { path: path.into(), executable, has_data: false });
            return Ok(());
        } else if content == Content::Empty {
            // Callgrind leaves an empty file beside those of its threads.
            return Ok(());
        } else {
            self.reader.read(input)
        };
        self.console.warn_about(path, warnings.map_err(failure)?);
        self.has_read = true;
        Ok(())
    }

    /// Looks for the data of an executable that was given none.
    fn end_program(&mut self) -> Outcome {
        const DATA: &str = "gmon.out";
        let Some(program) = self.program.as_ref().filter(|program| !program.has_data) else {
            return Ok(());
        };
        let places = [PathBuf::from(DATA), program.path.with_file_name(DATA)];
        let Some(path) = places.iter().find(|path| path.exists()) else {
            let text = "there is no gmon.out here or beside it; build with -pg and run it first";
            return Err(Failure::in_file(&program.path, text));
        };
        let data = fs::read(path).map_err(|error| Failure::in_file(path, error))?;
        let warnings = self.reader.read_gmon(&program.executable, &data);
        self.console.warn_about(path, warnings.map_err(|error| Failure::reading(path, error))?);
        self.has_read = true;
        Ok(())
    }
}

/// The stream, and a second handle on its file.
fn open(path: &Path) -> Outcome<(Box<dyn Read>, Option<File>)> {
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
