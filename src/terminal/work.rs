//! The questions that are under way, each on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::Event;

use super::place::Place;
use super::steps::{Arrival, Step, ask};
use super::{Answers, Selection, Sheet};
use crate::render::Chart;

/// A step that takes longer says so, and can be given up.
const NOTICEABLE: Duration = Duration::from_millis(150);

pub(super) enum Message {
    Input(std::io::Result<Event>),
    /// With the number of its step.
    Arrived(u64, Result<Box<Arrival>, String>),
    /// For the places that have the first sheet: the second, at this width.
    Renewed(Arc<Sheet>, Result<Option<Arc<Sheet>>, String>, usize),
    Charted(Box<Charted>),
}

pub(super) struct Charted {
    pub selection: Selection,
    pub width: usize,
    pub chart: Result<Option<Chart>, String>,
}

pub(super) struct Work {
    answers: Arc<dyn Answers>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// The number of the latest step.
    step: u64,
    /// Its start, while it is under way.
    stepping_since: Option<Instant>,
    renewing: Vec<Arc<Sheet>>,
    is_charting: bool,
}

impl Work {
    pub(super) fn new(answers: Arc<dyn Answers>) -> Self {
        let (sender, messages) = channel();
        let (step, stepping_since, renewing, is_charting) = Default::default();
        Self { answers, sender, messages, step, stepping_since, renewing, is_charting }
    }

    pub(super) fn inbox(&self) -> Sender<Message> {
        self.sender.clone()
    }

    pub(super) fn is_stepping(&self) -> bool {
        self.stepping_since.is_some()
    }

    pub(super) fn is_slow(&self) -> bool {
        self.stepping_since.is_some_and(|since| since.elapsed() >= NOTICEABLE)
    }

    pub(super) fn is_idle(&self) -> bool {
        !self.is_stepping() && !self.is_charting && self.renewing.is_empty()
    }

    pub(super) fn start(&mut self, step: Step, here: &Place, width: usize) {
        (self.step, self.stepping_since) = (self.step + 1, Some(Instant::now()));
        let (number, start) = (self.step, here.selection.clone());
        self.spawn(move |it| Message::Arrived(number, step.take(it, &start, width).map(Box::new)));
    }

    /// Its thread runs on, and what it finds is kept for the next time.
    pub(super) fn give_up(&mut self) {
        (self.step, self.stepping_since) = (self.step + 1, None);
    }

    /// Asks for what a screen of this width lacks.
    pub(super) fn catch_up(&mut self, here: &Place, charted: Option<&Charted>, width: usize) {
        let is_renewing = self.renewing.iter().any(|sheet| Arc::ptr_eq(sheet, &here.sheet));
        if (here.width != width || here.is_provisional) && !is_renewing {
            let (selection, question) = (here.selection.clone(), here.question.clone());
            let (old, is_patient) = (here.sheet.clone(), here.width == width);
            self.renewing.push(old.clone());
            self.spawn(move |it| {
                Message::Renewed(old, ask(it, &selection, &question, width, is_patient), width)
            });
        }
        let fits = |it: &Charted| (&it.selection, it.width) == (&here.selection, width);
        if !self.is_charting && !charted.is_some_and(fits) {
            let selection = here.selection.clone();
            self.is_charting = true;
            self.spawn(move |answers| {
                let chart = answers.chart(&selection, width);
                Message::Charted(Box::new(Charted { selection, width, chart }))
            });
        }
    }

    /// The next message, or `None` at the moment when a step becomes slow.
    pub(super) fn wait(&mut self) -> Option<Message> {
        let until_slow = self.stepping_since.and_then(|it| NOTICEABLE.checked_sub(it.elapsed()));
        let message = self.messages.recv_timeout(until_slow.unwrap_or(Duration::MAX)).ok()?;
        self.unless_given_up(message)
    }

    /// A message that has already come.
    pub(super) fn next(&mut self) -> Option<Message> {
        let message = self.messages.try_recv().ok()?;
        self.unless_given_up(message)
    }

    fn unless_given_up(&mut self, message: Message) -> Option<Message> {
        match &message {
            Message::Input(_) => {}
            Message::Arrived(step, _) if *step != self.step => return None,
            Message::Arrived(..) => self.stepping_since = None,
            Message::Renewed(old, ..) => self.renewing.retain(|sheet| !Arc::ptr_eq(sheet, old)),
            Message::Charted(_) => self.is_charting = false,
        }
        Some(message)
    }

    fn spawn(&self, job: impl FnOnce(&dyn Answers) -> Message + Send + 'static) {
        let (answers, sender) = (self.answers.clone(), self.inbox());
        std::thread::spawn(move || _ = sender.send(job(&*answers)));
    }
}
