//! What a report's figures measure. It is seconds, except on some embedded targets.

use crate::formats::input::fields::{MICROSECONDS, fixed_point, words};
use crate::model::Event;

#[derive(Default)]
pub(super) struct Unit {
    name: Option<Vec<u8>>,
    /// The power of ten that a line of `(K)` or `(M)` below a heading gives.
    magnitude: usize,
    /// What the heading of the call graph says that all rows add up to.
    pub stated_total: Option<u64>,
}

impl Unit {
    pub(super) fn event(&self) -> Event {
        event_of_unit(self.name.as_deref().unwrap_or(b"seconds"))
    }

    /// How many decimal places of a figure make whole units of the event.
    pub(super) fn places(&self) -> usize {
        let is_time = self.name.as_ref().is_none_or(|name| name == b"seconds");
        self.magnitude + if is_time { 6 } else { 0 }
    }

    /// Reads the unit from a line that is not a row, and returns whether rows follow it.
    pub(super) fn read_heading(&mut self, line: &[u8]) -> bool {
        let words: Vec<_> = words(line).collect();
        match words[..] {
            [b"Each", b"sample", b"counts", b"as", _, unit] => {
                self.name = Some(name(unit));
                return false;
            }
            [b"granularity:", .., b"of", total, unit] => {
                self.name = Some(name(unit));
                self.stated_total = fixed_point(total, self.places());
                return false;
            }
            [_, cumulative, own, b"calls", .., b"name"] if name(cumulative) == name(own) => {
                self.name = Some(name(own));
            }
            [b"index", b"%", ..] => {}
            [b"(K)", ..] => self.magnitude = 3,
            [b"(M)", ..] => self.magnitude = 6,
            [b"(G)", ..] => self.magnitude = 9,
            _ => return false,
        }
        true
    }
}

/// A unit's name without the full stop or stray characters around it.
fn name(word: &[u8]) -> Vec<u8> {
    word.iter()
        .copied()
        .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"_-/".contains(byte))
        .collect()
}

/// The event for a unit as gprof spells it.
pub(in crate::formats) fn event_of_unit(unit: &[u8]) -> Event {
    match unit {
        b"seconds" | b"" => Event::new(MICROSECONDS),
        [first, rest @ ..] => Event::new([&[first.to_ascii_uppercase()], rest].concat()),
    }
}
