//! The program to record, and its language.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use rustix::process::Pid;

use super::error::RecordError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Python,
    Node,
    Java,
    GoTest,
    Native,
}

impl Language {
    pub(super) fn of_program(program: &OsStr) -> Self {
        let name = Path::new(program).file_name().unwrap_or_default().as_bytes();
        match name.strip_prefix(b"python") {
            // `python3.13t` is the build without the global lock.
            Some([] | [b'0'..=b'9', ..]) if !name.contains(&b'-') => Self::Python,
            _ if name == b"node" || name == b"nodejs" => Self::Node,
            _ if name == b"java" => Self::Java,
            _ => Self::Native,
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Node => "Node",
            Self::Java => "Java",
            Self::GoTest => "`go test`",
            Self::Native => "native code",
        }
    }
}

pub(crate) struct Target {
    /// What the user calls it: the first word of the command, or the executable of the process.
    pub name: OsString,
    pub(super) language: Language,
    /// For a script of Python or Node: its interpreter.
    pub(super) program: OsString,
    pub(super) arguments: Vec<OsString>,
    /// If it runs already.
    pub(super) process: Option<Pid>,
}

impl Target {
    pub(crate) fn of_command(name: &OsStr, arguments: &[OsString]) -> Result<Self, RecordError> {
        let path = find_program(name)?;
        let language = match Language::of_program(name) {
            _ if Path::new(name).ends_with("go")
                && arguments.first().is_some_and(|it| it == "test") =>
            {
                Language::GoTest
            }
            language => language,
        };
        let mut target = Self {
            name: name.into(),
            language,
            program: name.into(),
            arguments: arguments.into(),
            process: None,
        };
        if language == Language::Native
            && let Some((interpreter, options)) =
                interpreter_of(&path).unwrap_or_default().split_first()
            && let language @ (Language::Python | Language::Node) =
                Language::of_program(interpreter)
        {
            find_program(interpreter)?;
            let script = if name.as_bytes().contains(&b'/') { name.into() } else { path.into() };
            target.arguments.splice(..0, options.iter().cloned().chain([script]));
            (target.language, target.program) = (language, interpreter.clone());
        }
        Ok(target)
    }

    pub(crate) fn of_process(number: i32) -> Result<Self, RecordError> {
        let executable = fs::read_link(format!("/proc/{number}/exe")).map_err(|error| {
            RecordError::new(match error.kind() {
                std::io::ErrorKind::NotFound => format!("there is no process {number}"),
                _ => format!("process {number} is not yours; run this command as its user"),
            })
        })?;
        let (language, name) =
            (Language::of_program(executable.as_ref()), executable.into_os_string());
        let (program, process) = (name.clone(), Pid::from_raw(number));
        Ok(Self { name, language, program, arguments: Vec::new(), process })
    }

    pub(crate) fn is_running(&self) -> bool {
        self.process.is_some()
    }

    pub(crate) fn is_python(&self) -> bool {
        self.language == Language::Python
    }

    /// The program, and then its arguments.
    pub(super) fn words(&self) -> impl Iterator<Item = &OsString> {
        [&self.program].into_iter().chain(&self.arguments)
    }
}

/// Otherwise a profiler would report the fault in words of its own, or not at all.
fn find_program(name: &OsStr) -> Result<std::path::PathBuf, RecordError> {
    which::which(name).map_err(|_| {
        let cause = match (Path::new(name).is_file(), name.as_bytes().contains(&b'/')) {
            (false, _) => "there is no such program",
            (true, false) => {
                "it is not on the PATH; for the file here, put ./ or its interpreter before it"
            }
            (true, true) => "it is not executable; put its interpreter before it, or use chmod +x",
        };
        RecordError::of_program(name, cause)
    })
}

/// The words of a script's `#!` line, without `env` and `env -S`.
fn interpreter_of(script: &Path) -> Option<Vec<OsString>> {
    /// What Linux reads of that line.
    const LONGEST: u64 = 256;
    let mut line = Vec::new();
    BufReader::new(File::open(script).ok()?.take(LONGEST)).read_until(b'\n', &mut line).ok()?;
    let words = line.strip_prefix(b"#!")?.fields_with(|it| it.is_ascii_whitespace());
    let words = words.skip_while(|word| word.ends_with(b"/env") || *word == b"-S");
    Some(words.map(|word| OsStr::from_bytes(word).into()).collect())
}
