//! Reading named files in their order, where an executable goes with the `gmon.out` files after it.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::reports::gmon::could_hide_a_swap;
use super::{Cause, Content, Error, Executable, Input, ReadOptions, Reader, Warning};
use crate::model::{Overflow, Profile};
use crate::names::printable;

const DATA: &str = "gmon.out";

pub(crate) struct FileError(pub PathBuf, pub Error);

struct Program {
    path: PathBuf,
    executable: Executable,
    has_data: bool,
}

impl Program {
    /// Also compares the files' dates, because a rebuild that moves little code passes the checks
    /// of the data.
    fn read_data(
        &self,
        path: &Path,
        data: &[u8],
        reader: &mut Reader,
    ) -> Result<Vec<Warning>, Error> {
        /// Files that are copied together may get their dates in any order.
        const TOLERANCE: Duration = Duration::from_secs(60);
        const FASTEST_BUILD: Duration = Duration::from_millis(10);
        let modified =
            |path: &Path| path.metadata().ok().filter(Metadata::is_file)?.modified().ok();
        let age = || modified(&self.path)?.duration_since(modified(path)?).ok();
        let age = age().unwrap_or_default();
        let [program, name] =
            [&self.path, path].map(|path| printable(path.as_os_str().as_encoded_bytes()));
        if age > TOLERANCE {
            let text = format_args!(
                "the data is older than {program}, which seems to have been rebuilt; run the program again, or if it was only copied: touch {name}"
            );
            return Err(Cause::invalid(text).into());
        } else if age > FASTEST_BUILD && could_hide_a_swap(&self.executable, data) {
            reader.state.warnings.note(format_args!(
                "{name} is a little older than {program}; if that was rebuilt, two of its functions may have changed places unseen, so run it again"
            ));
        }
        reader.read_gmon(&self.executable, data)
    }
}

pub(crate) struct FileReader {
    reader: Reader,
    program: Option<Program>,
    /// An entry for each file that held a profile.
    pub warnings: Vec<(PathBuf, Vec<Warning>)>,
    /// The files that held nothing.
    pub empty: Vec<PathBuf>,
}

impl FileReader {
    pub(crate) fn new(options: ReadOptions) -> Self {
        Self {
            reader: Reader::new(options),
            program: None,
            warnings: Vec::new(),
            empty: Vec::new(),
        }
    }

    /// Whether such content would be taken for the data of an executable before it.
    pub(crate) fn awaits(&self, content: Content) -> bool {
        self.program.is_some()
            && matches!(content, Content::Gmon | Content::UnknownBinary | Content::Empty)
    }

    pub(crate) fn add(&mut self, path: &Path, input: Input) -> Result<(), FileError> {
        let failed = |error: Error| FileError(path.into(), error);
        let bytes =
            |input: Input| input.into_stream().into_bytes().map_err(|error| failed(error.into()));
        self.reader.state.builder.input = Some(path.into());
        let is_data = self.awaits(input.content());
        let warnings = match (input.content(), self.program.as_mut().filter(|_| is_data)) {
            (_, Some(program)) => {
                program.has_data = true;
                program.read_data(path, &bytes(input)?, &mut self.reader)
            }
            (Content::Executable, _) => {
                self.end_program()?;
                let executable =
                    Executable::parse(path.as_os_str().as_encoded_bytes(), bytes(input)?);
                self.program = Some(Program {
                    path: path.into(),
                    executable: executable.map_err(failed)?,
                    has_data: false,
                });
                return Ok(());
            }
            (Content::Empty, _) => {
                self.empty.push(path.into());
                return Ok(());
            }
            _ => self.reader.read(input),
        };
        self.warnings.push((path.into(), warnings.map_err(failed)?));
        Ok(())
    }

    /// The `gmon.out` that an executable gets if none is named.
    pub(crate) fn data_beside(executable: &Path) -> Option<PathBuf> {
        [PathBuf::from(DATA), executable.with_file_name(DATA)]
            .into_iter()
            .find(|path| path.exists())
    }

    /// Looks for the data of an executable that was given none.
    pub(crate) fn end_program(&mut self) -> Result<(), FileError> {
        let Some(program) = self.program.take().filter(|program| !program.has_data) else {
            return Ok(());
        };
        let Some(path) = Self::data_beside(&program.path) else {
            let text = "there is no gmon.out here or beside it; build with -pg and run it first";
            return Err(FileError(program.path, Cause::invalid(text).into()));
        };
        let data = fs::read(&path).map_err(Error::from);
        let warnings = data.and_then(|data| program.read_data(&path, &data, &mut self.reader));
        self.warnings.push((path.clone(), warnings.map_err(|error| FileError(path, error))?));
        Ok(())
    }

    /// Merges another reader into this one, as if its files had been added here.
    pub(crate) fn absorb(&mut self, mut later: Self) -> Result<(), FileError> {
        self.empty.append(&mut later.empty);
        let Some((first, _)) = later.warnings.first() else { return Ok(()) };
        let warnings =
            self.reader.absorb(later.reader).map_err(|error| FileError(first.clone(), error))?;
        self.warnings.push((first.clone(), warnings));
        self.warnings.extend(later.warnings);
        Ok(())
    }

    /// Whether [`absorb`](Self::absorb) may have matched events differently from reading the files
    /// one by one. An event that a formula names is not converted to another unit, and a batch of
    /// files sees only its own formulas.
    pub(crate) fn depends_on_batches(&self) -> bool {
        self.reader.state.builder.has_mixed_units
    }

    pub(crate) fn finish(self) -> Result<Profile, Overflow> {
        self.reader.finish()
    }
}
