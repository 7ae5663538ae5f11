//! Typing a search, and going through its matches.

use std::cmp::Reverse;

use ratatui::crossterm::event::KeyCode;

use super::place::Place;
use super::style::{Fit, Paint};
use crate::names::printable;

#[derive(Default)]
pub(super) struct Search {
    pub text: String,
    /// While it is typed: where the cursor was before.
    start: Option<usize>,
}

impl Search {
    pub(super) fn begin(place: &Place) -> Self {
        Self { text: String::new(), start: Some(place.cursor()) }
    }

    pub(super) fn is_typed(&self) -> bool {
        self.start.is_some()
    }

    pub(super) fn stop_typing(&mut self) {
        self.start = None;
    }

    /// Moves the cursor to the best match so far, and returns what there is to say.
    pub(super) fn edit(&mut self, key: KeyCode, place: &mut Place) -> Option<String> {
        let start = self.start?;
        match key {
            KeyCode::Char(letter) => self.text += &printable(letter.to_string().as_bytes()),
            KeyCode::Backspace => _ = self.text.pop(),
            KeyCode::Esc => *self = Self::default(),
            KeyCode::Up | KeyCode::Down => return Some(self.go_on(place, key == KeyCode::Down)),
            KeyCode::Enter => {
                self.stop_typing();
                return (!self.text.is_empty()).then(|| {
                    self.go_to(place, |matches, cursor| {
                        matches.partition_point(|&(index, _)| index < cursor)
                    })
                });
            }
            _ => return None,
        }
        place.jump(start);
        // `free` is meant for that function, even where `_int_free` comes first.
        let best = |matches: &[(usize, Fit)], _| {
            let rank = |&at: &usize| (Reverse(matches[at].1), matches[at].0 < start);
            (0..matches.len()).min_by_key(rank).unwrap_or(0)
        };
        (!self.text.is_empty()).then(|| self.go_to(place, best))
    }

    /// Goes to the next match or to the one before, and returns what there is to say.
    pub(super) fn go_on(&self, place: &mut Place, is_forward: bool) -> String {
        self.go_to(place, |matches, cursor| match is_forward {
            true => matches.partition_point(|&(index, _)| index <= cursor),
            false => matches.partition_point(|&(index, _)| index < cursor) + matches.len() - 1,
        })
    }

    /// `choose` gets the matches and the cursor. After the last match comes the first.
    fn go_to(&self, place: &mut Place, choose: impl Fn(&[(usize, Fit)], usize) -> usize) -> String {
        let matches = place.matches(Paint { has_color: false, search: &self.text });
        if self.text.is_empty() {
            return "/ starts a search".into();
        } else if matches.is_empty() {
            return format!("nothing in this pane matches `{}`", self.text);
        }
        let chosen = choose(&matches, place.cursor()) % matches.len();
        place.jump(matches[chosen].0);
        format!("match {} of {}; n and N go on", chosen + 1, matches.len())
    }
}
