//! What each key does.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Question;

pub(crate) const KEYS: &[(&str, &str)] = &[
    ("↑ ↓ j k", "Move. Also PgUp PgDn, Space, g G and the mouse"),
    ("→ ← l h", "Open and go back. In a tree: unfold and fold. In code: scroll"),
    ("Enter", "Show callers and callees. On that function itself: its source"),
    ("Esc", "Go back one step, or stop waiting"),
    ("1-7 Tab", "Show the current function in another pane"),
    ("/ n N", "Search; go to the next and the previous match"),
    ("s", "Sort the functions by self, total, calls or name"),
    ("z", "Start a tree or the flame graph at the cursor"),
    ("] [", "Go to the next and the previous costliest line of code"),
    ("m", "Switch between all code and yours (--mine)"),
    ("e t p", "Take the next event, thread or phase. E, T and P list them"),
    ("f i x", "Focus on, ignore or hide the current function"),
    ("c", "Clear the selection"),
    ("? q", "Show these keys; leave"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    First,
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pane {
    Functions,
    Calls,
    Down,
    Up,
    Flame,
    Source,
    Code,
}

impl Pane {
    pub(super) const ALL: [Self; 7] =
        [Self::Functions, Self::Calls, Self::Down, Self::Up, Self::Flame, Self::Source, Self::Code];

    pub(super) fn of(question: &Question) -> Option<Self> {
        match question {
            Question::Functions(_) => Some(Self::Functions),
            Question::Calls(_) => Some(Self::Calls),
            Question::Down(_) => Some(Self::Down),
            Question::Up(_) => Some(Self::Up),
            Question::Flame(_) | Question::FlameAt(_) => Some(Self::Flame),
            Question::Source(_) => Some(Self::Source),
            Question::Code(_) => Some(Self::Code),
            Question::Timeline | Question::Threads | Question::Events | Question::Keys(_) => None,
        }
    }

    /// With its key.
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Functions => "1 Functions",
            Self::Calls => "2 Calls",
            Self::Down => "3 Top-down",
            Self::Up => "4 Bottom-up",
            Self::Flame => "5 Flame",
            Self::Source => "6 Source",
            Self::Code => "7 Asm",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Move(Motion),
    Open,
    Back,
    Show(Pane),
    /// By so many panes.
    Turn(isize),
    Search,
    /// Whether it goes forward.
    Match(bool),
    HotLine(bool),
    Sort,
    Zoom,
    Mine,
    NextEvent,
    NextThread,
    NextPhase,
    Events,
    Threads,
    Timeline,
    Focus,
    Ignore,
    Hide,
    Clear,
    Keys,
    Suspend,
    Redraw,
    Quit,
}

impl Action {
    pub(super) fn of(key: KeyEvent) -> Option<Self> {
        let KeyCode::Char(letter) = key.code else { return Self::of_special(key.code) };
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return Self::of_control(letter);
        }
        Some(match letter {
            'k' => Self::Move(Motion::Up),
            'j' => Self::Move(Motion::Down),
            'h' => Self::Move(Motion::Left),
            'l' => Self::Move(Motion::Right),
            ' ' => Self::Move(Motion::PageDown),
            'g' => Self::Move(Motion::First),
            'G' => Self::Move(Motion::Last),
            '1'..='7' => Self::Show(Pane::ALL[letter as usize - '1' as usize]),
            '/' => Self::Search,
            'n' | 'N' => Self::Match(letter == 'n'),
            ']' | '[' => Self::HotLine(letter == ']'),
            's' => Self::Sort,
            'z' => Self::Zoom,
            'm' => Self::Mine,
            'e' => Self::NextEvent,
            't' => Self::NextThread,
            'p' => Self::NextPhase,
            'E' => Self::Events,
            'T' => Self::Threads,
            'P' => Self::Timeline,
            'f' => Self::Focus,
            'i' => Self::Ignore,
            'x' => Self::Hide,
            'c' => Self::Clear,
            '?' => Self::Keys,
            'q' => Self::Quit,
            _ => return None,
        })
    }

    fn of_special(code: KeyCode) -> Option<Self> {
        Some(match code {
            KeyCode::Up => Self::Move(Motion::Up),
            KeyCode::Down => Self::Move(Motion::Down),
            KeyCode::Left => Self::Move(Motion::Left),
            KeyCode::Right => Self::Move(Motion::Right),
            KeyCode::PageUp => Self::Move(Motion::PageUp),
            KeyCode::PageDown => Self::Move(Motion::PageDown),
            KeyCode::Home => Self::Move(Motion::First),
            KeyCode::End => Self::Move(Motion::Last),
            KeyCode::Enter => Self::Open,
            KeyCode::Esc | KeyCode::Backspace => Self::Back,
            KeyCode::Tab => Self::Turn(1),
            KeyCode::BackTab => Self::Turn(-1),
            _ => return None,
        })
    }

    fn of_control(letter: char) -> Option<Self> {
        Some(match letter {
            'b' => Self::Move(Motion::PageUp),
            'f' => Self::Move(Motion::PageDown),
            'c' => Self::Quit,
            'l' => Self::Redraw,
            'z' => Self::Suspend,
            _ => return None,
        })
    }
}

/// The most useful keys, for the last line. Those at the end are dropped first.
pub(super) fn hints(question: &Question, has_history: bool, has_times: bool) -> Vec<&'static str> {
    let (first, others): (_, &[_]) = match question {
        Question::Functions(_) if has_times => (
            "Enter calls",
            &["m mine", "f focus", "t thread", "p phase", "/ search", "i ignore", "s sort"],
        ),
        Question::Functions(_) => {
            ("Enter calls", &["/ search", "m mine", "f focus", "i ignore", "e event", "s sort"])
        }
        Question::Calls(_) => {
            ("Enter open", &["6 source", "f focus", "m mine", "/ search", "i ignore"])
        }
        Question::Down(_) | Question::Up(_) => {
            ("Enter calls", &["h l fold", "z start here", "/ search", "f focus", "m mine"])
        }
        Question::Flame(_) | Question::FlameAt(_) => {
            ("Enter calls", &["hjkl move", "z zoom", "/ search", "f focus", "m mine"])
        }
        Question::Source(_) | Question::Code(_) => {
            ("] [ costly lines", &["Enter follow call", "h l scroll", "/ search"])
        }
        Question::Timeline | Question::Threads | Question::Events => {
            ("Enter choose", &["/ search"])
        }
        Question::Keys(_) => ("j k scroll", &[]),
    };
    let back = has_history.then_some("Esc back");
    [first].into_iter().chain(back).chain(others.iter().copied()).collect()
}
