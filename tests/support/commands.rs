//! The product's commands, from its list of executables, by what they do.

use std::fs;

use super::root;

/// The name of each command, without the one that holds the others.
pub fn commands() -> Vec<String> {
    let files = fs::read_dir(root().join("bin")).unwrap().map(|file| file.unwrap().path());
    let mut names: Vec<_> =
        files.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    names.retain(|name| name != "callgrind-tools");
    names.sort();
    assert!(names.len() > 14);
    names
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It reads one format.
    Converter,
    /// It reads every format, and writes a callgrind file.
    Filter,
    /// It shows one profile, or writes it in another format.
    View,
    Diff,
}

/// A command, and how to run it on one input.
pub struct Command {
    pub name: String,
    pub role: Role,
    /// An input that it reads.
    pub sample: &'static str,
}

impl Command {
    /// All that turn a profile into a file. A new command fails every test that uses this, until it is listed here.
    pub fn all() -> Vec<Self> {
        let describe = |name: String| {
            let (role, sample) = match &*name {
                "op2callgrind" => (Role::Converter, "samples/oprofile/single-gdf.txt"),
                "gprof2callgrind" => (Role::Converter, "samples/gprof/brief.gprof"),
                "perf2callgrind" => (Role::Converter, "samples/perf/stacks.txt.gz"),
                "fnccheck2callgrind" => (Role::Converter, "samples/fnccheck/v3-demo.txt"),
                "pose2callgrind" => (Role::Converter, "samples/pose/full.txt"),
                "any2callgrind" | "callgrind-merge" | "callgrind-split" | "callgrind-strip" => {
                    (Role::Filter, PLAIN)
                }
                "callgrind-report" => (Role::View, PLAIN),
                "callgrind-diff" => (Role::Diff, PLAIN),
                view if view.starts_with("callgrind2") => (Role::View, PLAIN),
                other => panic!("what does {other} do?"),
            };
            Self { name, role, sample }
        };
        let writes_no_file =
            |name: &String| ["callgrind-record", "callgrind-browse"].contains(&&**name);
        commands().into_iter().filter(|name| !writes_no_file(name)).map(describe).collect()
    }

    pub fn with_roles(roles: &[Role]) -> Vec<Self> {
        Self::all().into_iter().filter(|command| roles.contains(&command.role)).collect()
    }

    pub fn writes_callgrind(&self) -> bool {
        matches!(self.role, Role::Converter | Role::Filter)
    }

    /// The command line that reads `input` and writes `output`. A diff compares it with itself.
    pub fn line(&self, input: &str, output: &str) -> String {
        match self.role {
            Role::Diff => format!("{} {input} {input} -o {output}", self.name),
            _ => format!("{} {input} -o {output}", self.name),
        }
    }
}

const PLAIN: &str = "samples/callgrind/plain.callgrind";

/// The start of a command line that prints a callgrind file, for each filter.
pub fn filters() -> Vec<String> {
    Command::with_roles(&[Role::Filter])
        .iter()
        .map(|filter| format!("{} -o -", filter.name))
        .collect()
}

pub fn views() -> Vec<String> {
    Command::with_roles(&[Role::View]).into_iter().map(|view| view.name).collect()
}
