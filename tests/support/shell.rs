//! An empty directory in which the commands are on the path, and `samples` is at hand.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use super::{Report, root};

pub struct Shell(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// The output of a script that succeeds.
#[track_caller]
pub fn sh(script: &str) -> String {
    Shell::new().ok(script).out
}

impl Shell {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::os::unix::fs::symlink(root().join("samples"), folder.path().join("samples")).unwrap();
        Self(folder)
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self::new().and(name, content)
    }

    pub fn and(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != "samples");
        names.sort();
        names
    }

    pub fn run(&self, script: &str) -> Ran {
        let commands = Path::new(env!("CARGO_BIN_EXE_op2callgrind")).parent().unwrap();
        let output = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", script])
            .env("PATH", format!("{}:{}", commands.display(), env::var("PATH").unwrap()))
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(&self, script: &str) -> Ran {
        let ran = self.run(script);
        assert_eq!(ran.status, 0, "{script}\n{}", ran.err);
        ran
    }

    /// The message of a script that ends in an error.
    #[track_caller]
    pub fn error(&self, script: &str) -> String {
        let ran = self.run(script);
        assert_eq!((ran.status, &*ran.out), (2, ""), "{script}\n{}", ran.err);
        ran.err
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(script).out).unwrap()
    }

    /// The report on the profile that a script prints.
    #[track_caller]
    pub fn report(&self, script: &str) -> Report {
        Report::from_json(&self.ok(&format!("{script} | callgrind-report --json")).out)
    }
}
