//! From one place to the next.

use std::sync::Arc;

use super::keys::{Action, Pane};
use super::list::GUTTER;
use super::place::Place;
use super::{Answers, Change, Changed, Function, Question, Selection, Sheet};
use crate::analysis::{Flame, Order};
use crate::names::{printable, short_name};
use crate::render::Target;

const ORDERS: [(Order, &str); 4] = [
    (Order::Own, "self cost"),
    (Order::Total, "total"),
    (Order::Calls, "calls"),
    (Order::Name, "name"),
];

pub(super) struct Step {
    selection: Selection,
    change: Option<Change>,
    question: Question,
    /// Where the cursor starts.
    function: Option<Function>,
    /// And at which line, between source and machine code.
    line: Option<u32>,
    remark: Option<String>,
}

pub(super) struct Arrival {
    pub place: Place,
    pub remark: Option<String>,
}

impl Step {
    pub(super) fn first(selection: Selection) -> Self {
        let question = Question::Functions(Order::Own);
        Self { selection, change: None, question, function: None, line: None, remark: None }
    }

    /// `Ok(None)` if the action leads nowhere from here. `history` ends with the latest place.
    pub(super) fn of(
        action: Action,
        here: &Place,
        history: &[Place],
    ) -> Result<Option<Self>, String> {
        let questions = || [here].into_iter().chain(history.iter().rev()).map(|it| &it.question);
        let order = questions().find_map(|question| match question {
            Question::Functions(order) => Some(*order),
            _ => None,
        });
        let order = order.unwrap_or(Order::Own);
        let in_pane = questions().find(|question| Pane::of(question).is_some());
        let in_pane = in_pane.cloned().unwrap_or(Question::Functions(order));

        let current = || here.function().cloned().ok_or("the cursor is on no function");
        let asking = |question: Question| {
            let (selection, function) = (here.selection.clone(), here.function().cloned());
            let stays = question.function() == here.question.function();
            let line = here.source_line().filter(|_| stays);
            Self { selection, change: None, question, function, line, remark: None }
        };
        let changing = |change| Self::changing(change, here);
        let showing = |pane| {
            Ok::<_, &str>(asking(match pane {
                Pane::Functions => Question::Functions(order),
                Pane::Calls => Question::Calls(current()?),
                Pane::Down => Question::Down(None),
                Pane::Up => Question::Up(current()?),
                Pane::Flame => Question::Flame(Flame::ALL),
                Pane::Source => Question::Source(current()?),
                Pane::Code => Question::Code(current()?),
            }))
        };
        Ok(Some(match (action, &here.question) {
            (Action::Open, question) => match (here.target(), here.pointed().cloned()) {
                (Some(Target::Item(item)), _) => {
                    let step =
                        Self { selection: here.sheet.items[item].clone(), ..asking(in_pane) };
                    let is_table = matches!(step.question, Question::Functions(_));
                    Self { function: step.function.filter(|_| !is_table), ..step }
                }
                (_, Some(function)) => asking(opening(question, function)),
                (_, None) => return Ok(None),
            },
            (Action::Show(pane), _) => showing(pane)?,
            (Action::Turn(by), _) => {
                let at = Pane::ALL.iter().position(|&pane| Some(pane) == Pane::of(&in_pane));
                let next = (at.unwrap_or(0) as isize + by).rem_euclid(Pane::ALL.len() as isize);
                showing(Pane::ALL[next as usize])?
            }
            (Action::Sort, Question::Functions(_)) => {
                let at = ORDERS.iter().position(|it| it.0 == order).unwrap_or(0);
                let (order, name) = ORDERS[(at + 1) % ORDERS.len()];
                let remark = Some(format!("sorted by {name}"));
                Self { function: None, remark, ..asking(Question::Functions(order)) }
            }
            (Action::Sort, _) => return Err("s sorts the table of functions, in pane 1".into()),
            (Action::Zoom, Question::Down(_)) => asking(Question::Down(Some(current()?))),
            (Action::Zoom, Question::Up(_)) => asking(Question::Up(current()?)),
            (Action::Zoom, _) => match here.flame_box() {
                Some(_) if here.missed().is_some() => asking(Question::FlameAt(current()?)),
                Some(top) => asking(Question::Flame(top.path)),
                None => return Err("z zooms in the trees and the flame graph, panes 3 to 5".into()),
            },
            (Action::Mine, _) => changing(Change::Mine),
            (Action::NextEvent, _) => changing(Change::NextEvent),
            (Action::NextThread, _) => changing(Change::NextThread),
            (Action::NextPhase, _) => changing(Change::NextPhase),
            (Action::Focus, _) => changing(Change::Focus(current()?)),
            (Action::Ignore, _) => changing(Change::Ignore(current()?)),
            (Action::Hide, _) => changing(Change::Hide(current()?)),
            (Action::Clear, _) => changing(Change::Clear),
            (Action::Events, _) => asking(Question::Events),
            (Action::Threads, _) => asking(Question::Threads),
            (Action::Timeline, _) => asking(Question::Timeline),
            (Action::Keys, _) => asking(Question::Keys(here.sheet.caveats.clone())),
            _ => return Ok(None),
        }))
    }

    pub(super) fn changing(change: Change, here: &Place) -> Self {
        // Who has chosen no row wants to see the top of the new table.
        let stays_on_top =
            matches!(here.question, Question::Functions(_)) && here.is_at_first_row();
        Self {
            selection: here.selection.clone(),
            change: Some(change),
            question: here.question.clone(),
            function: here.function().cloned().filter(|_| !stays_on_top),
            line: here.source_line(),
            remark: None,
        }
    }

    /// `start` is the selection that it comes from.
    pub(super) fn take(
        self,
        answers: &dyn Answers,
        start: &Selection,
        width: usize,
    ) -> Result<Arrival, String> {
        let Self { mut selection, change, mut question, function, line, mut remark } = self;
        if let Some(change) = change {
            Changed { selection, remark } = answers.change(&selection, change)?;
        }
        let is_selecting = selection != *start;
        // Each selection numbers its paths anew.
        if is_selecting && matches!(question, Question::Flame(_) | Question::FlameAt(_)) {
            question = Question::Flame(Flame::ALL);
        }
        let visit = |question: Question| {
            let sheet = ask(answers, &selection, &question, width, false)?;
            let place = |it| Place::new((selection.clone(), question), it, width, function.clone());
            Ok::<_, String>(sheet.map(place))
        };
        let mut place = visit(question.clone())?;
        if let Some(lost) = question.function().filter(|_| place.is_none()) {
            let name = short_name(&lost.name);
            remark = Some(format!("{} is not in this selection", printable(&name)));
            place = visit(Question::Functions(Order::Own))?;
        }
        let mut place = place.expect("the table needs no function");
        if let Some(line @ 1..) = line {
            place.go_to_source_line(line);
        }
        let notes = place.sheet.notes.iter().filter(|_| is_selecting).cloned();
        let remarks = Vec::from_iter(remark.into_iter().chain(notes));
        Ok(Arrival { place, remark: (!remarks.is_empty()).then(|| remarks.join("; ")) })
    }
}

/// What Enter on a function asks.
fn opening(question: &Question, function: Function) -> Question {
    match question {
        Question::Calls(shown) if *shown == function => Question::Source(function),
        Question::Source(_) => Question::Source(function),
        Question::Code(_) => Question::Code(function),
        _ => Question::Calls(function),
    }
}

/// For a screen of this width.
pub(super) fn ask(
    answers: &dyn Answers,
    selection: &Selection,
    question: &Question,
    width: usize,
    is_patient: bool,
) -> Result<Option<Arc<Sheet>>, String> {
    let gutter = if Pane::of(question) == Some(Pane::Flame) { 0 } else { GUTTER };
    let width = width.saturating_sub(gutter).max(1);
    Ok(answers.sheet(selection, question, width, is_patient)?.map(Arc::new))
}
