//! The whole profile, and the scenes that were last made of it.
//!
//! A selection needs the whole profile with its levels, parts and samples, which takes several
//! times as long to read as a report. So a large input is first read as the report does. That
//! *sketch* gives the first tables, while the whole is read beside it.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Browse;
use super::reading::Reading;
use super::scene::{Narrowed, Scene};
use crate::cli::pipeline::folding;
use crate::cli::view::with_a_part;
use crate::cli::{Console, Outcome};
use crate::model::{Caveat, Detail, Grouping, Part, Profile};
use crate::terminal::Selection;
use crate::transform::coarsened;

/// The bytes of input from which a sketch is worth reading twice.
const LARGE: u64 = 1 << 20;

/// Enough for the forms of the current scene, its timeline's, that of all its threads, and one before.
const SCENES_KEPT: usize = 5;

/// How finely a profile is kept while it is narrowed. A selection's estimates and counts of calls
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
    pub reading: Reading,
    /// What the user was told while it was first read.
    pub messages: Vec<String>,
    /// Of the command line's selection.
    sketch: Option<Arc<Scene>>,
    whole: OnceLock<Outcome<Arc<Profile>>>,
    /// The one that was used last comes last.
    scenes: Mutex<Vec<(Selection, Form, Slot)>>,
}

impl Recording {
    /// Reads as much as the first screen needs.
    pub(super) fn open(args: Browse, console: &mut Console) -> Outcome<Arc<Self>> {
        let (reading, (messages, sketch, whole, scenes)) =
            (Reading::new(args)?, Default::default());
        let mut recording = Self { reading, messages, sketch, whole, scenes };
        let (reading, start) = (&recording.reading, recording.reading.selection());
        if reading.size < LARGE {
            recording.whole = Ok(reading.read_whole(console)?).into();
            let form = recording.needed(Form::Functions, &start);
            _ = recording.slot(&start, form).set(Ok(recording.make(&start, form, console)?));
        } else {
            let sum =
                Arc::new(Narrowed::of_sum(reading.read_sum(&start, Detail::Function, console)?));
            let sketch = Scene::new(sum, &reading.args.view_args, &start.event, console)?;
            recording.sketch = Some(Arc::new(sketch));
        }
        console.flush()?;
        recording.messages = if console.is_quiet() { Vec::new() } else { console.messages() };
        Ok(Arc::new(recording))
    }

    pub(super) fn whole(&self) -> Outcome<&Arc<Profile>> {
        let read = || self.reading.read_whole(&mut Console::silent());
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
        self.sketch.clone().filter(|_| *selection == self.reading.selection())
    }

    /// `Lines` serves for all forms in which the selection comes out the same.
    fn needed(&self, form: Form, selection: &Selection) -> Form {
        let parts = self.whole.get().into_iter().flatten().flat_map(|whole| &whole.parts);
        let is_sampled =
            |it: &Part| it.stacks().is_some() && it.header().has(Caveat::CallsAreSamples);
        let may_differ = !selection.select.is_empty() && !parts.clone().all(is_sampled);
        let read = self
            .reading
            .pipeline(selection)
            .unfolded(&self.reading.args.view_args.options(Detail::Function));
        match form {
            Form::Functions if may_differ && read.detail == Detail::Function => form,
            Form::Parts if may_differ && read.grouping == Grouping::Sum && parts.count() > 1 => {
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
            None if form == Form::Instructions => Arc::new(Narrowed::of_sum(
                self.reading.read_sum(selection, Detail::Instruction, console)?,
            )),
            None => Arc::new(self.narrow(selection, form, console)?),
        };
        let scene = Scene::new(narrowed, &self.reading.args.view_args, &selection.event, console)?;
        if form == Form::Lines {
            // So that the first function opens as fast as the next.
            scene.contexts();
            scene.view().ownership();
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
        let (pipeline, whole) = (self.reading.pipeline(selection), self.whole()?);
        let last = folding(&self.reading.read_options());
        if pipeline.select.is_empty() && pipeline.strip.is_none() {
            return Narrowed::new(whole.clone(), last, Vec::new());
        }
        let detail = if form == Form::Functions { Detail::Function } else { Detail::Line };
        let grouping = if form == Form::Parts { Grouping::Parts } else { Grouping::Sum };
        let is_summed = form != Form::Parts && self.needed(Form::Parts, selection) == Form::Parts;
        let profile = if form == Form::Functions || is_summed {
            let as_read = pipeline.unfolded(&self.reading.args.view_args.options(detail));
            let (symbols, samples) = (whole.symbols.clone(), as_read.sample_detail());
            coarsened(symbols, &whole.parts, (as_read.detail, as_read.grouping), samples)?
        } else {
            Profile::clone(whole)
        };
        let (profile, _, misses) = pipeline.narrow(profile, grouping, console)?;
        misses.warn(console);
        console.flush()?;
        let profile = ManuallyDrop::into_inner(with_a_part(profile)?);
        Narrowed::new(Arc::new(profile), last, console.messages())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
