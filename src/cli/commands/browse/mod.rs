//! `callgrind-browse`: the profile behind the terminal's browser.
//!
//! `Reading` has the inputs. A `Recording` holds the whole profile, and makes a `Scene` of it for
//! each selection. `sheets` answers the browser's questions from a scene, and `changes` finds the
//! next selection.

mod changes;
mod reading;
mod recording;
mod scene;
mod sheets;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;

use crate::cli::{Console, Failure, Inputs, Outcome, Output, ViewArgs, as_invoked, hidden};
use crate::render::{Chart, Look};
use crate::terminal::{self, Answers, Browser, Change, Changed, Question, Selection, Sheet};
use recording::{Form, Recording};

/// Browse a profile in the terminal
#[derive(Parser)]
#[command(name = "callgrind-browse")]
#[command(
    after_help = "In it, ? lists the keys and q leaves.\n\nExample:\n  callgrind-browse perf.data"
)]
#[command(mut_arg("mine", |it| it.help("Start with only your code, or PATTERN; m switches")))]
pub struct Browse {
    /// The event to start with [default: the first]
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Look for source files in DIR first
    #[arg(long, value_name = "DIR")]
    source_dir: Vec<PathBuf>,
    #[command(flatten)]
    view_args: ViewArgs,
    #[command(flatten)]
    inputs: Inputs,
}

impl Browse {
    pub fn run(self, console: &mut Console) -> Outcome {
        if !terminal::is_available() {
            return Err(Failure::new(format!(
                "standard output is no terminal that can be drawn on; {} prints the same as text",
                as_invoked("callgrind-report")
            )));
        }
        let recording = Recording::open(self, console)?;
        let mut browser = browser(&recording, Output::STANDARD.look())?;
        terminal::run(&mut browser, hidden::fatal_signals().collect())
            .map_err(|error| Failure::new(format!("the terminal failed: {error}")))?;
        let options = recording.reading.options(browser.selection()).join(" ");
        if *browser.selection() != recording.reading.selection() && !options.is_empty() {
            console.note(format_args!("the last selection was {options}"));
        }
        // The end of the process frees it faster.
        std::mem::forget(recording);
        Ok(())
    }

    /// For a screen other than the terminal, as in tests.
    pub fn browser(self, look: Look) -> Outcome<Browser> {
        let recording = Recording::open(self, &mut Console::new("", false, false))?;
        browser(&recording, look)
    }
}

fn browser(recording: &Arc<Recording>, look: Look) -> Outcome<Browser> {
    let message = match &recording.messages[..] {
        [] => None,
        [only] => Some(only.clone()),
        [first, others @ ..] => Some(format!("{first} (and {} more under ?)", others.len())),
    };
    let screen = (look.width.unwrap_or(80), look.has_color);
    Browser::new(recording.clone(), recording.reading.selection(), screen, message)
        .map_err(Failure::new)
}

impl Answers for Recording {
    fn sheet(
        &self,
        selection: &Selection,
        question: &Question,
        width: usize,
        is_patient: bool,
    ) -> Result<Option<Sheet>, String> {
        sheets::answer(self, selection, question, width, is_patient).map_err(Failure::into_text)
    }

    fn change(&self, selection: &Selection, change: Change) -> Result<Changed, String> {
        changes::apply(self, selection, change).map_err(Failure::into_text)
    }

    fn chart(&self, selection: &Selection, width: usize) -> Result<Option<Chart>, String> {
        // While the user reads the table, this makes ready what opening a function takes.
        self.scene(selection, Form::Lines).map_err(Failure::into_text)?;
        let scene =
            self.scene(&selection.at_all_times(), Form::Parts).map_err(Failure::into_text)?;
        let timeline = scene.timeline(Some(width));
        let selected = timeline.axis.spans_of(&selection.select.samples);
        Ok((!timeline.lanes.is_empty()).then(|| Chart::new(&timeline, &selected, width)))
    }
}
