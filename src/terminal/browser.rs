//! The state of the browser, and how keys and answers change it.

use std::collections::VecDeque;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::keys::{Action, Motion};
use super::place::Place;
use super::screen::{Areas, Screen};
use super::search::Search;
use super::steps::{Arrival, Step};
use super::style::Paint;
use super::work::{Charted, Message, Work};
use super::{Answers, Change, Question, Selection};
use crate::names::printable;
use crate::render::Chart;

const ROWS_PER_NOTCH: isize = 3;

/// What only the owner of the terminal can do.
pub(super) enum Request {
    Redraw,
    Suspend,
    Quit,
    Fail(std::io::Error),
}

pub struct Browser {
    here: Place,
    history: Vec<Place>,
    search: Search,
    message: Option<String>,
    charted: Option<Charted>,
    width: usize,
    has_color: bool,
    areas: Areas,
    /// They act on the place that the current step leads to.
    typed_ahead: VecDeque<Event>,
    pub(super) work: Work,
    pub(super) request: Option<Request>,
}

impl Browser {
    pub(crate) fn new(
        answers: Arc<dyn Answers>,
        selection: Selection,
        (width, has_color): (usize, bool),
        message: Option<String>,
    ) -> Result<Self, String> {
        Ok(Self {
            here: Step::first(selection.clone()).take(&*answers, &selection, width)?.place,
            history: Vec::new(),
            search: Search::default(),
            message,
            charted: None,
            width,
            has_color,
            areas: Areas::default(),
            typed_ahead: VecDeque::new(),
            work: Work::new(answers),
            request: None,
        })
    }

    pub(crate) fn selection(&self) -> &Selection {
        &self.here.selection
    }

    pub fn has_quit(&self) -> bool {
        matches!(self.request, Some(Request::Quit))
    }

    /// Takes an event, and waits for all that follows from it.
    pub fn take_and_wait(&mut self, event: Event) {
        self.receive(Message::Input(Ok(event)));
        while !self.work.is_idle() {
            self.wait();
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let chart = chart_of(&self.charted, &self.here);
        let waiting = self.work.is_slow().then_some("working…  Esc gives up");
        let screen = Screen {
            chart: chart.filter(|_| self.here.question != Question::Timeline),
            place: &mut self.here,
            message: waiting.or(self.message.as_deref()),
            is_typing: self.search.is_typed(),
            has_history: !self.history.is_empty(),
            paint: Paint { has_color: self.has_color, search: &self.search.text },
        };
        self.areas = screen.draw(frame.buffer_mut());
        if let Some(caret) = self.areas.caret {
            frame.set_cursor_position(caret);
        }
    }

    /// Returns once there is something new to draw, or a request.
    pub(super) fn wait(&mut self) {
        self.work.catch_up(&self.here, self.charted.as_ref(), self.width);
        let mut next = self.work.wait();
        while let Some(message) = next {
            self.receive(message);
            next = if self.request.is_none() { self.work.next() } else { None };
        }
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Input(Ok(Event::Resize(width, _))) => self.width = width.into(),
            Message::Input(Ok(event)) if self.work.is_stepping() => self.take_while_waiting(event),
            Message::Input(Ok(event)) => self.take(event),
            Message::Input(Err(error)) => self.request = Some(Request::Fail(error)),
            Message::Arrived(_, Ok(arrival)) => self.arrive(*arrival),
            Message::Arrived(_, Err(error)) => self.tell(&error),
            Message::Renewed(old, new, width) => {
                let new = new.map_err(|error| self.tell(&error)).ok().flatten();
                let places = self.history.iter_mut().chain([&mut self.here]);
                for place in places.filter(|place| Arc::ptr_eq(&place.sheet, &old)) {
                    place.adopt(new.clone(), width);
                }
            }
            Message::Charted(charted) => {
                if let Err(error) = &charted.chart {
                    self.tell(error);
                }
                self.charted = Some(*charted);
            }
        }
        while let Some(event) = self.typed_ahead.pop_front_if(|_| !self.work.is_stepping()) {
            self.take(event);
        }
        self.work.catch_up(&self.here, self.charted.as_ref(), self.width);
    }

    fn tell(&mut self, text: &str) {
        self.message = Some(printable(text.as_bytes()).into());
    }

    fn arrive(&mut self, Arrival { place, remark }: Arrival) {
        if (&place.selection, &place.question) != (&self.here.selection, &self.here.question) {
            self.history.push(std::mem::replace(&mut self.here, place));
        }
        if let Some(text) = remark {
            self.tell(&text);
        }
    }

    fn take_while_waiting(&mut self, event: Event) {
        let is_searching = self.typed_ahead.iter().any(|it| action_of(it) == Some(Action::Search));
        let is_impatient = self.work.is_slow() && !is_searching;
        match action_of(&event) {
            Some(action @ (Action::Quit | Action::Suspend))
                if is_impatient || is_control(&event) =>
            {
                self.act(action);
            }
            Some(Action::Back) if is_impatient => {
                self.work.give_up();
                self.typed_ahead.clear();
            }
            _ => self.typed_ahead.push_back(event),
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.is_release() => {}
            // Escape and a key that follow each other closely arrive as that key with Alt.
            Event::Key(key) if key.modifiers.contains(KeyModifiers::ALT) => {
                let modifiers = key.modifiers - KeyModifiers::ALT;
                self.typed_ahead.push_front(Event::Key(KeyEvent { modifiers, ..key }));
                self.take(Event::Key(KeyCode::Esc.into()));
            }
            Event::Key(key) if self.search.is_typed() && !is_control(&event) => {
                self.message = self.search.edit(key.code, &mut self.here);
            }
            Event::Key(key) => {
                self.message = None;
                if let Some(action) = Action::of(key) {
                    self.act(action);
                }
            }
            Event::Mouse(mouse) => self.take_mouse(mouse),
            _ => {}
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Move(motion) => match (self.here.go(motion), motion) {
                (true, _) => {}
                (false, Motion::Right) => self.act(Action::Open),
                (false, _) => self.act(Action::Back),
            },
            Action::Keys if matches!(self.here.question, Question::Keys(_)) => {
                self.act(Action::Back)
            }
            Action::Back => match self.history.pop() {
                Some(place) => self.here = place,
                None if self.search.text.is_empty() => {
                    self.tell("this is the first step; q leaves")
                }
                None => self.search = Search::default(),
            },
            Action::Search => self.search = Search::begin(&self.here),
            Action::Match(is_forward) => {
                self.message = Some(self.search.go_on(&mut self.here, is_forward))
            }
            Action::HotLine(is_forward) => {
                self.message = Some(self.here.go_to_hot_line(is_forward))
            }
            Action::Redraw => self.request = Some(Request::Redraw),
            Action::Suspend => self.request = Some(Request::Suspend),
            Action::Quit => self.request = Some(Request::Quit),
            _ => match Step::of(action, &self.here, &self.history) {
                Ok(Some(step)) => self.work.start(step, &self.here, self.width),
                Ok(None) => {}
                Err(text) => self.tell(&text),
            },
        }
    }

    fn take_mouse(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        match kind {
            MouseEventKind::ScrollUp => self.here.scroll(-ROWS_PER_NOTCH),
            MouseEventKind::ScrollDown => self.here.scroll(ROWS_PER_NOTCH),
            MouseEventKind::Down(MouseButton::Left) => self.click(Position::new(column, row)),
            _ => {}
        }
    }

    fn click(&mut self, at: Position) {
        self.message = None;
        self.search.stop_typing();
        let Areas { chart, tabs, pane, .. } = &self.areas;
        let drawn = chart_of(&self.charted, &self.here).filter(|it| it.1 && chart.contains(at));
        if let Some(&(_, tab)) = tabs.iter().find(|(area, _)| area.contains(at)) {
            self.act(Action::Show(tab));
        } else if let Some(phase) = drawn.and_then(|(chart, _)| chart.phase_at(at.x.into())) {
            self.work.start(
                Step::changing(Change::Phase(phase), &self.here),
                &self.here,
                self.width,
            );
        } else if pane.contains(at) && self.here.point_at((at.y - pane.y).into(), at.x.into()) {
            self.act(if self.here.flame_box().is_some() { Action::Zoom } else { Action::Open });
        }
    }
}

/// The last chart, and whether it is that of the place.
fn chart_of<'a>(charted: &'a Option<Charted>, place: &Place) -> Option<(&'a Chart, bool)> {
    let Charted { selection, chart, .. } = charted.as_ref()?;
    Some((chart.as_ref().ok()?.as_ref()?, *selection == place.selection))
}

fn action_of(event: &Event) -> Option<Action> {
    Action::of(event.as_key_press_event()?)
}

fn is_control(event: &Event) -> bool {
    event.as_key_event().is_some_and(|key| key.modifiers.contains(KeyModifiers::CONTROL))
}
