//! Reading the profile, and narrowing it to a scene.
//!
//! A selection needs the whole profile with its levels, parts and samples, which takes several
//! times as long to read as a report. So a large input is first read as the report does. That
//! *sketch* gives the first tables, while the whole is read beside it.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use super::Browse;
use super::scene::{Narrowed, Scene};
use crate::cli::console::shell_word;
use crate::cli::pipeline::folding;
use crate::cli::sources::{Search, profile_date};
use crate::cli::view::with_a_part;
use crate::cli::{Console, Extent, Failure, Outcome, Pipeline};
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{CanonicalOrder, Detail, Grouping, Profile, SampleDetail};
use crate::terminal::Selection;
use crate::transform::{fold_parts, sort_by_time};

/// The bytes of input from which a sketch is worth reading twice.
const LARGE: u64 = 1 << 20;

/// Enough for the forms of the current scene, its timeline's, that of all its threads, and one before.
const SCENES_KEPT: usize = 5;

/// How finely a profile is kept while it is narrowed. Without stacks, the estimates of a selection
/// depend on that, so each pane takes the form that the report has for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Functions,
    Lines,
    /// With Callgrind's threads and dumps apart.
    Parts,
    /// Addresses are read only when they are asked for.
    Instructions,
}

type Slot = Arc<OnceLock<Outcome<Arc<Scene>>>>;

pub(super) struct Recording {
    args: Browse,
    /// What the user was told while it was read.
    pub messages: Vec<String>,
    date: Option<SystemTime>,
    sketch: Option<(Selection, Arc<Scene>)>,
    whole: OnceLock<Outcome<Arc<Profile>>>,
    /// The one that was used last comes last.
    scenes: Mutex<Vec<(Selection, Form, Slot)>>,
    /// Held while reading, since all readers of a stream's copy share its position.
    reading: Mutex<()>,
}

impl Recording {
    /// With the selection to start at.
    pub(super) fn open(mut args: Browse, console: &mut Console) -> Outcome<(Arc<Self>, Selection)> {
        let size = args.inputs.keep_streams()?;
        let start = Selection {
            select: args.view_args.select.options(),
            is_mine: args.view_args.mine.is_on(),
            event: args.event.clone(),
        };
        let (messages, date, sketch, whole, scenes, reading) = Default::default();
        let mut recording = Self { args, messages, date, sketch, whole, scenes, reading };
        if size < LARGE {
            recording.whole = Ok(recording.read_whole(console)?).into();
            let form = recording.needed(Form::Functions, &start);
            _ = recording.slot(&start, form).set(Ok(recording.make(&start, form, console)?));
        } else {
            let sketch = Arc::new(recording.read_sum(&start, Detail::Function, console)?);
            let sketch = Scene::new(sketch, &recording.args.view_args, &start.event, console)?;
            recording.sketch = Some((start.clone(), Arc::new(sketch)));
        }
        console.flush()?;
        recording.date = profile_date(&console.files_read);
        recording.messages = if console.is_quiet() { Vec::new() } else { console.messages() };
        Ok((Arc::new(recording), start))
    }

    pub(super) fn search(&self) -> Search<'_> {
        let (folders, symfs) = (&self.args.source_dir, self.args.inputs.symfs());
        Search { folders, symfs, profile_date: self.date }
    }

    /// A selection as it is typed on the command line.
    pub(super) fn options(&self, selection: &Selection) -> String {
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
        words.join(" ")
    }

    pub(super) fn whole(&self) -> Outcome<&Arc<Profile>> {
        let read = || self.read_whole(&mut Console::silent());
        self.whole.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    pub(super) fn scene(&self, selection: &Selection, form: Form) -> Outcome<Arc<Scene>> {
        self.whole()?;
        let form = self.needed(form, selection);
        let make = || self.make(selection, form, &mut Console::silent());
        self.slot(selection, form).get_or_init(make).clone()
    }

    /// The same if it takes no waiting.
    pub(super) fn ready_scene(&self, selection: &Selection, form: Form) -> Option<Arc<Scene>> {
        self.whole.get()?;
        self.slot(selection, self.needed(form, selection)).get()?.clone().ok()
    }

    /// A scene of functions, if this is the selection to start at and the input is large.
    pub(super) fn sketch(&self, selection: &Selection) -> Option<Arc<Scene>> {
        self.sketch.as_ref().filter(|(of, _)| of == selection).map(|(_, sketch)| sketch.clone())
    }

    /// `Lines` serves for all forms in which the selection comes out the same.
    fn needed(&self, form: Form, selection: &Selection) -> Form {
        let parts = self.whole.get().into_iter().flatten().flat_map(|whole| &whole.parts);
        let may_estimate =
            !selection.select.is_empty() && parts.clone().any(|it| it.stacks().is_none());
        let read =
            self.pipeline(selection).unfolded(&self.args.view_args.options(Detail::Function));
        match form {
            Form::Functions if may_estimate && read.detail == Detail::Function => form,
            Form::Parts if may_estimate && read.grouping == Grouping::Sum && parts.count() > 1 => {
                form
            }
            Form::Instructions => form,
            _ => Form::Lines,
        }
    }

    fn slot(&self, selection: &Selection, form: Form) -> Slot {
        let mut scenes = lock(&self.scenes);
        let known = scenes.iter().position(|it| (&it.0, it.1) == (selection, form));
        let slot = known.map(|index| scenes.remove(index).2).unwrap_or_default();
        scenes.push((selection.clone(), form, slot.clone()));
        let oldest = (scenes.len() > SCENES_KEPT).then(|| scenes.remove(0));
        // Freeing a profile takes time, which no other thread should wait for.
        drop(scenes);
        drop(oldest);
        slot
    }

    fn make(
        &self,
        selection: &Selection,
        form: Form,
        console: &mut Console,
    ) -> Outcome<Arc<Scene>> {
        let narrowed = match self.in_another_event(selection, form) {
            Some(narrowed) => narrowed,
            None if form == Form::Instructions => {
                Arc::new(self.read_sum(selection, Detail::Instruction, console)?)
            }
            None => Arc::new(self.narrow(selection, form, console)?),
        };
        let scene = Scene::new(narrowed, &self.args.view_args, &selection.event, console)?;
        if form == Form::Lines {
            // So that the first function opens as fast as the next.
            scene.contexts();
        }
        Ok(Arc::new(scene))
    }

    fn in_another_event(&self, selection: &Selection, form: Form) -> Option<Arc<Narrowed>> {
        let key = (&selection.select, selection.is_mine, form);
        let scenes = lock(&self.scenes);
        let mut alike =
            scenes.iter().filter(|(it, form, _)| (&it.select, it.is_mine, *form) == key);
        alike.find_map(|(.., slot)| Some(slot.get()?.as_ref().ok()?.narrowed().clone()))
    }

    fn narrow(
        &self,
        selection: &Selection,
        form: Form,
        console: &mut Console,
    ) -> Outcome<Narrowed> {
        let (pipeline, whole) = (self.pipeline(selection), self.whole()?);
        let last = folding(&self.read_options());
        if pipeline.select.is_empty() && pipeline.strip.is_none() {
            return Narrowed::new(whole.clone(), last, Vec::new());
        }
        let detail = if form == Form::Functions { Detail::Function } else { Detail::Line };
        let grouping = if form == Form::Parts { Grouping::Parts } else { Grouping::Sum };
        let is_summed = form != Form::Parts && self.needed(Form::Parts, selection) == Form::Parts;
        let profile = if form == Form::Functions || is_summed {
            let as_read = pipeline.unfolded(&self.args.view_args.options(detail));
            let (symbols, order) = (&whole.symbols, CanonicalOrder::of_ids(&whole.symbols));
            fold_parts(symbols, &whole.parts, &folding(&as_read), order)?
        } else {
            Profile::clone(whole)
        };
        let (profile, _, misses) = pipeline.narrow(profile, grouping, console)?;
        misses.warn(console);
        console.flush()?;
        let profile = ManuallyDrop::into_inner(with_a_part(profile)?);
        Narrowed::new(Arc::new(profile), last, console.messages())
    }

    fn pipeline(&self, selection: &Selection) -> Pipeline {
        let strip = selection.is_mine.then(|| self.args.view_args.mine.options());
        Pipeline { select: selection.select.clone(), strip }
    }

    fn read_options(&self) -> ReadOptions {
        let options = self.args.view_args.options_with(Detail::Line, SampleDetail::ALL);
        ReadOptions { inlined: Some(InlinedCode::ALL), ..options }
    }

    fn read_whole(&self, console: &mut Console) -> Outcome<Arc<Profile>> {
        // A strip needs the most, and `m` may ask for one.
        let strip = Some(self.args.view_args.mine.options());
        let options =
            Pipeline { strip, ..self.args.view_args.pipeline() }.unfolded(&self.read_options());
        let mut profile = ManuallyDrop::into_inner(with_a_part(self.read(options, console)?)?);
        sort_by_time(&mut profile.parts);
        Ok(Arc::new(profile))
    }

    /// As the report reads it.
    fn read_sum(
        &self,
        selection: &Selection,
        detail: Detail,
        console: &mut Console,
    ) -> Outcome<Narrowed> {
        let (options, read) =
            (self.args.view_args.options(detail), |it, console: &mut _| self.read(it, console));
        let sum = with_a_part(self.pipeline(selection).run(options, console, read)?)?;
        Ok(Narrowed::of_sum(ManuallyDrop::into_inner(sum)))
    }

    fn read(&self, options: ReadOptions, console: &mut Console) -> Outcome<Profile> {
        let _reading = lock(&self.reading);
        let profile = self.args.inputs.load(Extent::WholeRuns, options, console)?;
        let dates = (self.date, profile_date(&console.files_read));
        match dates {
            (Some(first), Some(now)) if first != now => Err(Failure::new(
                "the profile has changed since it was opened; start again to see the new one",
            )),
            _ => Ok(profile),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
