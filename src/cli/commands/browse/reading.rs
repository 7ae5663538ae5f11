//! The command line, and reading its inputs as often as the browser needs them.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use super::Browse;
use crate::cli::console::shell_word;
use crate::cli::sources::{Search, profile_date};
use crate::cli::view::with_a_part;
use crate::cli::{Console, Extent, Failure, Outcome, Pipeline};
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{Detail, Profile, SampleDetail};
use crate::terminal::Selection;

pub(super) struct Reading {
    pub args: Browse,
    /// The bytes of the inputs.
    pub size: u64,
    /// That of the inputs when they were first read.
    date: OnceLock<Option<SystemTime>>,
    /// All readers of a stream's copy share its position, so they take turns.
    turn: Mutex<()>,
}

impl Reading {
    pub(super) fn new(mut args: Browse) -> Outcome<Self> {
        let size = args.inputs.keep_streams()?;
        Ok(Self { args, size, date: OnceLock::new(), turn: Mutex::default() })
    }

    /// That of the command line.
    pub(super) fn selection(&self) -> Selection {
        Selection {
            select: self.args.view_args.select.options(),
            is_mine: self.args.view_args.mine.is_on(),
            event: self.args.event.clone(),
        }
    }

    pub(super) fn search(&self) -> Search<'_> {
        let (folders, symfs) = (&self.args.source_dir, self.args.inputs.symfs());
        Search { folders, symfs, profile_date: self.date.get().copied().flatten() }
    }

    /// Each option of a selection with its value, as it is typed on the command line.
    pub(super) fn options(&self, selection: &Selection) -> Vec<String> {
        let mine = self.args.view_args.mine.as_options().filter(|_| selection.is_mine);
        let event = selection.event.iter().map(|name| ("event", vec![name.clone()]));
        let mut words = Vec::new();
        for (option, values) in mine.chain(selection.select.as_options()).chain(event) {
            if values.is_empty() && option == "mine" {
                words.push("--mine".into());
            }
            words.extend(values.iter().map(|value| {
                let joint = if option == "mine" || value.starts_with('-') { '=' } else { ' ' };
                format!("--{option}{joint}{}", shell_word(value))
            }));
        }
        words
    }

    pub(super) fn pipeline(&self, selection: &Selection) -> Pipeline {
        let strip = selection.is_mine.then(|| self.args.view_args.mine.options());
        Pipeline { select: selection.select.clone(), strip }
    }

    pub(super) fn read_options(&self) -> ReadOptions {
        let options = self.args.view_args.options_with(Detail::Line, SampleDetail::ALL);
        ReadOptions { inlined: Some(InlinedCode::ALL), ..options }
    }

    pub(super) fn read_whole(&self, console: &mut Console) -> Outcome<Arc<Profile>> {
        // A strip needs the most, and `m` may ask for one.
        let strip = Some(self.args.view_args.mine.options());
        let options =
            Pipeline { strip, ..self.args.view_args.pipeline() }.unfolded(&self.read_options());
        Ok(Arc::new(ManuallyDrop::into_inner(with_a_part(self.read(options, console)?)?)))
    }

    /// As the report reads it.
    pub(super) fn read_sum(
        &self,
        selection: &Selection,
        detail: Detail,
        console: &mut Console,
    ) -> Outcome<Profile> {
        let options = self.args.view_args.options(detail);
        let read = |options, console: &mut _| self.read(options, console);
        let sum = with_a_part(self.pipeline(selection).run(options, console, read)?)?;
        Ok(ManuallyDrop::into_inner(sum))
    }

    fn read(&self, options: ReadOptions, console: &mut Console) -> Outcome<Profile> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let profile = self.args.inputs.load(Extent::WholeRuns, options, console)?;
        let date = profile_date(&console.files_read);
        match *self.date.get_or_init(|| date) == date {
            false => Err(Failure::new(
                "the profile has changed since it was opened; start again to see the new one",
            )),
            true => Ok(profile),
        }
    }
}
