//! Standard error: warnings, summaries and progress.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use super::failure::place;
use super::files::FilesRead;
use super::{Failure, Outcome};
use crate::formats::Warning;
use crate::model::{FunctionId, IndexSet, Symbols};
use crate::names::{Pattern, printable};

/// Warnings wait here until output is about to be written, so that repeats can be counted and
/// `--strict` can fail before any file is touched.
pub struct Console {
    command: String,
    is_quiet: bool,
    is_strict: bool,
    about_inputs: Vec<(PathBuf, Warning)>,
    warnings: IndexSet<String>,
    /// If this is the console of one job among several: the patterns that matched nothing, each
    /// with the names that come closest.
    held: Option<Vec<(Pattern, Vec<String>)>>,
    /// The notes and warnings so far, printed or not.
    told: Mutex<Vec<String>>,
    pub(super) files_read: FilesRead,
    pub(super) left_out: Option<LeftOut>,
}

/// The functions of a profile before it was narrowed, to tell why a pattern no longer matches.
pub(super) struct LeftOut {
    pub symbols: Symbols,
    /// Those that `--mine` removed.
    pub removed: Vec<FunctionId>,
}

impl Console {
    pub(super) fn new(command: &str, is_quiet: bool, is_strict: bool) -> Self {
        Self {
            command: command.into(),
            is_quiet,
            is_strict,
            about_inputs: Vec::new(),
            warnings: IndexSet::default(),
            held: None,
            told: Mutex::default(),
            files_read: FilesRead::default(),
            left_out: None,
        }
    }

    /// A console that prints nothing, for whoever shows its [messages](Self::messages) otherwise.
    pub(super) fn silent() -> Self {
        Self::new("", true, false)
    }

    /// The notes, and the warnings that were flushed.
    pub(super) fn messages(&self) -> Vec<String> {
        self.told.lock().map(|told| told.clone()).unwrap_or_default()
    }

    /// A console that prints nothing until it is [absorbed](Self::absorb).
    pub(super) fn holding(&self) -> Self {
        Self { held: Some(Vec::new()), ..Self::new(&self.command, true, self.is_strict) }
    }

    /// Takes over the messages of jobs. What several say alike is said once, and a pattern counts as
    /// unmatched only if it is so in all.
    pub(super) fn absorb(&mut self, jobs: Vec<Self>) {
        let (mut told, mut in_all) = (IndexSet::default(), None::<Vec<(Pattern, _)>>);
        for job in jobs {
            told.extend(job.messages());
            let unmatched = job.held.unwrap_or_default();
            let in_all = in_all.get_or_insert_with(|| unmatched.clone());
            in_all.retain(|(pattern, _)| unmatched.iter().any(|(other, _)| other == pattern));
            for (path, warning) in job.about_inputs {
                self.warn_about(&path, vec![warning]);
            }
            self.warnings.extend(job.warnings);
            self.files_read.profiles.extend(job.files_read.profiles);
            self.left_out = job.left_out;
        }
        told.iter().for_each(|note| self.note(note));
        for (pattern, closest) in in_all.unwrap_or_default() {
            self.warn_unmatched(&pattern, &closest);
        }
    }

    pub(super) fn command(&self) -> &str {
        &self.command
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    pub(super) fn warn(&mut self, text: impl Display) {
        self.warnings.insert(text.to_string());
    }

    pub(super) fn warn_unmatched(&mut self, pattern: &Pattern, closest: &[String]) {
        if let Some(held) = &mut self.held {
            return held.push((pattern.clone(), closest.into()));
        }
        let mut text = format!("nothing matches `{pattern}`");
        if pattern.to_string().contains(['|', '^', '$']) || pattern.to_string().contains(r"\.") {
            text += "; a pattern is no regular expression: use * and ?, and repeat the option for alternatives";
        }
        if !closest.is_empty() {
            text += &format!("; closest: {}", closest.join(", "));
        }
        self.warn(text);
    }

    /// For a pattern that asks about the functions of a view.
    pub(super) fn warn_not_shown(&mut self, pattern: &Pattern, closest: &[String]) {
        let Some(LeftOut { symbols, removed }) = &self.left_out else {
            return self.warn_unmatched(pattern, closest);
        };
        if !pattern.select(symbols, removed.iter().copied()).is_empty() {
            let word = shell_word(&pattern.to_string());
            self.warn(format_args!(
                "--mine removed `{pattern}`; to see which of your code leads to it, use --focus {word}; to keep it, --except {word}"
            ));
        } else if !pattern.select(symbols, symbols.functions()).is_empty() {
            self.warn(format_args!("the selection has left out `{pattern}`"));
        } else {
            self.warn_unmatched(pattern, closest);
        }
    }

    pub(super) fn warn_about(&mut self, path: &Path, warnings: Vec<Warning>) {
        for warning in warnings {
            match self.about_inputs.iter_mut().find(|(_, earlier)| earlier.is_like(&warning)) {
                Some((_, earlier)) => earlier.count += warning.count,
                None => self.about_inputs.push((path.into(), warning)),
            }
        }
    }

    /// Something worth knowing that is nobody's fault, so that `--strict` lets it pass.
    pub(super) fn note(&self, text: impl Display) {
        self.summary(&format!("{}: note: {text}\n", self.command));
        self.remember(text.to_string());
    }

    fn remember(&self, message: String) {
        if let Ok(mut told) = self.told.lock() {
            told.push(message);
        }
    }

    /// Whole lines that tell what was done.
    pub(super) fn summary(&self, lines: &str) {
        if !self.is_quiet {
            self.answer(lines);
        }
    }

    /// Whole lines that were asked for, and that `-q` does not silence.
    pub(super) fn answer(&self, lines: &str) {
        // If standard error is gone, there is nowhere left to say so.
        _ = io::stderr().write_all(lines.as_bytes());
    }

    pub(super) fn error(&self, text: &str) {
        self.answer(&format!("{}: {}\n", self.command, printable(text.as_bytes())));
    }

    /// Prints the warnings so far, and fails if they count as errors.
    pub(super) fn flush(&mut self) -> Outcome {
        let mut lines = Vec::new();
        for (path, warning) in std::mem::take(&mut self.about_inputs) {
            match warning.is_note {
                true => self.note(warning),
                false => lines.push(format!("{}: warning: {warning}", place(&path, warning.line))),
            }
        }
        lines.extend(self.warnings.drain(..).map(|text| format!("warning: {text}")));
        for line in &lines {
            if self.is_strict || !self.is_quiet {
                self.error(line);
            }
            self.remember(line.clone());
        }
        match self.is_strict && !lines.is_empty() {
            true => Err(Failure::new("stopped, because --strict makes a warning an error")),
            false => Ok(()),
        }
    }

    /// A bar for reading this many bytes, which is hidden unless someone would wait for it.
    pub(super) fn progress(&self, bytes: u64) -> ProgressBar {
        const LONG_INPUT: u64 = 200 << 20;
        if self.is_quiet || bytes < LONG_INPUT || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}");
        ProgressBar::new(bytes).with_style(style.expect("the template is valid"))
    }
}

/// The text as one word that can be pasted into a shell.
pub(super) fn shell_word(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+@:,=".contains(character);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

pub(super) fn shell_word_of(text: &OsStr) -> String {
    shell_word(&printable(text.as_encoded_bytes()))
}
