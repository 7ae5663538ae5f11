//! heaptrack. Its own script prints to the program's output and starts a viewer, so its library and
//! its interpreter are used directly.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use super::error::RecordError;
use super::profiler::{Measure, Profiler, Request, installed};
use super::session::{Session, aside, spawn};

pub(super) static HEAPTRACK: Profiler = Profiler {
    name: "heaptrack",
    language: None,
    measures: &[Measure::Memory],
    samples: false,
    gives_up_on_short_runs: false,
    events_of: &[],
    check: |_, _| Installation::find().map(drop),
    start,
    attach: None,
};

struct Installation {
    library: PathBuf,
    interpreter: PathBuf,
}

impl Installation {
    fn find() -> Result<Self, RecordError> {
        let script = installed("heaptrack", "heaptrack")?;
        let script = script.canonicalize().unwrap_or(script);
        let prefix = script.ancestors().nth(2).unwrap_or(Path::new("/"));
        let find = |folders: &[&str], name: &str| {
            let mut paths = folders.iter().map(|folder| prefix.join(folder).join(name));
            paths.find(|path| path.is_file()).ok_or_else(|| {
                RecordError::new(format!("heaptrack lacks its {name}; install it again"))
            })
        };
        let helpers =
            ["lib/heaptrack/libexec", "lib64/heaptrack/libexec", "libexec/heaptrack", "libexec"];
        Ok(Self {
            library: find(&["lib/heaptrack", "lib64/heaptrack"], "libheaptrack_preload.so")?,
            interpreter: find(&helpers, "heaptrack_interpret")?,
        })
    }
}

fn start(Request { target, .. }: &Request, session: &Session) -> Result<ExitStatus, RecordError> {
    let (Installation { library, interpreter }, raw) =
        (Installation::find()?, session.scratch("raw"));
    let mut preloaded = library.into_os_string();
    preloaded.extend(env::var_os("LD_PRELOAD").into_iter().flat_map(|others| [":".into(), others]));
    let mut command = Command::new(&target.program);
    command.args(&target.arguments).env("LD_PRELOAD", preloaded).env("DUMP_HEAPTRACK_OUTPUT", &raw);
    let status = session.run(&mut command)?;
    // A static program loads no library, and one that ends by `_exit` may have written nothing yet.
    if raw.metadata().is_ok_and(|it| it.len() > 0) {
        add_names(&interpreter, &raw, &session.recording("heaptrack"))?;
    }
    Ok(status)
}

fn add_names(interpreter: &Path, raw: &Path, named: &Path) -> Result<(), RecordError> {
    let named = File::create(named).map_err(RecordError::of_temporary_file)?;
    let mut command = Command::new(interpreter);
    let mut child =
        spawn(aside(&mut command).stdin(Stdio::piped()).stdout(named).stderr(Stdio::null()))?;
    // If the interpreter dies, its output lacks the closing lines, and the reader says so.
    _ = child.stdin.take().map(|input| copy_with_one_line_command(raw, input));
    _ = child.wait();
    fs::remove_file(raw).map_err(RecordError::of_temporary_file)
}

/// heaptrack writes the line ends of a command as they are, and then takes the lines for records.
fn copy_with_one_line_command(raw: &Path, mut to: impl Write) -> io::Result<()> {
    let (mut raw, mut line, mut is_in_command) =
        (BufReader::new(File::open(raw)?), Vec::new(), false);
    // The line about the system follows the command.
    while raw.read_until(b'\n', &mut line)? > 0 && !is_about_system(&line) {
        if !is_in_command {
            to.write_all(&line)?;
        }
        is_in_command |= line.starts_with(b"X ");
        line.clear();
    }
    to.write_all(&line)?;
    io::copy(&mut raw, &mut to).map(drop)
}

fn is_about_system(line: &[u8]) -> bool {
    let is_figure = |byte: &u8| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace();
    line.strip_prefix(b"I ").is_some_and(|rest| rest.iter().all(is_figure))
}
